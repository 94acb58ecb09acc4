"""Working out what a review changes in the catalogue as it is today, and what cannot be changed safely."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from museumtag import progress
from museumtag.catalog.changes import Change, State
from museumtag.catalog.decisions import Decision
from museumtag.catalog.read import read_catalog
from museumtag.catalog.values import read_values
from museumtag.catalog.write import unwritable
from museumtag.report.listings import TAG_JOINER
from museumtag.review.desk import Desk
from museumtag.review.finished import FinishedRun

_NOT_FOUND = "Its row has gone, or cannot be told from the others since the catalogue changed."


@dataclass(frozen=True)
class Conflict:
    id: str
    row: int  # 0 if the row cannot be found
    column: str
    value: str
    now: str  # what the cell holds
    reason: str


@dataclass(frozen=True)
class Applied:
    chosen: list[Decision] = field(default_factory=list)  # every value, tag or box that is to go in
    changes: list[Change] = field(default_factory=list)  # what that comes to in the catalogue
    conflicts: list[Conflict] = field(default_factory=list)
    present: list[Decision] = field(default_factory=list)  # in the catalogue already


def apply_review(desk: Desk, include_unreviewed: bool = False) -> Applied:
    run, applied = desk.run, Applied()
    hidden = _excluded_ids(run)
    for subject in desk.subjects():
        verdict = desk.verdict(subject)
        if subject[0] in hidden or (run.kind in ("tags", "boxes") and subject[0] not in run.pictures):
            continue
        if verdict.dispute:
            record = run.objects.find(*subject[:2]) if run.kind in ("cells", "suspects") else None
            row = 0 if record is None else run.catalog.rows[record]
            reason = f"{verdict.dispute[0].upper()}{verdict.dispute[1:]}. Settle it there or in `museumtag review`."
            applied.conflicts.append(Conflict(subject[0], row, subject[2] or run.tag_column, "", "", reason))
        elif verdict.chosen:
            applied.chosen.append(verdict.chosen)
    if include_unreviewed:
        _add_unreviewed(desk, applied)
    if run.writes_catalog:
        for record, decision in (_for_tags if run.kind == "tags" else _for_cells)(run, applied):
            _change_cell(run, record, decision, applied)
    applied.changes.sort(key=lambda change: change.row)
    return applied


def _add_unreviewed(desk: Desk, applied: Applied) -> None:
    run = desk.run
    if run.kind == "suspects":
        progress.note("--include-unreviewed adds nothing to an audit: only a person can replace a known cell.")
    decided = {decision.subject for decision in applied.chosen}
    for item, (state, _) in zip(run.items, desk.standings):
        if item.suggestion.confident and state == "unreviewed" and item.subject not in decided:
            applied.chosen.append(run.offer(item))
    reported = {(subject[0], subject[2]) for subject in desk.subjects()}
    for lost in run.lost:
        if lost.confident and (lost.id or lost.image, lost.column) not in reported:
            applied.conflicts.append(Conflict(lost.id or lost.image, 0, lost.column, lost.value, "", _NOT_FOUND))


def _for_cells(run: FinishedRun, applied: Applied) -> Iterator[tuple[int, Decision]]:
    for decision in applied.chosen:
        if not decision.value:
            continue  # a misplaced picture that a person confirmed
        if (record := run.objects.find(decision.id, decision.mark)) is not None:
            yield record, decision
        else:
            shared = not decision.mark and len(run.objects.with_id.get(decision.id, ())) > 1
            reason = "Several rows now have this identifier." if shared else _NOT_FOUND
            applied.conflicts.append(Conflict(decision.id, 0, decision.column, decision.value, "", reason))


def _for_tags(run: FinishedRun, applied: Applied) -> Iterator[tuple[int, Decision]]:
    """Each row's tag, from its reviewed pictures if it has any. As in the run, the first view speaks for the row."""
    collection, name = run.objects.collection, run.tag_column
    column = run.catalog.find(name)
    joiner = (read_values(column.cells).joiner if column else "") or TAG_JOINER
    chosen = {decision.id: decision for decision in applied.chosen}
    for record, pictures in enumerate(collection.pictures):
        views = [chosen[picture.name] for picture in pictures if picture.name in chosen]
        reviewed = [view for view in views if view.chooses]
        if not reviewed and (not views or (column and column.cells[record])):
            continue
        views = sorted(reviewed, key=lambda view: view.state != "edited") or views
        if run.options.get("multi"):
            tags = dict.fromkeys(tag for view in views for tag in view.value.split(TAG_JOINER))
            yield record, replace(views[0], column=name, value=joiner.join(tags))
        elif len(values := {view.value for view in reviewed}) > 1:
            reason = f"Its pictures were given different tags: {', '.join(sorted(values))}."
            applied.conflicts.append(Conflict(collection.ids[record], run.catalog.rows[record], name, "", "", reason))
        else:
            yield record, replace(views[0], column=name)


def _change_cell(run: FinishedRun, record: int, decision: Decision, applied: Applied) -> None:
    collection, reviewed = run.objects.collection, decision.chooses
    column = run.catalog.find(decision.column)
    name, now = (column.name, column.cells[record]) if column else (decision.column, "")
    # An unreviewed value of our own, in a filled copy that was fed back, is not the catalogue's word.
    is_ours = (record, name) in collection.machine_filled
    is_there = now == decision.value or now.strip() == decision.value != decision.old.strip()
    if is_there and not (is_ours and reviewed):
        applied.present.append(decision)
        return
    if column is None and run.kind != "tags":
        reason = "The catalogue no longer has this column."
    elif column and record in column.locked:
        reason = "The cell is now a formula, or merged with others."
    elif now.strip() != decision.old.strip() and not is_ours:
        reason = "The cell has another value." if run.kind == "tags" else "The cell has been changed since the run."
    elif why := unwritable(run.catalog, decision.value):
        reason = f"It cannot go in {run.catalog.path.name}: {why}."
    else:
        state: State = "edited" if decision.state == "edited" else "accepted" if reviewed else "unreviewed"
        row, identifier = run.catalog.rows[record], collection.ids[record]
        applied.changes.append(
            Change(
                row,
                name,
                decision.value,
                decision.confidence,
                decision.model,
                decision.date[:10],
                state,
                identifier,
                now,
            )
        )
        return
    applied.conflicts.append(
        Conflict(collection.ids[record], run.catalog.rows[record], name, decision.value, now, reason)
    )


def _excluded_ids(run: FinishedRun) -> set[str]:
    """Rows excluded since they were decided on must not come back as conflicts."""
    if not (run.collection and run.collection.excluded and run.collection.id_column):
        return set()
    whole = read_catalog(run.catalog.path, run.reading.sheet, run.reading.encoding)
    return {cell.strip() for cell in whole.column(run.collection.id_column).cells} - {*run.collection.ids, ""}
