"""What a header's words say, in several languages and in the spellings of collection systems."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_RUN_TOGETHER = re.compile(r'[;|\t"]|,\S')  # several cells, not one
_WORD = re.compile(r"[^\W\d_]+")
_STROKES = str.maketrans("łøđı", "lodi")  # Unicode does not part these from their letters
_ENDINGS = ("s", "es", "e", "en", "n")  # of plurals, and between the parts of a German or Dutch compound
_SHORTEST_STEM = 4  # bytes, so two Chinese characters are enough
_LONGEST_COMPOUND = 40

Topics = Mapping[str, str]  # a topic of header_words.toml -> the header's word for it


class Facet(StrEnum):
    """What a column tells about an object."""

    OBJECT_TYPE = "object type"
    MATERIAL = "material"
    TECHNIQUE = "technique"
    SUBJECT = "subject"
    DATE = "date"
    PLACE = "place"
    FIND_SPOT = "find-spot"


# The first that applies: "Material type" holds materials, and "Object type and material" is mostly about the type.
_SURE_FACETS = {
    "find_spot": Facet.FIND_SPOT,
    "material": Facet.MATERIAL,
    "technique": Facet.TECHNIQUE,
    "subject": Facet.SUBJECT,
    "object_type": Facet.OBJECT_TYPE,
}
_FACETS_IF_UNDERSTOOD = {"date": Facet.DATE, "place": Facet.PLACE, "kind": Facet.OBJECT_TYPE}


def header_words(header: str) -> list[str]:
    return _WORD.findall(plain(_CAMEL_CASE.sub(" ", header).replace("#", " no ").replace("º", "o")))


@lru_cache(maxsize=4096)
def topics(header: str) -> Topics:
    """The topics that the header touches, whether or not its words are run together."""
    return _topics_of(_phrase(header)) | _topics_of(_parted(header))


def strange_words(header: str) -> list[str]:
    """The words that may make a header about something other than the object: `cleaned`, in "Date cleaned"."""
    rest = _parted(header)
    for topic in _listed()["evidence"]:
        rest = _patterns()[topic].sub(lambda found: "-" * len(found[0]), rest)
    return [word for word in _WORD.findall(rest) if len(word.encode()) > 1]


def facet_of(header: str) -> Facet | None:
    """What the header alone says that its column tells. Whether that is private is for the column's role to say."""
    said = topics(header)
    known = _SURE_FACETS if strange_words(header) else _SURE_FACETS | _FACETS_IF_UNDERSTOOD
    return next((facet for topic, facet in known.items() if topic in said), None)


def is_familiar(cell: str) -> bool:
    """Whether a cell reads like the name of a column."""
    if len(cell) >= 60 or len(cell.split()) > 4 or _RUN_TOGETHER.search(cell):
        return False
    return _is_familiar(cell)


def plain(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    parted = unicodedata.normalize("NFKD", text.casefold().translate(_STROKES))
    return "".join(sign for sign in parted if not unicodedata.combining(sign))


@lru_cache(maxsize=4096)
def _is_familiar(cell: str) -> bool:
    parted = _parted(cell)
    # "Landscape" only happens to begin with a known word.
    words = parted if parted != _phrase(cell) and not strange_words(cell) else _phrase(cell)
    return bool(_topics_of(words).keys() - {"harmless", "bound"})


def _topics_of(words: str) -> dict[str, str]:
    return {topic: found[0] for topic, pattern in _patterns().items() if (found := pattern.search(words))}


def _phrase(header: str) -> str:
    words = " ".join(header_words(header))
    for word, pattern in _phrases().items():
        words = pattern.sub(word, words)
    return words


def _parted(header: str) -> str:
    return " ".join(piece for word in _phrase(header).split() for piece in _pieces(word))


@lru_cache(maxsize=4096)
def _pieces(word: str) -> tuple[str, ...]:
    """A word with known words taken off its ends: `datemade`, `birthplace`, `Entstehungszeit`, `時代世紀`."""
    known = _known_words()
    if word in known or len(word) > _LONGEST_COMPOUND:
        return (word,)
    ways: list[tuple[str, ...]] = [(word,)]
    for front, back in ((word[:cut], word[cut:]) for cut in range(1, len(word))):
        if front in known and back in known and len(max(front, back, key=len).encode()) >= 3:
            return front, back
        if front in known and _is_stem(front) and len(back.encode()) >= 3:
            ways.append((front, *_pieces(back)))
        elif back in known and _is_stem(back) and len(front.encode()) >= 3:
            ways.append((*_pieces(front), back))
    # A guard word counts as known too, or `datesold` would be `dates old`.
    return min(ways, key=lambda way: (sum(len(part) for part in way if not _topics_of(part)), len(way) == 1, len(way)))


def _is_stem(word: str) -> bool:
    return len(word.encode()) >= _SHORTEST_STEM


@cache
def _known_words() -> frozenset[str]:
    words = {word.strip("^$").replace("_", "") for words in _listed()["evidence"].values() for word in words}
    return frozenset(words | {word + ending for word in filter(_is_stem, words) for ending in _ENDINGS})


@cache
def _listed() -> dict[str, dict[str, list[str]]]:
    listed = tomllib.loads(files(__package__).joinpath("header_words.toml").read_text("utf-8"))
    return {part: {topic: plain(words).split() for topic, words in each.items()} for part, each in listed.items()}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def inflected(word: str) -> str:
        return re.sub(r"(?=\$$)|(?<!\$)$", f"(?:{'|'.join(_ENDINGS)})?", word) if _is_stem(word) else word

    evidence = {topic: list(map(inflected, words)) for topic, words in _listed()["evidence"].items()}
    return {topic: _any_of(words) for topic, words in (_listed()["guards"] | evidence).items()}


@cache
def _phrases() -> dict[str, re.Pattern[str]]:
    return {word: _any_of(phrases) for word, phrases in _listed()["phrases"].items()}


def _any_of(words: list[str]) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(words).replace("*", r"\w*").replace("_", " ?") + r")\b")
