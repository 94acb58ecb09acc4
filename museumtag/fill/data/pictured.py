"""The museum terms that a photograph can show, as values of one column."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from museumtag.catalog.headers import Facet
from museumtag.terms.house import HouseTerms
from museumtag.terms.thesaurus import Concept, Thesaurus

_MOST_KEYWORDS = 300  # of a column's own, beside the museum terms


@dataclass(frozen=True)
class PicturedTerms:
    thesaurus: Thesaurus
    values: Mapping[Concept, int]  # without the terms that the column has no word for
    broad: frozenset[Concept]  # those that may stand in for an unsure narrower one
    # In a column of subjects: each one's value, or -1, and the English names to match a picture against.
    subjects: Sequence[tuple[int, Sequence[str]]] = ()


def pictured_terms(house: HouseTerms, facet: Facet, value_of: Callable[[str], int], is_empty: bool) -> PicturedTerms:
    """A broad term is offered only where the column uses it, or has too few cells to show a level of detail."""
    thesaurus = house.thesaurus
    concepts = dict.fromkeys(each for _, own in thesaurus.pictured(facet) for each in (own, *thesaurus.ancestors(own)))
    broad = frozenset(each for each in concepts if is_empty or house.has(each))
    written = {each: house.write(each) for each in concepts if each.pictured or each in broad}
    values = {concept: value_of(text) for concept, text in written.items() if text}
    if facet is not Facet.SUBJECT:
        return PicturedTerms(thesaurus, values, broad)

    names: dict[int, list[str]] = {}
    for concept, value in values.items():
        names.setdefault(value, []).extend(concept.pictured)
    for text, _ in Counter(house.uses).most_common(_MOST_KEYWORDS):
        if not names.get(value_of(text)):
            names[value_of(text)] = [meant.label if (meant := house.named(text)) else text]
    # A subject that may not be written is still judged, or its nearest allowed one would be taken for it.
    forbidden = [(-1, each.pictured) for each in concepts if each not in values]
    return PicturedTerms(thesaurus, values, broad, [each for each in (*names.items(), *forbidden) if each[1]])
