"""Reading one date or range, whose ends borrow from each other: `mid-late 15thC`, `900-750 BC`, `1830-40`."""

from dataclasses import dataclass
from itertools import pairwise

from museumtag.catalog.dates.period import Period, share
from museumtag.catalog.dates.tokens import Kind, Token

LATEST_YEAR = 2100
_EARLIEST_YEAR = -3_500_000  # the oldest stone tools
_LAST_CENTURY = 21
_OPEN_END = 10  # years that `before` and `after` are taken to reach
_PRESENT = 1950  # of `before present`
_ERAS = {Kind.BC, Kind.AD, Kind.HIJRI, Kind.BEFORE_PRESENT}
_IGNORED = {Kind.ABOUT, Kind.DOUBT, Kind.EVENT, Kind.FILLER, Kind.BEFORE, Kind.AFTER}


@dataclass
class _End:
    """One end of a range, as far as its own words go."""

    number: int | None = None
    ordinal: bool = False
    unit: int = 1
    part: tuple[int, int] | None = None  # index, and how many make the whole
    era: Kind | None = None
    era_first: bool = False


def from_hijri(period: Period) -> Period:
    """The common-era years that these lunar years overlap."""
    return Period(int(621.5774 + 0.970224 * period.start), int(621.5774 + 0.970224 * (period.end + 1)))


def read_range(tokens: list[Token]) -> Period | None:
    ends = _read_ends([token for token in tokens if token.kind not in _IGNORED])
    if _too_bare(ends):
        return None
    _share_numbers(ends)
    _share_units_and_eras(ends)
    _expand_short_years(ends)
    # Where both calendars are given, the cataloguer's conversion is the better one.
    ends = [end for end in ends if end.era is not Kind.HIJRI] or ends
    periods = [period for end in ends if (period := _years(end))]
    if len(periods) < len(ends) or periods[-1].end < periods[0].start:
        return None
    first, last = min(period.start for period in periods), max(period.end for period in periods)
    if first < _EARLIEST_YEAR or last > LATEST_YEAR:
        return None
    for kind, inclusive in tokens:
        if kind is Kind.BEFORE:
            return Period(first - _OPEN_END, last if inclusive else first)
        if kind is Kind.AFTER:
            return Period(first if inclusive else last, min(last + _OPEN_END, LATEST_YEAR))
    return Period(first, last)


def _read_ends(tokens: list[Token]) -> list[_End]:
    ends = [_End()]
    for place, (kind, value) in enumerate(tokens):
        end = ends[-1]
        following = tokens[place + 1].kind if place + 1 < len(tokens) else None
        if kind is Kind.TO:
            ends.append(_End())
        elif kind in (Kind.NUMBER, Kind.ORDINAL) and following is Kind.FRACTION:
            parts = tokens[place + 1].value
            if not (value == -1 or 1 <= value <= parts):
                return []
            end.part = (parts - 1 if value == -1 else value - 1, parts)
        elif kind in (Kind.NUMBER, Kind.ORDINAL) and end.number is None:
            end.number, end.ordinal = value, kind is Kind.ORDINAL
        elif kind is Kind.UNIT:
            end.unit = value
        elif kind is Kind.THIRD:
            end.part = end.part or (value, 3)
        elif kind in _ERAS:
            end.era, end.era_first = kind, end.number is None
        elif kind is not Kind.FRACTION:
            return []
    return [end for end in ends if end != _End()]


def _too_bare(ends: list[_End]) -> bool:
    """Small numbers need an era or a unit to be years: `3/4`, `8/22/16` and `2nd` have none."""
    if any(end.era or end.unit > 1 for end in ends):
        return False
    largest = max((end.number or 0 for end in ends), default=0)
    if any(end.ordinal for end in ends):
        return len(ends) == 1 and largest <= 10
    return largest <= (99 if len(ends) > 2 else 31)


def _share_numbers(ends: list[_End]) -> None:
    """`mid-late 15thC` and `15thC, early-mid` name the century once. In `mid-15thC` the dash is only a hyphen."""
    for bare, full in [*reversed(list(pairwise(ends))), *((after, before) for before, after in pairwise(ends))]:
        if bare.number is None and bare.part and full.number is not None:
            bare.number, bare.ordinal, bare.unit, bare.era = full.number, full.ordinal, full.unit, full.era
            full.part = full.part or bare.part


def _share_units_and_eras(ends: list[_End]) -> None:
    for end in ends:
        if end.ordinal and end.unit == 10:  # the `er` of `1er`, not of `1920er`
            end.unit = 1
    unit = max(100 if end.ordinal and end.unit == 1 else end.unit for end in ends)
    for end in ends:
        small = end.number is not None and end.number <= _LAST_CENTURY
        if unit >= 100 and end.unit == 1 and (end.ordinal or (small and not end.era)):
            end.unit = unit
    for before, after in reversed(list(pairwise(ends))):
        if not before.era and (after.era in (Kind.BC, Kind.BEFORE_PRESENT) or _near_hijri(before, after)):
            before.era = after.era
    for before, after in pairwise(ends):
        # `BC 500-400` is all BC, but `3rdC BC-1stC` runs into our era.
        counts_down = before.era is Kind.BC and before.era_first and (after.number or 0) < (before.number or 0)
        if not after.era and (counts_down or _near_hijri(after, before)):
            after.era, after.era_first = before.era, before.era_first


def _near_hijri(end: _End, marked: _End) -> bool:
    number = end.number or 0
    return marked.era is Kind.HIJRI and (number < 100 or abs(number - (marked.number or 0)) < 300)


def _expand_short_years(ends: list[_End]) -> None:
    for before, after in pairwise(ends):
        if before.number is None or after.number is None or max(before.unit, after.unit) > 10:
            continue
        if before.era in (Kind.BC, Kind.BEFORE_PRESENT) or not after.number < 100 <= before.number:
            continue
        step = 10 if after.number < 10 and after.number > before.number % 10 else 100
        year = before.number // step * step + after.number
        if year < before.number:
            year += 100
            if year - before.number > 10 and 1 <= after.number <= 12:
                year = before.number  # a month: 1939-01
        after.number = year


def _years(end: _End) -> Period | None:
    if end.number is None or end.number < 1:
        return None
    length = end.unit
    backwards = end.era in (Kind.BC, Kind.BEFORE_PRESENT)
    if length >= 100:
        first = -end.number * length if backwards else (end.number - 1) * length
    elif length == 10:
        if end.number % 10 or (end.number < 100 and not end.era):
            return None  # `the 20s` of which century?
        length = 100 if end.number % 100 == 0 and end.number != 2000 else 10  # the 1800s
        first = -end.number - length + 1 if backwards else end.number
    else:
        first = -end.number if backwards else end.number
    period = share(first, length, *(end.part if end.part and length > 1 else (0, 1)))
    if end.era is Kind.BEFORE_PRESENT:
        return Period(period.start + _PRESENT, period.end + _PRESENT)
    if length == 1000 and period.start < LATEST_YEAR < period.end:
        return Period(period.start, LATEST_YEAR)
    return from_hijri(period) if end.era is Kind.HIJRI else period
