"""Dates and periods that a record's other cells give, and dates that they rule out."""

from museumtag.terms.dates.periods import PeriodReader, names_periods
from museumtag.terms.dates.reader import DateReader

__all__ = ["DateReader", "PeriodReader", "names_periods"]
