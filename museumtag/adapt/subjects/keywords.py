"""The keywords to look for, the user's or the built-in ones, and which of them a row's own words mention."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from museumtag.catalog.captions import caption_columns
from museumtag.catalog.collection import Collection
from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role
from museumtag.catalog.vocabulary import Denied, Term
from museumtag.images.picture import Picture
from museumtag.terms.house import HouseTerms
from museumtag.terms.matching import PhraseIndex, Tokens
from museumtag.terms.mentions import LONGEST_TEXT, MentionRole, finder_for
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import Concept, Thesaurus

_EITHER = re.compile(r"\s+or\s+|\s*/\s*")
_BRACKETS = re.compile(r"[()\[\]_]")


@dataclass(frozen=True)
class Keyword:
    term: Term
    names: tuple[str, ...]  # to match the picture against; none if it is given only for its narrower terms
    concepts: tuple[str, ...] = ()  # the labels of the built-in subjects that it stands for
    broader: tuple[str, ...] = ()  # the labels of the keywords that are given with it


def own_keywords(classes: Sequence[Term], thesaurus: Thesaurus) -> list[Keyword]:
    """`river or lake` is either. In a list of another language, words that the thesaurus has are matched in English."""
    keywords, language = [], thesaurus.language_of(term.label for term in classes)
    for term in classes:
        words, names, concepts = _words(term), [], []
        for word in words:
            names.append(" ".join(_BRACKETS.sub(" ", word).split()))
            if concept := thesaurus.lookup(word, Facet.SUBJECT, language):
                concepts.append(concept.label)
                names += () if language == "en" else concept.pictured
        names += (line.strip() for line in term.description.splitlines() if line.strip())
        keywords.append(Keyword(term, tuple(dict.fromkeys(names)), tuple(dict.fromkeys(concepts))))
    return keywords


def built_in_keywords(
    thesaurus: Thesaurus, denied: Denied, collection: Collection | None, column: str
) -> list[Keyword]:
    """The subjects that can be seen, and their broader terms, as the catalogue's `column` would write them."""
    write = _house_terms(thesaurus, collection, column).write if collection else lambda concept: concept.label
    by_label: defaultdict[str, list[Concept]] = defaultdict(list)
    for _, pictured in thesaurus.pictured(Facet.SUBJECT):
        for concept in (pictured, *thesaurus.ancestors(pictured)):
            if (label := write(concept)) and label not in denied and concept not in by_label[label]:
                by_label[label].append(concept)

    def keyword(label: str, concepts: list[Concept]) -> Keyword:
        broader = (write(ancestor) for concept in concepts for ancestor in thesaurus.ancestors(concept))
        return Keyword(
            Term(label),
            tuple(name for concept in concepts for name in concept.pictured),
            tuple(concept.label for concept in concepts),
            tuple(other for other in dict.fromkeys(broader) if other and other in by_label and other != label),
        )

    return [keyword(label, concepts) for label, concepts in by_label.items()]


def mentioned_keywords(
    collection: Collection, keywords: Sequence[Keyword], thesaurus: Thesaurus
) -> dict[Picture, set[int]]:
    """For each picture, the keywords that its row's title or description names, or names a kind of."""
    names = caption_columns(collection.catalog, collection.roles)
    columns = [collection.catalog.column(name).cells for name in names if collection.roles[name].role == Role.TEXT]
    language = thesaurus.language_of(collection.captions)
    finder = finder_for(thesaurus, language)
    own = PhraseIndex(
        ((word, place) for place, each in enumerate(keywords) if not each.concepts for word in _words(each.term)),
        language,
    )
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, keyword in enumerate(keywords):
        for label in keyword.concepts:
            places[label].append(place)

    def read(text: str) -> set[int]:
        analysis, found = finder.analyse(text), set[int]()
        for mention in analysis.mentions:
            if _is_shown(mention.role, text[mention.start]) and (concept := mention.concept(Facet.SUBJECT)):
                found.update(place for each in (concept, *thesaurus.ancestors(concept)) for place in places[each.label])
        words = Tokens(text[:LONGEST_TEXT]).words
        for hit in own.find(words):
            if _is_shown(analysis.roles[hit.last], words[hit.first][0]):
                found.update(hit.meanings)
        return found

    mentioned: defaultdict[Picture, set[int]] = defaultdict(set)
    for record, pictures in enumerate(collection.pictures):
        found = set().union(*(read(cells[record]) for cells in columns if pictures and cells[record]))
        for picture in pictures:
            mentioned[picture] |= found
    return mentioned


def _is_shown(role: int, initial: str) -> bool:
    """A picture shows the lake of `by the lake`, but no hill for `by John Hill`."""
    return role <= MentionRole.DEPICTED or (role == MentionRole.COMPARISON and initial.islower())


def _words(term: Term) -> list[str]:
    return [part for name in (term.label, *term.synonyms) for part in _EITHER.split(name) if part] or [term.label]


def _house_terms(thesaurus: Thesaurus, collection: Collection, name: str) -> HouseTerms:
    """The column holds subjects whatever it is called, so it is read under that name."""
    catalog, column = collection.catalog, collection.catalog.find(name)
    cells = {each.name: each.cells for each in catalog.columns if each is not column}
    cells[Facet.SUBJECT] = column.cells if column else [""] * len(catalog)
    roles = {name: found.role for name, found in collection.roles.items()} | {Facet.SUBJECT: Role.DESCRIPTIVE}
    return HouseTerms(Wanted(Facet.SUBJECT, cells, roles), thesaurus)
