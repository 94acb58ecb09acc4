"""How often the promise holds, on catalogues that are cut and blanked in different ways, with and without answers.

    python -m benchmarks.promise --source CATALOG IMAGES COLUMN [--source ...] [--seed 0]

Each source gives one catalogue for each way of blanking. Only rows whose cell is known are used, so every answer is
known. A written value is right if each of its words is in the true cell. Give `-` as IMAGES for none.
"""

import argparse
import csv
import logging
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import museumtag
from museumtag.catalog.values import is_placeholder, words
from museumtag.files import read_listing, write_listing
from museumtag.fill.data.lots import identifier_stem, numbered

PRECISION = 0.9
SIZES = (400, 800, 1500)
ROUNDS = 3
FORGIVEN = 3  # wrong cells, where too few are written for a share to mean anything


def at_random(values, lots, random):
    return random.random(len(values)) < 0.25


def whole_lots(values, lots, random):
    return (random.random(lots.max() + 1) < 0.25)[lots]


def rare_values(values, lots, random):
    uses = Counter(values)
    rank = np.argsort(np.argsort([uses[value] for value in values], kind="stable")) / len(values)
    return (rank < 0.25) | (random.random(len(values)) < 0.15)


def rare_values_more_often(values, lots, random):
    uses = Counter(values)
    return random.random(len(values)) < np.array([0.12 + 0.6 / uses[value] ** 0.5 for value in values])


def whole_values(values, lots, random):
    kinds = numbered(values)
    return (random.random(kinds.max() + 1) < 0.3)[kinds]


def end_of_file(values, lots, random):
    return np.arange(len(values)) >= 0.7 * len(values)


def nearly_all(values, lots, random):
    return random.random(len(values)) < 0.9


def every_cell(values, lots, random):
    return np.ones(len(values), bool)


def known_rows_sorted(values, lots, random):
    return at_random(values, lots, random)


WAYS = (
    *(at_random, whole_lots, rare_values, rare_values_more_often, whole_values),
    *(end_of_file, nearly_all, every_cell, known_rows_sorted),
)


def is_right(value, truth):
    return bool(value) and set(words(value)) <= set(words(truth))


def cut(collection, column, way, size, random, path):
    """Write the catalogue, and return the true value of each blank by its row."""
    cells = collection.catalog.column(column).cells
    known = [record for record, cell in enumerate(cells) if not is_placeholder(cell)]
    kept = np.sort(random.permutation(known)[:size])
    lots = numbered([identifier_stem(collection.ids[record]) or record // 10 for record in kept])
    blank = way([cells[record] for record in kept], lots, random)
    if way is known_rows_sorted:
        kept[~blank] = sorted(kept[~blank], key=lambda record: cells[record])
        kept[blank] = random.permutation(kept[blank])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(each.name for each in collection.catalog.columns)
        for record, is_blank in zip(kept, blank):
            writer.writerow(
                "" if is_blank and each.name == column else each.cells[record] for each in collection.catalog.columns
            )
    return {row: cells[record] for row, (record, is_blank) in enumerate(zip(kept, blank), 2) if is_blank}


def answer(path, truths):
    lines = list(read_listing(path))
    for line in lines:
        truth = truths[int(line["row"])]
        line["answer"] = line["suggestion"] if is_right(line["suggestion"], truth) else truth
    if lines:
        write_listing(path, list(lines[0]), (line.values() for line in lines))


def score(filling, truths):
    """Cells written, those that are wrong, and the blanks that were left to the program."""
    written = [is_right(line.value, truths[line.row]) for line in filling.lines if line.status == "filled"]
    return len(written), written.count(False), sum(line.status != "answered" for line in filling.lines)


def simulate(catalog, images, column, seed):
    images = None if images == "-" else images
    whole = museumtag.open(catalog, images).collection
    for number, way in enumerate(WAYS):
        random = np.random.default_rng([seed, number, *column.encode()])
        with tempfile.TemporaryDirectory() as folder:
            path, out = Path(folder, "catalog.csv"), Path(folder, "out")
            truths = cut(whole, column, way, random.choice(SIZES), random, path)
            opened = museumtag.open(path, images)
            scores = [score(opened.fill([column], precision=PRECISION, out=out), truths)]
            for _ in range(ROUNDS):
                answer(out / "questions.csv", truths)
                filling = opened.fill([column], precision=PRECISION, out=out)
            scores.append(score(filling, truths))
        cells = (f"{written:5} of {blanks:4} written, {wrong:3} wrong" for written, wrong, blanks in scores)
        print(f"{column[-16:]:16} {way.__name__:22}", *cells, sep="   ", flush=True)
        yield scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--source", nargs=3, action="append", required=True, metavar=("CATALOG", "IMAGES", "COLUMN"))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    scores = np.array([each for source in given.source for each in simulate(*source, given.seed)])
    for label, (written, wrong, blanks) in zip(("No answers", f"{ROUNDS} rounds"), scores.transpose(1, 2, 0)):
        kept = wrong <= (1 - PRECISION) * written + 1e-9
        print(
            f"{label}: the promise held in {kept.sum()} of {len(kept)} catalogues",
            f"({(kept | (wrong <= FORGIVEN)).sum()} if {FORGIVEN} wrong cells are forgiven),",
            f"and in {(kept & (written > 0)).sum()} of the {(written > 0).sum()} in which any cell was written.",
            f"{written.sum() / blanks.sum():.1%} were filled, {1 - wrong.sum() / written.sum():.1%} rightly.",
        )


if __name__ == "__main__":
    main()
