"""The terms in a text, and the part that each plays there.

In "ivory figure of a horse on a wooden stand" the ivory and the figure are the object, the horse is depicted and the
wood belongs to a part. Small words (`words.toml`) open stretches of text that have one role, and then each term's
nearest neighbours can overrule that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from museumtag.catalog.headers import Facet
from museumtag.terms.languages import HEAD_LAST, plain_words, small_words
from museumtag.terms.matching import PhraseIndex, Tokens
from museumtag.terms.thesaurus import Concept, Thesaurus

LONGEST_TEXT = 2000  # characters that are read. Beyond them a text has long stopped saying what the object is.

_TEXTS_REMEMBERED = 2**19  # so that the readers of several columns analyse each text once

_MARKS = {
    "stop": [".", ";", "!", "\n", "|"],
    "comma": [",", ":", "-", "--", "–", "—"],
    "opens": ["(", "["],
    "closes": [")", "]"],
    "quote": ['"', "“", "”", "«", "»", "„"],
}
_NOT_CUES = ("common", "definite", "sure_endings", "name_endings")
_BREAKS = frozenset(_MARKS)
_SUBSTANCE = frozenset({Facet.MATERIAL, Facet.TECHNIQUE})
_NOTHING: frozenset[str] = frozenset()


class MentionRole(IntEnum):
    OBJECT = 0  # the object itself
    PART = 1  # a part, stand, frame or accessory
    DEPICTED = 2  # shown or written on it
    LIKENESS = 3  # a mere likeness or colour
    NEGATED = 4
    COMPARISON = 5  # another thing: compared, associated, or a name


# For each opening word: the role of what follows, and whether that lasts beyond a comma.
_OPENERS = {
    "negates": (MentionRole.NEGATED, False),
    "compares": (MentionRole.COMPARISON, True),
    "shows": (MentionRole.DEPICTED, True),
    "with": (MentionRole.PART, False),
    "elsewhere": (MentionRole.COMPARISON, False),
}


class Position(Enum):
    APART = auto()  # by itself between punctuation, or after `made of` or `on`
    BEFORE_THING = auto()  # the ivory of `ivory figure`
    BEFORE_WORD = auto()  # the sword of `sword swallower`
    OTHER = auto()


class Mention(NamedTuple):
    start: int  # text[start:end] are the words; the whole word, for a piece of a compound
    end: int
    concepts: tuple[Concept, ...]  # at most one of each facet: `etching` is an object type and a technique
    role: MentionRole
    sentence: int  # counted from 0
    position: Position = Position.OTHER

    def concept(self, facet: Facet) -> Concept | None:
        for concept in self.concepts:
            if concept.facet is facet:
                return concept
        return None


class Analysis(NamedTuple):
    mentions: tuple[Mention, ...]
    roles: bytes  # the MentionRole of each of the text's Tokens, for words that are not in the thesaurus
    opening: int  # how many Tokens the first sentence has


@dataclass(frozen=True, slots=True)
class _Sense:
    """All that one phrase can mean."""

    concepts: tuple[Concept, ...] = ()
    cues: frozenset[str] = _NOTHING
    is_thing: bool = False
    is_material: bool = False
    is_substance: bool = False  # a material or a technique


class _Word(NamedTuple):
    first: int
    last: int
    sense: _Sense


_EDGE = _Sense(cues=frozenset({"stop"}))
_UNKNOWN = _Sense()


class TermFinder:
    """Finds the terms of one language. `Thesaurus.language_of` tells which."""

    def __init__(self, thesaurus: Thesaurus, language: str = "en") -> None:
        self.language = language
        self._head_last = language in HEAD_LAST
        self._index = PhraseIndex(_senses(thesaurus, language).items(), language)
        self.analyse = lru_cache(_TEXTS_REMEMBERED)(self._analyse)

    def find(self, text: str) -> tuple[Mention, ...]:
        return self.analyse(text).mentions

    def _analyse(self, text: str) -> Analysis:
        tokens = Tokens(text[:LONGEST_TEXT])
        size = len(tokens.words)
        found = [_Word(first, last, senses[0]) for first, last, senses in self._index.find(tokens.words)]
        words = [_Word(-1, -1, _EDGE), *found, _Word(size, size, _EDGE)]
        roles, sentences = _stretches(words)
        mentions = []
        is_named = False  # whether the text has said yet what the object is
        for place, (first, last, sense) in enumerate(words):
            if not sense.concepts or ("doubtful" in sense.cues and not _is_meant(words, place)):
                continue
            role = self._role(words, place, MentionRole(roles[last]), is_named)
            is_named = is_named or (sense.is_thing and not sense.is_material and role is MentionRole.OBJECT)
            position = self._position(words, place)
            mentions.append(Mention(*tokens.span(first, last), sense.concepts, role, sentences[place], position))
        opening = next(word.first for word in words[1:] if "stop" in word.sense.cues)
        return Analysis(tuple(mentions), bytes(roles), opening)

    def _position(self, words: Sequence[_Word], place: int) -> Position:
        after = _beside(words, place, 1)
        if self._head_last and after.is_thing:
            return Position.BEFORE_THING
        if after is _UNKNOWN:
            return Position.BEFORE_WORD if self._head_last else Position.OTHER
        before, after = _around_run(words, place)
        is_apart = before.cues & (_BREAKS | {"made_of", "on"}) and after.cues & (_BREAKS | {"with", "elsewhere"})
        return Position.APART if is_apart else Position.OTHER

    def _role(self, words: Sequence[_Word], place: int, around: MentionRole, is_named: bool) -> MentionRole:
        sense, before, after = words[place].sense, _beside(words, place, -1), _beside(words, place, 1)
        if "negates_last" in after.cues:
            return MentionRole.NEGATED
        if "imitates" in before.cues or (sense.is_material and "colour" in after.cues):
            return MentionRole.LIKENESS
        if "imitates_last" in after.cues and (sense.is_material or not after.concepts):
            return MentionRole.LIKENESS
        if "trade" in after.cues:
            return MentionRole.COMPARISON
        if around is MentionRole.NEGATED:
            return around
        if sense.is_substance and around is not MentionRole.OBJECT and _stands_alone(words, place, around):
            around = MentionRole.OBJECT
        if around is not MentionRole.OBJECT:
            return around
        if sense.is_material:
            return MentionRole.PART if self._is_of_a_part(words, place, is_named) else around
        if sense.is_thing and not sense.is_substance:
            if self._head_last and after.is_thing and not after.is_substance:
                return MentionRole.PART  # the teapot of `teapot stand`
            if is_named and "part" in sense.cues:
                return MentionRole.PART
        return around

    def _is_of_a_part(self, words: Sequence[_Word], place: int, is_named: bool) -> bool:
        """`ivory handle`, `handle of ivory`, `Griff: Elfenbein`. The `ivory box` that a text begins with is no part."""
        if self._head_last:
            ahead = place
            while (after := _beside(words, ahead, 1)).is_substance or "conjunction" in after.cues:
                if "part" in after.cues:
                    break
                ahead += 1
            if "part" in after.cues:
                follows = _beside(words, ahead + 1, 1)
                return is_named or not (after.is_thing or follows.is_thing)
        before = _beside(words, place, -1)
        if before.cues & {"of", "made_of", "on"}:
            place -= 1
            before = _beside(words, place, -1)
        is_first = not any(word.sense.is_thing for word in words[: place - 1])
        return "part" in before.cues and not (before.is_thing and is_first)


@lru_cache(maxsize=12)
def finder_for(thesaurus: Thesaurus, language: str) -> TermFinder:
    """A finder that is shared, with the texts that it has analysed."""
    return TermFinder(thesaurus, language)


def _beside(words: Sequence[_Word], place: int, step: int) -> _Sense:
    """The word just before or after."""
    if not 0 <= place + step < len(words):
        return _EDGE
    left, right = (words[place], words[place + 1]) if step > 0 else (words[place - 1], words[place])
    return words[place + step].sense if right.first - left.last <= 1 else _UNKNOWN


def _is_meant(words: Sequence[_Word], place: int) -> bool:
    """Whether a word such as `lead` or `or` is the term here."""
    sense, before, after = words[place].sense, _beside(words, place, -1), _beside(words, place, 1)
    if before.cues & _BREAKS and after.cues & _BREAKS:
        return True
    if sense.is_substance:
        return after.is_thing or after.is_material or (sense.is_material and bool(before.cues & {"of", "made_of"}))
    return before.is_material


def _stands_alone(words: Sequence[_Word], place: int, around: MentionRole) -> bool:
    """Whether a material or technique is said of the object after all: "Figure of a monk, carved ivory"."""
    before, after = (sense.cues for sense in _around_run(words, place))
    if around is MentionRole.DEPICTED and before & {"made_of", "on"}:
        return bool(after & (_BREAKS | {"with"}))
    return bool(before & {"comma", "opens"} and after & _BREAKS)


def _around_run(words: Sequence[_Word], place: int) -> list[_Sense]:
    """The words before and after a run of materials and techniques, such as `ink and chalk on paper`."""
    ends = []
    for step in (-1, 1):
        at = place
        while (sense := _beside(words, at, step)).is_substance or sense.cues & {"conjunction", "on"}:
            if step < 0 and "on" in sense.cues and not _beside(words, at + step, step).is_substance:
                break
            at += step
        ends.append(sense)
    return ends


def _stretches(words: Sequence[_Word]) -> tuple[bytearray, list[int]]:
    """The role that the small words give each token, and the sentence that each of `words` is in."""
    roles = bytearray(words[-1].first)
    sentences = []
    sentence = 0
    role = lasting = MentionRole.OBJECT
    outside = role, lasting
    is_quoted = False
    for place, (_, last, sense) in enumerate(words[:-1]):
        sentences.append(sentence)
        if cues := sense.cues:
            if "stop" in cues:
                role = lasting = MentionRole.OBJECT
                sentence += place > 0
            elif "comma" in cues:
                role = lasting
            elif "opens" in cues:
                outside = role, lasting
            elif "closes" in cues:
                role, lasting = outside
            elif "quote" in cues:
                is_quoted = not is_quoted
            elif opened := _opened(words, place):
                if lasting is MentionRole.OBJECT or opened[0] is MentionRole.NEGATED:
                    role = opened[0]
                    lasting = role if opened[1] else lasting
            elif cues & {"imitates_last", "negates_last"} and words[place - 1].last < last - 1:
                roles[last - 1] = MentionRole.LIKENESS if "imitates_last" in cues else MentionRole.NEGATED
        if now := MentionRole.DEPICTED if is_quoted else role:
            end = min(words[place + 1].last + 1, len(roles))
            roles[last + 1 : end] = bytes([now]) * (end - last - 1)
    return roles, [*sentences, sentence]


def _opened(words: Sequence[_Word], place: int) -> tuple[MentionRole, bool] | None:
    cues = words[place].sense.cues
    for cue, opened in _OPENERS.items():
        if cue in cues:
            return opened
    if "of" in cues or "on" in cues:
        after = _beside(words, place, 1)
        if after.is_substance:
            return None
        if "on" in cues:
            return MentionRole.PART, False
        if "image" in _beside(words, place, -1).cues:
            return MentionRole.DEPICTED, True
    return None


def _senses(thesaurus: Thesaurus, language: str) -> dict[str, _Sense]:
    concepts: dict[str, dict[Facet, Concept]] = {}
    cues: dict[str, set[str]] = {}
    worded = [(concept.words[language], concept) for concept in thesaurus.concepts if language in concept.words]
    for phrase, concept in [(words[0], c) for words, c in worded] + [(w, c) for words, c in worded for w in words[1:]]:
        concepts.setdefault(" ".join(plain_words(phrase)), {}).setdefault(concept.facet, concept)
    for cue, phrases in (small_words(language) | _MARKS).items():
        for phrase in phrases if cue not in _NOT_CUES else ():
            cues.setdefault(" ".join(plain_words(phrase)) or phrase, set()).add(cue)
    for phrase in cues:  # `painted with` brings in what is shown, and still names a technique
        if "shows" in cues[phrase] and (way := concepts.get(phrase.partition(" ")[0], {}).get(Facet.TECHNIQUE)):
            concepts.setdefault(phrase, {Facet.TECHNIQUE: way})
    senses = {}
    for phrase in concepts | cues:
        named = concepts.get(phrase, {})
        senses[phrase] = _Sense(
            tuple(named.values()),
            frozenset(cues.get(phrase, ())),
            is_thing=Facet.OBJECT_TYPE in named,
            is_material=Facet.MATERIAL in named,
            is_substance=not _SUBSTANCE.isdisjoint(named),
        )
    return senses
