"""Choosing the column that identifies each object, and noticing what a spreadsheet has done to it."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from museumtag import progress
from museumtag.catalog.headers import topics
from museumtag.catalog.roles import ColumnRole, Role
from museumtag.catalog.table import Catalog, Column

_MONTH = (  # as Excel shortens them in the main European languages
    "(?i:jan|jän|janv|ene|gen|feb|fev|févr?|mar|mär|mrz|mars|mrt|apr|abr|avr|ma[iyjg]|mei|jun|juin|giu|jul|juil|lug|"
    "aug|ago|août|sept?|set|o[ck]t|ott|out|nov|de[cz]|déc|dic)"
)
_DAMAGED = re.compile(rf"\d\d?[-. ]+{_MONTH}(-\d\d)?|{_MONTH}[- ]\d\d|\d([.,]\d+)?E\+\d+")
_DAY_SHAPES = {
    re.compile(r"\d{4}-\d\d-\d\d"): ("%Y-%m-%d",),
    re.compile(r"\d\d?/\d\d?/\d{4}"): ("%d/%m/%Y", "%m/%d/%Y"),
    re.compile(r"\d\d\.\d\d\.\d{4}"): ("%d.%m.%Y",),
}


def identifier_columns(catalog: Catalog, roles: Mapping[str, ColumnRole]) -> list[Column]:
    """The best first: one that tells nearly every row apart, that its header names, and that is no row counter."""

    def rank(column: Column) -> tuple[float, bool, bool]:
        distinct = len(set(column.cells) - {""})
        is_counter = all(cell.isdigit() for cell in column.cells[:1000])
        return -min(distinct / len(catalog), 0.995), "identifier" not in topics(column.name), is_counter

    return sorted((column for column in catalog.columns if roles[column.name].role == Role.IDENTIFIER), key=rank)


def note_faults(column: Column) -> None:
    counts = Counter(cell.strip() for cell in column.cells if cell)
    if repeated := [text for text, count in counts.items() if count > 1]:
        progress.note(
            f"In {column.name!r}, {_some(repeated)} in more than one row. Such rows are told apart by number."
        )
    damaged = [text for text in counts if _DAMAGED.fullmatch(text)]
    for shape, formats in _DAY_SHAPES.items():
        # Beside 2011-12-35, which is no date, 2011-12-30 is an identifier like any other.
        alike = list(filter(shape.fullmatch, counts))
        if all(any(_is_day(text, each) for each in formats) for text in alike):
            damaged += alike
    if 0 < len(damaged) < len(counts) / 2:
        progress.note(
            f"In {column.name!r}, {_some(damaged)} where a spreadsheet seems to have turned an identifier into a date "
            "or a rounded number. Export the catalogue again to get the originals back."
        )


def _is_day(text: str, pattern: str) -> bool:
    try:
        return datetime.strptime(text, pattern).year >= 1900  # where Excel's calendar begins
    except ValueError:
        return False


def _some(texts: list[str]) -> str:
    return f"{texts[0]} stands" if len(texts) == 1 else f"{texts[0]} and {len(texts) - 1:,} more stand"
