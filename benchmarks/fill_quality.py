"""Score `fill` on a collection whose blanks have known answers, beside the plain baseline.

    python -m benchmarks.fill_quality FOLDER [--baseline] [--rows N] [--shuffle] [OPTIONS OF FILL...]

FOLDER holds catalog.xlsx, images/ and answers.csv (row, column, value, separator, kind), as
examples/make_collection.py writes them. `fill` is told only the names of the columns.
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from museumtag.catalog.dates import parse_period
from museumtag.catalog.read import read_catalog
from museumtag.files import read_listing

MUSEUMTAG, BASELINE = [sys.executable, "-m", "museumtag"], [sys.executable, "-m", "benchmarks.baseline"]


def quiz_columns(folder):
    return list(dict.fromkeys(line["column"] for line in read_listing(folder / "answers.csv")))


def column_options(folder):
    return [f"--column={name}" for name in quiz_columns(folder)]


def score(answers, suggestions):
    """By kind of blank: the share whose first value is true, the share written, and the share of those all true."""
    suggested = {(line["row"], line["column"]): line for line in read_listing(suggestions)}
    marks = {"all": []}
    for answer in answers:
        line = suggested.get((answer["row"], answer["column"]), {"value": "", "status": ""})
        truth, guess = (
            [" ".join(part.casefold().split()) for part in cell.split(answer["separator"] or "\0")]
            for cell in (answer["value"], line["value"])
        )
        if (dated := parse_period(answer["value"])) and (period := parse_period(line["value"])) and dated in period:
            guess = truth  # a period is right if it holds the true date
        written = line["status"] == "filled"
        for kind in ("all", answer["kind"]):
            marks.setdefault(kind, []).append((guess[0] in truth, written, written and set(guess) <= set(truth)))
    for kind, cells in marks.items():
        first, written, right = map(sum, zip(*cells))
        precision = f"{right / written:.1%}" if written else "-"
        shares = f"top1 {first / len(cells):.1%}, filled {written / len(cells):.1%}"
        yield f"{kind}: {len(cells)} blanks, {shares}, precision {precision}"


def save_table(columns, destination):
    with destination.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values())])


def sample(folder, count, shuffle, destination):
    """Write some rows of the catalogue, in its order unless `shuffle`, and return their answers."""
    catalog = read_catalog(folder / "catalog.xlsx")
    records = random.Random(0).sample(range(len(catalog)), count or len(catalog))
    records = records if shuffle else sorted(records)
    save_table({column.name: [column.cells[each] for each in records] for column in catalog.columns}, destination)
    rows = {str(catalog.rows[record]): str(place) for place, record in enumerate(records, 2)}
    return [line | {"row": rows[line["row"]]} for line in read_listing(folder / "answers.csv") if line["row"] in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--baseline", action="store_true")
    parser.add_argument("--rows", type=int, help="use a random sample of the rows")
    parser.add_argument("--shuffle", action="store_true", help="put the rows in a random order")
    given, options = parser.parse_known_args()
    folder, catalog = given.folder, given.folder / "catalog.xlsx"
    answers = list(read_listing(folder / "answers.csv"))
    with tempfile.TemporaryDirectory() as scratch:
        if given.baseline:
            subprocess.run([*BASELINE, "fill", folder, f"{scratch}/plain.csv", *quiz_columns(folder)], check=True)
            print("baseline", *score(answers, Path(scratch, "plain.csv")), sep="\n  ")
        if given.rows or given.shuffle:
            answers = sample(folder, given.rows, given.shuffle, catalog := Path(scratch, "sample.csv"))
        command = ["fill", catalog, "--images", folder / "images", *column_options(folder), *options]
        subprocess.run([*MUSEUMTAG, *command, "--quiet", "--out", f"{scratch}/run"], check=True)
        print("museumtag", *score(answers, Path(scratch, "run/suggestions.csv")), sep="\n  ")


if __name__ == "__main__":
    main()
