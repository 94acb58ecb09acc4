"""Count the distinct dates of some catalogues that are read as a period, and list those that are not.

Usage: python benchmarks/dates.py CATALOG...
"""

import re
import sys
from pathlib import Path

from museumtag.catalog.dates import parse_period
from museumtag.catalog.read import read_catalog
from museumtag.catalog.values import is_placeholder

# By heading alone: choosing columns by what parses would flatter the parser.
DATE_HEADING = re.compile(r"(?<![a-z])(?:date|period)|Date|Period")


def main(paths: list[Path]) -> None:
    columns = [column for path in paths for column in read_catalog(path).columns if DATE_HEADING.search(column.name)]
    dates = {cell.strip() for column in columns for cell in set(column.cells) if not is_placeholder(cell)}
    unread = sorted(date for date in dates if parse_period(date) is None)
    print(f"{len(dates) - len(unread)} of {len(dates)} distinct dates read, in {len(columns)} columns. Not read:")
    print("\n".join(unread))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(argument) for argument in sys.argv[1:]])
