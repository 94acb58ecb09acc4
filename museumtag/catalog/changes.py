"""The change sheet: one line for every cell that museumtag wrote in a workbook."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

from python_calamine import load_workbook

SHEET = "museumtag changes"
State = Literal["unreviewed", "accepted", "edited"]


@dataclass(frozen=True)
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


def as_line(change: Change) -> list[object]:
    return [*astuple(change), ""]


def read_changes(workbook: Path) -> list[tuple[Change, str]]:
    book = load_workbook(workbook)
    if SHEET not in book.sheet_names:
        return []
    lines: list = book.get_sheet_by_name(SHEET, load_merged_cells=False).to_python()[1:]
    return [(Change(int(line[0]), *line[1:-1]), line[-1]) for line in lines]
