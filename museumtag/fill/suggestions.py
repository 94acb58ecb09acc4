"""What the owner is told about each blank and each column. Imports no torch."""

from collections.abc import Callable
from dataclasses import dataclass, field

# Why a value is withheld.
UNSURE = "not sure enough to keep the promised precision"
THIN = "too few comparable known cells to vouch for it"
UNLIKE = "unlike the objects for which this column is known"
UNCHECKED = "the record's words say so, but nothing vouches for that reading yet"
INAPPLICABLE = "similar objects leave this column empty, so it may not apply"
CONTRADICTED = "the row contradicts it"
NO_GUESS = "nothing points to a value"
ATTRIBUTION = "attributions are left for a person to decide"
UNRECOGNISED = "this column may not describe the object; name it with --column to have it written"
DENIED = "on the list of terms never to write"
REJECTED = "rejected in an earlier review"
DISPUTED = "your answers cast doubt on it"

MOST_UNVOUCHED = 0.79  # the confidence that a guess from unlike objects can have
ALTERNATIVES = 3
Objection = Callable[[str], str | None]  # why some text must not be written, however sure we are


@dataclass(frozen=True, slots=True)
class Suggestion:
    record: int
    column: str
    value: str
    confidence: float
    reason: str  # why it is withheld; "" when it is written
    alternatives: list[tuple[str, float]] = field(default_factory=list)
    lookalikes: list[int] = field(default_factory=list)  # records
    support: list[str] = field(default_factory=list)  # columns
    uri: str = ""
    basis: str = ""  # what vouches for it
    quote: str = ""  # the record's own words that it rests on
    decided: str = ""  # how a person settled it: accepted, edited or none


def within_the_rest(rivals: list[tuple[str, float]], confidence: float) -> list[tuple[str, float]]:
    """The rivals' rough chances, cut down to what the confidence leaves them."""
    scale = min(1, (1 - confidence) / max(1e-6, sum(chance for _, chance in rivals)))
    return [(value, round(scale * chance, 3)) for value, chance in rivals[:ALTERNATIVES]]


@dataclass(frozen=True)
class ColumnSummary:
    column: str
    blanks: int
    filled: int
    withheld: int
    precision: float | None  # on hidden known cells. It describes the filled cells that known cells vouch for.
    checked: int  # those known cells
    note: str  # why most of the rest is withheld
    answered: int = 0
    filled_by_answers: int = 0  # the part of `filled` that only random checks vouch for
    checks: dict[str, float] | None = None  # asked, right and margin, of a random sample of the filled cells
    new_terms: list[str] = field(default_factory=list)  # written, though no known cell has them
