"""What a review is made of, whatever the kind of run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from museumtag.catalog.decisions import Subject

Fractions = tuple[float, ...]  # a box's x, y, width and height, as fractions of its picture


class Stage(NamedTuple):
    """A part of the work, as the overview offers it."""

    name: str
    title: str
    advice: str
    view: Literal["object", "grid"] = "object"


OWN = Stage("own", "Added, or decided in an earlier run", "These stand although this run does not list them.")


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to decide on: a cell's value, a picture's tag, a box, or whether a picture is misplaced."""

    subject: Subject
    record: int | None  # None for a picture that is on no row
    value: str  # "" where the run has none to offer
    confidence: float | None
    stage: str
    status: str
    confident: bool = False  # whether the run wrote or exported it
    column: str = ""
    old: str = ""  # what the cell held
    image: str = ""  # the name of the picture that a tag or a box is on
    heading: str = ""  # shown in place of a value
    question: str = ""  # why it is asked, if it is
    box: Fractions | None = None
    line: Any = None  # of the run's listing


@dataclass(frozen=True)
class Evidence:
    reason: str = ""
    basis: str = ""
    quote: str = ""
    support: Sequence[str] = ()  # the columns whose cells on this row speak for the value
    alternatives: Sequence[tuple[str, float]] = ()
    lookalikes: Sequence[int] = ()  # rows
    twin: int | None = None  # the row that has the same picture


class Standing(NamedTuple):
    """Where an item stands: a decision's state, or "disputed"."""

    state: str = "unreviewed"
    text: str = ""  # the value chosen, or what the dispute is
    box: Fractions | None = None  # where a person put the box

    @property
    def is_open(self) -> bool:
        return self.state in ("unreviewed", "disputed")


class Offer(NamedTuple):
    """What a run has for one cell."""

    value: str
    old: str
    is_written: bool
    confidence: float | None = None


class Conflict(NamedTuple):
    """Something that is left out. These are the columns of `conflicts.csv`."""

    id: str
    row: int  # 0 if the row cannot be found
    field: str
    new: str
    now: str  # what the cell holds
    reason: str

    def sentence(self) -> str:
        row = self.id or (f"row {self.row}" if self.row else "")
        where = ", ".join(filter(None, (row, self.field, self.new and f"“{self.new}”")))
        return f"Left out{f' ({where})' if where else ''}: {self.reason}"
