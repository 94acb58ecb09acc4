"""The words around a date, a place or a name that tell what it is to the object. They are listed in `cues.toml`."""

import html
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from museumtag.catalog.dates.tokens import unaccented
from museumtag.catalog.values.spelling import ENTITY

_REACH = 120  # characters
_LONGEST_WORD = 60
_PIECE = re.compile(r"[^\W\d_]+|\d+|[,:(\[]|(?<= )[-–—](?= )")
_STOP = re.compile(r"[;|\n]|(?<![^\W\d_])([^\W\d_]*)[.!?][\"'”’)]*\s")
_SHORTENED = (
    "dat sign bez geb gest gegr reg regd inv kat cat ref num nos vgl orig mrs rev est estd fec pinx fig neg wvz "
    "lit abb taf bzw evtl vermutl sog ehem hrsg prof kgl gebr jhd jhs chr cent hlg fam"
)
_ABBREVIATIONS = frozenset(_SHORTENED.split())


class Cue(NamedTuple):
    sense: str  # the name of its list
    distance: int  # words in between
    is_attached: bool  # no comma or the like comes in between


class _Lowered(dict[int, str]):
    def __missing__(self, code: int) -> str:
        sign = chr(code)
        self[code] = " " if sign.isspace() and sign != "\n" else unaccented(sign.lower())[:1] or sign
        return self[code]


_LOWERED = _Lowered()


def lowered(text: str) -> str:
    """Lower case without accents or entities, and of the same length, so that positions hold for the cell too."""
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape(entity[0]).ljust(len(entity[0])), text)
    return text.lower() if text.isascii() else text.translate(_LOWERED)


def sentence_start(text: str, position: int, earliest: int = 0) -> int:
    """Where the sentence around a position starts. Initials and abbreviations end none."""
    start = max(earliest, position - _REACH)
    for stop in _STOP.finditer(text, start, position):
        if _ends_a_sentence(stop):
            start = stop.end()
    return start


def sentence_end(text: str, position: int) -> int:
    stops = _STOP.finditer(text, position, position + _REACH)
    return next((stop.end() for stop in stops if _ends_a_sentence(stop)), position + _REACH)


def _ends_a_sentence(stop: re.Match[str]) -> bool:
    word = stop[1]
    return not word or (len(word) > 2 and word not in _ABBREVIATIONS and not word.endswith("nr"))


@lru_cache(maxsize=1 << 14)
def cues_in(before: str) -> tuple[Cue, ...]:
    """The cues in plain text that leads up to something, nearest first."""
    return tuple(_cues(_PIECE.findall(before)))


def _cues(pieces: list[str]) -> Iterator[Cue]:
    distance, is_attached = 0, True
    while pieces:
        piece = pieces.pop()
        if not piece.isalnum():
            is_attached = is_attached and piece in ":(["
            continue
        if pieces and (sense := sense_of(f"{pieces[-1]}_{piece}")):
            pieces.pop()
        else:
            sense = sense_of(piece)
        if sense:
            yield Cue(sense, distance, is_attached)
        distance += 1


@lru_cache(maxsize=1 << 18)
def sense_of(word: str, table: str = "") -> str:
    """The first list that has the word, at the top of the file or in one of its tables; or else ""."""
    if len(word) > _LONGEST_WORD:
        return ""
    whole, partial = _lists(table)
    return whole.get(word) or ((found := partial.fullmatch(word)) and found.lastgroup) or ""


@cache
def _lists(table: str) -> tuple[Mapping[str, str], re.Pattern[str]]:
    listed = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    lists = {name: words.split() for name, words in listed.get(table, listed).items() if isinstance(words, str)}
    whole = {word: name for name, words in reversed(lists.items()) for word in words}
    stems = {name: "|".join(word for word in words if "*" in word) for name, words in lists.items()}
    pattern = "|".join(f"(?P<{name}>{words})" for name, words in stems.items() if words)
    return whole, re.compile(pattern.replace("*", "[^_]*"))
