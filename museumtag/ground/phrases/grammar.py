"""Descriptions cut into sentences and words, each word with its part of speech."""

import re
import tomllib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import Any

_LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
WORDS = {name: frozenset(words.split()) for name, words in _LISTS.items() if isinstance(words, str)}
FOREIGN = {name: frozenset(words.split()) for name, words in _LISTS["foreign"].items() if isinstance(words, str)}

NUMBERS: dict[str, int] = _LISTS["numbers"]

_TOKEN = re.compile(r"\d+(?:[.,/:]\d+)*\w*|['’]s\b|\w+(?:-\w+|['’](?!s\b)\w+)*|\n|\S")
_ELISION = re.compile(r"[ld]['’](?=\w)", re.IGNORECASE)
_ENGLISH = frozenset({"a", "an", "the", "of", "and", "with", "by", "on", "at", "from", "to", "is", "his", "her"})
_ARTICLES = frozenset({"a", "an", "the", "his", "her", "its", "their", "another", "each", "this", "these", "some"})


class Kind(Enum):
    NOUN = auto()
    NAME = auto()
    ADJECTIVE = auto()
    PARTICIPLE = auto()
    VERB = auto()
    ARTICLE = auto()
    NUMBER = auto()
    POSSESSIVE = auto()
    LINK = auto()  # a preposition
    OTHER = auto()


@dataclass
class Word:
    text: str
    start: int
    end: int
    kind: Kind = Kind.OTHER

    @property
    def lower(self) -> str:
        return self.text.casefold()

    @property
    def number(self) -> int | None:
        if self.text.isdecimal():
            return int(self.text[:9])
        return NUMBERS.get(self.lower) or _LISTS["foreign"]["numbers"].get(self.lower)


_KINDS = {
    Kind.NOUN: ("NN", "NNS", "FW"),
    Kind.NAME: ("NNP", "NNPS"),
    Kind.ADJECTIVE: ("JJ", "JJR", "JJS"),
    Kind.PARTICIPLE: ("VBN", "VBG", "VBD"),
    Kind.VERB: ("VB", "VBP", "VBZ"),
    Kind.LINK: ("IN", "TO"),
}
_KIND_OF_TAG = {tag: kind for kind, tags in _KINDS.items() for tag in tags}
_AUXILIARIES = frozenset({"is", "are", "was", "were", "be", "been", "being", "has", "have", "had", "do", "does", "did"})


@cache
def _lexicon() -> dict[str, str]:
    """Each word's commonest part of speech, from Brill's tagger."""
    with warnings.catch_warnings(action="ignore"):
        from textblob.en import lexicon

        tags: Any = lexicon
        return dict(tags.items())


def singular(word: str) -> str:
    """Of a lower-case noun. A word that is not clearly a plural is left alone."""
    lexicon = _lexicon()
    if word in _LISTS["plurals"]:
        return str(_LISTS["plurals"][word])
    if word.endswith("men") and word[:-3] + "man" in lexicon:
        return word[:-3] + "man"
    if not word.endswith("s") or word.endswith(("ss", "us", "is")) or lexicon.get(word) == "NN":
        return word
    if word not in lexicon and lexicon.get(word.title()) == "NNP":
        return word
    forms = [
        re.sub(*change, word) for change in (("ies$", "y"), ("(?<=[sxzho])es$", ""), ("ves$", "f"), ("ves$", "fe"))
    ]
    forms.insert(1 if word.endswith(("ies", "sses")) else 0, word[:-1])
    known = [form for form in forms if form != word and (form in lexicon or form in WORDS["nouns"])]
    return min(known, key=lambda form: lexicon.get(form, "NN") != "NN", default=word[:-1])


def is_plural(word: Word) -> bool:
    return word.kind is Kind.NOUN and singular(word.lower) != word.lower


def sentences(text: str) -> Iterator[list[Word]]:
    words: list[Word] = []
    for found in _TOKEN.finditer(text):
        last = words[-1] if words else Word("", 0, 0)
        is_initial = len(last.text) == 1 and last.text.isalpha()
        is_short = is_initial or last.lower in WORDS["honorifics"] or last.lower in WORDS["abbreviations"]
        if found[0] == "." and is_short and last.end == found.start():
            last.end += 1
        elif found[0] in ".;!|\n。；":
            if words:
                yield _tagged(words)
            words = []
        else:
            words.append(Word(found[0], *found.span()))
    if words:
        yield _tagged(words)


def is_foreign(words: list[Word]) -> bool:
    """Whether a sentence is in another language than English, as far as its small words and its script tell."""
    if any(word.lower in _ENGLISH - {"a", "an", "on"} for word in words):
        return False
    lettered = [word for word in words if word.text[0].isalpha()]
    known = sum(word.lower in _lexicon() and word.lower not in FOREIGN["joiners"] for word in lettered)
    signs = any(
        word.text in FOREIGN["joiners"] or _ELISION.match(word.text) or ord(word.text[0]) > 0x24F for word in lettered
    )
    return signs and known <= 0.6 * len(lettered)


def _tagged(words: list[Word]) -> list[Word]:
    if is_foreign(words):
        for word in words:
            if _ELISION.match(word.text):
                word.text, word.start = word.text[2:], word.start + 2
            is_word = word.text[0].isalpha() and word.lower not in FOREIGN["joiners"] | {"a", "à", "in", "an"}
            word.kind = Kind.NUMBER if word.number else Kind.NAME if is_word else Kind.OTHER
        return words
    # In a title, or a catalogue typed in capitals, a capital letter says nothing.
    long = [word.text for word in words[1:] if len(word.text) > 3 and word.text[0].isalpha()]
    is_title = sum(text[0].isupper() or _lexicon().get(text) == "IN" for text in long) >= 0.85 * len(long)
    for place, word in enumerate(words):
        word.kind = _usual_kind(word, capital_counts=place > 0 and not is_title)
    for place, word in enumerate(words):
        word.kind = _kind_in_place(words[:place], word, words[place + 1 : place + 3])
    return words


def _usual_kind(word: Word, capital_counts: bool) -> Kind:
    lower, lexicon = word.lower, _lexicon()
    if lower in ("'s", "’s"):
        return Kind.POSSESSIVE
    if lower[0].isdigit() or lower in NUMBERS or re.fullmatch("[IVX]{2,}", word.text):
        return Kind.NUMBER
    if lower in _ARTICLES and not (lower == "a" and word.end - word.start > 1):
        return Kind.ARTICLE
    if lower in WORDS["honorifics"] or (len(lower) == 1 and word.text.isupper()):
        return Kind.NAME
    if not lower[0].isalpha() or lower in _AUXILIARIES or lower in WORDS["abbreviations"] or lower == "x":
        return Kind.OTHER
    if lower in WORDS["participles"] or lower in WORDS["resumes"]:
        return Kind.PARTICIPLE if lower.endswith(("ed", "ing", "t")) else Kind.OTHER
    last = lower.rpartition("-")[2]
    tag = lexicon.get(lower) or lexicon.get(last, "")
    kind = Kind.NOUN if singular(last) in WORDS["nouns"] else _KIND_OF_TAG.get(tag.partition("|")[0])
    if tag == "MD" and word.text.istitle():
        return Kind.NOUN  # Milk Can
    if tag and kind in (None, Kind.LINK):
        return kind or Kind.OTHER
    if word.text[0].isupper():
        as_name = lexicon.get(word.text.title(), "")
        if as_name == "JJ" and not tag:
            return Kind.ADJECTIVE  # Chinese, Victorian
        if not tag or (capital_counts and kind is not Kind.ADJECTIVE):
            return Kind.PARTICIPLE if not as_name and re.search(r"\w{4}(ed|ing)$", lower) else Kind.NAME
    if kind is None and re.search(r"\w{3}(ed|ing)$", lower):
        return Kind.PARTICIPLE
    return kind or (Kind.OTHER if lower.endswith("ly") else Kind.NOUN)


def _kind_in_place(before: list[Word], word: Word, after: list[Word]) -> Kind:
    """The lexicon knows one part of speech a word. The neighbours tell "a stand" from "they stand"."""
    previous = before[-1] if before else Word("", 0, 0)
    following = after[0].kind if after else Kind.OTHER
    opens_phrase = previous.kind in (Kind.ARTICLE, Kind.ADJECTIVE, Kind.NUMBER, Kind.POSSESSIVE)
    after_thing = previous.kind in (Kind.NOUN, Kind.NAME)
    if previous.lower in WORDS["honorifics"] and word.text.istitle() and word.kind is not Kind.LINK:
        return Kind.NAME
    if word.kind is Kind.VERB and not before and (not after or after[0].text == ","):
        return Kind.NOUN  # "Settle, with a box seat"
    if word.kind is Kind.VERB and (opens_phrase or (previous.kind is Kind.LINK and previous.lower != "to")):
        return Kind.NOUN
    if word.kind is Kind.NOUN:
        if previous.lower in ("he", "she", "they", "it", "who", "which") or (
            word.lower.endswith("ing") and after_thing and word.lower not in WORDS["nouns"]
        ):
            return Kind.VERB
        # "A woman rides a horse", "two boys fish in a stream", "a boat sails past".
        disagrees = is_plural(previous) or (is_plural(word) and _is_one_thing(before))
        if after_thing and (following is Kind.ARTICLE or (disagrees and following is not Kind.NOUN)):
            return Kind.VERB
    if word.kind is Kind.ADJECTIVE and word.text[0].isupper() and previous.kind is Kind.ARTICLE:
        return word.kind if following in (Kind.NOUN, Kind.NAME, Kind.ADJECTIVE, Kind.PARTICIPLE) else Kind.NAME
    return word.kind


def _is_one_thing(before: list[Word]) -> bool:
    for word in reversed(before):
        if word.kind not in (Kind.NOUN, Kind.ADJECTIVE, Kind.PARTICIPLE):
            return word.lower in ("a", "an")
    return False
