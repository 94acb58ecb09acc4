"""What a record's own words say about one of its cells. Terms, dates, places and makers all answer in this form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term


@dataclass(frozen=True, slots=True)
class Statement:
    """One value that a record's words give for a column."""

    value: str  # as it would be written: the house spelling, or else in the column's language, style and detail
    kind: str  # how it was read, from a few fixed names. Statements of one kind should be right about equally often.
    strength: float  # a guess at how often such a reading is right. It ranks statements, and vouches for nothing.
    column: str  # where the words stand
    quote: str  # the words themselves, exactly as that cell has them


@dataclass(frozen=True)
class Wanted:
    """A column to read values for, in its catalogue."""

    name: str
    cells: Mapping[str, Sequence[str]]  # every column that may be read, and this one
    roles: Mapping[str, Role]
    vocabulary: Sequence[Term] = field(default_factory=tuple)  # if given, the only values allowed
    separator: str | None = None  # as for `read_values`


class Reader(Protocol):
    """Reads one column's values from the other cells. It never looks at the record's own cell in that column."""

    def read(self, record: int) -> Sequence[Statement]:
        """The record's statements, strongest first, one for each value."""

    def agrees(self, value: str, cell: str) -> bool:
        """Whether a cataloguer who wrote `cell` would call a statement's `value` right: the same, or nearly so."""

    def contradiction(self, record: int, value: str) -> str:
        """Why the record's other cells rule the value out, as a clause that quotes no private cell; or else ""."""
