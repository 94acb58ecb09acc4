"""The museum terms: concepts with their words in six languages, their broader terms and what they imply."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path

from museumtag.catalog.headers import Facet
from museumtag.catalog.read import read_lines
from museumtag.errors import MuseumtagError
from museumtag.files import unescape, write_listing
from museumtag.terms.languages import LANGUAGES, plain, plain_words, small_words, written_apart
from museumtag.terms.matching import PhraseIndex

FACETS = (Facet.MATERIAL, Facet.OBJECT_TYPE, Facet.TECHNIQUE, Facet.SUBJECT)  # those that have terms
COLUMNS = ("facet", "en", "broader", "implies", "usually", *LANGUAGES[1:], "pictured")
_BETWEEN = re.compile(r"\s*[|;]\s*")
_ENOUGH_TEXTS = 500  # to tell their language
_LEAST_SHARE = 0.15  # of the words; a language outside ours shares a few with each
_ENOUGH_WORDS = 300

Key = tuple[Facet, str]  # a concept's facet and label


@dataclass(frozen=True, eq=False)
class Concept:
    """One term. Concepts are equal only to themselves."""

    facet: Facet
    label: str  # in English where it has an English word; unique in its facet
    words: Mapping[str, tuple[str, ...]] = field(repr=False)  # by language: the label, then its synonyms
    broader: str = ""  # the label of a concept of the same facet
    implies: tuple[Key, ...] = ()  # true by definition: an etching is on paper
    usually: tuple[Key, ...] = ()  # true of most: a teapot is ceramic
    pictured: tuple[str, ...] = ()  # English names of things that show it in a photograph

    def label_in(self, language: str) -> str | None:
        return self.words[language][0] if language in self.words else None

    def synonyms(self, language: str = "en") -> tuple[str, ...]:
        return self.words.get(language, ())[1:]


class Thesaurus:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.concepts = tuple(concepts)
        self._by_key = {(concept.facet, plain(concept.label)): concept for concept in self.concepts}
        self._ancestors = {concept: self._climb(concept) for concept in self.concepts}
        self._indexes: dict[str, PhraseIndex[Concept]] = {}

    def of(self, facet: Facet) -> list[Concept]:
        return [concept for concept in self.concepts if concept.facet is facet]

    def get(self, facet: Facet, label: str) -> Concept | None:
        """The concept with this very label."""
        return self._by_key.get((facet, plain(label)))

    def lookup(self, text: str, facet: Facet | None = None, language: str | None = None) -> Concept | None:
        """The concept that the whole text names, in any inflection. Without a language, English is tried first."""
        for tried in (language,) if language else LANGUAGES:
            for concept in self.index(tried).named(text):
                if facet in (None, concept.facet):
                    return concept
        return None

    def search(self, text: str) -> list[Concept]:
        """The concepts that the text names in any language, then their narrower terms, then those that contain it."""
        named = [concept for language in LANGUAGES for concept in self.index(language).named(text)]
        narrower = [concept for concept in self.concepts if set(named).intersection(self.ancestors(concept))]
        start = " " + " ".join(plain_words(text))
        containing = [
            concept
            for concept in self.concepts
            if any(start in " " + " ".join(plain_words(word)) for words in concept.words.values() for word in words)
        ]
        return list(dict.fromkeys(named + narrower + containing))

    def ancestors(self, concept: Concept) -> tuple[Concept, ...]:
        """Its broader terms, the nearest first."""
        return self._ancestors[concept]

    def implied(self, concept: Concept, facet: Facet | None = None, *, usually: bool = False) -> list[Concept]:
        """What follows from a concept in other facets, or with `usually` what is only true of most.

        For each facet, the nearest of the concept and its broader terms to say anything about it decides.
        """
        found: list[Concept] = []
        decided: set[Facet] = set()
        for holder in (concept, *self.ancestors(concept)):
            keys = holder.usually if usually else holder.implies
            found += [self._by_key[of, plain(label)] for of, label in keys if of not in decided]
            decided.update(of for of, _ in holder.implies + holder.usually)
        return [other for other in found if facet in (None, other.facet)]

    def pictured(self, facet: Facet) -> list[tuple[str, Concept]]:
        """English noun phrases to match a photograph against, each with the concept that it gives."""
        return [(phrase, concept) for concept in self.of(facet) for phrase in concept.pictured]

    def broadest(self, concept: Concept) -> Concept:
        return (concept, *self._ancestors[concept])[-1]

    def kinds_of(self, facet: Facet, *labels: str) -> set[Concept]:
        """The concepts with these labels, and all their narrower terms."""
        broad = {self.get(facet, label) for label in labels}
        return {
            concept for concept in self.of(facet) if concept in broad or broad.intersection(self.ancestors(concept))
        }

    def in_line(self, one: Concept, other: Concept) -> bool:
        """Whether two concepts are the same, or one is a kind of the other."""
        return one is other or one in self._ancestors[other] or other in self._ancestors[one]

    def phrases(self, language: str) -> list[tuple[str, Concept]]:
        """The words of one language. A label comes before another concept's synonym."""
        worded = [(concept.words[language], concept) for concept in self.concepts if language in concept.words]
        labels = [(words[0], concept) for words, concept in worded]
        phrases = labels + [(word, concept) for words, concept in worded for word in words[1:]]
        return phrases + list(written_apart(phrases)) if language == "en" else phrases

    def index(self, language: str) -> PhraseIndex[Concept]:
        if language not in self._indexes:
            self._indexes[language] = PhraseIndex(self.phrases(language), language)
        return self._indexes[language]

    def language_of(self, texts: Iterable[str], otherwise: str = "en") -> str:
        """The language that most words of these texts belong to, or `otherwise` if none stands out."""
        sample = islice(filter(None, texts), _ENOUGH_TEXTS)
        counts = Counter(word for text in sample for word in set(plain_words(text[:200])) if word.isalpha())
        commonest = counts.most_common(_ENOUGH_WORDS)

        def votes(language: str) -> int:
            common, index = set(map(plain, small_words(language)["common"])), self.index(language)
            return sum(count for word, count in commonest if word in common or index.knows(word))

        best = max((otherwise, *LANGUAGES), key=votes)
        return best if votes(best) >= _LEAST_SHARE * sum(count for _, count in commonest) else otherwise

    def _climb(self, concept: Concept) -> tuple[Concept, ...]:
        for facet, label in concept.implies + concept.usually:
            self._referred_to(facet, label, concept)
        line = [concept]
        while line[-1].broader:
            broader = self._referred_to(concept.facet, line[-1].broader, line[-1])
            if broader in line:
                raise MuseumtagError(f"The term {broader.label!r} is among its own broader terms. Change one of them.")
            line.append(broader)
        return tuple(line[1:])

    def _referred_to(self, facet: Facet, label: str, by: Concept) -> Concept:
        if concept := self.get(facet, label):
            return concept
        raise MuseumtagError(
            f"The term {by.label!r} refers to the {facet} {label!r}, which has no row. Add it, or remove the reference."
        )


def load_thesaurus(path: Path | str | None = None) -> Thesaurus:
    """The built-in terms, or in their place a museum's own table, as `museumtag terms --out` writes it."""
    if path is None:
        return _built_in()
    path = Path(path)
    if not path.is_file():
        raise MuseumtagError(f"There is no table of terms at {path}. Check the name and the folder.")
    lines = read_lines(path)
    for place, line in enumerate(lines):
        headings = [plain(cell).strip() for cell in line]
        if "facet" in headings and set(headings) & set(LANGUAGES):
            if concepts := list(_concepts(headings, lines[place + 1 :])):
                return Thesaurus(concepts)
            raise MuseumtagError(f"{path.name} has no terms below its headings.")
    raise MuseumtagError(
        f"{path.name} lacks the columns facet and en. Start from the table that `museumtag terms --out` writes, "
        "or pass a plain list of terms with --vocabulary."
    )


def write_table(thesaurus: Thesaurus, path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise MuseumtagError(f"The terms are written as CSV, which Excel opens. Name the file {path.stem}.csv.")
    if path.exists():
        raise MuseumtagError(f"{path} is there already, and may hold your edits. Choose another name, or delete it.")
    write_listing(path, COLUMNS, map(_as_row, thesaurus.concepts))


def _as_row(concept: Concept) -> list[str]:
    """A concept's cells under COLUMNS."""
    cells = {
        "facet": str(concept.facet),
        "broader": concept.broader,
        "implies": "|".join(f"{facet}: {label}" for facet, label in concept.implies),
        "usually": "|".join(f"{facet}: {label}" for facet, label in concept.usually),
        "pictured": "|".join(concept.pictured),
        **{language: "|".join(words) for language, words in concept.words.items()},
    }
    return [cells.get(column, "") for column in COLUMNS]


@cache
def _built_in() -> Thesaurus:
    concepts: list[Concept] = []
    for facet in FACETS:
        text = files(__package__).joinpath("data", f"{facet.name.lower()}.tsv").read_text("utf-8")
        headings, *lines = (line.split("\t") for line in text.splitlines())
        concepts += _concepts(["facet", *headings], [[facet, *line] for line in lines])
    return Thesaurus(concepts)


def _concepts(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> Iterator[Concept]:
    seen = set()
    for line in lines:
        cells = {heading: _several(cell) for heading, cell in zip(headings, line) if cell.strip()}
        words = {language: cells[language] for language in LANGUAGES if cells.get(language)}
        if not words:
            continue
        label = next(iter(words.values()))[0]
        facet = _facet("".join(cells.get("facet", ())), label)
        if (facet, plain(label)) in seen:
            raise MuseumtagError(f"The {facet} {label!r} has two rows among the terms. Join them into one.")
        seen.add((facet, plain(label)))
        broader, *more = cells.get("broader") or ("",)
        if more:
            raise MuseumtagError(f"The term {label!r} has several broader terms. Keep the nearest one.")
        implies, usually = (_keys(cells.get(heading, ()), label) for heading in ("implies", "usually"))
        yield Concept(facet, label, words, broader, implies, usually, cells.get("pictured", ()))


def _several(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, _BETWEEN.split(unescape(" ".join(cell.replace("\n", "|").split())))))


def _facet(name: str, label: str) -> Facet:
    tidy = " ".join(plain_words(name)).removesuffix("s")
    if tidy not in FACETS:
        raise MuseumtagError(f"The term {label!r} names the facet {name!r}. Use one of {', '.join(FACETS)}.")
    return Facet(tidy)


def _keys(references: Iterable[str], label: str) -> tuple[Key, ...]:
    parts = [reference.partition(":") for reference in references]
    for name, _, other in parts:
        if not other.strip():
            raise MuseumtagError(
                f"The term {label!r} implies {name!r}. Write it like material: ceramic, with its facet."
            )
    return tuple((_facet(facet, label), other.strip()) for facet, _, other in parts)
