"""Reading a column of dates, in which the plain cells settle what the ambiguous ones mean."""

import re
from collections.abc import Iterable
from datetime import date

from museumtag.catalog.dates.parse import parse_period, period_among_words
from museumtag.catalog.dates.period import Period
from museumtag.catalog.dates.tokens import simplify

_Periods = dict[str, Period | None]

_DASH_FIRST = re.compile(r"\s*[-‐‑–—−](\d+)(?:\s*\?|\s*\(.*\)|-\d\d-\d\d)?\s*")
_YEAR_AND_SMALL_NUMBER = re.compile(r"(?<![\d./-])(\d{4})[-/](\d\d?)(?![\d./-])")
_YEAR_MONTH_DAY = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?!\d)")
_DECADE = re.compile(r"(?<!\d)(\d{3}0)(?:['’]?s|er(?: Jahre)?)\b")
_FIRST_DECADE = re.compile(r"^(\d\d)00(?:['’]?s|er(?: Jahre)?)\b")
_YEAR_AS_A_WORD = re.compile(r"(?<![A-Za-z\d])(?<!\d[.,/])\d{4}(?![.,]?\d)")

_NEAR = 150  # years within which another cell's date counts as company
_MOST = 0.8
_FIRST_MODERN_YEAR = 1800
_SHORTEST_LIFE = 20  # a longer range after a name may be a person's dates
_DECADES_TO_A_CENTURY = 3  # other decades for each `1900s`, if that is to be a decade too


def read_periods(cells: Iterable[str]) -> dict[str, Period | None]:
    """The years that each distinct cell of a column stands for, or None where it is not a date."""
    periods = {cell: parse_period(cell) for cell in dict.fromkeys(cells)}
    for settle in (_among_words, _open_starts, _months, _first_decades):
        periods |= settle(periods)
    return periods


def _among_words(periods: _Periods) -> _Periods:
    """`Berlin, 1888`. It takes a column of dates to tell `Meissen, 1740-1780` from `Blake, 1757-1827`."""
    unread = [cell for cell, period in periods.items() if not period and _YEAR_AS_A_WORD.search(cell)]
    found = {cell: period for cell in unread if (period := period_among_words(cell))}
    short = {cell: period for cell, period in found.items() if period.years < _SHORTEST_LIFE}
    sure = sum(map(bool, periods.values())) + len(short)
    return dict(found if 2 * sure > len(found) - len(short) else short)


def _open_starts(periods: _Periods) -> _Periods:
    """`-1934` means up to 1934, unless the column counts years BC with a minus sign."""
    dashed = {cell: int(found[1]) for cell in periods if (found := _DASH_FIRST.fullmatch(cell))}
    others = [period for cell, period in periods.items() if period and cell not in dashed]

    def company(year: int) -> int:
        return sum(other.start - _NEAR <= year <= other.end + _NEAR for other in others)

    def is_open(year: int) -> bool:
        if not 1000 <= year <= date.today().year:
            return False
        return company(year) > company(-year) or (year >= _FIRST_MODERN_YEAR and not company(-year))

    years = set(dashed.values())
    if sum(map(is_open, years)) < _MOST * len(years):
        return {}
    return {cell: parse_period(f"before {year}") for cell, year in dashed.items() if year >= 1000}


def _months(periods: _Periods) -> _Periods:
    """`1998-02` is February where more cells can only be months (`1985-07`) than only ranges (`1830-40`)."""
    months = sum(bool(_YEAR_MONTH_DAY.search(cell)) for cell, period in periods.items() if period)
    ranges = 0
    either: _Periods = {}
    for cell, period in periods.items():
        if period and (found := _YEAR_AND_SMALL_NUMBER.search(text := simplify(cell))):
            if not 1 <= int(found[2]) <= 12:
                ranges += 1
            elif period == (as_month := parse_period(_YEAR_AND_SMALL_NUMBER.sub(r"\1", text))):
                months += 1
            else:
                either[cell] = as_month
    return either if months > ranges else {}


def _first_decades(periods: _Periods) -> _Periods:
    """`1900s` is ten years among `1890s` and `1910s`, and a hundred among `1700s` and `1800s`."""
    decades = {year for cell, period in periods.items() if period for year in _DECADE.findall(cell)}
    round_ones = {year for year in decades if year.endswith("00")}
    if len(decades - round_ones) < _DECADES_TO_A_CENTURY * len(round_ones):
        return {}
    starts = filter(None, map(_FIRST_DECADE.match, periods))
    return {found.string: parse_period(_FIRST_DECADE.sub(r"\g<1>00-\g<1>09", found.string)) for found in starts}
