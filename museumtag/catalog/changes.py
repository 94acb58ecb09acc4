"""The list of every cell that museumtag wrote: a sheet in a workbook, a second file beside a CSV copy."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from museumtag.catalog.decisions import Decision, Outcome
from museumtag.catalog.delimited import read_delimited
from museumtag.catalog.rows import as_landmark
from museumtag.catalog.workbook import is_workbook, open_workbook
from museumtag.errors import MuseumtagError
from museumtag.files import unescape

SHEET = "museumtag changes"
FORMAT_VERSION = 1
DECISIONS = ("accept", "reject")
# Each column with its width on the sheet.
COLUMNS = {
    **{"row": 8, "id": 18, "column": 22, "value": 32, "confidence": 14, "decision": 12, "state": 12, "old": 14},
    **{"model": 28, "date": 12, "sheet": 14, "recognised by": 16, "format": 10},
}
State = Literal["unreviewed", "accepted", "edited"]
REVIEWED: dict[str, State] = {"accepted": "accepted", "edited": "edited"}
_SPELLINGS = {"accepted": "accept", "rejected": "reject"}


@dataclass(frozen=True, slots=True)
class Change:
    row: int  # as a spreadsheet shows it
    column: str
    value: str
    confidence: float | None
    model: str
    date: str
    state: State
    id: str = ""
    old: str = ""  # what the cell held, where it was not blank


@dataclass(frozen=True, slots=True)
class Entry:
    """A change as it is listed."""

    change: Change
    decision: str = ""
    sheet: str = ""
    landmark: str = ""  # of a public cell of the row, to find it by after sorting when its identifier does not
    remarks: Mapping[str, str] = field(default_factory=dict)  # from columns that people added to the list

    def as_decision(self, state: Outcome, value: str = "") -> Decision:
        """A decision on the listed value."""
        change = self.change
        confidence = None if state == "edited" else change.confidence
        known = change.old, change.row, confidence, change.model, change.date
        return Decision(change.id, "", change.column, state, change.value, value, *known)

    def said(self) -> Decision | None:
        """What its `decision` column says, if that is news."""
        if self.decision == "accept":
            return self.as_decision("accepted", self.change.value) if self.change.state == "unreviewed" else None
        if self.decision == "reject":
            return self.as_decision("rejected")
        doubt = f"has “{self.decision}” as its decision, which is neither accept nor reject"
        return self.as_decision("unclear", doubt) if self.decision else None


def is_change_sheet(name: str) -> bool:
    """More changes than one sheet holds go on in "museumtag changes 2"."""
    return re.fullmatch(rf"{SHEET}( \d+)?", name, re.IGNORECASE) is not None


def listing_beside(copy: Path) -> Path:
    return copy.with_name(f"{copy.stem}.changes.csv")


def is_listing(path: Path) -> bool:
    return path.name.endswith(".changes.csv")


def read_changes(copy: Path) -> list[tuple[Change, str]]:
    """The changes in a filled copy, or in its list alone, each with what a person put in its `decision` column."""
    return [(entry.change, entry.decision) for entry in read_entries(copy)]


def read_entries(copy: Path) -> list[Entry]:
    if is_workbook(copy):
        with open_workbook(copy) as workbook:
            grids = [workbook.grid(name) for name in workbook.sheets if is_change_sheet(name)]
        if grids:
            return [
                entry
                for grid in grids
                for entry in _entries(grid.lines.values(), f"The sheet {SHEET!r} of {copy.name}")
            ]
    listing = copy if is_listing(copy) else listing_beside(copy)
    if not listing.exists():
        return []
    lines = read_delimited(listing)[0].lines.values()
    return list(_entries(([unescape(cell) for cell in line] for line in lines), listing.name))


def remark_columns(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(name for entry in entries for name in entry.remarks))


def as_line(entry: Entry, remarks: Sequence[str]) -> list[object]:
    change = entry.change
    confidence = None if change.confidence is None else round(float(change.confidence), 4)
    return [
        *(int(change.row), change.id, change.column, change.value, confidence, entry.decision, change.state),
        *(change.old, change.model, change.date, entry.sheet, entry.landmark, FORMAT_VERSION),
        *(entry.remarks.get(name, "") for name in remarks),
    ]


def _entries(lines: Iterable[list[str]], where: str) -> Iterator[Entry]:
    header: list[str] = []
    for line in lines:
        if not header:
            names = [cell.strip().lower() if cell.strip().lower() in COLUMNS else cell for cell in line]
            header = names if {"row", "column", "value"} <= set(names) else []
            continue
        cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, line))
        if (_number(cells["format"]) or 0) > FORMAT_VERSION:
            raise MuseumtagError(f"{where} was written by a newer museumtag. Upgrade museumtag to open it.")
        if not cells["column"].strip():
            continue
        state = REVIEWED.get(cells["state"].strip().lower(), "unreviewed")
        row, confidence = int(_number(cells["row"]) or 0), _number(cells["confidence"])
        change = Change(
            row,
            cells["column"],
            cells["value"],
            confidence,
            cells["model"],
            cells["date"],
            state,
            cells["id"],
            cells["old"],
        )
        decision = cells["decision"].strip()
        if (word := _SPELLINGS.get(decision.lower(), decision.lower())) in DECISIONS:
            decision = word
        remarks = {name: cell for name, cell in cells.items() if name not in COLUMNS and cell}
        yield Entry(change, decision, cells["sheet"], as_landmark(cells["recognised by"]), remarks)
    if not header:
        raise MuseumtagError(f"{where} has lost its row, column or value heading. Put it back, or delete the list.")


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text) else None
