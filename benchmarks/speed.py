"""Time the commands as whole processes, cold and repeated, beside a plain baseline, with their peak memory.

    python -m benchmarks.speed [--data FOLDER] [--peer SCRIPT] [--only start fill photographs tag others]

FOLDER is laid out as for benchmarks.fill_quality; without it the made-up collection is drawn, in two sizes.
SCRIPT replaces the baseline for `fill`, and is run as `python SCRIPT FOLDER OUT.csv`. Needs a Unix for `wait4`.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from openpyxl import load_workbook
from PIL import Image

from benchmarks.fill_quality import BASELINE, MUSEUMTAG, column_options, quiz_columns, score
from examples.make_collection import make_collection
from museumtag.files import read_listing

EMBED = """
import sys, pathlib
from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_pictures
from museumtag.models.machine import choose_machine
embed_pictures(Backbone("clip", choose_machine()), find_pictures(pathlib.Path(sys.argv[1])))
"""


def timed(label, command, cache, against=None):
    """Run a command with `cache` as its cache folder, print a line of a table, and return the seconds."""
    environment = os.environ | {"MUSEUMTAG_CACHE": str(cache)}
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            sys.exit(f"{label} failed:\n{log.read().decode()[-3000:]}")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    ratio = f"{against / seconds:.1f}x" if against else ""
    print(f"| {label} | {seconds:.2f} s | {gigabytes:.1f} GB | {ratio} |", flush=True)
    return seconds


def show_score(name, data, listing):
    print(f"| {name}: {'; '.join(score(read_listing(data / 'answers.csv'), listing))} | | | |", flush=True)


def collection(data, catalog=None):
    return [catalog or data / "catalog.xlsx", "--images", data / "images"]


def time_start(data, scratch, given):
    timed("--help", [*MUSEUMTAG, "--help"], scratch)
    timed("inspect", [*MUSEUMTAG, "inspect", *collection(data)], scratch)


def time_fill(data, scratch, given):
    plain = scratch / "plain.csv"
    peer = (
        [sys.executable, given.peer, data, plain]
        if given.peer
        else [*BASELINE, "fill", data, plain, *quiz_columns(data)]
    )
    against = timed("fill, baseline", peer, scratch)
    book, chance = load_workbook(data / "catalog.xlsx"), random.Random(0)
    column = next(cells for cells in book.active.iter_cols() if cells[0].value == quiz_columns(data)[0])
    known = [cell for cell in column[1:] if cell.value]
    for cell in chance.sample(known, 50):
        cell.value = chance.choice(known).value
    book.save(scratch / "edited.xlsx")
    for label, catalog in {"empty cache": None, "again": None, "after 50 edits": scratch / "edited.xlsx"}.items():
        options = [*column_options(data), "--backbone=clip", "--out", scratch / label]
        timed(f"fill, {label}", [*MUSEUMTAG, "fill", *collection(data, catalog), *options], scratch, against)
    timed("apply", [*MUSEUMTAG, "apply", scratch / "again", "--include-unreviewed"], scratch)
    show_score("baseline", data, plain)
    show_score("museumtag", data, scratch / "empty cache/suggestions.csv")


def time_photographs(data, scratch, given):
    count = given.photographs
    (folder := scratch / "photographs").mkdir()
    grain = np.random.default_rng(0).integers(0, 12, (3000, 4000, 3), np.uint8)
    for number, path in enumerate(sorted((data / "images").iterdir())[:10]):
        pixels = np.asarray(Image.open(path).convert("RGB").resize((4000, 3000))).clip(0, 240) + grain
        Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=90)
    for number in range(10, count):  # bytes after the end make each copy a picture of its own to the cache
        (folder / f"{number}.jpg").write_bytes((folder / f"{number % 10}.jpg").read_bytes() + str(number).encode())
    against = timed(f"embed {count} 12-megapixel JPEGs, baseline", [*BASELINE, "embed", folder], scratch)
    timed(f"embed {count} 12-megapixel JPEGs", [sys.executable, "-c", EMBED, folder], scratch, against)


def time_tag(data, scratch, given):
    make_collection(drawn := scratch / "drawn", count=1500, seed=1)
    images, classes = drawn / "images", drawn / "classes.txt"
    against = timed("tag 1,500 pictures, baseline", [*BASELINE, "tag", images, classes], scratch)
    adapt = ["adapt", "--images", images, "--classes", classes, "--backbone=clip", "--out", scratch / "adapted"]
    timed("adapt, empty cache", [*MUSEUMTAG, *adapt], scratch / "adapt cache")
    for label in ("empty cache", "again"):
        tag = ["tag", "--images", images, "--model", scratch / "adapted", "--out", scratch / f"tags {label}"]
        timed(f"tag --model, {label}", [*MUSEUMTAG, *tag], scratch / "tag cache", against)


def time_others(data, scratch, given):
    picture, on_collection = min((data / "images").iterdir()), [*collection(data), *column_options(data)]
    commands = {
        "audit": ["audit", *on_collection],
        "evaluate fill": ["evaluate", "fill", *on_collection],
        "finetune fill": ["finetune", "fill", *on_collection],
        "fill --model": ["fill", *on_collection, "--model", scratch / "finetune fill"],
        "ground, one picture": ["ground", picture, "--text", "a bird and two stars"],
        "explain": ["explain", picture, "--label", "vase"],
    }
    for label, command in commands.items():
        timed(label, [*MUSEUMTAG, *command, "--out", scratch / label], scratch)
    show_score("fill --model", data, scratch / "fill --model/suggestions.csv")


def main():
    parts = {
        "start": time_start,
        "fill": time_fill,
        "photographs": time_photographs,
        "tag": time_tag,
        "others": time_others,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--photographs", type=int, default=300, help="how many 12-megapixel JPEGs to embed")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    for count in [None] if given.data else [300, 3000]:
        with tempfile.TemporaryDirectory() as scratch:
            data = given.data or Path(scratch, "collection")
            if count:
                make_collection(data, count)
            print(f"\n| {data.name}, {count or 'all'} objects | Time | Peak memory | Against the baseline |")
            print("|---|---:|---:|---:|")
            for name in given.only:
                parts[name](data, Path(scratch), given)


if __name__ == "__main__":
    main()
