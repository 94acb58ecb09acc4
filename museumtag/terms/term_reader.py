"""Reading a descriptive column's values from the terms in the rest of each record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

from museumtag.catalog.headers import Facet
from museumtag.catalog.values import value_key
from museumtag.terms.house import HouseTerms
from museumtag.terms.mentions import MentionRole, Position
from museumtag.terms.reading import one_for_each_value
from museumtag.terms.record_terms import SURFACES, Found, RecordTerms
from museumtag.terms.statements import Statement, Wanted
from museumtag.terms.thesaurus import Concept, Thesaurus


class Kind(StrEnum):
    STATED = "stated term"  # said of the object itself, and no other is
    IMPLIED = "implied term"  # true by definition: an etching is on paper
    DEPICTED = "depicted term"
    FIRST = "first of several terms"
    USUAL = "usual term"  # true of most: a teapot is ceramic
    FURTHER = "further term"
    PASSING = "term in passing"  # of a part, or later in the text


STRENGTHS = {
    Kind.STATED: 0.95,
    Kind.IMPLIED: 0.9,
    Kind.DEPICTED: 0.85,
    Kind.FIRST: 0.75,
    Kind.USUAL: 0.6,
    Kind.FURTHER: 0.45,
    Kind.PASSING: 0.3,
}
_A_LITTLE_BROADER = 2  # steps
_ROWS_TO_JUDGE = 40  # known cells of one value
_LOOSE_SHARE = 0.15  # of them must go against their text, and at least `_LOOSE_ROWS`, for a value to be loosely used
_LOOSE_ROWS = 3


class _Reading(NamedTuple):
    kind: Kind
    concept: Concept | None  # None for a value of the column that the thesaurus knows nothing about
    found: Found
    is_literal: bool = True  # whether the words name it, rather than imply it


class TermReader:
    """Follows `Reader`, for materials, object types, techniques, subjects and any other column of repeated values."""

    def __init__(self, wanted: Wanted, thesaurus: Thesaurus) -> None:
        self.house = HouseTerms(wanted, thesaurus)
        self._thesaurus = thesaurus
        self._facet = self.house.facet
        self._terms = RecordTerms(wanted, self.house)
        self._surfaces = {concept for concept in thesaurus.of(Facet.MATERIAL) if thesaurus.is_a(concept, *SURFACES)}
        self._follows = cache(self._following)
        self._is_loose = cache(self._is_loosely_used)

    def read(self, record: int) -> Sequence[Statement]:
        return one_for_each_value(
            Statement(value, kind.value, STRENGTHS[kind], found.source.name, found.quote)
            for kind, concept, found, is_literal in self._readings(*self._terms.of(record))
            if (value := (is_literal and found.value) or (concept and self.house.write(concept)))
        )

    def agrees(self, value: str, cell: str) -> bool:
        house = self.house
        keys = set(map(value_key, house.parts(cell)))
        right = set()
        for held in house.concepts(cell):
            for concept in (held, *(implied for implied, _ in self._follows(held))):
                line = self._thesaurus.ancestors(concept)
                right |= {concept, *line[:_A_LITTLE_BROADER], *filter(house.has, line)}
        return all(
            value_key(part) in keys or house.named(part) in right or set(house.concepts(part) or [None]) <= right
            for part in house.parts(value)
        )

    def contradiction(self, record: int, value: str) -> str:
        found = self._against(record, value)
        if found is None or self._is_loose(value_key(value)):
            return ""
        if found.mention.role is MentionRole.NEGATED:
            return f"{found.source.name} says that there is no “{found.quote}”"
        return f"{found.source.name} says “{found.quote}”"

    def _readings(self, found: Sequence[Found], is_picture: bool) -> list[_Reading]:
        facet = self._facet
        named = [
            _Reading(Kind.PASSING, concept, each)
            for each in found
            if (concept := each.mention.concept(facet) if facet else None) or each.value
        ]
        if facet is Facet.SUBJECT:
            return list(_subjects(named))
        named = [each for each in named if self._may_count(each)]
        leading = sorted(filter(self._leads, named), key=lambda each: self._is_lesser(each, is_picture))
        following = list(self._implications(found)) if facet else []
        if not leading:
            return self._unopposed(following) + named
        first = leading[0]
        for other in leading:  # `stone head … marble`
            if first.concept and other.concept and first.concept in self._thesaurus.ancestors(other.concept):
                first = first if first.found.value else other
        if self._is_lesser(first, is_picture):
            # The glaze of a glazed bowl is less its material than the ceramic that it implies.
            is_on_another = any(each.found is first.found for each in following)
            lesser = first._replace(kind=Kind.FURTHER if is_on_another or self._has_implied(following) else Kind.FIRST)
            return [*self._unopposed(following), lesser, *named]
        rivals = [each for each in leading if not self._is_lesser(each, is_picture)]
        rivals += [each for each in following if each.kind is Kind.IMPLIED]
        is_alone = first.found.mention.position is not Position.BEFORE_WORD or facet is not Facet.OBJECT_TYPE
        is_alone = is_alone and all(self._go_together(first, each) for each in rivals)
        # A silver teapot is not ceramic as well, but a watercolour is still on paper.
        kept = [each for each in following if each.kind is Kind.IMPLIED or first.concept in self._surfaces]
        return [
            first._replace(kind=Kind.STATED if is_alone else Kind.FIRST),
            *(each._replace(kind=Kind.FURTHER) for each in leading + kept),
            *named,
        ]

    def _may_count(self, reading: _Reading) -> bool:
        mention = reading.found.mention
        if self._facet is Facet.OBJECT_TYPE and mention.position is Position.BEFORE_THING:
            return False
        # The flowers of `decorated with painted flowers` are only shown, but they are really painted.
        return mention.role <= (MentionRole.DEPICTED if self._facet is Facet.TECHNIQUE else MentionRole.PART)

    def _leads(self, reading: _Reading) -> bool:
        """Whether it is said of the object, where a text says what the object is: at the start, or set apart."""
        mention = reading.found.mention
        return mention.role is MentionRole.OBJECT and (mention.sentence == 0 or mention.position is Position.APART)

    def _is_lesser(self, reading: _Reading, is_picture: bool) -> bool:
        """A coating is not what an object is made of, and `ivory` is an object's type only for want of a better."""
        if self._facet is Facet.MATERIAL:
            return reading.concept in self._surfaces and not is_picture
        is_material = self._facet is Facet.OBJECT_TYPE and bool(reading.found.mention.concept(Facet.MATERIAL))
        return is_material and reading.concept not in self._terms.pictures

    def _go_together(self, one: _Reading, other: _Reading) -> bool:
        if not (one.concept and other.concept):
            return one.found.value == other.found.value
        if (one.concept in self._surfaces) != (other.concept in self._surfaces):
            return True
        return self._thesaurus.in_line(one.concept, other.concept)

    def _implications(self, found: Sequence[Found]) -> Iterator[_Reading]:
        """What follows from the first type that each cell gives the object, and from its materials and techniques."""
        typed = set()
        for each in found:
            mention = each.mention
            for concept in mention.concepts if mention.role <= MentionRole.PART else ():
                if concept.facet is Facet.OBJECT_TYPE:
                    is_type = mention.role is MentionRole.OBJECT and mention.position is not Position.BEFORE_THING
                    if not is_type or each.source.name in typed:
                        continue
                    typed.add(each.source.name)
                is_sure = self._leads(_Reading(Kind.PASSING, concept, each))
                is_sure = is_sure and mention.position is not Position.BEFORE_WORD
                for implied, always in self._follows(concept):
                    yield _Reading(Kind.IMPLIED if always and is_sure else Kind.USUAL, implied, each, False)

    def _following(self, concept: Concept) -> list[tuple[Concept, bool]]:
        """What follows from a concept in this column's facet, and whether it always does."""
        implied = self._thesaurus.implied
        return [
            (other, not usually)
            for usually in (False, True)
            for other in implied(concept, self._facet, usually=usually)
        ]

    def _unopposed(self, following: list[_Reading]) -> list[_Reading]:
        """Implications keep their kind only while they go with the strongest."""
        ranked = sorted(following, key=lambda each: each.kind is not Kind.IMPLIED)
        return [each if self._is_same(ranked[0], each) else each._replace(kind=Kind.FURTHER) for each in ranked]

    def _is_same(self, one: _Reading, other: _Reading) -> bool:
        return bool(one.concept and other.concept and self._thesaurus.in_line(one.concept, other.concept))

    def _has_implied(self, following: list[_Reading]) -> bool:
        return any(each.kind is Kind.IMPLIED for each in following)

    def _against(self, record: int, value: str) -> Found | None:
        """The words that state another material or type, if nothing in the record speaks for this one."""
        meant = [concept for concept in self.house.concepts(value) if concept not in self._surfaces]
        if not meant or self._facet not in (Facet.MATERIAL, Facet.OBJECT_TYPE):
            return None
        found, is_picture = self._terms.of(record)
        denied = None
        for each in found:
            for concept in each.mention.concepts:
                given = (concept, *(implied for implied, always in self._follows(concept) if always))
                if not any(self._thesaurus.in_line(one, other) for one in meant for other in given):
                    continue
                if each.mention.role is MentionRole.NEGATED and concept in meant:
                    denied = each
                elif each.mention.role is not MentionRole.LIKENESS:
                    return None
        readings = self._readings(found, is_picture)
        sure = next((each for each in readings if each.kind in (Kind.STATED, Kind.IMPLIED)), None)
        if not sure or not sure.concept or sure.concept in self._surfaces:
            return denied
        return denied if any(self._are_confused(one, sure.concept) for one in meant) else sure.found

    def _are_confused(self, one: Concept, other: Concept) -> bool:
        """Whether cataloguers might use either word of one object: `dish` and `plate`, `brass` and `bronze`."""
        shared = {one, *self._thesaurus.ancestors(one)} & {other, *self._thesaurus.ancestors(other)}
        return (
            bool(shared)
            if self._facet is Facet.OBJECT_TYPE
            else len(shared) > 1
            or any(concept.label in ("ceramic", "textile", "paper", "glass", "stone") for concept in shared)
        )

    def _is_loosely_used(self, key: str) -> bool:
        """Whether the column has its own sense for a value, as when it files spoons and cups under `ornament`."""
        value, records = self._records_by_value.get(key, ("", []))
        sample = records[:: 1 + len(records) // _ROWS_TO_JUDGE]
        against = sum(self._against(record, value) is not None for record in sample)
        return against >= max(_LOOSE_ROWS, _LOOSE_SHARE * len(sample))

    @cached_property
    def _records_by_value(self) -> dict[str, tuple[str, list[int]]]:
        values = self.house.values
        records = defaultdict(list)
        for record, cell in enumerate(values.cells):
            if len(cell) == 1:
                records[values.spellings[cell[0]]].append(record)
        return {value_key(value): (value, held) for value, held in records.items()}


def _subjects(named: Sequence[_Reading]) -> Iterator[_Reading]:
    for each in named:
        mention = each.found.mention
        if mention.role is MentionRole.DEPICTED:
            yield each._replace(kind=Kind.DEPICTED)
        elif mention.role <= MentionRole.PART and len(mention.concepts) <= 1:  # the dragon of `dragon robe`
            yield each
