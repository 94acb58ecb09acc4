"""Telling the date of an object's making from the other dates that a text has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from museumtag.catalog.dates import Period
from museumtag.catalog.dates.tokens import Kind
from museumtag.terms.cues import Cue, cues_in, plain, sense_of, sentence_start
from museumtag.terms.dates.mentions import Mention, find_dates
from museumtag.terms.dates.named import find_named, named_period

# The kinds of statement.
STATED = "stated date"  # `c.1720`, `signed 1877`, `The Duel, 1914`
MENTIONED = "mentioned date"  # in an inscription, of a design or an occasion, or bound into a sentence
DOUBTFUL = "doubtful date"  # it may well be the date of something else
NAMED = "named period"  # `Victorian`, `Han dynasty`

_MADE, _SET_APART, _MENTIONED, _NAMED, _DOUBTFUL = 0.95, 0.9, 0.7, 0.55, 0.3
_NEAR = 6  # words within which a cue outweighs any that are farther off
_PROSE = 14  # words before a date in its sentence
_LIFE = range(18, 106)  # years
_LONGEST_MAKING = 12  # years of an exact range, such as 1837-1901, that no word calls the making
_FIRST_LIKELY_YEAR = 1400  # for digits alone
_THIS_YEAR = date.today().year

_LIFE_SIGN = re.compile(r"(?:[*†+]|\b[bdr]\.|\? ?[-–]) ?$")
_OPEN_LIFE = re.compile(r" ?[-–] ?[)?]")
_DASHED = re.compile(r"[^()\d;]{0,30}[-–—][^()\d;]{0,30}")
_NAME = re.compile(r"\b[A-ZÀ-Þ][\w'’.]*,? (?:[a-z]{2,3} )?[A-ZÀ-Þ][\w'’.-]*,? *[(\[]?$")
_NEXT_WORDS = re.compile(r"[ -]*([^\W\d_]+(?: [^\W\d_]+){0,7})")
_SET_OFF = re.compile(r"(?:^|[,:.(\[!?/–—-]|['’\"”)\]] ) *$")
_IN_QUOTES = re.compile(r"(?:^|[\s:(])[\"“„«'‘](?=\S| {5})(?:(?![\"”“»]|['’](?![a-z])).)*$")
_WITH = re.compile(r"\b(?:with|mit|avec|met|con|on) (?:an? |eine[mr] |une? |een )?$")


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
        if self.is_name and self.strength > _DOUBTFUL:
            return NAMED
        return STATED if self.strength >= _SET_APART else MENTIONED if self.strength >= _MENTIONED else DOUBTFUL


@lru_cache(maxsize=1 << 14)
def making_dates(cell: str) -> tuple[Reading, ...]:
    """The dates in a text that are or may be those of the making. Others are left out."""
    text = plain(cell)
    mentions = find_dates(text)
    lives = _lives(cell, text, mentions)
    for life in lives:  # so that `painted by Anna Holm (1840-1917) in 1888` is read as one clause
        text = text[: life.start] + " " * (life.end - life.start) + text[life.end :]
    readings = []
    previous = 0
    for mention in mentions:
        if mention not in lives and mention.period.start <= _THIS_YEAR:
            if strength := _strength(text, mention, previous):
                readings.append(Reading(mention.period, mention.qualifier, strength, cell[mention.start : mention.end]))
            previous = mention.end
    for mention in find_named(cell, text):
        if strength := _strength(text, mention, 0):
            strength = _NAMED if strength >= _MENTIONED else _DOUBTFUL
            readings.append(Reading(mention.period, None, strength, cell[mention.start : mention.end], is_name=True))
    return tuple(readings)


def settled(readings: Sequence[Reading]) -> list[Reading]:
    """A record's readings in the same order, each trusted less where another gives other years."""

    def strength(reading: Reading) -> float:
        rivals = [other.strength for other in readings if gap(other.period, reading.period) > 2]
        strongest = max(rivals, default=0)
        if strongest > reading.strength:
            return min(reading.strength, _DOUBTFUL)
        if strongest == reading.strength:
            return _MENTIONED if strongest >= _SET_APART else _DOUBTFUL
        return reading.strength

    return [replace(reading, strength=strength(reading)) for reading in readings] if readings[1:] else list(readings)


def gap(one: Period, other: Period) -> int:
    """The years between two periods; 0 or less where they overlap."""
    return max(one.start, other.start) - min(one.end, other.end)


def _lives(cell: str, text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Life dates, which their form gives away: `(1840-1917)`, `(1471 Ulm - 1528 Rom)`, `*1945`, `(1945 - )`."""
    lives = []
    for first, second in zip(mentions, [*mentions[1:], None]):
        start, end = first.period.start, first.period.end
        before = text[max(first.start - 60, 0) : first.start]
        if _LIFE_SIGN.search(before) or _OPEN_LIFE.match(text, first.end):
            lives.append(first)
        elif first.period.years == 1:
            in_brackets = before.rfind("(") > before.rfind(")")
            is_pair = second and in_brackets and _DASHED.fullmatch(text, first.end, second.start)
            if second and is_pair and second.period.end - start in _LIFE:
                lives += [first, second]
        elif end - start in _LIFE and re.search(r"\d{4}\D.*\d$", text[first.start : first.end]):
            follows_name = _NAME.search(cell[max(first.start - 60, 0) : first.start])
            in_brackets = before.rstrip().endswith(("(", "["))
            if _is_round(first.period):
                is_life = in_brackets and follows_name and end - start > 30 and (start % 50 or end % 50)
            else:
                is_life = in_brackets or follows_name
            if is_life and not _follows_period_name(before):
                lives.append(first)
    return lives


def _is_round(period: Period) -> bool:
    """Whether a range looks like a cataloguer's estimate."""
    return period.start % 5 == 0 and (period.end % 5 == 0 or period.end % 25 == 24 or period.end % 10 == 9)


def _follows_period_name(before: str) -> bool:
    last = re.findall(r"[^\W\d_]+", before)[-1:]
    return any(word.endswith(("period", "dynasty", "dynastie", "zeit")) or named_period(word) for word in last)


def _strength(text: str, mention: Mention, previous: int) -> float:
    """How likely the date is that of the making, by the words around it. 0 where it is some other date."""
    before = text[sentence_start(text, mention.start, previous) : mention.start]
    cues = cues_in(before)
    following = found[1].split() if (found := _NEXT_WORDS.match(text, mention.end)) else []
    if _is_something_else(mention, before, cues, following):
        return 0
    told = [cue for cue in cues if cue.sense not in ("number", "preposition", "by", "portrait")]
    verb = _verb_last(following)
    if told and told[0].sense in ("making", "design") and told[0].distance <= _NEAR and verb != "history":
        # `after a painting made in 1650`
        if any(cue.sense in ("original", "history") and cue.is_attached for cue in told[1:]):
            return _DOUBTFUL if all(cue.sense != "original" for cue in told) else 0
        if told[0].sense == "design":
            return _MENTIONED
        return _MADE if told[0].is_attached else _SET_APART
    if verb:
        return _MADE if verb == "making" else 0

    strength = _by_position(text, mention, before, cues, following)
    for cue in told:
        if cue.sense == "making":
            break
        if cue.sense in ("life", "history", "original"):
            if cue.is_attached or cue.distance <= (2 if cue.sense == "original" else _NEAR):
                return 0
            strength = min(strength, _DOUBTFUL if cue.sense != "original" else _MENTIONED)
        elif cue.sense == "event":
            # In `jug showing a ship c.1820` the date is the jug's, but not in `the battle of Leipzig in 1813`.
            if cue.is_attached and mention.qualifier is None and cue.distance <= _NEAR:
                return 0 if not any(other.sense == "occasion" for other in told) else _DOUBTFUL
            strength = min(strength, strength if mention.qualifier or cue.distance > _NEAR else _MENTIONED)
        elif cue.sense == "follows":
            strength = min(strength, _DOUBTFUL if cue.is_attached and cue.distance else _MENTIONED)
        elif cue.sense == "part":
            strength = min(strength, _MENTIONED) if cue.distance == 0 and cue.is_attached else strength
        elif mention.qualifier is None and cue.is_attached:
            strength = min(strength, _MENTIONED)
    return strength


def _is_something_else(mention: Mention, before: str, cues: Sequence[Cue], following: Sequence[str]) -> bool:
    """A number or a measurement, or the date of a style or of a part."""
    if mention.is_bare and cues and cues[0] == Cue("number", 0, True) and not before.rstrip().endswith("("):
        return True
    sense = sense_of(following[0], "next") if following else ""
    return sense == "original" or (sense == "unit" and mention.period.years == 1) or bool(_WITH.search(before))


def _verb_last(following: Sequence[str]) -> str:
    for word, pair in zip(following, map("_".join, zip(following, [*following[1:], ""]))):
        if word in ("und", "en"):
            break
        if sense := sense_of(pair, "verb_last") or sense_of(word, "verb_last"):
            return sense
    return ""


def _by_position(text: str, mention: Mention, before: str, cues: Sequence[Cue], following: Sequence[str]) -> float:
    """A date that stands apart from the sentence, as on a label, is the object's own."""
    period = mention.period
    is_prose = len(before.split()) > _PROSE
    is_exact_range = mention.is_bare and period.years > _LONGEST_MAKING and not _is_round(period)
    if is_exact_range or (mention.is_bare and period.start < _FIRST_LIKELY_YEAR):
        return _DOUBTFUL
    if _IN_QUOTES.search(text, max(mention.start - 150, 0), mention.start):
        return _MENTIONED
    if cues and cues[0].distance == 0 and cues[0].sense in ("preposition", "by") and not _SET_OFF.search(before):
        is_shown = any(cue.sense == "portrait" and cue.is_attached for cue in cues)
        has_maker = any(cue.sense == "by" and cue.distance for cue in cues)
        return _DOUBTFUL if is_prose or len(following) > _NEAR or (is_shown and not has_maker) else _MENTIONED
    if not following or sense_of(following[0]) == "by" or mention.qualifier is Kind.ABOUT:
        return _SET_APART
    if not mention.is_bare and (len(before.split()) <= 2 or _SET_OFF.search(before)):
        return _SET_APART  # `mid 18th century oak cupboard`
    return _DOUBTFUL if is_prose else _MENTIONED
