"""Cells that hold several values: finding the column's separator, and splitting on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import combinations

from museumtag.catalog.values.placeholders import is_placeholder
from museumtag.catalog.values.spelling import ENTITY, fold, value_key, without_doubt

# Marks that are seldom anything but separators, the surest first.
CLEAR = ("|", "¦", "｜", ";", "；", "؛", "、", "\n")
# Marks that also occur inside one value: `Blake, William`, `tool/implement`.
DOUBTFUL = (",", "，", "،", "/")

_NEVER_SPLIT = rf"{ENTITY.pattern}|\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|（[^（）]*）|“[^“”]*”|«[^«»]*»|</\w+>"
_INSIDE_A_VALUE = {",": r"|\d,\d", "/": r"|\d/\d|https?://\S+|\band/or\b"}
_LAST_OF_A_LIST = re.compile(r"^(?:and|et|und|&) ")
_PADDING = re.compile(r"^ {2,}|(?<=  ) +")
_ENOUGH_TO_TELL = 3000  # distinct cells
_FEWEST_COMBINATIONS = 4
_WORDS_IN_A_KEYWORD = 4  # on average, at most
LONGEST_COMPARED = 12  # values of one list
_LIFE_DATES = re.compile(r"\d{4} ?-|- ?\d{4}|\b(?:b|d|fl|born|died|active)\b.*\d")


@cache
def _marks(separator: str) -> re.Pattern[str]:
    kept_whole = _NEVER_SPLIT + _INSIDE_A_VALUE.get(separator, "")
    return re.compile(rf"{kept_whole}|(?P<joiner>[ \t\r]{{0,3}}(?:{re.escape(separator)})+\s*)")


def _joints(cell: str, separator: str) -> list[re.Match[str]]:
    if separator not in cell:
        return []
    return [mark for mark in _marks(separator).finditer(cell) if mark["joiner"]]


def split(cell: str, separator: str) -> list[str]:
    """The trimmed values of a cell. Brackets, quotations and HTML entities are never cut."""
    edges = [0, *(edge for joint in _joints(cell, separator) for edge in joint.span()), len(cell)]
    spans: list[tuple[int, int]] = []
    for start, end in zip(edges[::2], edges[1::2]):
        if separator in DOUBTFUL and spans and start < end and not without_doubt(fold(cell[start:end])):
            start = spans.pop()[0]  # the doubt in `oak, probably` belongs to the oak
        spans.append((start, end))
    parts = [part for start, end in spans if (part := cell[start:end].strip())]
    if separator == "," and len(parts) > 1:
        parts[-1] = _LAST_OF_A_LIST.sub("", parts[-1])
    return parts


def find_joiner(cells: Mapping[str, int], separator: str) -> str:
    """The separator with the spaces that the column usually puts round it."""
    joiners: Counter[str] = Counter()
    for cell, count in _holding(cells, separator).items():
        for joint in _joints(cell.strip(), separator):
            joiners[_PADDING.sub("", joint["joiner"]).replace("  ", " ")] += count
    return max(joiners, key=joiners.__getitem__, default=separator)


def find_separator(cells: Mapping[str, int]) -> str | None:
    """The mark between a column's values, or None if its cells hold one value each. `cells` counts each text."""
    everything = "".join(cells)
    lists = {mark: _lists(cells, mark) for mark in CLEAR + DOUBTFUL if mark in everything}
    lists = {mark: found for mark, found in lists.items() if found}
    if not lists:
        return None
    commonest = Counter(cells).most_common(_ENOUGH_TO_TELL)
    alone: Counter[str] = Counter()
    for cell, count in commonest:
        alone[value_key(cell)] += count
    total = sum(count for _, count in commonest)

    def separates(mark: str) -> bool:
        if mark in CLEAR:
            return _clearly_separates(lists[mark], alone, total)
        # People put a space after a comma; programs that join keywords often do not.
        is_unspaced = mark == "," and find_joiner(cells, mark) == mark
        return _combine_freely(lists[mark], alone) or _are_keywords(lists[mark], 2 if is_unspaced else 3)

    uses = {mark: found.total() for mark, found in lists.items() if separates(mark)}
    # A surer mark wins, unless it is a slip in a column that mostly uses another.
    return next((mark for mark, count in uses.items() if 2 * count >= max(uses.values())), None)


def _holding(cells: Mapping[str, int], mark: str) -> dict[str, int]:
    return dict(Counter({cell: count for cell, count in cells.items() if mark in cell}).most_common(_ENOUGH_TO_TELL))


def _lists(cells: Mapping[str, int], mark: str) -> Counter[tuple[str, ...]]:
    lists: Counter[tuple[str, ...]] = Counter()
    for cell, count in _holding(cells, mark).items():
        if len(parts := split(cell, mark)) > 1 and not is_placeholder(cell):
            lists[tuple(map(value_key, parts))] += count
    return lists


def _clearly_separates(lists: Counter[tuple[str, ...]], alone: Counter[str], total: int) -> bool:
    """A stray semicolon or line break is punctuation, unless what it parts are values of the column."""
    return 50 * lists.total() >= total or any(all(part in alone for part in parts) for parts in lists)


def _combine_freely(lists: Counter[tuple[str, ...]], alone: Counter[str]) -> bool:
    """Whether both ends of the lists are values in their own right, found with various partners.

    Forenames and qualifiers (`Bronze, cast`) fail as they only ever come last, and `Paris, France` because
    nothing else follows Paris.
    """
    if len(lists) < _FEWEST_COMBINATIONS:
        return False
    anywhere = alone.copy()
    for parts, count in lists.items():
        for part in parts:
            anywhere[part] += count
    for end, neighbour in ((0, 1), (-1, -2)):
        at_end: Counter[str] = Counter()
        partners = defaultdict(set)
        for parts, count in lists.items():
            at_end[parts[end]] += count
            partners[parts[end]].add(parts[neighbour])
        free = sum(n for part, n in at_end.items() if len(partners[part]) > 1 and anywhere[part] - n >= n / 10)
        if 2 * free < lists.total():
            return False
    return True


def _are_keywords(lists: Counter[tuple[str, ...]], length: int) -> bool:
    """Whether many lists have `length` short parts or more, which recur in changing company.

    Keywords pass even where each has its fixed place. `Burnley, Lancashire, England` fails because a town brings its
    country with it, and `Blake, William, 1757-1827` by its years.
    """
    parts = [part for each in lists for part in each]
    if (
        sum(len(each) >= length for each in lists) < max(_FEWEST_COMBINATIONS, len(lists) / 5)
        or sum(len(part.split()) for part in parts) > _WORDS_IN_A_KEYWORD * len(parts)
        or 2 * sum(bool(_LIFE_DATES.search(each[-1])) for each in lists) > len(lists)
    ):
        return False
    seen = Counter(parts)
    recurring = [sorted({part for part in each if seen[part] > 1})[:LONGEST_COMPARED] for each in lists]
    together = Counter(pair for each in recurring for pair in combinations(each, 2))
    free = sum(count for pair, count in together.items() if count < 0.8 * min(map(seen.__getitem__, pair)))
    return 4 * sum(map(len, recurring)) >= len(parts) and free > 0.6 * together.total()
