"""A range of years, and the calendar's own ranges: decades, centuries and their parts."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Period:
    """From `start` to `end` inclusive. Years BC are negative."""

    start: int
    end: int

    def __post_init__(self) -> None:
        # There is no year 0, so the first century is Period(1, 99) however it was worked out.
        if self.start == 0:
            object.__setattr__(self, "start", 1)
        if self.end == 0:
            object.__setattr__(self, "end", -1 if self.start < 0 else 1)

    def __contains__(self, other: Period) -> bool:
        return self.start <= other.start and other.end <= self.end

    @property
    def years(self) -> int:
        return self.end - self.start + 1 - (self.start < 0 < self.end)


def share(first_year: int, length: int, index: int, parts: int) -> Period:
    """One of the equal parts of a stretch of years. A century's thirds are 00-32, 33-66 and 67-99."""
    return Period(first_year + round(length * index / parts), first_year + round(length * (index + 1) / parts) - 1)


def calendar_periods(period: Period) -> list[Period]:
    """The decade, quarter, third, half and century that hold the whole period, as far as any do. Narrowest first."""
    century = period.start // 100 * 100
    shares = (share(century, 100, index, parts) for parts in (10, 4, 3, 2, 1) for index in range(parts))
    return [candidate for candidate in shares if period in candidate]
