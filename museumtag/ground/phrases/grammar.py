"""Descriptions cut into sentences and words, each word with its part of speech."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from museumtag.ground.phrases.lexicon import (
    FOREIGN,
    LISTS,
    WORDS,
    Terms,
    can_be_verb,
    is_action,
    respelt,
    singular,
    tags,
)

NUMBERS: dict[str, int] = LISTS["numbers"]

_TOKEN = re.compile(r"[A-Z]{0,3}\d+(?:[.,/:]\d+)*\w*|['’]s\b|\w+(?:-\w+|['’](?!s\b)\w+)*|\n|\S")
_ELISION = re.compile(r"[ld]['’](?=\w)", re.IGNORECASE)
_LONGEST_PHRASE = 8  # words
_TITLE_CAPITALS = 0.85  # the share of a title's long words that have a capital
_MOST_ENGLISH = 0.6  # the share of a foreign sentence's words that may look English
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
    ends_term: bool = False  # the last word of a museum term such as "watering can", whatever it means alone

    @property
    def lower(self) -> str:
        return self.text.casefold()

    @property
    def number(self) -> int | None:
        if self.text.isdecimal():
            return int(self.text[:9])
        return NUMBERS.get(self.lower) or LISTS["foreign"]["numbers"].get(self.lower)


NO_WORD = Word("", 0, 0)
_OPENERS = (Kind.ARTICLE, Kind.ADJECTIVE, Kind.NUMBER, Kind.POSSESSIVE)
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


def is_plural(word: Word) -> bool:
    return word.kind is Kind.NOUN and singular(word.lower) != word.lower


def sentences(text: str, terms: Terms) -> Iterator[list[Word]]:
    words: list[Word] = []
    for found in _TOKEN.finditer(text):
        last = words[-1] if words else NO_WORD
        is_initial = len(last.text) == 1 and last.text.isalpha()
        is_short = is_initial or last.lower in WORDS["honorifics"] or last.lower in WORDS["abbreviations"]
        if found[0] == "." and is_short and last.end == found.start():
            last.end += 1
        elif found[0] in ".;!|\n。；":
            if words:
                yield _tagged(words, terms)
            words = []
        else:
            words.append(Word(found[0], *found.span()))
    if words:
        yield _tagged(words, terms)


def is_foreign(words: list[Word]) -> bool:
    """Whether a sentence is in another language than English, as far as its small words and its script tell."""
    if any(word.lower in _ENGLISH - {"a", "an", "on"} for word in words):
        return False
    lettered = [word for word in words if word.text[0].isalpha()]
    known = sum(word.lower in tags() and word.lower not in FOREIGN["joiners"] for word in lettered)
    signs = any(
        word.text in FOREIGN["joiners"] or _ELISION.match(word.text) or ord(word.text[0]) > 0x24F for word in lettered
    )
    return signs and known <= _MOST_ENGLISH * len(lettered)


def _tagged(words: list[Word], terms: Terms) -> list[Word]:
    if is_foreign(words):
        for word in words:
            if _ELISION.match(word.text):
                word.text, word.start = word.text[2:], word.start + 2
            is_word = word.text[0].isalpha() and word.lower not in FOREIGN["joiners"] | {"a", "à", "in", "an"}
            word.kind = Kind.NUMBER if word.number else Kind.NAME if is_word else Kind.OTHER
        return words
    # In a title, or a catalogue typed in capitals, a capital letter says nothing.
    capitals_count = not is_in_capitals(words)
    for place, word in enumerate(words):
        word.kind = _usual_kind(word, place > 0 and capitals_count, terms)
    for place, word in enumerate(words):
        before = words[max(0, place - _LONGEST_PHRASE) : place]
        word.kind = _kind_in_place(before, word, words[place + 1 : place + 3], terms)
    _mark_terms(words, terms)
    return words


def _mark_terms(words: list[Word], terms: Terms) -> None:
    for before, first, last in zip([NO_WORD, *words], words, words[1:]):
        is_acting = first.lower.endswith("ing") and before.kind in (Kind.NOUN, Kind.NAME)  # "men playing cards"
        term = f"{first.lower} {last.lower}"
        if first.text[0].isalpha() and last.text.isalpha() and not is_acting and terms.is_object(term):
            first.kind = first.kind if first.kind in (Kind.NOUN, Kind.NAME) else Kind.ADJECTIVE
            last.kind, last.ends_term = Kind.NOUN, not terms.is_medium(term)


def is_in_capitals(words: list[Word]) -> bool:
    long = [word.text for word in words[1:] if len(word.text) > 3 and word.text[0].isalpha()]
    return sum(text[0].isupper() or tags().get(text) == "IN" for text in long) >= _TITLE_CAPITALS * len(long)


def _usual_kind(word: Word, capital_counts: bool, terms: Terms) -> Kind:
    lower, lexicon = word.lower, tags()
    if lower in ("'s", "’s"):
        return Kind.POSSESSIVE
    if re.search(r"\d", lower) or lower in NUMBERS or re.fullmatch("[IVX]{2,}", word.text):
        return Kind.NUMBER
    if lower in _ARTICLES and not (lower == "a" and word.end - word.start > 1):
        return Kind.ARTICLE
    if lower in WORDS["honorifics"] or (len(lower) == 1 and word.text.isupper()):
        return Kind.NAME
    if not lower[0].isalpha() or lower in _AUXILIARIES or lower in WORDS["abbreviations"] or lower in WORDS["fillers"]:
        return Kind.OTHER
    if lower in WORDS["participles"] or lower in WORDS["resumes"]:
        return Kind.PARTICIPLE if lower.endswith(("ed", "ing", "t")) else Kind.OTHER
    last = lower.rpartition("-")[2]
    tag = lexicon.get(lower) or lexicon.get(last, "")
    if not tag and word.text.islower():
        tag = "NN" if terms.is_thing(lower) else lexicon.get(respelt(lower), "")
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


def _kind_in_place(before: list[Word], word: Word, after: list[Word], terms: Terms) -> Kind:
    """The lexicon knows one part of speech a word. The neighbours tell "a stand" from "they stand"."""
    previous, following = before[-1] if before else NO_WORD, after[0] if after else NO_WORD
    opens_phrase = previous.kind in _OPENERS or (previous.kind is Kind.LINK and previous.lower != "to")
    ends_phrase = following.kind not in (Kind.NOUN, Kind.NAME, Kind.ADJECTIVE, Kind.PARTICIPLE)
    if previous.lower in WORDS["honorifics"] and word.text.istitle() and word.kind is not Kind.LINK:
        return Kind.NAME
    if word.text.istitle() and word.kind is not Kind.LINK and _follows_by(before):
        return Kind.NAME  # "by Edward Every Clayton"
    if word.kind in (Kind.NOUN, Kind.VERB) and before and _acts(before, word, following, terms):
        return Kind.VERB
    if word.kind is Kind.VERB and not before and (not after or following.text == ","):
        return Kind.NOUN  # "Settle, with a box seat"
    if word.kind is Kind.VERB and (opens_phrase or (_is_known_thing(word.lower, terms) and not is_action(word.lower))):
        return Kind.NOUN
    if word.kind is Kind.ADJECTIVE and ends_phrase:
        if word.text[0].isupper() and previous.kind is Kind.ARTICLE:
            return Kind.NAME
        if opens_phrase and following.lower not in (",", "and", "or") and terms.is_thing(word.lower):
            return Kind.NOUN  # "a grassy plain"
    return word.kind


def _follows_by(before: list[Word]) -> bool:
    """Whether the words end in "by" and the start of a name."""
    others = [word for word in before if word.kind is not Kind.NAME]
    return bool(others) and others[-1].text == "by" and others[-1] is not before[-1]


def _acts(before: list[Word], word: Word, following: Word, terms: Terms) -> bool:
    """Whether a word that could be a noun is the verb here."""
    previous, lower = before[-1], word.lower
    is_thing = _is_known_thing(lower, terms)
    # A capital starts another sentence, whose full stop was left out.
    has_object = following.kind is Kind.ARTICLE and following.text.islower()
    moves = has_object or following.lower in WORDS["directions"]
    goes_on = moves or (lower in WORDS["postures"] and following.lower not in ("", ",", "and", "or", "with"))
    if previous.lower in WORDS["pronouns"]:
        return previous.lower not in ("one", "two", "three", "that") or (is_action(lower) and (goes_on or not is_thing))
    if is_action(lower) and not is_thing:
        return previous.kind not in _OPENERS
    if previous.lower in ("to", "and"):
        return can_be_verb(lower) and (has_object or (moves and is_action(lower)))
    if previous.kind not in (Kind.NOUN, Kind.NAME):
        return False
    if lower.endswith("ing"):
        return not terms.is_object(lower) and lower not in WORDS["nouns"]
    # "A woman rides a horse", "two boys fish in a stream", "a boat sails past", but not "the rabbits legs".
    ends_in_s = singular(lower) != lower
    disagrees = _is_one_thing(before) if ends_in_s else is_plural(previous)
    if has_object or (disagrees and following.kind is not Kind.NOUN):
        return True
    if is_action(lower):
        if terms.is_unseen(previous.lower) and not terms.is_medium(previous.lower) and ends_in_s:
            return True  # "the pine in the corner covers"
        if terms.is_creature(previous.lower) and singular(lower) not in WORDS["parts"]:
            return following.lower not in ("", ",", "and")
        # "A teapot stand on three feet".
        return moves or (goes_on and not terms.is_object(previous.lower) and not terms.is_medium(previous.lower))
    return ends_in_s and moves and can_be_verb(lower) and not is_thing


def _is_known_thing(word: str, terms: Terms) -> bool:
    return terms.is_thing(word) or any(singular(word) in WORDS[name] for name in ("nouns", "parts"))


def _is_one_thing(before: list[Word]) -> bool:
    for word in reversed(before):
        if word.kind not in (Kind.NOUN, Kind.ADJECTIVE, Kind.PARTICIPLE):
            return word.lower in ("a", "an")
    return False
