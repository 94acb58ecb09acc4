"""What each column is for, and so whether it may be filled."""

import re
from dataclasses import dataclass
from enum import StrEnum

from museumtag.catalog.table import Column
from museumtag.images.folder import SUFFIXES


class Role(StrEnum):
    IDENTIFIER = "identifier"
    PICTURE = "picture"
    DESCRIPTIVE = "descriptive"  # filled by default
    DATE = "date"  # the object's own date; filled by default
    ATTRIBUTION = "attribution"  # suggested, not written
    TEXT = "text"
    MEASUREMENT = "measurement"
    PRIVATE = "private"  # context only, and never kept in a saved model
    OTHER = "other"  # context only
    EMPTY = "empty"


@dataclass(frozen=True)
class ColumnRole:
    role: Role
    reason: str


_WORDS = {
    Role.PRIVATE: "acqui|dispos|condition|credit|provenance|donor",
    Role.MEASUREMENT: "measure|dimension|height|width",
    Role.ATTRIBUTION: "person|organisation|maker|artist|culture",
    Role.IDENTIFIER: r"(^|_)id$|number",
    Role.TEXT: "title|description$",
    Role.DATE: "date|period",
}


def judge(column: Column) -> ColumnRole:
    known = [cell for cell in column.cells if cell]
    if not known:
        return ColumnRole(Role.EMPTY, "every cell is blank")
    if known[0].lower().endswith(SUFFIXES):
        return ColumnRole(Role.PICTURE, "its cells name picture files")
    for role, pattern in _WORDS.items():
        if re.search(pattern, column.name.lower()):
            return ColumnRole(role, "its header says so")
    if len(set(known)) < len(known) / 2:
        return ColumnRole(Role.DESCRIPTIVE, "its values repeat")
    return ColumnRole(Role.TEXT, "its values seldom repeat")
