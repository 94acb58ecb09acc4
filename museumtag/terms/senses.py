"""A text as a row of senses: terms, small words, punctuation, and the gaps of unknown words between them."""

import re
from dataclasses import dataclass

from museumtag.catalog.headers import Facet
from museumtag.terms.languages import plain_words, small_words
from museumtag.terms.matching import PhraseIndex, Tokens
from museumtag.terms.thesaurus import Concept, Thesaurus

_MARKS = {
    "stop": [".", ";", "!", "\n", "|"],
    "comma": [",", ":", "-", "--", "–", "—"],
    "colon": [":"],
    "opens": ["(", "["],
    "closes": [")", "]"],
    "quote": ['"', "“", "”", "«", "»", "„"],
}
BREAKS = frozenset(_MARKS)
_NOT_CUES = ("common", "definite", "inscription_header", "sure_endings", "name_endings")
_SINGLE_QUOTES = re.compile(r"(?<!\w)['‘](?=[^\W\d])((?:[^'’\n]|['’](?=\w)){1,200})['’](?!\w)")


@dataclass(frozen=True, slots=True, eq=False)
class Sense:
    """All that one phrase can mean. Its cues are the lists of `words.toml` that hold it."""

    concepts: tuple[Concept, ...] = ()  # at most one of each facet
    cues: frozenset[str] = frozenset()
    is_thing: bool = False
    is_material: bool = False
    is_substance: bool = False  # a material or a technique


UNKNOWN = Sense()
ASIDE = Sense()  # a number, an initial or a participle: nothing that the word before it could be describing
_EDGE = Sense(cues=frozenset({"stop"}))


class Words:
    """Each place has a sense, and a first and a last token. There is a full stop at either end."""

    def __init__(self, text: str, index: PhraseIndex[Sense]) -> None:
        self.tokens = Tokens(_SINGLE_QUOTES.sub(r"“\1”", text) if "'" in text or "‘" in text else text)
        self._written = written = self.tokens.words
        self.senses = senses = [_EDGE]
        self.edges = edges = [(-1, -1)]
        free = 0
        for first, last, meanings in (*index.find(written), (len(written), len(written), [_EDGE])):
            if first > free:
                word = written[free]
                senses.append(UNKNOWN if len(word) > 2 and word.isalpha() and not word.endswith("ed") else ASIDE)
                edges.append((free, first - 1))
            senses.append(meanings[0])
            edges.append((first, last))
            free = last + 1

    def is_capitalised(self, place: int) -> bool:
        """Whether its last word has a capital, but is not all capitals."""
        token = self.edges[place][1]
        return 0 <= token < len(self._written) and self._written[token].istitle()

    def around_run(self, place: int) -> tuple[Sense, Sense]:
        """What stands before and after a run of materials and techniques, such as `ink and chalk on paper`."""
        senses, start, end = self.senses, place - 1, place + 1
        while senses[start].is_substance or "conjunction" in senses[start].cues or self._joins(start):
            start -= 1
        while senses[end].is_substance or "conjunction" in senses[end].cues or self._joins(end):
            end += 1
        return senses[start], senses[end]

    def _joins(self, place: int) -> bool:
        senses = self.senses
        return "on" in senses[place].cues and senses[place - 1].is_substance and senses[place + 1].is_substance


def sense_index(thesaurus: Thesaurus, language: str) -> PhraseIndex[Sense]:
    concepts: dict[str, dict[Facet, Concept]] = {}
    cues: dict[str, set[str]] = {}
    for phrase, concept in thesaurus.phrases(language):
        concepts.setdefault(" ".join(plain_words(phrase)), {}).setdefault(concept.facet, concept)
    for cue, phrases in (small_words(language) | _MARKS).items():
        for phrase in phrases if cue not in _NOT_CUES else ():
            cues.setdefault(" ".join(plain_words(phrase)) or phrase, set()).add(cue)
    for phrase in cues:  # `painted with` brings in what is shown, and still names a technique
        technique = concepts.get(phrase.partition(" ")[0], {}).get(Facet.TECHNIQUE)
        if technique and cues[phrase] & {"shows", "with", "made_of"}:
            concepts.setdefault(phrase, {Facet.TECHNIQUE: technique})
    senses = []
    for phrase in concepts | cues:
        named = concepts.get(phrase, {})
        sense = Sense(
            tuple(named.values()),
            frozenset(cues.get(phrase, ())),
            is_thing=Facet.OBJECT_TYPE in named,
            is_material=Facet.MATERIAL in named,
            is_substance=Facet.MATERIAL in named or Facet.TECHNIQUE in named,
        )
        senses.append((phrase, sense))
    return PhraseIndex(senses, language)
