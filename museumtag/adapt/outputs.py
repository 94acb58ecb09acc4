"""Tags as the lines of `tags.csv`, and in a copy of the catalogue."""

from collections.abc import Mapping, Sequence

from museumtag import progress
from museumtag.adapt.cells import GivenTag, joint_state, least_confidence, tag_cells
from museumtag.adapt.listing import TagLine
from museumtag.adapt.subjects.tagger import Reviewed
from museumtag.adapt.tagging import Tag
from museumtag.catalog.changes import Change
from museumtag.catalog.collection import Collection
from museumtag.catalog.vocabulary import Term
from museumtag.catalog.write import copy_name, unwritable, write_copy
from museumtag.runs import Run

_MOST_NAMED = 3


def as_line(tag: Tag, classes: Sequence[Term]) -> TagLine:
    scored = tuple((classes[place].label, confidence) for place, confidence in tag.choices)
    best, count = Term("") if tag.best is None else classes[tag.best], len(tag.given)
    alternatives = scored[max(count, 1) :]
    return TagLine(tag.picture.name, best.label, tag.confidence, scored[:count], alternatives, tag.reason, best.uri)


def given_tags(lines: Sequence[TagLine], reviewed: Reviewed) -> dict[str, list[GivenTag]]:
    """By picture's name."""
    return {
        line.image: [
            GivenTag(term, confidence, "accepted" if reviewed.get(line.image, {}).get(term) else "unreviewed")
            for term, confidence in line.tags
        ]
        for line in lines
    }


def write_tagged_copy(
    run: Run, collection: Collection, name: str, given: Mapping[str, Sequence[GivenTag]], multi: bool, model: str
) -> str:
    """Put the tags in the column `name`, or in a new one. Returns the name as the file has it."""
    catalog, date = collection.catalog, run.started.date().isoformat()
    name = column.name if (column := catalog.find(name)) else name
    changes, refused, disputed = [], {}, 0
    for cell in tag_cells(collection, name, given, multi):
        if cell.dispute:
            disputed += 1
        elif reason := unwritable(catalog, cell.value):
            refused[cell.value] = reason
        elif cell.value != cell.old and not (column and cell.record in column.locked):
            row, identifier = catalog.rows[cell.record], collection.ids[cell.record]
            made = least_confidence(cell.tags), model, date, joint_state(cell.tags)
            changes.append(Change(row, name, cell.value, *made, identifier, cell.old))
    if disputed:
        progress.note(
            f"Rows left blank because their pictures got different tags: {disputed:,}. --multi writes them all."
        )
    for value, reason in list(refused.items())[:_MOST_NAMED]:
        progress.note(f"{value!r} is not written in the copy: {reason}. Save the catalogue as .xlsx to have it.")
    copy = copy_name(catalog, "tagged")
    write_copy(catalog, changes, run.output(copy))
    progress.note(f"{len(changes):,} cells of {name!r} are tagged in {run.folder / copy}, and tinted.")
    return name
