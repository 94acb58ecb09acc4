"""Writing a period the way a column writes its own: `19thC(early)`, `début XIXe siècle`, `1830 to 1839`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import permutations, product
from string import Template

from museumtag.catalog.dates.column import read_periods
from museumtag.catalog.dates.numerals import HAN, ROMAN, has_day_or_month
from museumtag.catalog.dates.parse import parse_period
from museumtag.catalog.dates.period import Period, calendar_periods
from museumtag.catalog.dates.tokens import Kind, simplify, tokenise, wording_of

_NUMERAL = re.compile(
    r"\d{3,}|\d\d?(?:(?:st|nd|rd|th|er|ste|de|e)(?![a-bd-z]))?|"
    r"\b(?:[IVX]+|[ivx]+)(?:er\b|e\b|\b(?!\.? ?[Cc]hr)|(?=ème))|[一二三四五六七八九十]+"
)
_BETWEEN_YEARS = re.compile(r"(?<![\d./-])\d{3,4}( ?[-‐‑–—~〜/] ?| (?:to|bis|à|tot|a|al) )\d+(?![-./]?\d)")
_ERA_WORDS = {era: re.compile(rf"(?i)\s?(?<![a-z])(?:{wording_of(era)})(?![a-z])\.?\s?") for era in (Kind.BC, Kind.AD)}
# A column that has `19thC(late)` shows how it would write `19thC(early)`.
_THIRDS = ("century 0-32", "century 33-66", "century 67-99")
_NAMES_OF_THIRDS = (
    ("early", "mid", "late"),
    ("Early", "Mid", "Late"),
    ("début", "milieu", "fin"),
    ("Anfang", "Mitte", "Ende"),
    ("begin", "midden", "eind"),
    ("principios", "mediados", "finales"),
    ("inizio", "metà", "fine"),
)
_NOT_PLAIN = {
    Kind.ABOUT,
    Kind.DOUBT,
    Kind.EVENT,
    Kind.AGE,
    Kind.OTHER,
    Kind.BEFORE,
    Kind.AFTER,
    Kind.HIJRI,
    Kind.UNRELATED,
}
QUALIFIERS = (Kind.BEFORE, Kind.AFTER, Kind.ABOUT, Kind.DOUBT)
_ENOUGH_TO_JUDGE = 3000  # distinct cells


@dataclass(frozen=True)
class DateStyle:
    """The column's commonest pattern for each shape of period, and how it writes ranges and eras."""

    patterns: dict[str, str] = field(default_factory=dict)
    dash: str = "-"
    bc: str = "{} BC"
    ad: str = "{} AD"

    def spell(self, period: Period) -> str:
        """Text that `parse_period` reads back as exactly this period."""
        shape, era = _shape(period)
        patterns = [self.patterns.get(f"{shape} {era}")]
        if era == "BC" and shape.startswith("centur") and (pattern := self.patterns.get(f"{shape} AD")):
            patterns.append(" ".join(self.bc.replace("{}", pattern + " ").split()))
        # Years under 100 look like days or numbering without their era.
        if period.years > 1 and not 0 < period.start <= period.end < 100:
            patterns.append(self.patterns.get(f"years {era}"))
        patterns.append(self._plain_pattern(period))
        texts = (_fill(pattern, period) for pattern in patterns if pattern)
        return next(filter(None, texts), _write(DateStyle()._plain_pattern(period), period))

    def _plain_pattern(self, period: Period) -> str:
        start = self.bc.replace("{}", "${start}") if period.start < 0 else "${start}"
        era = self.bc if period.end < 0 else self.ad if period.start < 0 or period.end < 100 else "{}"
        end = era.replace("{}", "${end}")
        return end if period.years == 1 else start + self.dash + end


def date_style(cells: Iterable[str]) -> DateStyle:
    patterns: defaultdict[str, Counter[str]] = defaultdict(Counter)
    habits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    counts = dict(Counter(" ".join(cell.split()) for cell in cells).most_common(_ENOUGH_TO_JUDGE))
    for cell, period in read_periods(counts).items():
        count = counts[cell]
        # A spelling that needs its column to be understood is no model for others.
        if period is None or period != parse_period(cell):
            continue
        if pattern := _pattern(cell, period):
            patterns[" ".join(_shape(period))][pattern] += count
        if period.years > 1 and (between := _BETWEEN_YEARS.search(cell)):
            habits["dash"][between[1]] += count
        for era, words in _ERA_WORDS.items():
            if found := words.search(cell):
                habits[era.name.lower()][found[0] + "{}" if found.start() == 0 else "{}" + found[0].rstrip()] += count
    return DateStyle(_with_every_third(_commonest(patterns)), **_commonest(habits))


def qualifier_patterns(cells: Iterable[str], style: DateStyle) -> dict[Kind, str]:
    """How the column says circa, perhaps, before and after, where it does: `c.{}`, `{} (before)`."""
    used: defaultdict[Kind, Counter[str]] = defaultdict(Counter)
    for cell, count in Counter(cells).most_common(_ENOUGH_TO_JUDGE):
        said = [token for token in tokenise(cell) if token.kind not in (Kind.FILLER, Kind.OPEN, Kind.CLOSE)]
        years = [token.value for token in said if token.kind is Kind.NUMBER]
        others = [token for token in said if token.kind not in (Kind.NUMBER, Kind.TO)]
        if not years or len(others) != 1 or others[0].kind not in QUALIFIERS or others[0].value:
            continue
        plain = style.spell(Period(years[0], years[-1])) if years[0] <= years[-1] else ""
        if plain and not re.search(r"\d", pattern := cell.strip().replace(plain, "{}", 1)):
            used[others[0].kind][pattern] += count
    return {kind: patterns.most_common(1)[0][0] for kind, patterns in used.items()}


def _commonest(choices: Mapping[str, Counter[str]]) -> dict[str, str]:
    return {name: used.most_common(1)[0][0] for name, used in choices.items()}


def _with_every_third(patterns: dict[str, str]) -> dict[str, str]:
    implied = {}
    for era, names in product(("AD", "BC"), _NAMES_OF_THIRDS):
        for (third, name), (other_third, other_name) in permutations(zip(_THIRDS, names), 2):
            pattern, found = re.subn(rf"\b{name}\b", other_name, patterns.get(f"{third} {era}", ""))
            if found:
                implied[f"{other_third} {era}"] = pattern
    return implied | patterns


def _shape(period: Period) -> tuple[str, str]:
    """What kind of period this is, and its era. Periods of one shape are written alike."""
    era = "BC" if period.end < 0 else "BC-AD" if period.start < 0 else "AD"
    first, last = (0 if period.start == 1 else period.start % 100), period.end % 100
    if period.years == 1:
        return "year", era
    if period in calendar_periods(period):
        return "decade" if period.years <= 10 else f"century {first}-{last}", era
    if first in (0, 33, 67) and last in (32, 66, 99):
        return f"{'centuries' if period.start // 100 < period.end // 100 else 'century'} {first}-{last}", era
    return "years", era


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
    # Half of all readers would take `the 1900s` for ten years, so a century is never written like that.
    if any(token.kind in _NOT_PLAIN for token in tokens) or re.search("00['’]?s", cell):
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
    return pattern


def _write(pattern: str, period: Period) -> str:
    return Template(pattern).safe_substitute(_numerals(period))


def _fill(pattern: str, period: Period) -> str | None:
    text = _write(pattern, period)
    return text if parse_period(text) == period and "$" not in text else None
