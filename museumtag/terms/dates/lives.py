"""People's life dates in running text, which their form gives away."""

import re
from collections.abc import Sequence

from museumtag.catalog.dates import Period
from museumtag.terms.dates.mentions import Mention
from museumtag.terms.dates.named import named_period

_LIFE = range(18, 106)  # years
_LIFE_SIGN = re.compile(r"(?:[*†+]|\b[bdr]\.|\? ?[-–]) ?$")
_OPEN_LIFE = re.compile(r" ?[-–] ?[)?]")
_DASHED = re.compile(r"[^()\d;]{0,30}[-–—][^()\d;]{0,30}")
_TWO_YEARS = re.compile(r"\d{3}\D.*\d(?P<era> ?[a-d][a-z. ]{1,5}| ?[nv]\. ?chr\.?)?$")
_NAME = re.compile(r"\b[A-ZÀ-Þ][\w'’.]*,? (?:[a-z]{2,3} )?[A-ZÀ-Þ][\w'’.-]*,? *[(\[]?$")


def life_dates(cell: str, text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Such as `(1840-1917)`, `(1471 Ulm - 1528 Rom)`, `*1945`, `(1945 - )`."""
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
        elif end - start in _LIFE and (years := _TWO_YEARS.search(text, first.start, first.end)):
            follows_name = bool(_NAME.search(cell[max(first.start - 60, 0) : first.start]))
            in_brackets = before.rstrip().endswith(("(", "["))
            if is_round(first.period):
                is_life = in_brackets and follows_name and end - start > 30 and bool(start % 50 or end % 50)
            else:
                is_life = in_brackets or (follows_name and not years["era"])
            if is_life and not _follows_period_name(before):
                lives.append(first)
    return lives


def is_round(period: Period) -> bool:
    """Whether a range looks like a cataloguer's estimate."""
    return period.start % 5 == 0 and (period.end % 5 == 0 or period.end % 25 == 24 or period.end % 10 == 9)


def _follows_period_name(before: str) -> bool:
    last = re.findall(r"[^\W\d_]+", before)[-1:]
    return any(word.endswith(("period", "dynasty", "dynastie", "zeit")) or named_period(word) for word in last)
