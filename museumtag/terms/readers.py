"""Choosing the reader for a column."""

from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role
from museumtag.terms.dates import DateReader, PeriodReader, names_periods
from museumtag.terms.house import column_facet
from museumtag.terms.makers import MakerReader
from museumtag.terms.places import PlaceReader
from museumtag.terms.sources import catalogue_language
from museumtag.terms.statements import Reader, Wanted
from museumtag.terms.term_reader import TermReader
from museumtag.terms.thesaurus import FACETS, Thesaurus


def reader_for(wanted: Wanted, thesaurus: Thesaurus) -> Reader | None:
    """What reads the column's values from each record's other cells, if anything can."""
    role, facet = wanted.roles.get(wanted.name), column_facet(wanted, thesaurus)
    if role == Role.ATTRIBUTION:
        return MakerReader(wanted)
    if facet == Facet.PLACE:
        return PlaceReader(wanted, catalogue_language(wanted, thesaurus))
    if facet in FACETS:
        return TermReader(wanted, thesaurus)
    if role == Role.DATE:
        return DateReader(wanted)
    if names_periods(wanted):
        return PeriodReader(wanted)
    if role in (Role.DESCRIPTIVE, Role.UNRECOGNISED) and facet != Facet.FIND_SPOT:
        return TermReader(wanted, thesaurus)
    return None
