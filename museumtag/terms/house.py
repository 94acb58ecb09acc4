"""One column's way with terms: its spelling, language, letter case and level of detail."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from string import capwords

from museumtag.catalog.headers import Facet, facet_of
from museumtag.catalog.values import read_values, value_key
from museumtag.catalog.values.lists import split
from museumtag.terms.languages import american, plain, plural
from museumtag.terms.mentions import MentionRole, finder_for
from museumtag.terms.sources import catalogue_language, facet_of_cells, is_american
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import FACETS, Concept, Thesaurus

_HABIT = 3  # cells, before a broad term counts as the column's level of detail
_OUTNUMBERS = 4  # times, before a broad term replaces a narrower one that the column also has
_NEARLY_ALL = 0.9
_ENOUGH_CELLS = 30
_ENOUGH_VALUES = 4
_UNDERSTOOD = 0.5  # of the cells
_UNDERSTOOD_SUBJECTS = 0.25  # many are names
_QUALIFIER = re.compile(r"\s*[(\[].*")  # as in `oak (wood)`


def column_facet(wanted: Wanted, thesaurus: Thesaurus) -> Facet | None:
    """What a column tells: by its header, or else by its cells and its vocabulary."""
    labels = [term.label for term in wanted.vocabulary]
    return facet_of(wanted.name) or facet_of_cells([*wanted.cells[wanted.name], *labels], thesaurus)


class HouseTerms:
    """Turns concepts into what the column would write, and its cells into concepts."""

    def __init__(self, wanted: Wanted, thesaurus: Thesaurus) -> None:
        self.thesaurus = thesaurus
        facet = column_facet(wanted, thesaurus)
        self.facet = facet if facet in FACETS else None
        self.values = values = read_values(wanted.cells[wanted.name], wanted.separator, wanted.vocabulary)
        self.language = thesaurus.language_of(values.spellings, catalogue_language(wanted, thesaurus))
        self.is_limited = bool(wanted.vocabulary)
        self._synonyms = {term.label: term.synonyms for term in wanted.vocabulary}
        self._keys = set(map(value_key, values.spellings))
        self.named = cache(self._named)
        self.concepts = cache(self._concepts)
        self.write = cache(self._write)

        counts = Counter(value for cell in values.cells for value in cell)
        self.uses = {text: counts[value] for value, text in enumerate(values.spellings) if values.allowed[value]}
        self._spellings: defaultdict[Concept, Counter[str]] = defaultdict(Counter)
        self._narrower_uses: Counter[Concept] = Counter()
        for text, count in self.uses.items():
            if concept := self.named(text):
                self._spellings[concept][text] = count
            for concept in self.concepts(text)[:1]:
                self._narrower_uses.update(dict.fromkeys(thesaurus.ancestors(concept), count))
        self._takes_new_terms = not self.is_limited and self._speaks_our_language()
        self._keeps_to_basic_types = self._basic_share() >= _NEARLY_ALL
        self._is_american = self.language == "en" and is_american(wanted)
        self._case = self._usual_case()
        self._form = max((_label, _plural, _participle), key=self._uses_of_form)

    def _named(self, value: str) -> Concept | None:
        """The concept that a whole value names."""
        texts = (value, _QUALIFIER.sub("", value_key(value)), *self._synonyms.get(value, ())) if self.facet else ()
        found = (self.thesaurus.lookup(text, self.facet, tried) for tried in (self.language, "en") for text in texts)
        return next(filter(None, found), None)

    def other_names(self, value: str) -> tuple[str, ...]:
        """A value's synonyms in the vocabulary."""
        return self._synonyms.get(value, ())

    def parts(self, cell: str) -> list[str]:
        return split(cell, self.values.separator) if self.values.separator else [cell]

    def has(self, concept: Concept) -> bool:
        """Whether the column or its vocabulary has a value for this very concept."""
        return concept in self._spellings

    def is_new(self, value: str) -> bool:
        """Whether neither the column nor its vocabulary has the value."""
        return value_key(value) not in self._keys

    def _concepts(self, cell: str) -> tuple[Concept, ...]:
        """All that a cell names, the main one first: marble for `White marble`, ash and rush for `Ash, rush seat`."""
        found: list[Concept] = []
        for part in self.parts(cell) if self.facet else ():
            if concept := self.named(part):
                found.append(concept)
            elif self.facet:
                mentions = sorted(finder_for(self.thesaurus, self.language).find(part), key=lambda each: each.role)
                meant = (mention.concept(self.facet) for mention in mentions if mention.role <= MentionRole.DEPICTED)
                found += filter(None, meant)
        return tuple(dict.fromkeys(found))

    def _write(self, concept: Concept) -> str | None:
        """What the column would hold for a concept. None if its vocabulary or its language has no word for it."""
        line = (concept, *self.thesaurus.ancestors(concept))
        margin = _OUTNUMBERS if concept in self._spellings else 1
        level = next((place for place in range(1, len(line)) if self._stops_at(line[place], margin)), 0)
        if self._keeps_to_basic_types and concept not in self._spellings:
            level = max(level, line.index(self._basic(concept)))
        for candidate in line[level:]:
            if candidate in self._spellings:
                return self._spellings[candidate].most_common(1)[0][0]
            if self._takes_new_terms and self.language in candidate.words:
                return self._case(self._form(self._words(candidate), self.language))
        return None

    def _words(self, concept: Concept) -> Sequence[str]:
        words = concept.words[self.language]
        words = words if concept.facet is Facet.TECHNIQUE else words[:1]
        return [american(word) for word in words] if self._is_american else words

    def _speaks_our_language(self) -> bool:
        """A column of Swedish words or of codes is given nothing but its own values."""
        known = sum(count for text, count in self.uses.items() if self.concepts(text))
        least = _UNDERSTOOD_SUBJECTS if self.facet is Facet.SUBJECT else _UNDERSTOOD
        return len(self.uses) < _ENOUGH_VALUES or known >= least * sum(self.uses.values())

    def _basic(self, concept: Concept) -> Concept:
        """The broadest term that still has a look of its own: `print` for an etching, and not `picture`."""
        line = self.thesaurus.ancestors(concept)[:-1]
        return next((broader for broader in reversed(line) if broader.pictured), concept)

    def _basic_share(self) -> float:
        """How many of a column's object types are as broad as `print` and `chair`; 0 if it has too few to tell."""
        uses = {concept: spellings.total() for concept, spellings in self._spellings.items()}
        if self.facet is not Facet.OBJECT_TYPE or self.is_limited or sum(uses.values()) < _ENOUGH_CELLS:
            return 0
        return sum(count for concept, count in uses.items() if self._basic(concept) is concept) / sum(uses.values())

    def _stops_at(self, concept: Concept, margin: int) -> bool:
        """Whether the column says `ceramic` and seldom which."""
        uses = self._spellings[concept].total() if concept in self._spellings else 0
        return uses >= _HABIT and uses > margin * self._narrower_uses[concept]

    def _usual_case(self) -> Callable[[str], str]:
        # Each value votes once, or one common `ceramic` would outvote all the rest.
        texts = [text for text in self.uses if text[:1].isalpha()]
        if _most(texts, str.isupper):
            return str.upper
        if _most(texts, lambda text: text[0].isupper()):
            phrases = [text for text in texts if " " in text]
            return capwords if _most(phrases, str.istitle) and self.language == "en" else _sentence_case
        return str.lower if self.language == "de" and texts else str

    def _uses_of_form(self, form: Callable[[Sequence[str], str], str]) -> int:
        return sum(
            plain(text) == plain(form(self._words(concept), self.language))
            for concept, spellings in self._spellings.items()
            if self.language in concept.words
            for text in spellings
        )


def _most(texts: list[str], test: Callable[[str], bool]) -> bool:
    return 2 * sum(map(test, texts)) > len(texts)


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _label(words: Sequence[str], language: str) -> str:
    return words[0]


def _plural(words: Sequence[str], language: str) -> str:
    return plural(words[0], language)


def _participle(words: Sequence[str], language: str) -> str:
    """`carved` for `carving`: a technique's first synonym."""
    return words[:2][-1]
