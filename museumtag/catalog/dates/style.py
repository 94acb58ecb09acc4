"""Writing a period the way a column writes its own: `19thC(early)`, `début XIXe siècle`, `1830 to 1839`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import Template

from museumtag.catalog.dates.numerals import HAN, ROMAN, has_day_or_month
from museumtag.catalog.dates.parse import parse_period
from museumtag.catalog.dates.period import Period, calendar_periods
from museumtag.catalog.dates.tokens import Kind, simplify, tokenise

_NUMERAL = re.compile(
    r"\d{3,}|\d\d?(?:(?:st|nd|rd|th|er|ste|de|e)(?![a-bd-z]))?|"
    r"\b(?:[IVX]+|[ivx]+)(?:er\b|e\b|\b|(?=ème))|[一二三四五六七八九十]+"
)
_BETWEEN_YEARS = re.compile(r"(?<![\d./-])\d{3,4}( ?[-‐‑–—~〜/] ?| (?:to|bis|à|tot|a|al) )\d+(?![-./]?\d)")
_NOT_PLAIN = {Kind.ABOUT, Kind.DOUBT, Kind.EVENT, Kind.AGE, Kind.OTHER, Kind.BEFORE, Kind.AFTER, Kind.HIJRI}
_ENOUGH_TO_JUDGE = 3000  # distinct cells


@dataclass(frozen=True)
class DateStyle:
    """The column's commonest pattern for each shape of period, and what it puts between two years."""

    patterns: dict[str, str] = field(default_factory=dict)
    dash: str = "-"

    def spell(self, period: Period) -> str:
        """Text that `parse_period` reads back as exactly this period."""
        for shape in _shapes(period):
            if shape in self.patterns and (text := _fill(self.patterns[shape], period)):
                return text
        return _fill(_plain_pattern(period, self.dash), period) or _write(_plain_pattern(period, "-"), period)


def date_style(cells: Iterable[str]) -> DateStyle:
    patterns: defaultdict[str, Counter[str]] = defaultdict(Counter)
    dashes: Counter[str] = Counter()
    for cell, count in Counter(cells).most_common(_ENOUGH_TO_JUDGE):
        period = parse_period(cell)
        if period is None:
            continue
        if period.years > 1 and (between := _BETWEEN_YEARS.search(cell)):
            dashes[between[1]] += count
        if pattern := _pattern(" ".join(cell.split()), period):
            patterns[_shapes(period)[0]][pattern] += count
    return DateStyle(
        {shape: used.most_common(1)[0][0] for shape, used in patterns.items()},
        max(dashes, key=dashes.__getitem__, default="-"),
    )


def _shapes(period: Period) -> list[str]:
    """What kind of period this is, the most particular description first."""
    era = "BC" if period.end < 0 else "BC-AD" if period.start < 0 else "AD"
    first, last = (0 if period.start == 1 else period.start % 100), period.end % 100
    if period.years == 1:
        return [f"year {era}"]
    if period in calendar_periods(period):
        named = "decade" if period.years <= 10 else f"century {first}-{last}"
    elif first in (0, 33, 67) and last in (32, 66, 99):
        named = f"centuries {first}-{last}" if period.start // 100 < period.end // 100 else f"century {first}-{last}"
    else:
        return [f"years {era}"]
    return [f"{named} {era}", f"years {era}"]


def _numerals(period: Period) -> dict[str, str]:
    """Every way to write the numbers in a period, by the name that patterns use."""
    start, end = str(abs(period.start)), str(abs(period.end))
    numerals = {"start": start, "end": end}
    numerals["short_end"] = end[2:] if period.start >= 1000 and start[:2] == end[:2] else end
    for name, year in (("first", period.start), ("last", period.end)):
        number = year // 100 + 1 if year > 0 else -(year // 100)
        english = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        french = "er" if number == 1 else "e"
        dutch = "ste" if number in (1, 8) or number >= 20 else "de"
        for form, ending in (("plain", ""), ("english", english), ("french", french), ("dutch", dutch)):
            numerals[f"{name}_{form}"] = f"{number}{ending}"
        if number <= len(ROMAN):
            numerals[f"{name}_han"] = HAN[number - 1]
            for form, roman in (("roman", ROMAN[number - 1].upper()), ("small_roman", ROMAN[number - 1])):
                numerals[f"{name}_{form}"] = roman
                numerals[f"{name}_{form}_french"] = roman + french
    return numerals


def _pattern(cell: str, period: Period) -> str | None:
    """The cell with its numbers made into slots, if it holds nothing but the date."""
    tokens = tokenise(cell)
    if any(token.kind in _NOT_PLAIN for token in tokens):
        return None
    unused = _numerals(period)
    slots = 0

    def slot(numeral: re.Match[str]) -> str:
        nonlocal slots
        name = next((name for name, text in unused.items() if text == numeral[0]), None)
        if name is None:
            return numeral[0]
        del unused[name]
        slots += 1
        return f"${{{name}}}"

    pattern = _NUMERAL.sub(slot, cell).rstrip(",;")
    # Whatever else the cell says, such as a day or a second date, would be made up for any other object.
    numbers = sum(token.kind in (Kind.NUMBER, Kind.ORDINAL) for token in tokens)
    fractions = sum(token.kind is Kind.FRACTION for token in tokens)
    if slots != numbers - fractions or slots > 2 or has_day_or_month(simplify(cell)):
        return None
    earlier = Period(period.start - 100, period.end - 100 if period.end < 0 or period.start > 100 else period.end)
    return pattern if 0 < period.start <= 100 or _fill(pattern, earlier) else None


def _plain_pattern(period: Period, dash: str) -> str:
    start = "${start} BC" if period.start < 0 else "${start}"
    end = "${end} BC" if period.end < 0 else "${end} AD" if period.start < 0 else "${end}"
    return start if period.years == 1 else start + dash + end


def _write(pattern: str, period: Period) -> str:
    return Template(pattern).safe_substitute(_numerals(period))


def _fill(pattern: str, period: Period) -> str | None:
    text = _write(pattern, period)
    return text if parse_period(text) == period and "$" not in text else None
