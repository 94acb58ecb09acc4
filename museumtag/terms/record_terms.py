"""All the terms in one record, with the roles that they have once the record is read as a whole."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from museumtag.catalog.headers import Facet
from museumtag.terms.house import HouseTerms
from museumtag.terms.languages import plain_words, small_words
from museumtag.terms.matching import PhraseIndex, Tokens
from museumtag.terms.mentions import LONGEST_TEXT, Mention, MentionRole, Position, finder_for
from museumtag.terms.sources import Source, sources
from museumtag.terms.statements import Wanted
from museumtag.terms.thesaurus import Concept

# Broad terms that reading relies on. A museum's own table may lack them, and is then read less finely.
PICTURE = "picture"
MEDIUM = "colourant"
_SUPPORTS = ("paper", "canvas", "parchment")
_SUBSTANCES = (Facet.MATERIAL, Facet.TECHNIQUE)
_SHORTEST_VALUE = 3  # bytes
_SAY_NOTHING = ("common", "article", "negates", "negates_last", "elsewhere")  # lists of small words
_FEW_STRAYS = 0.1  # of the cells
_CELLS_REMEMBERED = 4096


class Found(NamedTuple):
    source: Source
    text: str
    mention: Mention
    value: str = ""  # the column's own value, where the words are one that the thesaurus lacks

    @property
    def quote(self) -> str:
        return self.text[self.mention.start : self.mention.end]


class RecordTerms:
    def __init__(self, wanted: Wanted, house: HouseTerms) -> None:
        self._house = house
        self._thesaurus = thesaurus = house.thesaurus
        self._sources = sources(wanted, thesaurus)
        self._own = _own_values(house)
        self._in_cell = lru_cache(_CELLS_REMEMBERED)(self._find)
        self._pictures = thesaurus.kinds_of(Facet.OBJECT_TYPE, PICTURE)
        self._of_pictures = thesaurus.kinds_of(Facet.MATERIAL, MEDIUM, *_SUPPORTS)
        self._media = {
            medium
            for medium in self._of_pictures
            if self._pictures.intersection(thesaurus.implied(medium, usually=True))
        }

    def of(self, record: int) -> tuple[list[Found], bool]:
        """The record's terms, column by column, and whether it describes a picture."""
        found: list[Found] = []
        for place, source in enumerate(self._sources):
            if text := source.cells[record]:
                found += self._in_cell(place, text)
        if not found or not self._house.facet or not self._is_picture(found):
            return found, False
        titles = [title for source in self._sources if source.is_title and (title := source.cells[record].strip(" ."))]
        return [
            _with_role(each, MentionRole.DEPICTED) if self._is_shown(each, titles) else each for each in found
        ], True

    def _is_picture(self, found: Sequence[Found]) -> bool:
        is_first = True
        for source, _, mention, _ in found:
            if mention.role is not MentionRole.OBJECT:
                continue
            thing = mention.concept(Facet.OBJECT_TYPE)
            if thing and source.facet is Facet.OBJECT_TYPE:
                return thing in self._pictures
            says_so = thing in self._pictures or mention.concept(Facet.MATERIAL) in self._media
            if says_so and (is_first or mention.position is Position.APART):
                return mention.position is not Position.BEFORE_WORD
            is_first = is_first and (thing is None or source.is_title)
        return False

    def _is_shown(self, found: Found, titles: Sequence[str]) -> bool:
        """In the record of a picture, "The Silver Jug" names neither its material nor its type."""
        source, text, mention, _ = found
        if source.facet or mention.role in (MentionRole.NEGATED, MentionRole.LIKENESS, MentionRole.DEPICTED):
            return False
        is_term = mention.position is Position.APART
        if mention.concept(Facet.OBJECT_TYPE) in self._pictures:
            return False
        if mention.concept(Facet.MATERIAL) in self._media or mention.concept(Facet.TECHNIQUE):
            return source.is_title and not is_term
        if source.is_title or any(0 <= (at := text.find(title)) <= mention.start < at + len(title) for title in titles):
            return True
        material = mention.concept(Facet.MATERIAL)
        if found.value and self._house.facet in _SUBSTANCES and not material:
            return False
        return not (material and (is_term or material in self._of_pictures))

    def _find(self, place: int, text: str) -> list[Found]:
        source = self._sources[place]
        own = list(self._own_in(source, text)) if self._own else []
        if not self._house.facet:
            return own
        found = [Found(source, text, mention) for mention in finder_for(self._thesaurus, source.language).find(text)]
        for each in own:
            found = self._laid_over(found, each)
        if source.facet is Facet.SUBJECT or (source.is_title and _is_name_of_a_work(text, source, found)):
            return [_with_role(each, MentionRole.DEPICTED) for each in found]
        if source.facet in _SUBSTANCES:  # under Material, `glass` is nothing to drink from
            return [each._replace(mention=_as_substance(each.mention)) for each in found]
        return found

    def _own_in(self, source: Source, text: str) -> Iterator[Found]:
        assert self._own is not None
        tokens = Tokens(text[:LONGEST_TEXT])
        for first, last, (value, *_) in self._own.find(tokens.words):
            analysis = finder_for(self._thesaurus, source.language).analyse(text)
            role = MentionRole(analysis.roles[last])
            leads = role is MentionRole.OBJECT and (last <= analysis.opening or not self._house.facet)
            mention = Mention(*tokens.span(first, last), self._house.concepts(value)[:1], role, leads)
            yield Found(source, text, mention, value)

    def _laid_over(self, found: list[Found], own: Found) -> list[Found]:
        """The column's `bible box` takes the place of our `box`, and its role."""
        start, end = own.mention[:2]
        under = [each for each in found if each.mention.start < end and start < each.mention.end]
        if any(each.mention.start < start or each.mention.end > end for each in under):
            return found
        alike = [each for each in under if each.mention.concept(self._house.facet)]
        for replaced in alike:
            if replaced.mention.concept(self._house.facet) in own.mention.concepts:
                position = replaced.mention.position if replaced.mention.end == end else Position.OTHER
                own = own._replace(mention=replaced.mention._replace(start=start, end=end, position=position))
        return sorted([*(each for each in found if each not in alike), own], key=lambda each: each.mention.start)


def _own_values(house: HouseTerms) -> PhraseIndex[str] | None:
    """The values of the column and its vocabulary that the thesaurus has no word for in this facet."""
    lookup, facet, language = house.thesaurus.lookup, house.facet, house.language
    values = sorted(house.uses, key=house.uses.__getitem__, reverse=True)
    # A column of media may hold techniques as a rule, but a stray `Lacquered` among materials is not to be spread.
    strays = {value for value in values if facet and not house.concepts(value) and lookup(value, None, language)}
    if house.is_limited:
        strays.clear()
    elif sum(map(house.uses.__getitem__, strays)) > _FEW_STRAYS * sum(house.uses.values()):
        strays = {value for value in strays if not lookup(value, Facet.TECHNIQUE, language)}
    small = {word for name in _SAY_NOTHING for word in small_words(language)[name]}
    phrases = [
        (name, value)
        for value in values
        for name in (value, *house.other_names(value))
        if value not in strays
        and not (facet and lookup(name, facet, language))
        and len(name.encode()) >= _SHORTEST_VALUE
        and any(word.isalpha() and word not in small for word in plain_words(name))
    ]
    return PhraseIndex(phrases, house.language) if phrases else None


def _with_role(found: Found, role: MentionRole) -> Found:
    if found.mention.role in (MentionRole.NEGATED, MentionRole.LIKENESS):
        return found
    return found._replace(mention=found.mention._replace(role=role, leads=False))


def _as_substance(mention: Mention) -> Mention:
    concepts: tuple[Concept, ...] = tuple(concept for concept in mention.concepts if concept.facet in _SUBSTANCES)
    return mention._replace(concepts=concepts)


def _is_name_of_a_work(title: str, source: Source, found: Sequence[Found]) -> bool:
    """`The Old Chair` and `Silent Leather`, but not `Oak Chair` or `Leather`."""
    if title.partition(" ")[0].lower() in small_words(source.language)["definite"]:
        return True
    return not any(
        each.value or each.mention.concept(Facet.OBJECT_TYPE) or (each.mention.start == 0 and _is_substance(each))
        for each in found
    )


def _is_substance(found: Found) -> bool:
    return any(concept.facet in _SUBSTANCES for concept in found.mention.concepts)
