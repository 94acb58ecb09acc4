"""Swap some known cells of a column for other values of it, and count how many `audit` lists first.

python -m benchmarks.audit_swaps FOLDER COLUMN [--swaps 100] [--lines 200] [OPTIONS OF AUDIT...]
"""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

from benchmarks.fill_quality import MUSEUMTAG, save_table
from museumtag.catalog.read import read_catalog
from museumtag.files import read_listing


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("column")
    parser.add_argument("--swaps", type=int, default=100)
    parser.add_argument("--lines", type=int, default=200)
    given, options = parser.parse_known_args()
    table = {column.name: list(column.cells) for column in read_catalog(given.folder / "catalog.xlsx").columns}
    cells, chance = table[given.column], random.Random(0)
    values = [cell for cell in cells if cell]
    swapped = chance.sample([record for record, cell in enumerate(cells) if cell], given.swaps)
    for record in swapped:
        cells[record] = chance.choice([value for value in values if value != cells[record]])
    with tempfile.TemporaryDirectory() as scratch:
        save_table(table, catalog := Path(scratch, "swapped.csv"))
        command = ["audit", catalog, "--images", given.folder / "images", "--quiet", "--out", f"{scratch}/run"]
        subprocess.run([*MUSEUMTAG, *command, *options], check=True)
        listed = [(int(line["row"]) - 2, line["column"]) for line in read_listing(Path(scratch, "run/suspects.csv"))]
    planted = {(record, given.column) for record in swapped}
    first, anywhere = (len(planted.intersection(lines)) for lines in (listed[: given.lines], listed))
    print(f"{first} of {given.swaps} in the first {given.lines} lines; {anywhere} in all {len(listed)}")


if __name__ == "__main__":
    main()
