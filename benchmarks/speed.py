"""Time the commands as whole processes, cold and repeated, beside a plain baseline, with their peak memory.

    python -m benchmarks.speed [--data FOLDER] [--peer SCRIPT | --no-baseline] [--only PART...]

FOLDER is laid out as for benchmarks.fill_quality; without it the made-up collection is drawn, in two sizes.
SCRIPT replaces the baseline for `fill`, and is run as `python SCRIPT FOLDER OUT.csv`. Needs a Unix for `wait4`.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
from openpyxl import load_workbook
from PIL import Image

from benchmarks.fill_quality import BASELINE, MUSEUMTAG, column_options, quiz_columns, score
from examples.make_collection import make_collection
from museumtag.files import read_listing, write_listing
from museumtag.threads import SHORT_SPINS

# Users have compiled modules and no thread settings. The baseline must not inherit those that museumtag gives itself.
USERS_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in {*SHORT_SPINS, "PYTHONDONTWRITEBYTECODE"}
}
EMBED = """
import sys, pathlib
from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_pictures
from museumtag.models.machine import choose_machine
embed_pictures(Backbone("clip", choose_machine()), find_pictures(pathlib.Path(sys.argv[1])))
"""


# What many laptops have, for each maths library.
AVX2 = {
    "MUSEUMTAG_PLAIN_FLOATS": "1",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
FROM_PYTHON = """
import sys, museumtag
catalog, images, *columns = sys.argv[1:]
museumtag.open(catalog, images=images).fill(columns=columns, backbone="clip").to_frame()
"""
Times = namedtuple("Times", ["wall", "cpu"])


def timed(label, command, cache, against=None, settings=None):
    """Run a command with `cache` as its cache folder, print a line of a table, and return its times."""
    environment = USERS_ENVIRONMENT | {"MUSEUMTAG_CACHE": str(cache)} | (settings or {})
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        times = Times(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{label} failed:\n{log.read().decode()[-3000:]}")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    ratio = f"{against.wall / times.wall:.1f}x" if against else ""
    print(f"| {label} | {times.wall:.2f} s | {times.cpu:.1f} s | {gigabytes:.1f} GB | {ratio} |", flush=True)
    return times


def show_score(name, data, listing):
    print(f"| {name}: {'; '.join(score(read_listing(data / 'answers.csv'), listing))} | | | | |", flush=True)


def collection(data, catalog=None):
    return [catalog or data / "catalog.xlsx", "--images", data / "images"]


def time_start(data, scratch, given):
    timed("--help", [*MUSEUMTAG, "--help"], scratch)
    timed("cache", [*MUSEUMTAG, "cache"], scratch)
    timed("inspect", [*MUSEUMTAG, "inspect", *collection(data)], scratch)


def fill(data, out, catalog=None):
    return [*MUSEUMTAG, "fill", *collection(data, catalog), *column_options(data), "--backbone=clip", "--out", out]


def time_baseline(label, data, scratch, given, settings=None):
    if given.no_baseline:
        return None
    plain = scratch / "plain.csv"
    ours = [*BASELINE, "fill", data, plain, *quiz_columns(data)]
    times = timed(label, [sys.executable, given.peer, data, plain] if given.peer else ours, scratch, None, settings)
    show_score(label, data, plain)
    return times


def time_fill(data, scratch, given):
    against = time_baseline("fill, baseline", data, scratch, given)
    timed("fill, empty cache", fill(data, scratch / "filled"), scratch, against)
    show_score("museumtag", data, scratch / "filled/suggestions.csv")
    timed("fill, again", fill(data, scratch / "again"), scratch, against)
    python = [sys.executable, "-c", FROM_PYTHON, data / "catalog.xlsx", data / "images", *quiz_columns(data)]
    timed("fill, again, from Python", python, scratch, against)
    answered = answer_questions(data, scratch / "filled/questions.csv")
    timed(f"fill, after {answered} answers", fill(data, scratch / "filled"), scratch, against)
    timed("apply", [*MUSEUMTAG, "apply", scratch / "again", "--include-unreviewed"], scratch)


def answer_questions(data, listing):
    """With the true value where that is known, and else with the suggestion. Returns how many there were."""
    truth = {(line["row"], line["column"]): line["value"] for line in read_listing(data / "answers.csv")}
    lines = list(read_listing(listing))
    for line in lines:
        line["answer"] = truth.get((line["row"], line["column"]), line["suggestion"])
    if lines:
        write_listing(listing, list(lines[0]), [list(line.values()) for line in lines])
    return len(lines)


def time_accessions(data, scratch, given):
    book, catalog, cache = load_workbook(data / "catalog.xlsx"), scratch / "growing.xlsx", scratch / "growing cache"
    book.active.delete_rows(book.active.max_row - 9, 10)
    book.save(catalog)
    timed("fill, all but ten objects, empty cache", fill(data, scratch / "growing", catalog), cache)
    shutil.copyfile(data / "catalog.xlsx", catalog)
    timed("fill, after ten new accessions", fill(data, scratch / "growing", catalog), cache)


def time_avx2(data, scratch, given):
    against = time_baseline("fill on AVX2, baseline", data, scratch, given, AVX2)
    timed("fill on AVX2, empty cache", fill(data, scratch / "avx2"), scratch / "avx2 cache", against, AVX2)
    show_score("museumtag on AVX2", data, scratch / "avx2/suggestions.csv")


def time_busy(data, scratch, given):
    alone = timed("fill, alone, empty cache", fill(data, scratch / "alone"), scratch / "alone cache")
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
    try:
        busy = timed("fill, every core busy, empty cache", fill(data, scratch / "busy"), scratch / "busy cache")
    finally:
        for other in others:
            other.kill()
            other.wait()
    print(f"| CPU time when busy: {busy.cpu / alone.cpu:.2f} times as much | | | | |", flush=True)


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
        "draft": ["draft", data / "images"],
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
        "accessions": time_accessions,
        "avx2": time_avx2,
        "busy": time_busy,
        "photographs": time_photographs,
        "tag": time_tag,
        "others": time_others,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--no-baseline", action="store_true", help="leave out the slow baseline for fill")
    parser.add_argument("--photographs", type=int, default=300, help="how many 12-megapixel JPEGs to embed")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    for count in [None] if given.data else [300, 3000]:
        with tempfile.TemporaryDirectory() as scratch:
            data = given.data or Path(scratch, "collection")
            if count:
                make_collection(data, count)
            print(f"\n| {data.name}, {count or 'all'} objects | Time | CPU time | Peak memory | Against the baseline |")
            print("|---|---:|---:|---:|---:|")
            for name in given.only:
                parts[name](data, Path(scratch), given)


if __name__ == "__main__":
    main()
