"""The few words that name an object in a report or on the review page."""

from collections.abc import Mapping

from museumtag.catalog.headers import Facet, header_words, topics
from museumtag.catalog.roles import ColumnRole, Role
from museumtag.catalog.table import Catalog

_BEST_FIRST = ("title", "name", "description")


def caption_columns(catalog: Catalog, roles: Mapping[str, ColumnRole]) -> list[str]:
    """Titles, then descriptions, then the object's type. Text under an unknown header could be anybody's notes."""
    ranks = {}
    for column in catalog.columns:
        found, said = roles[column.name], topics(column.name)
        if found.role == Role.TEXT and (known := [place for place, each in enumerate(_BEST_FIRST) if each in said]):
            # "Title" before "Series title", and "Title type" not at all.
            if "kind" not in said:
                ranks[column.name] = (known[0], len(header_words(column.name)))
        elif found.role == Role.DESCRIPTIVE and found.facet == Facet.OBJECT_TYPE:
            ranks[column.name] = (len(_BEST_FIRST), "name" not in said)
        elif found.role == Role.TEXT and "notes" in said:  # which the owner has made public
            ranks[column.name] = (len(_BEST_FIRST) + 1, 0)
    return sorted(ranks, key=ranks.__getitem__)


def captions(catalog: Catalog, roles: Mapping[str, ColumnRole]) -> list[str]:
    """By record, the best cell that holds something; or else ""."""
    found = [""] * len(catalog)
    for name in caption_columns(catalog, roles):
        found = [caption or cell for caption, cell in zip(found, catalog.column(name).cells)]
    return found
