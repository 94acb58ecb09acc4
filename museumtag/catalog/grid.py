"""A sheet's cells as they lie, before anything is known about headers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from museumtag.images.picture import Picture


class Area(NamedTuple):
    """A rectangle of cells, both ends included. As everywhere, rows count from 1 and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> Area:
        """From a reference such as B2, $B$2:$C$9 or B:B."""
        ends = reference.replace("$", "").upper().split(":")
        rows = [end.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ") for end in ends]
        columns = [column_index(end.removesuffix(row)) for end, row in zip(ends, rows)]
        return cls(int(rows[0] or 1), columns[0], int(rows[-1] or 2**31), columns[-1])


@dataclass
class Grid:
    lines: dict[int, list[str]] = field(default_factory=dict)  # by row, rising; empty rows may be missing
    locked: dict[int, set[int]] = field(default_factory=dict)  # column -> rows that hold a formula or an error
    merged: list[Area] = field(default_factory=list)
    choices: list[tuple[Area, tuple[str, ...]]] = field(default_factory=list)
    embedded: Mapping[int, tuple[Picture, ...]] = field(default_factory=dict)
    respelled: set[tuple[int, int]] = field(default_factory=set)  # (row, column) of numbers shown with added zeros
    numeric: set[int] = field(default_factory=set)  # columns that keep their numbers as numbers, not as text

    def respell(self, row: int, column: int, shown: str) -> None:
        if self.lines[row][column] != shown:
            self.lines[row][column] = shown
            self.respelled.add((row, column))

    def lock(self, row: int, column: int) -> None:
        self.locked.setdefault(column, set()).add(row)


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
