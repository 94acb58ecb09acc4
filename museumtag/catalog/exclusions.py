"""Rows that are left out. Keeping a restricted row by mistake is the worse error, so the words alone are enough."""

import html
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import regex

from museumtag.catalog.headers import header_words, plain
from museumtag.catalog.table import Catalog, suggest
from museumtag.catalog.values.spelling import UNSPACED, fold
from museumtag.errors import MuseumtagError

_SHOWN = 10
_LONGEST_SHOWN = 60
_LETTER = rf"[\p{{L}}--[{UNSPACED}\p{{Hangul}}]]"  # of a script whose words end at a space


@dataclass(frozen=True)
class Exclusion:
    column: str
    value: str
    spellings: Mapping[str, int]  # the cells that matched, the commonest first, each with its number of rows

    def summary(self) -> str:
        def shown(cell: str) -> str:
            return repr(cell if len(cell) <= _LONGEST_SHOWN else cell[: _LONGEST_SHOWN - 1] + "…")

        listed = [f"{shown(cell)} ({rows:,})" for cell, rows in list(self.spellings.items())[:_SHOWN]]
        if len(self.spellings) > _SHOWN:
            listed.append(f"and {len(self.spellings) - _SHOWN:,} more, which `museumtag inspect --json` lists")
        return f"Left out by {self.column}={self.value}: {', '.join(listed)}."


def find_exclusions(catalog: Catalog, given: Iterable[tuple[str, str]]) -> list[Exclusion]:
    exclusions = []
    for name, value in dict.fromkeys(given):
        column, holds = catalog.column(name), _test_for(value)
        spellings = {cell: rows for cell, rows in Counter(column.cells).most_common() if holds(cell)}
        if not spellings:
            advice = suggest(value, dict.fromkeys(cell for cell in column.cells[:5000] if cell))
            raise MuseumtagError(
                f"No row has {value!r} in {column.name!r}, so excluding it would leave nothing out. {advice}"
            )
        exclusions.append(Exclusion(column.name, value, spellings))
    return exclusions


def excluded_records(catalog: Catalog, exclusions: Iterable[Exclusion]) -> set[int]:
    excluded = {
        record
        for exclusion in exclusions
        for record, cell in enumerate(catalog.column(exclusion.column).cells)
        if cell in exclusion.spellings
    }
    if len(excluded) == len(catalog):
        raise MuseumtagError(
            "--exclude leaves out every row. Check its value, or match whole cells with COLUMN==VALUE."
        )
    return excluded


def _test_for(value: str) -> Callable[[str], bool]:
    """Whether a cell holds the value's words, in any order. A number has to stand whole: 75.4 is not in 75.40."""
    if value.startswith("="):  # COLUMN==VALUE: the whole cell
        return lambda cell: fold(cell) == fold(value[1:])
    text = plain(fold(value)).replace(" ", "")
    if not text:
        return lambda cell: not cell
    if regex.search(r"\d", text):
        whole = _whole(text.rstrip("?."))
        return lambda cell: whole.search(plain(fold(cell))) is not None
    as_typed, each_word = _whole(text), [_whole(word) for word in header_words(value)]

    def holds(cell: str) -> bool:
        words = " ".join(header_words(html.unescape(cell)))
        return bool(as_typed.search(plain(fold(cell))) or (each_word and all(word.search(words) for word in each_word)))

    return holds


def _whole(text: str) -> regex.Pattern[str]:
    """The text, however it is spaced, where it is not part of a longer word or number."""
    goes_on = "[.,/_-]" if regex.search(r"\w[./_-]\d", text) else "[.,]"

    def edge(sign: str, number: str) -> str:
        return number if sign.isdigit() else _LETTER if regex.match(_LETTER, sign, regex.V1) else "(?!)"

    before, after = edge(text[0], rf"\d{goes_on}?|{_LETTER}"), edge(text[-1], rf"{goes_on}?\d")
    return regex.compile(f"(?<!{before}){' ?'.join(map(regex.escape, text))}(?!{after})", regex.V1)
