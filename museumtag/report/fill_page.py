"""The report of a `fill` run: what was written and what to do next, then every blank with its evidence."""

from collections.abc import Sequence

from museumtag.catalog.collection import Collection
from museumtag.fill.headlines import vouching, what_answers_buy, what_was_written
from museumtag.fill.job import Filling
from museumtag.fill.listings import SuggestionLine
from museumtag.fill.outputs import describe
from museumtag.report.evidence import Card, pack_evidence
from museumtag.report.page import write_page
from museumtag.runs import Run

_STATUS = {"filled": "Filled", "suggested": "Left blank", "answered": "Answered"}


def write_fill_page(
    run: Run, collection: Collection, filling: Filling, lines: Sequence[SuggestionLine], copy: str
) -> None:
    ordered = sorted(
        lines, key=lambda line: (line.status != "filled", 0 if line.status == "filled" else -line.confidence)
    )
    cards = [Card(each, _STATUS[each.status], each.old, each.support, each.quote, each.basis) for each in ordered]
    write_page(
        run.output("report.html"),
        "fill.html",
        f"Gaps in {collection.catalog.path.name}",
        data=pack_evidence(run.folder, collection, cards),
        written=what_was_written(filling.summary, filling.precision),
        offer=what_answers_buy(filling.next_round),
        summary=filling.summary,
        vouching=vouching,
        facts=describe(filling.model, filling.lots),
        folder=run.folder.resolve().name,
        copy=copy,
    )
