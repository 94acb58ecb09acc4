"""Widening a target by the values that the records' words and the museum terms offer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from museumtag.catalog.dates import parse_period
from museumtag.catalog.values import value_key
from museumtag.fill.data.pictured import pictured_terms
from museumtag.fill.data.statements import MOST_STATEMENTS, Statements
from museumtag.fill.data.targets import CENTURY, Target
from museumtag.terms.house import HouseTerms, column_facet
from museumtag.terms.readers import reader_for
from museumtag.terms.statements import Wanted
from museumtag.terms.term_reader import TermReader
from museumtag.terms.thesaurus import FACETS, Thesaurus


def read_record_words(target: Target, wanted: Wanted, thesaurus: Thesaurus, columns: Sequence[str]) -> Target:
    """The target with its statements and pictured terms. `columns` are the records' columns, in order."""
    spellings = list(target.values.spellings)
    ids = {key: value for value, key in reversed(list(enumerate(target.keys)))}
    by_spelling = {text: value for value, text in enumerate(spellings)}

    def value_of(text: str) -> int:
        if text not in by_spelling:
            # `c.1720` and `1720?` have one key, and are not the same date.
            by_spelling[text] = len(spellings) if target.is_date else ids.setdefault(value_key(text), len(spellings))
            if by_spelling[text] == len(spellings):
                spellings.append(text)
        return by_spelling[text]

    reader, facet = reader_for(wanted, thesaurus), column_facet(wanted, thesaurus)
    found, kinds = Statements.none(len(target.known)), dict[str, int]()
    places: Mapping[str, int] = {name: place for place, name in enumerate(columns)}
    for record, cell in enumerate(wanted.cells[wanted.name]):
        for rank, each in enumerate(reader.read(record)[:MOST_STATEMENTS] if reader else ()):
            at = record, rank
            found.value[at], found.strength[at], found.quote[at] = value_of(each.value), each.strength, each.quote
            found.kind[at], found.column[at] = kinds.setdefault(each.kind, len(kinds)), places[each.column]
            found.agrees[at] = reader and target.known[record] and reader.agrees(each.value, cell)
    found.kinds.extend(kinds)

    pictured = None
    if facet and facet in FACETS and not target.is_date:
        house = reader.house if isinstance(reader, TermReader) else HouseTerms(wanted, thesaurus)
        pictured = pictured_terms(house, facet, value_of, not target.is_learnable)

    listed = (
        value
        for value, text in enumerate(spellings)
        if wanted.vocabulary or (facet in FACETS and thesaurus.lookup(text, facet))
    )
    new = spellings[len(target.keys) :]
    allowed = target.values.allowed + [True] * len(new)
    if not spellings:  # arrays need a width
        spellings, allowed, new = [""], [False], [""]
    years = [period.years if (period := parse_period(text)) else CENTURY for text in new] if target.is_date else []
    values = replace(target.values, spellings=spellings, allowed=allowed)
    return replace(
        target,
        values=values,
        years=target.years + years,
        new_values=len(new),
        facet=facet,
        statements=found,
        pictured=pictured,
        reader=reader,
        listed=frozenset(listed),
    )
