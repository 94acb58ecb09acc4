"""Which cells count as blank, and what may be written in them. Imports no torch."""

from dataclasses import dataclass

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.values import is_placeholder
from museumtag.catalog.vocabulary import Denied
from museumtag.catalog.write import unwritable
from museumtag.fill.suggestions import ATTRIBUTION, DENIED, UNRECOGNISED

_ONLY_IF_NAMED = {Role.ATTRIBUTION: ATTRIBUTION, Role.UNRECOGNISED: UNRECOGNISED}


@dataclass(frozen=True)
class Limits:
    """The objections to writing a text in one column."""

    collection: Collection
    column: str
    is_named: bool  # by the owner, who so wants it written
    denied: Denied

    @property
    def for_every_value(self) -> str | None:
        return None if self.is_named else _ONLY_IF_NAMED.get(self.collection.roles[self.column].role)

    def __call__(self, text: str) -> str | None:
        return DENIED if text in self.denied else self.for_every_value or unwritable(self.collection.catalog, text)


def blank_records(collection: Collection, name: str, replace_unknown: bool) -> list[int]:
    column = collection.catalog.column(name)
    if not replace_unknown:
        return column.blanks()
    # In a column of flags or counts, 0 is an answer.
    unknown = {cell for cell in set(column.cells) if is_placeholder(cell)} - ({"0"} if "1" in column.cells else set())
    return [record for record, cell in enumerate(column.cells) if cell in unknown and record not in column.locked]
