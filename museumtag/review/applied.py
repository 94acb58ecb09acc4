"""Working out what a review changes in the catalogue as it is today, and what cannot be changed safely."""

from dataclasses import replace
from typing import cast

from museumtag.catalog.changes import Change, State
from museumtag.catalog.decisions import Decision
from museumtag.catalog.write import unwritable
from museumtag.errors import MuseumtagError
from museumtag.review.items import Conflict
from museumtag.review.place import unticked
from museumtag.review.session import ReviewSession


class Applied:
    def __init__(self, session: ReviewSession, include_unreviewed: bool = False) -> None:
        self.session, self.kind, self.run = session, session.kind, session.run
        self.chosen: list[Decision] = []  # every value, tag or box that is to go out
        self.rejected: list[Decision] = []
        self.changes: list[Change] = []  # what that comes to in the catalogue
        self.conflicts: list[Conflict] = session.ledger.left_out()
        self.present = 0  # how many are in the catalogue already
        if scrambled := session.ledger.typed.scrambled():
            raise MuseumtagError(
                f"{scrambled[0]} Undo the sort and save the file, or move it out of {self.run.folder} to go without it."
            )
        self._add_decided()
        self._add_unreviewed(include_unreviewed)
        self.kind.apply(self)
        self.changes.sort(key=lambda change: change.row)

    @property
    def unreviewed(self) -> int:
        """How many of those that go out nobody has looked at."""
        return sum(not decision.chooses for decision in self.chosen)

    def put(self, record: int, decision: Decision, may_add_column: bool = False) -> None:
        """Write a value into a cell, unless that would lose what the cell has got since the run."""
        run, column = self.run, self.run.catalog.find(decision.column)
        name, now = (column.name, column.cells[record]) if column else (decision.column, "")
        row, identifier = run.catalog.rows[record], run.index.ids[record]
        # An unreviewed value of our own, in a filled copy that was fed back, is not the catalogue's word.
        is_ours = run.collection is not None and (record, name) in run.collection.machine_filled
        is_there = now == decision.value or now.strip() == decision.value != decision.old.strip()
        if is_there and run.is_copy and now != decision.old:
            now = decision.old  # it is in the copy, and has still to be imported
        elif is_there and not (is_ours and decision.chooses):
            self.present += 1
            return
        if column is None and not may_add_column:
            reason = "The catalogue no longer has this column."
        elif column and record in column.locked:
            reason = "The cell is now a formula, or merged with others."
        elif now.strip() != decision.old.strip() and not is_ours and not (run.is_copy and not now):
            reason = "The cell has been changed since the run."
        elif why := unwritable(run.catalog, decision.value):
            reason = f"It cannot go in {run.name}: {why}."
        else:
            origin = decision.confidence, decision.model, decision.date[:10], cast(State, decision.state)
            self.changes.append(Change(row, name, decision.value, *origin, identifier, now))
            return
        self.conflicts.append(Conflict(identifier, row, name, decision.value, now, reason))

    def changes_to_the_file(self) -> list[Change]:
        """The file may be a filled copy. Then what museumtag wrote there, and is not to go in, comes out."""
        run, saved = self.run, self.run.as_saved
        assert saved is not None
        changes = {(change.row, change.column): change for change in self.changes}
        for record, name, old in self._withdrawn():
            row = saved.rows[record]
            changes.setdefault((row, name), Change(row, name, old, None, "", "", "edited", run.index.ids[record]))
        cells = {column.name: column.cells for column in saved.columns}
        return [
            replace(change, old=cells[name][run.index.at_row(row) or 0]) if name in cells else change
            for (row, name), change in sorted(changes.items(), key=lambda pair: pair[0][0])
        ]

    def _withdrawn(self) -> list[tuple[int, str, str]]:
        """The record, the column and the former text of each cell whose value is ours and is not to stay."""
        run, saved = self.run, self.run.as_saved
        assert saved is not None and run.collection is not None
        cells = [
            (record, column.name, old)
            for column, held in zip(run.catalog.columns, saved.columns)
            if column.cells is not held.cells
            for record, (old, now) in enumerate(zip(column.cells, held.cells))
            if old != now
        ]
        for decision in self.rejected:
            record, column = run.index.find((decision.id, decision.mark)), run.catalog.find(decision.column)
            is_ours = column and (record, column.name) in run.collection.machine_filled
            if record is not None and column and is_ours and column.cells[record].strip() == decision.seen:
                cells.append((record, column.name, "" if decision.old == decision.seen else decision.old))
        return cells

    def _add_decided(self) -> None:
        kind, run = self.kind, self.run
        for subject, verdict in self.session.ledger.verdicts():
            if kind.is_hidden(subject):
                continue
            if kind.needs_pictures and subject.id not in run.pictures:
                if verdict.chosen:
                    self.conflicts.append(
                        Conflict(subject.id, 0, "", verdict.chosen.value, "", "Its picture has gone.")
                    )
                continue
            self.rejected += verdict.rejections
            if verdict.chosen:
                (self.chosen if verdict.chosen.chooses else self.rejected).append(verdict.chosen)

    def _add_unreviewed(self, include_unreviewed: bool) -> None:
        session, kind = self.session, self.kind
        decided = {decision.subject for decision in self.chosen}
        taken_out = {position for key in unticked(self.run.folder) for position in session.named(key)}
        for position, (item, standing) in enumerate(zip(session.items, session.standings)):
            is_free = standing.state in ("unreviewed", "skipped") and item.subject not in decided
            if is_free and position not in taken_out and kind.goes_out_unreviewed(item, include_unreviewed):
                self.chosen.append(kind.offer(item))
        if include_unreviewed:
            reported = {(subject.id, subject.column) for subject in session.ledger.subjects()}
            self.conflicts += [lost for lost in kind.lost if lost.new and (lost.id, lost.field) not in reported]
