"""Telling the date of an object's making from the other dates that a text has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from museumtag.catalog.dates import Period
from museumtag.catalog.dates.tokens import Kind
from museumtag.terms.cues import lowered, sense_of
from museumtag.terms.dates.clauses import DOUBTFUL, MENTIONED, SET_APART, Clause
from museumtag.terms.dates.lives import life_dates
from museumtag.terms.dates.mentions import Mention, find_dates
from museumtag.terms.dates.named import find_named

# The kinds of statement.
STATED_DATE = "stated date"  # `c.1720`, `signed 1877`, `The Duel, 1914`
MENTIONED_DATE = "mentioned date"  # in an inscription, of a design or an occasion, or bound into a sentence
DOUBTFUL_DATE = "doubtful date"  # it may well be the date of something else
NAMED_PERIOD = "named period"  # `Victorian`, `Han dynasty`

_NAMED = 0.55
_ONE_OF_TWO = 0.5  # of two stated dates, which leaves the first ahead
_LATEST_OF_EQUALS = 0.4  # nothing is older than the latest year that it bears
_APART = 2  # years between two dates that rival each other
_MOST_DATES = 50  # a text with more is a list or a chronicle
_THIS_YEAR = date.today().year

_WORD = re.compile(r"[^\W\d_]+")
_BEFORE_A_NAME = re.compile(r"\b([^\W\d_]+) +(?=[A-ZÀ-Þ])")


@dataclass(frozen=True, slots=True)
class Reading:
    """A date that may be the object's."""

    period: Period
    qualifier: Kind | None
    strength: float
    quote: str
    is_name: bool = False

    @property
    def kind(self) -> str:
        if self.is_name and self.strength >= _NAMED:
            return NAMED_PERIOD
        if self.strength >= SET_APART:
            return STATED_DATE
        return MENTIONED_DATE if self.strength >= MENTIONED else DOUBTFUL_DATE


@lru_cache(maxsize=1 << 19)  # a large catalogue's texts, which every date column and every check reads again
def making_dates(cell: str) -> tuple[Reading, ...]:
    """The dates in a text that are or may be those of the making. Others are left out."""
    text = lowered(cell)
    mentions, names = find_dates(text), find_named(text)
    if not 0 < len(mentions) + len(names) <= _MOST_DATES:
        return ()
    lives = life_dates(cell, text, mentions)
    for life in lives:  # so that `painted by Anna Holm (1840-1917) in 1888` is read as one clause
        text = text[: life.start] + " " * (life.end - life.start) + text[life.end :]
    is_copy = _tells_of_a_copy(cell, text)
    readings = []
    previous = 0
    for mention in mentions:
        if mention not in lives and mention.period.start <= _THIS_YEAR:
            clause = Clause(text, mention, previous)
            if strength := clause.strength(is_copy):
                readings.append(_reading(cell, mention, strength, clause.is_inscribed))
            previous = mention.end
    for mention in names:
        if strength := Clause(text, mention, 0).strength(is_copy):
            strength = _NAMED if strength >= MENTIONED and not is_copy else DOUBTFUL
            readings.append(Reading(mention.period, None, strength, cell[mention.start : mention.end], is_name=True))
    return tuple(readings)


def _reading(cell: str, mention: Mention, strength: float, is_inscribed: bool) -> Reading:
    quote, last = cell[mention.start : mention.end], mention.period.end
    if is_inscribed and mention.is_bare and mention.period.years >= 10 and quote.endswith(str(last)):
        return Reading(Period(last, last), None, DOUBTFUL, quote)  # an anniversary
    return Reading(mention.period, mention.qualifier, strength, quote)


def _tells_of_a_copy(cell: str, text: str) -> bool:
    if any(sense_of(word) == "copy" for word in _WORD.findall(text)):
        return True
    names = (text[found.start() : found.end() + 10].split()[:2] for found in _BEFORE_A_NAME.finditer(cell))
    return any(sense_of(pair[0]) == "follows" and not sense_of("_".join(pair).strip(".,;")) for pair in names if pair)


def settled(readings: Sequence[Reading]) -> list[Reading]:
    """A record's readings in the same order, each trusted less where another gives other years."""

    def strength(reading: Reading) -> float:
        rivals = [other for other in readings if gap(other.period, reading.period) > _APART]
        strongest = max((other.strength for other in rivals), default=0)
        if strongest != reading.strength:
            return reading.strength if strongest < reading.strength else min(reading.strength, DOUBTFUL)
        if strongest >= SET_APART:
            return _ONE_OF_TWO
        is_latest = all(other.period < reading.period for other in rivals if other.strength == strongest)
        return _LATEST_OF_EQUALS if is_latest else DOUBTFUL

    return [replace(reading, strength=strength(reading)) for reading in readings] if readings[1:] else list(readings)


def gap(one: Period, other: Period) -> int:
    """The years between two periods; 0 or less where they overlap."""
    return max(one.start, other.start) - min(one.end, other.end)
