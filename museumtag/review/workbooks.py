"""Decisions made in Excel: in the filled copy's `decision` column, or by typing over a filled cell."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from museumtag import progress
from museumtag.catalog.changes import Entry, listing_beside, read_entries
from museumtag.catalog.decisions import Decision, Subject
from museumtag.catalog.history import trace
from museumtag.catalog.read import read_catalog
from museumtag.catalog.rows import landmark
from museumtag.catalog.table import Catalog
from museumtag.catalog.workbook import is_workbook
from museumtag.files import sha256
from museumtag.report.listings import TAG_JOINER
from museumtag.review.finished import FinishedRun, Item
from museumtag.runs import KEPT, written_hashes

_LIST = ".changes.csv"
_TABLES = {".xlsx", ".xlsm", ".xltx", ".xltm", ".xls", ".ods", ".csv", ".tsv", ".txt", ".tab"}


class Workbooks:
    """The filled copies in a run folder, with those saved under a longer name and those that a rerun put aside."""

    def __init__(self, run: FinishedRun) -> None:
        self.run = run
        self._tag = "tagged" if run.kind == "tags" else "filled"
        self.typed: dict[Subject, list[Decision]] = {}
        self._stamps: dict[Path, tuple[int, int]] = {}

    def catch_up(self) -> set[Subject]:
        """Read the workbooks again if any has been saved, and return the subjects that this may have changed."""
        stamps = {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in self._files()}
        if stamps == self._stamps:
            return set()
        # Reading a large workbook takes seconds, so one that is just as a run wrote it is passed over.
        ours = written_hashes(self.run.folder)
        edited = {path for path in stamps if sha256(path) not in ours.get(path.name, ())}
        typed = defaultdict(list)
        for path in sorted(set(stamps) - {listing_beside(path) for path in stamps}):
            for decision in self._read(path) if edited & {path, listing_beside(path)} else ():
                typed[decision.subject].append(decision)
        changed = {*self.typed, *typed}
        self.typed, self._stamps = dict(typed), stamps
        return changed

    def _files(self) -> list[Path]:
        if not self.run.writes_catalog or self.run.kind == "suspects":
            return []
        found = [*self.run.folder.glob(f"*.{self._tag}*"), *self.run.folder.glob(f"{KEPT}/*/*.{self._tag}*")]
        return [
            path
            for path in found
            if path.suffix.lower() in _TABLES and not path.name.startswith((".", "~$"))  # Excel's own lock files
        ]

    def _read(self, path: Path) -> Iterator[Decision]:
        run, place = self.run, path.relative_to(self.run.folder).as_posix()
        entries = read_entries(path)
        if not entries:
            if not is_workbook(path):
                progress.note(f"{place} has no list of changes beside it, so what was typed in it is not applied.")
            return
        copy = self._copy(path, entries)
        in_copy = {id(line.entry): line.records for line in trace(copy, entries)} if copy else {}
        original = Path(run.options["catalog"])
        same_file = path.name.startswith(f"{original.stem}.")
        # Any other copy may be from an earlier run, with other rows and other suggestions.
        suffix = ".xlsx" if original.suffix.lower() in (".xls", ".ods") else original.suffix
        is_current = place == f"{original.stem}.{self._tag}{suffix}"
        for line in trace(run.catalog, entries):
            entry, change = line.entry, line.entry.change
            record = self._record(entry, line.records, is_current)
            same_object = is_current or self._has_landmark(record, entry)
            if not same_file and not same_object:
                continue  # from another catalogue that this folder once served
            if record is None and entry.sheet not in ("", run.catalog.sheet):
                continue
            cell = self._cell(copy, in_copy[id(entry)], entry, record) if copy and record is not None else None
            items = self._items.get((record, change.column), [])
            written = next((item.suggestion.value for item in items if item.suggestion.confident), None)
            if decision := _meaning(entry, cell, written if run.kind == "cells" else None, is_current, copy):
                if record is not None and entry.landmark and not same_object:
                    doubt = f"has a decision for an object with “{entry.landmark}”, which this row does not have"
                    decision = replace(decision, state="unclear", value=doubt)
                yield from self._addressed(replace(decision, reviewer=place), record, items)

    def _copy(self, path: Path, entries: list[Entry]) -> Catalog | None:
        if path.name.endswith(_LIST):
            return None
        sheet = self.run.catalog.sheet
        return read_catalog(path, sheet if is_workbook(path) and entries[-1].sheet == sheet else None)

    def _record(self, entry: Entry, traced: tuple[int, ...], is_current: bool) -> int | None:
        """The entry's record in the catalogue."""
        record = self.run.record_at(entry.change.row) if is_current else None
        if record is None or self.run.objects.collection.ids[record] != entry.change.id:
            record = traced[0] if len(traced) == 1 and (entry.change.id or entry.landmark) else None
        return record if record is not None and self.run.objects.collection.ids[record] == entry.change.id else None

    def _has_landmark(self, record: int | None, entry: Entry) -> bool:
        cells = () if record is None else (column.cells[record] for column in self.run.catalog.columns)
        return bool(entry.landmark) and any(landmark(cell) == entry.landmark for cell in cells)

    def _cell(self, copy: Catalog, traced: tuple[int, ...], entry: Entry, record: int) -> str | None:
        """What the filled cell holds by now; None unless its row in the copy is beyond doubt."""
        column = copy.find(entry.change.column)
        if column is None or len(traced) != 1:
            return None
        cell = column.cells[traced[0]].strip()
        if cell.split() == entry.change.value.split():
            return entry.change.value
        if self.run.objects.has_own_id(record):
            ids = copy.find(self.run.objects.collection.id_column or "")
            return cell if ids and ids.cells[traced[0]].strip() == entry.change.id else None
        known = [(copy.find(own.name), own.cells[record]) for own in self.run.catalog.columns if own.cells[record]]
        return cell if all(other and other.cells[traced[0]] == own for other, own in known) else None

    def _addressed(self, decision: Decision, record: int | None, items: list[Item]) -> Iterator[Decision]:
        if record is None:
            yield decision if decision.id else replace(decision, mark=f"row {decision.row} of {decision.reviewer}")
        elif self.run.kind == "tags":
            yield from self._on_pictures(decision, items)
        else:
            yield replace(decision, mark=self.run.objects.name(record)[1])

    def _on_pictures(self, decision: Decision, items: list[Item]) -> Iterator[Decision]:
        """A tagged cell stands for those of the row's pictures whose tags it holds."""

        def is_held(tags: str) -> bool:
            several = self.run.options.get("multi") and all(tag in decision.seen for tag in tags.split(TAG_JOINER))
            return bool(tags) and (tags == decision.seen or bool(several))

        held = [item for item in items if is_held(item.suggestion.value)]
        for item in held:
            tags = item.suggestion.value
            value = tags if decision.state == "accepted" and len(held) > 1 else decision.value
            yield replace(decision, id=item.subject[0], column="", seen=tags, value=value)
        if items and not held:
            yield replace(decision, id=items[0].subject[0], column="")

    @cached_property
    def _items(self) -> dict[tuple[int | None, str], list[Item]]:
        items = defaultdict(list)
        for item in self.run.items:
            items[item.record, item.suggestion.column].append(item)
        return dict(items)


def _meaning(
    entry: Entry, cell: str | None, written: str | None, is_current: bool, copy: Catalog | None
) -> Decision | None:
    """What a line of the change sheet and its cell say together. `written` is what the latest run put there."""
    change, word = entry.change, entry.decision
    said = Decision(
        change.id, "", change.column, "accepted", change.value, change.value, change.old, change.row, change.confidence
    )
    said = replace(said, model=change.model, date=change.date)

    def unclear(what: str) -> Decision:
        return replace(said, state="unclear", value=what)

    if word not in ("", "accept", "reject"):
        return unclear(f"has “{word}” as its decision, which is neither accept nor reject")
    if written is not None and change.value.split() != written.split() and (is_current or cell == written):
        # It seems to be the line that was typed over, not the cell. Only the latest run's own copy can prove that.
        if is_current and change.value.strip() and cell in (written, change.value) and copy and not copy.text_format:
            return replace(said, state="edited", seen=written, confidence=None)
        return unclear(f"has “{cell or ''}” in the cell but “{change.value}” in its list of changes")
    if cell is None or cell == change.value:
        return {"accept": said, "reject": replace(said, state="rejected", value="")}.get(word)
    if cell in ("", change.old):
        if word == "accept":
            return unclear(f"accepts “{change.value}” but has it deleted from the cell")
        return replace(said, state="rejected", value="")
    # Excel rewrites dates and numbers in a CSV file unasked, so a different cell there proves nothing.
    if copy and copy.text_format and word != "accept":
        return unclear(f"now has “{cell}” for “{change.value}”; put accept in its list of changes if that is meant")
    return replace(said, state="edited", value=cell, confidence=None)
