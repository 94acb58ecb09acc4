"""Periods that go by a name, such as Victorian or Ming. They are listed in `periods.tsv`."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from museumtag.catalog.dates import Period
from museumtag.catalog.dates.period import share
from museumtag.catalog.values import value_key
from museumtag.terms.cues import lowered
from museumtag.terms.dates.mentions import Mention

_AGE = r"(?:dynasty|dynastie|dinastia|period|periode|periodo|era|epoque|reign|zeit|时代|時代|代|朝)"
_AGE_WORDS = re.compile(rf"^{_AGE} | ?{_AGE}$")
_AGE_BESIDE = re.compile(rf"[ -]?{_AGE}\b")
_WORD = re.compile(r"[^\W\d_]+")
_THIRDS = {"early": 0, "mid": 1, "middle": 1, "late": 2}
_LONGEST_NAME = 3  # words


@cache
def _periods() -> dict[str, tuple[Period, bool]]:
    """Each name's years, and whether it can only mean the period."""
    names = {}
    for line in files(__package__).joinpath("periods.tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            start, end, spellings = line.split("\t")
            for name in spellings.split("|"):
                names[" ".join(_WORD.findall(lowered(name)))] = Period(int(start), int(end)), not name.endswith("?")
    return names


@cache
def _first_words() -> frozenset[str]:
    return frozenset(name.split()[0] for name in _periods())


@lru_cache(maxsize=1 << 12)
def named_period(cell: str) -> Period | None:
    """The years of a cell such as `Late Qing dynasty` or `Yuan - Ming`."""
    key = lowered(value_key(cell))
    if whole := _one_period(key):
        return whole
    ends = [_one_period(end) for end in re.split(" - | to |/", key)]
    first, last = ends[0], ends[-1]
    return Period(first.start, last.end) if first and last and first.start < last.end else None


def _one_period(key: str) -> Period | None:
    name = " ".join(_WORD.findall(key))
    if known := _periods().get(name) or _periods().get(_AGE_WORDS.sub("", name)):
        return known[0]
    part, _, rest = name.partition(" ")
    whole = _one_period(rest) if part in _THIRDS else None
    return whole and share(whole.start, whole.years, _THIRDS[part], 3)


def find_named(text: str) -> list[Mention]:
    """The named periods in a plain text."""
    if _first_words().isdisjoint(_WORD.findall(text)):
        return []
    words = list(_WORD.finditer(text))
    found: list[Mention] = []
    for place, word in enumerate(words):
        if word[0] not in _first_words() or (found and word.start() < found[-1].end):
            continue
        for last in reversed(range(place, min(place + _LONGEST_NAME, len(words)))):
            if known := _periods().get(" ".join(each[0] for each in words[place : last + 1])):
                age = _AGE_BESIDE.match(text, words[last].end())
                if known[1] or age or (place and _AGE_BESIDE.fullmatch(words[place - 1][0])):
                    first = words[place - 1] if place and words[place - 1][0] in _THIRDS else word
                    period = _one_period(text[first.start() : words[last].end()]) or known[0]
                    found.append(Mention(first.start(), (age or words[last]).end(), period))
                    break
    return found
