"""`suggestions.csv`, `questions.csv` and `suspects.csv`, written and read. Imports no numpy or torch."""

import csv
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, Literal

from museumtag.errors import MuseumtagError
from museumtag.files import read_listing, write_listing

QUESTIONS = 50  # in a round, by default
KNOWN_CELLS, ANSWERS = "known cells", "answers"  # what can vouch for a cell
# What `audit` can suspect, and how people are told.
SUSPICIONS = {
    "contradiction": "Contradicted by its row",
    "value": "Doubtful value",
    "spelling": "Variant spelling",
    "picture": "Picture on the wrong row",
    "duplicate": "Duplicate picture",
}


@dataclass(frozen=True, slots=True)
class SuggestionLine:
    """One blank cell."""

    FILE: ClassVar = "suggestions.csv"
    row: int  # as a spreadsheet shows it
    id: str
    column: str
    value: str  # "" where there is no guess, or a person said that the column does not apply
    confidence: float
    status: Literal["filled", "suggested", "answered"]
    alternatives: list[tuple[str, float]] = field(default_factory=list)
    reason: str = ""  # why it is withheld
    lookalikes: list[int] = field(default_factory=list)  # rows
    support: list[str] = field(default_factory=list)  # columns whose cells on this row speak for the value
    old: str = ""  # what the cell held
    uri: str = ""
    basis: str = ""  # what vouches for it: KNOWN_CELLS or ANSWERS
    quote: str = ""  # the words that it rests on, as a cell of the row has them


@dataclass(frozen=True, slots=True)
class QuestionLine:
    FILE: ClassVar = "questions.csv"
    row: int
    id: str
    column: str
    suggestion: str
    why: str
    answer: str = ""
    object: str = ""  # a few words that name it
    picture: str = ""  # the file to look at


@dataclass(frozen=True, slots=True)
class SuspectLine:
    FILE: ClassVar = "suspects.csv"
    row: int
    id: str
    column: str  # "" where a picture is at fault
    current: str  # the cell, or the picture's name
    value: str  # what it should probably be; "" if that is not known
    confidence: float  # that it is a mistake
    kind: str  # a key of SUSPICIONS
    reason: str = ""
    alternatives: list[tuple[str, float]] = field(default_factory=list)
    lookalikes: list[int] = field(default_factory=list)


type AnyLine = SuggestionLine | QuestionLine | SuspectLine


def _json(things: list[Any]) -> str:
    return json.dumps(things, ensure_ascii=False) if things else ""


_WRITERS: dict[str, Callable[[Any], str]] = {
    "alternatives": _json,
    "support": _json,
    "lookalikes": lambda rows: " ".join(map(str, rows)),
}
_READERS: dict[str, Callable[[str], Any]] = {
    "row": int,
    "confidence": lambda cell: float(cell or 0),
    "alternatives": lambda cell: [(str(value), float(chance)) for value, chance in json.loads(cell or "[]")],
    "support": lambda cell: list(json.loads(cell or "[]")),
    "lookalikes": lambda cell: [int(row) for row in cell.split()],
}


def header[Line: AnyLine](kind: type[Line]) -> list[str]:
    return [each.name for each in fields(kind)]


def as_cells[Line: AnyLine](kind: type[Line], lines: Iterable[Line]) -> Iterable[list[object]]:
    writers = [(name, _WRITERS.get(name)) for name in header(kind)]
    return ([write(getattr(line, name)) if write else getattr(line, name) for name, write in writers] for line in lines)


def write_lines[Line: AnyLine](path: Path, kind: type[Line], lines: Iterable[Line]) -> None:
    write_listing(path, header(kind), as_cells(kind, lines))


def read_lines[Line: AnyLine](path: Path, kind: type[Line]) -> list[Line]:
    """A listing as a run of any release wrote it."""
    shared: dict[str, str] = {}  # most cells repeat, and sharing them halves the memory that a long listing takes
    readers = {name: _READERS.get(name, lambda cell: shared.setdefault(cell, cell)) for name in header(kind)}
    try:
        return [
            kind(**{name: read(cells[name]) for name, read in readers.items() if name in cells})
            for cells in read_listing(path)
        ]
    except ValueError, TypeError, csv.Error:
        raise MuseumtagError(
            f"{path} is no longer as the run wrote it; saving it from a spreadsheet can do that. "
            "Run the command again with --overwrite, which keeps your review decisions."
        ) from None
