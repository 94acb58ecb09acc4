"""Decisions made in a filled copy: in its `decision` column, by typing over a filled cell, or by typing in a blank."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from museumtag import progress
from museumtag.catalog.alignment import Alignment
from museumtag.catalog.changes import Change, Entry, is_change_sheet, is_listing, read_entries
from museumtag.catalog.decisions import Decision
from museumtag.catalog.history import Traced, trace
from museumtag.catalog.read import read_catalog
from museumtag.catalog.workbook import is_workbook, open_workbook
from museumtag.errors import MuseumtagError
from museumtag.review.items import Conflict, Offer
from museumtag.review.sources import RunSources
from museumtag.review.typed.findings import Findings

Cell = tuple[int, str]  # a record and a column
_REWRITTEN = re.compile(r"\d|^#|^(TRUE|FALSE)$")  # what a spreadsheet may change unasked in a CSV file
_ROUNDING = 0.001
# A column is scrambled if most of its changed cells hold each other's values, and either it has stayed where it was
# while the rows moved, or more has changed than a person would swap by chance.
_SWAPPED_SHARE = 0.8
_FEWEST_SWAPPED = 6
_CHANGED_SHARE = 0.25
_MANY_SWAPPED = 20


class CopyReader:
    """Reads one copy. It `is_current` if the latest run wrote it, and `is_ours` if it has the name that a run gives."""

    def __init__(
        self, path: Path, place: str, run: RunSources, offers: Mapping[Cell, Offer], is_current: bool, is_ours: bool
    ) -> None:
        self.path, self.place, self.run, self.offers = path, place, run, offers
        self.is_current, self.is_ours = is_current, is_ours
        self.findings = Findings()

    def read(self) -> Findings:
        entries = read_entries(self.path)
        self.is_current = self.is_current and not self._is_outdated(entries)
        laid = None if is_listing(self.path) else self._lay_beside(entries)
        if not is_listing(self.path) and not (laid and laid.records and (entries or self._holds_the_fills(laid))):
            if self.is_ours or ("/" not in self.place and (entries or (laid and laid.records))):
                self.findings.leave_out(f"{self.place} cannot be matched to this run, so nothing typed in it is used.")
            self.findings.is_read = False
            return self.findings
        listed: dict[Cell, Entry] = {}
        for line in trace(self.run.catalog, entries):
            entry, record = line.entry, self._record(line, laid)
            if record is not None:
                listed[record, entry.change.column] = entry
            elif laid and entry.sheet in ("", self.run.catalog.sheet, laid.copy.sheet) and (said := entry.said()):
                self.findings.cells.append((None, said))
        cells = self._unlisted(listed) | listed if laid else listed
        if laid:
            filled = {cell: offer.value for cell, offer in self.offers.items() if offer.is_written and self.is_current}
            filled |= {cell: entry.change.value for cell, entry in listed.items()}
            names = dict.fromkeys(name for _, name in cells)
            self.findings.scrambled = [name for name in names if _is_scrambled(laid, name, filled)]
            self._name_the_rest(laid, cells)
        is_text = not is_workbook(self.path)
        for (record, name), entry in cells.items():
            cell = laid.cell(record, name) if laid and name not in self.findings.scrambled else None
            offer = self.offers.get((record, name))
            if (record, name) not in listed and offer and not offer.is_written:
                decision = _typed_in_blank(entry, cell)
            else:
                written = offer.value if offer and offer.is_written and self.is_current else None
                decision = _typed_over(entry, cell, written, is_text)
            if decision:
                self.findings.cells.append((record, decision))
        return self.findings

    def _is_outdated(self, entries: list[Entry]) -> bool:
        """An earlier run's copy may have been saved over the latest one. Its confidences give it away."""
        same = [
            offer.is_written and abs(offer.confidence - change.confidence) < _ROUNDING
            for change in (entry.change for entry in entries)
            if (record := self.run.record_of(change.row, change.id)) is not None
            if (offer := self.offers.get((record, change.column))) and offer.confidence and change.confidence
        ]
        return 2 * sum(same) < len(same)

    def _lay_beside(self, entries: list[Entry]) -> Alignment | None:
        """The sheet that fits the catalogue best, whatever it is called by now."""
        written = defaultdict(set)
        for entry in entries:
            written[entry.change.column].add(entry.change.value)
        for (_, name), offer in self.offers.items():
            written[name].add(offer.value * offer.is_written)
        sheets: list[str | None] = [None]
        if is_workbook(self.path):
            with open_workbook(self.path) as workbook:
                sheets = [name for name in workbook.sheets if not is_change_sheet(name)]
            sheets = [name for name in sheets if name == self.run.catalog.sheet] or sheets
        collection, laid = self.run.collection, []
        assert collection is not None
        for sheet in sheets:
            try:
                with progress.listening(progress.Listener()):  # its notes would be about the copy
                    copy = read_catalog(self.path, sheet, None if is_workbook(self.path) else self._encoding())
            except MuseumtagError:
                continue
            is_known = self.is_current and self.is_ours and self.run.is_known
            laid.append(Alignment(collection.catalog, collection.id_column, copy, written, is_known))
        return max(laid, key=lambda each: len(each.records), default=None)

    def _encoding(self) -> str | None:
        """The catalogue's named encoding, unless a spreadsheet has saved the copy as UTF-8 since."""
        with self.path.open("rb") as file:
            return None if file.read(3) == b"\xef\xbb\xbf" else self.run.options.get("encoding")

    def _holds_the_fills(self, laid: Alignment) -> bool:
        """Without a list of changes, only this shows that a file is the run's copy and not another export."""
        cells = [(laid.cell(*cell), offer) for cell, offer in self.offers.items() if offer.is_written]
        kept, cleared = (sum(cell == getattr(offer, name) for cell, offer in cells) for name in ("value", "old"))
        return self.is_current and (self.is_ours or kept >= max(cleared, 1))

    def _record(self, line: Traced, laid: Alignment | None) -> int | None:
        entry, index = line.entry, self.run.index
        if self.is_current and (record := self.run.record_of(entry.change.row, entry.change.id)) is not None:
            return record
        if len(line.records) != 1 or not (entry.change.id or entry.landmark):
            return None
        record = line.records[0]
        is_same = index.ids[record] == entry.change.id and (laid is not None or not entry.landmark)
        return record if is_same or index.has_landmark(record, entry.landmark) else None

    def _unlisted(self, listed: Mapping[Cell, Entry]) -> dict[Cell, Entry]:
        """Blanks that the run left, and filled cells whose lines were deleted, as if they were listed."""
        run, unlisted = self.run, {}
        for (record, name), offer in self.offers.items():
            if (record, name) not in listed and (self.is_current or not offer.is_written):
                what = run.catalog.rows[record], name, offer.value, offer.confidence
                unlisted[record, name] = Entry(
                    Change(*what, run.model, "", "unreviewed", run.index.ids[record], offer.old)
                )
        return unlisted

    def _name_the_rest(self, laid: Alignment, cells: Mapping[Cell, Entry]) -> None:
        """Nothing that she typed may be dropped in silence."""
        run, findings = self.run, self.findings
        excluded = run.collection.excluded if run.collection else 0
        if (strangers := len(laid.copy) - len(laid.records) - excluded) > 0:
            findings.leave_out(
                f"Rows of {self.place} that match no row of {run.name}, and are not read: {strangers:,}."
            )
        for name in {name for _, name in cells} - laid.columns.keys():
            findings.leave_out(f"{self.place} no longer has this column, so only its list of changes is read.", name)
        if not (run.unchanged and self.is_current):
            return  # a difference may as well be an edit to the catalogue
        for column in laid.copy.columns:
            if any(column.cells) and all(column is not known for known in laid.columns.values()):
                findings.leave_out(
                    f"This column was added in {self.place}. Add it to the catalogue itself.", column.name
                )
        reason = f"It was typed in {self.place}, in a cell that was not up for filling. Change the catalogue itself."
        for own in run.catalog.columns:
            other = laid.columns.get(own.name) if own.name not in findings.scrambled else None
            for record, place in laid.records.items() if other and other.cells != own.cells else ():
                now, new = own.cells[record], laid.columns[own.name].cells[place]
                if now == new or now.split() == new.split() or (record, own.name) in cells or record in own.locked:
                    continue
                if not (laid.copy.text_format and now and _REWRITTEN.search(now + new)):
                    row = run.catalog.rows[record]
                    findings.left_out.append(Conflict(run.index.ids[record], row, own.name, new, now, reason))


def _typed_in_blank(entry: Entry, cell: str | None) -> Decision | None:
    if not cell or cell.split() == entry.change.old.split():
        return None
    return entry.as_decision("accepted" if cell == entry.change.value else "edited", cell)


def _typed_over(entry: Entry, cell: str | None, written: str | None, is_text: bool) -> Decision | None:
    """What a line of the list and its cell say together. `written` is what the run put in this very copy."""
    change, said = entry.change, entry.said()
    if said and said.state == "unclear":
        return said
    if written is not None and change.value.split() != written.split():  # it is the line that was typed over
        if change.value.strip() and cell in (written, change.value) and not is_text:
            return replace(entry.as_decision("edited", change.value), seen=written)
        return entry.as_decision(
            "unclear", f"has “{cell or ''}” in the cell but “{change.value}” in its list of changes"
        )
    if cell is None or cell.split() == change.value.split():
        return said
    if cell in ("", change.old.strip()):
        if entry.decision == "accept":
            return entry.as_decision("unclear", f"accepts “{change.value}” but has it deleted from the cell")
        return entry.as_decision("rejected")
    if is_text and entry.decision != "accept" and _REWRITTEN.search(cell):
        doubt = f"now has “{cell}” for “{change.value}”; put accept in its list of changes if that is meant"
        return entry.as_decision("unclear", doubt)
    return entry.as_decision("edited", cell)


def _is_scrambled(laid: Alignment, name: str, filled: Mapping[Cell, str]) -> bool:
    if name not in laid.columns:
        return False
    own, held = laid.catalog.find(name), [cell.strip() for cell in laid.columns[name].cells]
    wrote = {record: filled.get((record, name), own.cells[record] if own else "").strip() for record in laid.records}
    changed = [record for record, place in laid.records.items() if held[place] != wrote[record]]
    swapped = (Counter(wrote[record] for record in changed) & Counter(held[laid.records[r]] for r in changed)).total()
    if not changed or swapped < _SWAPPED_SHARE * len(changed):
        return False
    at_row = dict(zip(laid.copy.rows, held))
    changed_in_place = sum(at_row.get(laid.catalog.rows[record]) != text for record, text in wrote.items())
    in_use = sum(map(bool, wrote.values()))
    many = swapped >= _MANY_SWAPPED or swapped >= max(_FEWEST_SWAPPED, _CHANGED_SHARE * in_use)
    return many or 2 * changed_in_place < len(changed)
