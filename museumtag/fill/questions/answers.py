"""What a person has said about one column's blanks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from museumtag.catalog.dates import parse_period
from museumtag.catalog.decisions import CellDecision
from museumtag.catalog.values import value_key
from museumtag.catalog.values.lists import split
from museumtag.fill.forecast import ColumnForecast

SETTLED = ("accepted", "edited", "none")


@dataclass(frozen=True)
class Answers:
    """Blanks are numbered as in the column's forecast."""

    settled: dict[int, CellDecision]  # she gave the value, or said that the column does not apply
    rejected: dict[int, set[str]]
    asked: np.ndarray  # [blank]: it was a question, whether she answered or not
    answered: np.ndarray  # [blank]: it was a question, and she answered it
    separator: str
    is_date: bool

    @property
    def chosen(self) -> np.ndarray:
        """[blank]: she picked it for review herself, so it is no part of a random sample."""
        decided = np.zeros(len(self.asked), bool)
        decided[[*self.settled, *self.rejected]] = True
        return decided & ~self.answered

    def parts(self, cell: str) -> list[str]:
        return split(cell, self.separator) if self.separator else [cell]

    def bears_out(self, blank: int, guess: str) -> bool:
        """Whether her answer makes the guess right. A guess that she has not judged counts as wrong."""
        truth = self.settled[blank].value if blank in self.settled else ""
        if not truth or not guess:
            return False
        if self.is_date and (ours := parse_period(guess)) and (hers := parse_period(truth)):
            return hers in ours
        return set(map(value_key, self.parts(guess))) <= set(map(value_key, self.parts(truth)))


def gather_answers(forecast: ColumnForecast, decisions: Iterable[CellDecision]) -> Answers:
    blanks = {suggestion.record: blank for blank, suggestion in enumerate(forecast.suggestions)}
    settled, rejected = {}, dict[int, set[str]]()
    asked, answered = np.zeros((2, len(blanks)), bool)
    for decision in decisions:
        if decision.column != forecast.summary.column or (blank := blanks.get(decision.record)) is None:
            continue
        if decision.state in SETTLED:
            settled[blank] = decision
        elif decision.state == "rejected":
            rejected.setdefault(blank, set()).add(decision.seen)
        asked[blank] |= decision.asked
        answered[blank] |= decision.asked and decision.state != "skipped"
    return Answers(settled, rejected, asked, answered, forecast.separator, forecast.is_date)
