"""Which of a record's terms say most about one facet, and how surely."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from museumtag.catalog.headers import Facet
from museumtag.terms.mentions import MentionRole, Position
from museumtag.terms.record_terms import MEDIUM, PICTURE, Found
from museumtag.terms.thesaurus import Concept, Thesaurus

_SURFACES = (MEDIUM, "coating")  # materials that lie on another
# Types that say what an object is for, or how it is filed. Any form can be one of them as well.
_CLASSES = (
    *("ornament", "silverware", "tableware", "sculpture", "plaque", "textile", "toy", "model", "specimen", "amulet"),
    *("religious object", "funerary object", "architectural element", "sherd", "trophy", "altarpiece", "panel"),
)


class Kind(StrEnum):
    STATED = "stated term"  # said of the object itself, and no other is
    IMPLIED = "implied term"  # true by definition: an etching is on paper
    DEPICTED = "depicted term"
    GROUP = "term of its group"  # in the name of its collection or department
    FIRST = "first of several terms"
    USUAL = "usual term"  # true of most: a teapot is ceramic
    FURTHER = "further term"
    PASSING = "term in passing"  # of a part, or later in the text


STRENGTHS = {
    Kind.STATED: 0.95,
    Kind.IMPLIED: 0.9,
    Kind.DEPICTED: 0.85,
    Kind.GROUP: 0.8,
    Kind.FIRST: 0.75,
    Kind.USUAL: 0.6,
    Kind.FURTHER: 0.45,
    Kind.PASSING: 0.3,
}


class Reading(NamedTuple):
    kind: Kind
    concept: Concept | None  # None for a value of the column that the thesaurus knows nothing about
    found: Found
    is_literal: bool = True  # whether the words name it, rather than imply it

    def taken_as(self, kind: Kind) -> Reading:
        return Reading(kind, *self[1:])


class Ranking:
    def __init__(self, thesaurus: Thesaurus, facet: Facet | None) -> None:
        self._thesaurus = thesaurus
        self._facet = facet
        self.surfaces = thesaurus.kinds_of(Facet.MATERIAL, *_SURFACES)
        self.pictures = thesaurus.kinds_of(Facet.OBJECT_TYPE, PICTURE)
        self._classes = thesaurus.kinds_of(Facet.OBJECT_TYPE, *_CLASSES)
        self.follows = cache(self._follows)
        self.could_be_both = cache(self._could_be_both)

    def readings(self, found: Sequence[Found], is_picture: bool) -> list[Reading]:
        """Of readings of one kind, the likelier comes first."""
        facet = self._facet
        named = [
            Reading(Kind.PASSING, concept, each)
            for each in found
            if (concept := each.mention.concept(facet)) or each.value
        ]
        if facet is Facet.SUBJECT:
            return list(_subjects(named))
        named = [each for each in named if self._may_count(each.found, facet)]
        leading = [each for each in named if each.found.mention.leads]
        main = [each for each in leading if not self._is_lesser(each, is_picture)]
        following = sorted(self._implications(found), key=lambda each: -STRENGTHS[each.kind]) if facet else []
        implied = [each for each in following if each.kind is Kind.IMPLIED]
        if not main:
            agreed = [
                each if self._go_together(following[0], each) else each.taken_as(Kind.FURTHER) for each in following
            ]
            # A glazed bowl is ceramic before it is glaze, and a lacquer box is lacquer for all that is known.
            is_second = implied or any(each.found is other.found for each in following for other in leading[:1])
            return agreed + [each.taken_as(Kind.FURTHER if is_second else Kind.FIRST) for each in leading] + named
        first = self._most_exact(main)
        is_alone = all(self._go_together(first, each) for each in main + implied) and self._is_clear(
            first, following, found
        )
        # A silver teapot is not ceramic as well, but a watercolour is still on paper.
        kept = following if first.concept in self.surfaces else implied
        further = [each.taken_as(Kind.FURTHER) for each in leading + kept]
        return [self._as_sure(first, Kind.STATED) if is_alone else first.taken_as(Kind.FIRST), *further, *named]

    def _as_sure(self, reading: Reading, kind: Kind) -> Reading:
        source = reading.found.source
        return reading.taken_as(kind if source.facet or source.is_text or not self._facet else Kind.GROUP)

    def _could_be_both(self, one: Concept, other: Concept) -> bool:
        """Whether cataloguers might call one object by either type: `dish` and `plate`, `vase` and `ornament`."""
        if one in self._classes or other in self._classes:
            return True
        return self._thesaurus.broadest(one) is self._thesaurus.broadest(other)

    def _follows(self, concept: Concept) -> list[tuple[Concept, bool]]:
        """What follows from a concept in this facet, and whether it always does."""
        always = self._thesaurus.implied(concept, self._facet)
        usually = self._thesaurus.implied(concept, self._facet, usually=True)
        return [(other, other in always) for other in always + usually]

    def _may_count(self, found: Found, facet: Facet | None) -> bool:
        mention = found.mention
        if facet is Facet.OBJECT_TYPE and mention.position is Position.BEFORE_THING:
            return False
        # The flowers of `decorated with painted flowers` are only shown, but they are really painted.
        return mention.role <= (MentionRole.DEPICTED if facet is Facet.TECHNIQUE else MentionRole.PART)

    def _is_lesser(self, reading: Reading, is_picture: bool) -> bool:
        """A coating is not what an object is made of, and `ivory` is an object's type only for want of a better."""
        if self._facet is Facet.MATERIAL:
            return reading.concept in self.surfaces and not is_picture
        is_material = self._facet is Facet.OBJECT_TYPE and bool(reading.found.mention.concept(Facet.MATERIAL))
        return is_material and reading.concept not in self.pictures

    def _most_exact(self, readings: Sequence[Reading]) -> Reading:
        """The first, or a later one that narrows it: "Stone head, marble"."""
        best = readings[0]
        for other in readings[1:]:
            if other.concept and not best.found.value and best.concept in self._thesaurus.ancestors(other.concept):
                best = other
        return best

    def _go_together(self, one: Reading, other: Reading) -> bool:
        if not (one.concept and other.concept):
            return one.found.value == other.found.value or not other.is_literal
        on_one_another = (one.concept in self.surfaces) != (other.concept in self.surfaces)
        return on_one_another or self._thesaurus.in_line(one.concept, other.concept)

    def _is_clear(self, reading: Reading, following: Sequence[Reading], found: Sequence[Found]) -> bool:
        """Not so for `sword swallower`, nor for the jade of a vase in the record of that vase's stand."""
        mention = reading.found.mention
        if self._facet is Facet.OBJECT_TYPE:
            return mention.position is not Position.BEFORE_WORD
        if self._facet is not Facet.MATERIAL:
            return True
        # To go against what is usual for such an object, the words must be early and plain: `silver teapot`.
        doubts = [bool(following), mention.is_late, mention.position is Position.BEFORE_WORD]
        if sum(doubts) > 1 and not any(self._go_together(reading, each) for each in following):
            return False
        types = {}
        for each in found:
            if each.mention.leads and self._may_count(each, Facet.OBJECT_TYPE):
                thing = each.mention.concept(Facet.OBJECT_TYPE)
                if thing and not each.mention.concept(Facet.MATERIAL) and each.source.name not in types:
                    types[each.source.name] = thing
        described = types.get(reading.found.source.name)
        return not described or self.could_be_both(next(iter(types.values())), described)

    def _implications(self, found: Sequence[Found]) -> Iterator[Reading]:
        """What follows from the first type that each cell gives the object, and from its materials and techniques."""
        typed = set()
        for each in found:
            mention = each.mention
            for concept in mention.concepts:
                if not self._may_count(each, concept.facet):
                    continue
                if concept.facet is Facet.OBJECT_TYPE:
                    if mention.role is not MentionRole.OBJECT or each.source.name in typed:
                        continue
                    typed.add(each.source.name)
                for implied, always in self.follows(concept):
                    is_sure = always and mention.leads and mention.position is not Position.BEFORE_WORD
                    reading = Reading(Kind.USUAL, implied, each, is_literal=False)
                    yield self._as_sure(reading, Kind.IMPLIED) if is_sure else reading


def _subjects(named: Sequence[Reading]) -> Iterator[Reading]:
    for each in named:
        mention = each.found.mention
        if mention.role is MentionRole.DEPICTED:
            yield each.taken_as(Kind.DEPICTED)
        elif mention.role <= MentionRole.PART and len(mention.concepts) <= 1:  # the dragon of `dragon robe`
            yield each
