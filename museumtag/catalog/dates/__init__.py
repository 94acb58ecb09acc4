"""Dates as catalogues write them, read as ranges of years and written back in a column's own style."""

from museumtag.catalog.dates.column import read_periods
from museumtag.catalog.dates.parse import parse_period
from museumtag.catalog.dates.period import Period, calendar_periods
from museumtag.catalog.dates.style import DateStyle, date_style

__all__ = ["DateStyle", "Period", "calendar_periods", "date_style", "parse_period", "read_periods"]
