"""Reading a date column's values from the rest of each record, in the column's own style and level of detail."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from museumtag.catalog.dates import Period, date_style, parse_period
from museumtag.catalog.dates.style import QUALIFIERS, qualifier_patterns
from museumtag.catalog.dates.tokens import Kind, tokenise
from museumtag.catalog.values import value_key
from museumtag.terms.dates.evidence import Dated, Evidence, column_periods, fits, holds_only_periods
from museumtag.terms.dates.mentions import qualifier_of
from museumtag.terms.dates.named import named_period
from museumtag.terms.dates.periods import PeriodReader, centuries_like
from museumtag.terms.dates.senses import NAMED_PERIOD
from museumtag.terms.reading import one_for_each_value
from museumtag.terms.statements import Statement, Wanted

_ENOUGH = 20  # known cells, to be sure that a column holds nothing but years
# Words in the case that their sentence needed, which a cell would not have.
_INFLECTED = re.compile(
    r"(?i)\b(?:erste|zweite|dritte|letzte|frühe|späte|jahre)[nm]\b|(?<!des \d\d\. )jahrhunderts|eeuwse"
)
_SLACK: dict[Kind | None, tuple[int, int]] = {
    Kind.ABOUT: (5, 5),
    Kind.BEFORE: (1000, 0),
    Kind.AFTER: (0, 1000),
}  # years


class DateReader:
    """Follows `Reader`. A column of centuries or dynasties, or one with a vocabulary, gets periods and no years."""

    def __init__(self, wanted: Wanted) -> None:
        cells = wanted.cells[wanted.name]
        self._periods = column_periods(cells)
        has_years = any(period and period.years < 10 for period in self._periods.values())
        wants_periods = holds_only_periods(cells) or (centuries_like(wanted.name) and not has_years)
        self._by_period = PeriodReader(wanted) if wanted.vocabulary or wants_periods else None
        self._evidence = Evidence(wanted, [self._periods[cell] for cell in cells])
        self._style = date_style(cells)
        self._qualified = qualifier_patterns(cells, self._style)
        known = Counter(cell for cell in cells if self._periods[cell])
        self._is_empty = not known
        self._only_years = known.total() >= _ENOUGH and all(cell.strip().isdigit() for cell in known)
        self._house_names = {named_period(cell): cell for cell, _ in reversed(known.most_common())}
        self._spell = lru_cache(maxsize=None)(self._spelling)

    def read(self, record: int) -> Sequence[Statement]:
        if self._by_period:
            return self._by_period.read(record)
        return one_for_each_value(
            Statement(value, dated.kind, dated.strength, dated.column, dated.quote)
            for dated in self._evidence.of(record)
            if (value := self._value(dated))
        )

    def agrees(self, value: str, cell: str) -> bool:
        if self._by_period:
            return self._by_period.agrees(value, cell)
        ours, theirs = self._period(value), self._period(cell)
        if not ours or not theirs:
            return value_key(value) == value_key(cell)
        return fits(ours, theirs, is_rough=bool(qualifier_of(value) or qualifier_of(cell)))

    def contradiction(self, record: int, value: str) -> str:
        if self._by_period:
            return self._by_period.contradiction(record, value)
        period = self._period(value)
        if period is None:
            return ""
        # Only the closed end of `before 1900` can be wrong, and `c.1900` allows a few years more.
        early, late = _SLACK.get(qualifier_of(value), (0, 0))
        return self._evidence.contradiction(record, Period(period.start - early, period.end + late))

    def _period(self, text: str) -> Period | None:
        return self._periods[text] if text in self._periods else parse_period(text) or named_period(text)

    def _value(self, dated: Dated) -> str:
        if dated.kind == NAMED_PERIOD or named_period(dated.quote):
            return self._house_names.get(dated.period) or self._spell(dated.period, None, "")
        return self._spell(dated.period, dated.qualifier, dated.quote)

    def _spelling(self, period: Period, qualifier: Kind | None, quote: str) -> str:
        if self._only_years:
            return str(period.start) if period.years == 1 and period.start > 0 else ""
        if qualifier is None and not (self._is_empty and quote):
            return self._style.spell(period)
        if qualifier in self._qualified:
            bound = {Kind.BEFORE: period.end, Kind.AFTER: period.start}.get(qualifier)
            text = self._qualified[qualifier].replace(
                "{}", self._style.spell(Period(bound, bound) if bound else period)
            )
            if parse_period(text) == period:
                return text
        # The column shows no way to say it, so the text's own words are kept.
        if parse_period(quote) != period or (_INFLECTED.search(quote) and not qualifier):
            return self._style.spell(period)
        opens_with_qualifier = tokenise(quote)[0].kind in QUALIFIERS
        return quote[0].lower() + quote[1:] if opens_with_qualifier else quote
