"""A catalogue in memory: columns of text, and enough about the file to write it back."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture


@dataclass(frozen=True)
class Column:
    """One field. A record is a position in `cells`."""

    index: int  # position on the sheet; column A is 0
    name: str  # unique in the catalogue
    cells: Sequence[str]  # as a spreadsheet shows them; "" for nothing but spaces
    locked: frozenset[int] = frozenset()  # records that can never be written: formulas, errors, merged cells
    choices: tuple[str, ...] = ()  # the column's drop-down list
    group: str = ""  # a heading above the header that spans several columns, such as "Acquisition"
    heading: str = ""  # the header cell exactly as it is
    numeric: bool = False  # whether a workbook keeps the column's numbers as numbers

    def blanks(self) -> list[int]:
        return [record for record, cell in enumerate(self.cells) if not cell and record not in self.locked]


@dataclass(frozen=True)
class TextFormat:
    """How a CSV file is saved."""

    encoding: str  # with its byte order; a byte order mark is read and written as the first character
    separator: str
    quoted: bool = True  # False where quotation marks are ordinary characters, as in some tab-separated exports


@dataclass(frozen=True)
class Catalog:
    path: Path
    sheet: str | None
    rows: Sequence[int]  # the row number that a spreadsheet shows for each record
    columns: tuple[Column, ...]
    header_row: int = 1
    text_format: TextFormat | None = None  # None for a workbook
    embedded: Mapping[int, tuple[Picture, ...]] = field(default_factory=dict)  # pictures in the workbook, by row
    digest: str = ""  # of the file as it was read; if that changes, so may its rows
    encoding: str | None = None  # as named with --encoding

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, name: str) -> Column | None:
        """The column called `name`, whatever its case and spacing."""
        exact = (column for column in self.columns if column.name == name)
        loose = (column for column in self.columns if loosely(column.name) == loosely(name))
        return next(exact, None) or next(loose, None)

    def column(self, name: str) -> Column:
        """Like `find`, for a column that must exist."""
        if column := self.find(name):
            return column
        advice = suggest(name, [column.name for column in self.columns])
        raise MuseumtagError(f"{self.path.name} has no column called {name!r}. {advice}")

    @property
    def width(self) -> int:
        """The position of the first free column."""
        return max(column.index for column in self.columns) + 1

    def only(self, records: Sequence[int]) -> Catalog:
        """The same catalogue with just these records."""
        columns = tuple(
            replace(
                column,
                cells=[column.cells[record] for record in records],
                locked=frozenset(new for new, record in enumerate(records) if record in column.locked),
            )
            for column in self.columns
        )
        rows = [self.rows[record] for record in records]
        embedded = {row: self.embedded[row] for row in rows if row in self.embedded}
        return replace(self, rows=rows, columns=columns, embedded=embedded)


def loosely(text: str) -> str:
    """The same for texts that differ only in case, spacing or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def suggest(given: str, names: Iterable[str]) -> str:
    """A sentence that offers the names nearest to a mistyped one, or else the first few."""
    known = {loosely(name): name for name in names}
    near = difflib.get_close_matches(loosely(given), known) + [key for key in known if loosely(given) in key]
    if near:
        return f"Did you mean {' or '.join(repr(known[key]) for key in list(dict.fromkeys(near))[:3])}?"
    listed = ", ".join(map(repr, list(known.values())[:30]))
    return f"Choose from {listed}{' and others' if len(known) > 30 else ''}."
