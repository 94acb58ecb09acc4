"""A period follows from a date: reading a column of centuries, reigns or dynasties."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import quantiles

from museumtag.catalog.dates import Period, date_style, parse_period
from museumtag.catalog.headers import header_words, topics
from museumtag.catalog.values import read_values, value_key
from museumtag.terms.cues import lowered
from museumtag.terms.dates.evidence import FROM_COLUMN, Dated, Evidence, column_periods
from museumtag.terms.dates.named import named_period
from museumtag.terms.dates.senses import NAMED_PERIOD, STATED_DATE, gap
from museumtag.terms.phrases import Phrases
from museumtag.terms.reading import one_for_each_value
from museumtag.terms.statements import Statement, Wanted

_MOSTLY = 0.7
_ENOUGH_TO_LEARN = 8  # dated rows of one value
_INSIDE = 0.8  # share of a date's years that must lie in a period
_NAME_STRENGTH = 0.7
_CENTURY_BY_HEADER = {
    header: century
    for headers, century in (
        ("period century era", "19th century"),
        ("epoche jahrhundert", "19. Jahrhundert"),
        ("epoque siecle", "XIXe siècle"),
        ("eeuw tijdvak", "19e eeuw"),
        ("siglo", "siglo XIX"),
        ("secolo", "XIX secolo"),
    )
    for header in headers.split()
}
_STYLE = re.compile(r"[ -](?:style|stil|stijl|revival|type|taste|manner)")


def centuries_like(name: str) -> str:
    """A century in the language of a header that asks for periods; or else ""."""
    return next((_CENTURY_BY_HEADER[word] for word in header_words(name) if word in _CENTURY_BY_HEADER), "")


def names_periods(wanted: Wanted) -> bool:
    """Whether a column that is not one of dates names periods, by its header or by its cells."""
    if topics(wanted.name).keys() & {"date", "period"}:
        return True
    counts = Counter(cell for cell in wanted.cells[wanted.name] if cell).most_common(50)
    named = sum(count for cell, count in counts if named_period(cell))
    return named > _MOSTLY * sum(count for _, count in counts)


class PeriodReader:
    """Follows `Reader`. A value's years are parsed, or known by its name, or else learned from the dated rows."""

    def __init__(self, wanted: Wanted) -> None:
        cells = wanted.cells[wanted.name]
        values = read_values(cells, wanted.separator or "", wanted.vocabulary)
        given = column_periods([*values.spellings, *cells])
        self._wanted = wanted
        self._evidence = Evidence(wanted, [given[cell] for cell in cells])
        held = [[values.spellings[value] for value in ids] for ids in values.cells]
        self._uses = Counter(value for row in held for value in row)
        allowed = [spelling for spelling, is_allowed in zip(values.spellings, values.allowed) if is_allowed]
        self._years = {value: period for value in allowed if (period := given[value])}
        self._learned = self._learn(held, set(allowed) - self._years.keys())
        self._years |= self._learned
        self._names = Phrases({value: value for value in allowed if not parse_period(value) and not given[value]})
        # A column of centuries may be given one that it does not have yet.
        centuries = [value for value in self._years if _century(self._years[value]) == parse_period(value)]
        if not allowed and (model := centuries_like(wanted.name)):
            centuries = [model]
        self._style = date_style(centuries) if centuries and not wanted.vocabulary else None
        self._holding = lru_cache(maxsize=None)(self._value_holding)

    def read(self, record: int) -> Sequence[Statement]:
        found = [
            Statement(value, dated.kind, dated.strength, dated.column, dated.quote)
            for dated in self._evidence.of(record)
            if (value := self._value(dated))
        ]
        for name in self._evidence.texts:
            text = lowered(cell := self._wanted.cells[name][record])
            for start, end, value in self._names.find(text):
                if not _STYLE.match(text, end):
                    found.append(Statement(value, NAMED_PERIOD, _NAME_STRENGTH, name, cell[start:end]))
        return one_for_each_value(found)

    def agrees(self, value: str, cell: str) -> bool:
        parts = [cell, *re.split("[|;]", cell)]
        if value_key(value) in map(value_key, parts):
            return True
        ours, theirs = self._period(value), self._period(cell)
        if not ours or not theirs or value in self._learned:
            return False
        return _share_inside(theirs, ours) >= _INSIDE and ours.years <= 5 * theirs.years

    def contradiction(self, record: int, value: str) -> str:
        # Learned years only show where most of a value's objects lie.
        period = None if value in self._learned else self._period(value)
        return self._evidence.contradiction(record, period) if period else ""

    def _period(self, text: str) -> Period | None:
        return self._years.get(text) or parse_period(text) or named_period(text)

    def _learn(self, held: Sequence[Sequence[str]], unknown: set[str]) -> dict[str, Period]:
        """The years that hold nine in ten of a value's dated rows, so that no one row decides its own period."""
        years = defaultdict(list)
        for record, values in enumerate(held):
            if unknown.intersection(values):
                sure = [dated.period for dated in self._evidence.of(record) if dated.kind in (STATED_DATE, FROM_COLUMN)]
                for value in unknown.intersection(values) if sure else ():
                    years[value].append(sure[0])
        return {
            value: Period(
                round(quantiles([each.start for each in periods], n=20, method="inclusive")[0]),
                round(quantiles([each.end for each in periods], n=20, method="inclusive")[-1]),
            )
            for value, periods in years.items()
            if len(periods) >= _ENOUGH_TO_LEARN
        }

    def _value(self, dated: Dated) -> str:
        return self._holding(dated.period, dated.kind == NAMED_PERIOD)

    def _value_holding(self, period: Period, is_named: bool) -> str:
        """The value that the column most often uses for such a date."""
        holding = [value for value, years in self._years.items() if _share_inside(period, years) >= _INSIDE]
        if is_named:
            holding = [value for value in holding if self._years[value] == period] or holding
        if holding:
            return max(holding, key=lambda value: (self._uses[value], -self._years[value].years))
        century = _century(period)
        return self._style.spell(century) if self._style and _share_inside(period, century) >= _INSIDE else ""


def _share_inside(period: Period, outer: Period) -> float:
    return (1 - gap(period, outer)) / period.years


def _century(period: Period) -> Period:
    first = (period.start + period.end) // 2 // 100 * 100
    return Period(first, first + 99)
