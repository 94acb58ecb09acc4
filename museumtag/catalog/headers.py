"""What a header's words say, in several languages and in the spellings of collection systems."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_RUN_TOGETHER = re.compile(r'[;|\t"]|,\S')  # several cells, not one
_WORD = re.compile(r"[^\W\d_]+")


def header_words(header: str) -> list[str]:
    return _WORD.findall(_plain(_CAMEL_CASE.sub(" ", header).replace("#", " no ").replace("º", "o")))


@lru_cache(maxsize=4096)
def topics(header: str) -> dict[str, str]:
    """The topics of `header_words.toml` that the header touches, each with the word that did it."""
    words = " ".join(header_words(header))
    words = _patterns()["place"].sub(lambda found: "period" if "period" in found[0] else "place", words)
    return {topic: found[0] for topic, pattern in _patterns().items() if (found := pattern.search(words))}


def is_familiar(cell: str) -> bool:
    """Whether a cell reads like the name of a column."""
    is_brief = len(cell) < 60 and len(cell.split()) <= 4 and not _RUN_TOGETHER.search(cell)
    return is_brief and bool(topics(cell).keys() - {"making", "bound"})


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    listed = tomllib.loads(files(__package__).joinpath("header_words.toml").read_text("utf-8"))
    choices = {topic: "|".join(_plain(words).split()) for topic, words in listed.items()}
    return {
        topic: re.compile(r"\b(?:" + words.replace("*", r"\w*").replace("_", " ?") + r")\b")
        for topic, words in choices.items()
    }


def _plain(text: str) -> str:
    return "".join(sign for sign in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(sign))
