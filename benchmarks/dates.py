"""Count the distinct dates of some catalogues that are read as a period, and list those that are not.

Usage: python benchmarks/dates.py CATALOG...
"""

import re
import sys
from pathlib import Path

from museumtag.catalog.dates import read_periods
from museumtag.catalog.read import read_catalog
from museumtag.catalog.values import is_placeholder

# By heading alone: choosing columns by what parses would flatter the parser.
DATE_HEADING = re.compile(r"(?<![a-z])(?:date|period)|Date|Period")


def main(paths: list[Path]) -> None:
    columns = [column for path in paths for column in read_catalog(path).columns if DATE_HEADING.search(column.name)]
    read = [read_periods(column.cells) for column in columns]
    dates = {cell.strip(): period for each in read for cell, period in each.items() if not is_placeholder(cell)}
    unread = sorted(date for date, period in dates.items() if period is None)
    print(f"{len(dates) - len(unread)} of {len(dates)} distinct dates read, in {len(columns)} columns. Not read:")
    print("\n".join(unread))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(argument) for argument in sys.argv[1:]])
