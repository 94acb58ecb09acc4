"""Reading a descriptive column's values from the terms in the rest of each record."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from museumtag.catalog.headers import Facet
from museumtag.catalog.values import value_key
from museumtag.terms.house import HouseTerms
from museumtag.terms.mentions import MentionRole
from museumtag.terms.ranking import STRENGTHS, Kind, Ranking
from museumtag.terms.reading import one_for_each_value
from museumtag.terms.record_terms import Found, RecordTerms
from museumtag.terms.statements import Statement, Wanted
from museumtag.terms.thesaurus import Concept, Thesaurus

_NEAR = 2  # steps up or down among the terms
_TOLD_APART = ("metal", "wood")  # silver rules out brass, but few people tell earthenware from stoneware
_COVERINGS = ("leather", "textile", "plant fibre")
_ROWS_TO_JUDGE = 40  # known cells of one value
_LOOSE_SHARE = 0.15  # of them must go against their text, and at least `_LOOSE_ROWS`, for a value to be loosely used
_LOOSE_ROWS = 3
_PAIRS_REMEMBERED = 2**16


class TermReader:
    """Follows `Reader`, for materials, object types, techniques, subjects and any other column of repeated values."""

    def __init__(self, wanted: Wanted, thesaurus: Thesaurus) -> None:
        self.house = HouseTerms(wanted, thesaurus)
        self._thesaurus = thesaurus
        self._terms = RecordTerms(wanted, self.house)
        self._ranking = Ranking(thesaurus, self.house.facet)
        self._coverings = thesaurus.kinds_of(Facet.MATERIAL, *_COVERINGS)
        self._is_loose = cache(self._is_loosely_used)
        self._agrees = lru_cache(_PAIRS_REMEMBERED)(self._compare)

    def read(self, record: int) -> Sequence[Statement]:
        found, is_picture = self._terms.of(record)
        if not found:
            return ()
        return one_for_each_value(
            Statement(value, kind.value, STRENGTHS[kind], each.source.name, each.quote)
            for kind, concept, each, is_literal in self._ranking.readings(found, is_picture)
            if (value := (is_literal and each.value) or (concept and self.house.write(concept)))
        )

    def agrees(self, value: str, cell: str) -> bool:
        """True of a value that the cell holds or implies, or that is a little broader or narrower.

        A narrower one is only ever stated where the column has not settled its level of detail: if it has both
        `Ceramic` and `Porcelain`, and the text says porcelain, a cell that says `Ceramic` does not make that wrong.
        """
        return self._agrees(value, cell)

    def contradiction(self, record: int, value: str) -> str:
        found = self._against(record, value)
        if found is None or self._is_loose(value_key(value)):
            return ""
        denial = "there is no " if found.mention.role is MentionRole.NEGATED else ""
        return f"{found.source.name} says {denial}“{found.quote}”"

    def _compare(self, value: str, cell: str) -> bool:
        house, ancestors = self.house, self._thesaurus.ancestors
        keys = set(map(value_key, house.parts(cell)))
        held = house.concepts(cell)
        right = set()
        for concept in (*held, *(implied for each in held for implied, _ in self._ranking.follows(each))):
            right |= {concept, *ancestors(concept)[:_NEAR], *filter(house.has, ancestors(concept))}

        def is_right(concept: Concept) -> bool:
            return concept in right or any(each in held for each in ancestors(concept)[:_NEAR])

        return all(
            value_key(part) in keys or (bool(house.concepts(part)) and all(map(is_right, house.concepts(part))))
            for part in house.parts(value)
        )

    def _against(self, record: int, value: str) -> Found | None:
        """The words that state another material or type, if nothing in the record speaks for this one."""
        ranking = self._ranking
        meant = [concept for concept in self.house.concepts(value) if concept not in ranking.surfaces]
        if not meant or self.house.facet not in (Facet.MATERIAL, Facet.OBJECT_TYPE):
            return None
        found, is_picture = self._terms.of(record)
        denied = None
        for each in found:
            for concept in each.mention.concepts:
                given = (concept, *(implied for implied, always in ranking.follows(concept) if always))
                if not any(self._thesaurus.in_line(one, other) for one in meant for other in given):
                    continue
                if each.mention.role is MentionRole.NEGATED:
                    denied = each if concept in meant else denied
                elif each.mention.role is not MentionRole.LIKENESS:
                    return None
        for kind, stated, each, _ in ranking.readings(found, is_picture):
            if kind in (Kind.STATED, Kind.IMPLIED) and stated and stated not in ranking.surfaces:
                return each if all(self._rules_out(stated, each, one) for one in meant) else denied
        return denied

    def _rules_out(self, stated: Concept, found: Found, value: Concept) -> bool:
        thesaurus = self._thesaurus
        if value.facet is Facet.OBJECT_TYPE:
            may_be_a_title = value in self._ranking.pictures and found.quote[0].isupper() and not found.source.facet
            return not may_be_a_title and not self._ranking.could_be_both(stated, value)
        if stated in self._coverings and thesaurus.broadest(value).label == "wood":  # a leather armchair
            return False
        shared = {stated, *thesaurus.ancestors(stated)} & {value, *thesaurus.ancestors(value)}
        return all(concept.label in _TOLD_APART for concept in shared)

    def _is_loosely_used(self, key: str) -> bool:
        """Whether the column has its own sense for a value, as when it files lamps and bowls under `glass`."""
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
