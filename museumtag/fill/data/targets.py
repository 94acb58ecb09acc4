"""The columns to fill, and the values that each can take."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from museumtag.catalog.dates import Period, calendar_periods, date_style, read_periods
from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term, Values, read_values, value_key
from museumtag.fill.data.kernel import Kernels
from museumtag.fill.data.pictured import PicturedTerms
from museumtag.fill.data.sparse_rows import Rows, from_lists, look_up
from museumtag.fill.data.statements import Statements
from museumtag.fill.study import FEWEST_KNOWN
from museumtag.terms.statements import Reader

CENTURY = 100
_MOST_OWN_RANGES = 300


@dataclass(frozen=True)
class Target:
    name: str
    values: Values
    statements: Statements
    is_date: bool = False  # a cell then holds every period that contains its date
    years: list[int] = field(default_factory=list)  # for dates, each value's length
    new_values: int = 0  # how many of the last values come from the records' words or the museum terms alone
    facet: Facet | None = None
    pictured: PicturedTerms | None = None
    reader: Reader | None = None
    listed: frozenset[int] = frozenset()  # the values that a vocabulary or the museum terms spell the same way
    kernels: Kernels = field(default_factory=Kernels)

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
    def own_values(self) -> int:
        """How many values the column or its vocabulary has. They come first."""
        return len(self.keys) - self.new_values

    @property
    def own_spellings(self) -> list[str]:
        return self.values.spellings[: self.own_values]

    @cached_property
    def own_labels(self) -> Rows:
        return self.labels[:, : self.own_values]

    @cached_property
    def needs_no_example(self) -> np.ndarray:
        """[value]: whether it could be suggested, in this spelling, even if no known cell held it."""
        return np.isin(np.arange(len(self.keys)), list(self.listed)) | self.is_date

    @property
    def holds_several(self) -> bool:
        return self.labels.nnz > self.known.sum() or (self.facet is Facet.SUBJECT and not self.is_learnable)

    @property
    def is_learnable(self) -> bool:
        return bool(self.known.sum() >= FEWEST_KNOWN)

    def holds(self, records: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """[record, candidate]: whether the record's cell bears the value out."""
        held = look_up(self.labels, candidates, records) > 0
        if self.is_date:  # a stated year is no label, or it would be passed on to other records
            stated = candidates[:, :, None] == self.statements.value[records, None]
            held |= (stated & self.statements.agrees[records, None]).any(axis=2)
        return np.asarray(held)


def read_target(name: str, cells: Sequence[str], role: Role, terms: Sequence[Term], separator: str | None) -> Target:
    if role is Role.DATE and not terms:
        return _dates(name, cells)
    return Target(name, read_values(cells, separator, terms), Statements.none(len(cells)))


def _dates(name: str, cells: Sequence[str]) -> Target:
    """The values are calendar periods and the column's own ranges, but never a single year."""
    plain = read_values(cells, "")
    uses = Counter(values[0] for values in plain.cells if values)
    periods = read_periods(plain.spellings)
    parsed = {value: periods[plain.spellings[value]] for value, _ in uses.most_common()}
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
    years = [CENTURY if isinstance(each, str) else each.years for each in ids]
    return Target(
        name, Values(None, "", spellings, dated, [True] * len(ids), {}), Statements.none(len(cells)), True, years
    )


def _periods_around(period: Period, usual: Sequence[Period | None]) -> list[Period]:
    # A range of more than a century only stands for dates that are nearly as vague.
    widest = max(CENTURY, 2 * period.years)
    ranges = [each for each in usual if each and period in each and each.years <= widest]
    return list(dict.fromkeys([period] * (period.years > 1) + calendar_periods(period) + ranges))
