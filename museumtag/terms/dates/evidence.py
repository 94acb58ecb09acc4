"""Everything that a record says about when its object was made, whichever column is to be filled from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from museumtag.catalog.dates import Period, read_periods
from museumtag.catalog.dates.tokens import Kind
from museumtag.catalog.headers import topics
from museumtag.catalog.roles import Role
from museumtag.catalog.values import is_placeholder
from museumtag.terms.dates.limits import Limits
from museumtag.terms.dates.mentions import qualifier_of
from museumtag.terms.dates.named import named_period
from museumtag.terms.dates.senses import STATED_DATE, Reading, gap, making_dates, settled
from museumtag.terms.reading import object_texts
from museumtag.terms.statements import Wanted

FROM_COLUMN = "other date column"
FROM_PERIODS = "period column"
_COLUMN_STRENGTHS = {FROM_COLUMN: 0.85, FROM_PERIODS: 0.6}
_NEARLY_ALL = 0.9
_SHORTEST_PERIOD = 10  # years
_ENOUGH_CELLS = 10
_ENOUGH = 5  # rows with both dates, to tell whether another column dates the same thing
_MOSTLY = 0.7
_GRACE = 2  # years
_GRACE_OF_CIRCA = 10
_CLEARLY_APART = 10  # years beyond the grace, for a contradiction
_VAGUER = 25  # years


@dataclass(frozen=True, slots=True)
class Dated:
    period: Period
    qualifier: Kind | None
    kind: str
    strength: float
    column: str
    quote: str


def column_periods(cells: Sequence[str]) -> dict[str, Period | None]:
    """The years of each distinct cell, whether it has them in figures or names a period."""
    return {cell: period or named_period(cell) for cell, period in read_periods(cells).items()}


def holds_only_periods(cells: Sequence[str]) -> bool:
    """Whether a date column keeps to a few long periods, so that a year would be out of place in it."""
    counts = Counter(cell for cell in cells if cell and not is_placeholder(cell))
    periods = column_periods(list(counts))
    long = sum(
        count
        for cell, count in counts.items()
        if not (period := periods[cell]) or (period.years >= _SHORTEST_PERIOD and (count > 1 or period.years == 100))
    )
    return counts.total() >= _ENOUGH_CELLS and long >= _NEARLY_ALL * counts.total()


def fits(value: Period, known: Period, is_rough: bool = False) -> bool:
    """Whether one date overlaps the other for the most part, and is not much vaguer."""
    shared = 1 - gap(value, known) + (_GRACE_OF_CIRCA if is_rough else _GRACE)
    vaguest = known.years + _VAGUER + (_GRACE_OF_CIRCA if is_rough else 0)
    return 2 * shared >= min(value.years, known.years) and value.years <= max(vaguest, 2 * known.years)


class Evidence:
    """`dates` are the wanted column's own, by record. They only choose which other columns and rules to trust."""

    def __init__(self, wanted: Wanted, dates: Sequence[Period | None]) -> None:
        self._wanted = wanted
        self._dates = dates
        self._limits = Limits(wanted, dates)
        self.texts = object_texts(wanted)

    def of(self, record: int) -> list[Dated]:
        """The dates that the record gives and does not itself rule out. Strongest first, and then narrowest."""
        found = self._in_text(record)
        for name, (kind, periods) in self._columns.items():
            if period := periods[record]:
                cell = self._wanted.cells[name][record]
                found.append(Dated(period, qualifier_of(cell), kind, _COLUMN_STRENGTHS[kind], name, cell))
        found = [each for each in found if not self._limits.broken_by(record, each.period)]
        return sorted(found, key=lambda each: (-each.strength, each.period.years))

    def contradiction(self, record: int, period: Period) -> str:
        if broken := self._limits.broken_by(record, period):
            return broken
        found = self.of(record)
        stated = next((each for each in found if each.kind == STATED_DATE), None)
        if stated and all(gap(each.period, period) > _leeway(each) for each in found):
            return f"{stated.column} says “{stated.quote}”"
        return ""

    def _in_text(self, record: int) -> list[Dated]:
        cells = self._wanted.cells
        names: list[str] = []
        readings: list[Reading] = []
        for name in self.texts:
            if cell := cells[name][record]:
                readings += (found := making_dates(cell))
                names += [name] * len(found)
        return [
            Dated(each.period, each.qualifier, each.kind, each.strength, name, each.quote)
            for name, each in zip(names, settled(readings))
        ]

    @cached_property
    def _columns(self) -> dict[str, tuple[str, list[Period | None]]]:
        """The other columns that date the making, by their role or because they agree with this one."""
        columns = {}
        for name, cells in self._wanted.cells.items():
            role, said = self._wanted.roles.get(name), topics(name)
            is_dated = bool(said.keys() & {"date", "period"}) and not said.keys() & {"attribution", "life"}
            may_be_one = is_dated and role in (Role.OTHER, Role.DESCRIPTIVE, Role.UNRECOGNISED)
            if name == self._wanted.name or "bound" in said or not (role is Role.DATE or may_be_one):
                continue
            by_cell = column_periods(cells)
            periods = [by_cell[cell] for cell in cells]
            agreeing = [gap(one, other) <= _GRACE for one, other in zip(periods, self._dates) if one and other]
            if sum(agreeing) >= _MOSTLY * len(agreeing) if len(agreeing) >= _ENOUGH else role is Role.DATE:
                columns[name] = FROM_PERIODS if holds_only_periods(cells) else FROM_COLUMN, periods
        return columns


def _leeway(dated: Dated) -> float:
    if dated.qualifier in (Kind.BEFORE, Kind.AFTER):
        return float("inf")  # an open end has no length that could be relied on
    return _CLEARLY_APART + (_GRACE_OF_CIRCA if dated.qualifier or dated.period.years > 1 else 0)
