"""The columns to fill, and the values that each can take."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.dates import Period, calendar_periods, date_style, parse_period
from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term, Values, is_placeholder, read_values, value_key
from museumtag.errors import MuseumtagError
from museumtag.fill.data.records import CATALOGUED
from museumtag.fill.data.sparse_rows import Rows, from_lists

FEWEST_KNOWN = 10
_CENTURY = 100
_MOST_OWN_RANGES = 300


@dataclass(frozen=True)
class Target:
    name: str
    values: Values
    # For dates, each value's length in years. A cell then holds every period that contains its date.
    years: list[int] = field(default_factory=list)

    @cached_property
    def labels(self) -> Rows:
        return from_lists(self.values.cells, len(self.values.spellings))

    @cached_property
    def known(self) -> np.ndarray:
        return np.diff(self.labels.indptr) > 0

    @cached_property
    def keys(self) -> list[str]:
        return [value_key(spelling) for spelling in self.values.spellings]

    @property
    def holds_several(self) -> bool:
        return self.labels.nnz > self.known.sum()

    @property
    def is_learnable(self) -> bool:
        return bool(self.known.sum() >= FEWEST_KNOWN)


def trusted_cells(collection: Collection) -> dict[str, list[str]]:
    """Every column's cells, less our own fills that nobody has reviewed."""
    cells = {column.name: list(column.cells) for column in collection.catalog.columns}
    for record, name in collection.machine_filled:
        cells[name][record] = ""
    if collection.machine_filled:
        progress.note(f"{len(collection.machine_filled):,} cells are unreviewed fills, and are not learned from.")
    return cells


def default_columns(collection: Collection, cells: Mapping[str, Sequence[str]]) -> list[str]:
    """The descriptive, date and attribution columns that have enough known cells, or a drop-down list."""
    chosen: list[str] = []
    thin: list[str] = []
    for column in collection.catalog.columns:
        if collection.roles[column.name].role in CATALOGUED:
            known = sum(count for cell, count in Counter(cells[column.name]).items() if not is_placeholder(cell))
            (chosen if known >= FEWEST_KNOWN or column.choices else thin).append(column.name)
    if thin:
        progress.note(f"Left alone, with fewer than {FEWEST_KNOWN} known cells to learn from: {', '.join(thin)}.")
    return chosen


def read_target(name: str, cells: Sequence[str], role: Role, terms: Sequence[Term], separator: str | None) -> Target:
    return (
        _dates(name, cells) if role is Role.DATE and not terms else Target(name, read_values(cells, separator, terms))
    )


def workable(targets: list[Target], with_terms: Container[str]) -> list[Target]:
    """The targets that have something to suggest. A thin column only stops the run if all are thin."""
    thin = [target for target in targets if not target.is_learnable and target.name not in with_terms]
    for target in thin:
        problem = (
            f"{target.name!r} has {target.known.sum()} known cells, too few to learn from. Fill in at least "
            f'{FEWEST_KNOWN} by hand, or list its terms in a file and add --vocabulary "{target.name}=FILE".'
        )
        if len(thin) == len(targets):
            raise MuseumtagError(problem)
        progress.note(f"{problem} Until then nothing is written in it.")
    return [target for target in targets if target.values.spellings]


def _dates(name: str, cells: Sequence[str]) -> Target:
    """The values are calendar periods and the column's own ranges, but never a single year."""
    plain = read_values(cells, "")
    uses = Counter(values[0] for values in plain.cells if values)
    parsed = {value: parse_period(plain.spellings[value]) for value, _ in uses.most_common()}
    own: dict[Period, str] = {}
    for value, period in parsed.items():
        if period and period.years > 1:
            own.setdefault(period, plain.spellings[value])
    usual = [period for value, period in parsed.items() if period in own and uses[value] > 2][:_MOST_OWN_RANGES]

    ids: dict[Period | str, int] = {}
    held: dict[int, tuple[int, ...]] = {}
    for value, period in parsed.items():
        # What is no date, such as a dynasty, is a value like any other.
        around: Sequence[Period | str] = _periods_around(period, usual) if period else [plain.spellings[value]]
        held[value] = tuple(ids.setdefault(each, len(ids)) for each in around)
    style = date_style(cells)
    spellings = [each if isinstance(each, str) else own.get(each) or style.spell(each) for each in ids]
    dated = [held[values[0]] if values else () for values in plain.cells]
    years = [_CENTURY if isinstance(each, str) else each.years for each in ids]
    return Target(name, Values(None, "", spellings, dated, [True] * len(ids), {}), years)


def _periods_around(period: Period, usual: Sequence[Period | None]) -> list[Period]:
    # A range of more than a century only stands for dates that are nearly as vague.
    widest = max(_CENTURY, 2 * period.years)
    ranges = [each for each in usual if each and period in each and each.years <= widest]
    return list(dict.fromkeys([period] * (period.years > 1) + calendar_periods(period) + ranges))
