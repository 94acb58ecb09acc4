"""The report of a `draft` run: what was drafted and what to do next, then each picture with its terms."""

from collections import defaultdict
from collections.abc import Mapping

from museumtag.catalog.collection import Collection
from museumtag.fill import drafts
from museumtag.fill.headlines import vouching
from museumtag.fill.job import Filling
from museumtag.fill.outputs import describe
from museumtag.fill.suggestions import Suggestion
from museumtag.images.picture import Picture
from museumtag.report.page import write_page
from museumtag.runs import Run


def write_draft_page(run: Run, collection: Collection, filling: Filling, thumbnails: Mapping[Picture, str]) -> None:
    cells: defaultdict[int, dict[str, tuple[str, str]]] = defaultdict(dict)
    for each in filling.suggestions:
        if status := _status(each):
            cells[each.record][each.column] = each.value, status
    pictures = [
        (name, thumbnails.get(views[0]), [cells[record].get(column, ("", "")) for column in drafts.COLUMNS])
        for record, (name, views) in enumerate(zip(collection.ids, collection.pictures))
    ]
    write_page(
        run.output("report.html"),
        "draft.html",
        f"Draft catalogue of {collection.reading.images.resolve().name if collection.reading.images else ''}",
        data={"columns": drafts.COLUMNS, "pictures": pictures, "separator": drafts.SEPARATOR},
        written=drafts.what_was_drafted(filling.suggestions),
        headings=drafts.TALLY,
        tally=drafts.tally(filling.suggestions),
        checks={each.column: vouching(each) for each in filling.summary},
        questions=len(filling.next_round.questions),
        facts={"Model": describe(filling.model, filling.lots)["Model"]},
        folder=run.folder.resolve().name,
        workbook=drafts.WORKBOOK,
    )


def _status(cell: Suggestion) -> str:
    """Nothing for a cell that the workbook leaves blank."""
    if not cell.value or cell.reason not in ("", drafts.DRAFT):
        return ""
    return "draft" if cell.reason else "yours" if cell.decided else "vouched for"
