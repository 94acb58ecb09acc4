"""Time `fill`, `audit` and `adapt` on made-up catalogues of national size, with the embeddings already cached.

    python -m benchmarks.scale [--rows 5000 50000 200000] [--commands fill audit adapt]

There are 20 columns, six of them targets, one with a vocabulary of 10,000 terms. The pictures are tiny files whose
made-up embeddings are put straight into the cache, so this measures time and memory, not quality. `adapt` runs
without a student, whose steps are set by its budget and not by the collection.
"""

import argparse
import json
import os
import tempfile
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.fill_quality import MUSEUMTAG, save_table
from benchmarks.speed import timed
from museumtag.fill.data.dataset import FIT
from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.cache import content_keys, open_cache
from museumtag.models.dinov2 import Dinov2
from museumtag.models.embedding import cache_name
from museumtag.models.machine import choose_machine
from museumtag.models.quick import quickest_backbone

COMMANDS = ("fill", "audit", "adapt")
TARGETS = {"Object type": 10_000, "Material": 300, "Technique": 100, "Place": 1000, "Style": 50, "Subject": 500}
CONTEXT = {"Acquisition method": 6, "Donor": 3000, "Credit line": 3000, "Location": 400, "Rights": 4, "Condition": 4}
CONTEXT |= {"Provenance": 5000, "Height": 300, "Width": 300, "Insurance value": 100}


def word(number):
    return "".join(
        "bcdfghklmnprstvz"[number >> shift & 15] + "aeiou"[number % (5 + shift) % 5] for shift in (0, 4, 8, 12)
    )


def make(folder, rows, backbone):
    random = np.random.default_rng(0)
    lots = np.cumsum(random.random(rows) < 0.1)
    in_blank_lot = (random.random(lots.max() + 1) < 0.1)[lots]
    columns = {"Accession number": [f"{1800 + lot // 200}.{lot % 200}.{row}" for row, lot in enumerate(lots)]}
    vectors = random.standard_normal((rows, backbone.width), np.float32)
    for name, size in (TARGETS | CONTEXT).items():
        own, shared = ((size * random.random(count) ** 2).astype(int) for count in (rows, lots.max() + 1))
        values = np.where(random.random(rows) < 0.7, shared[lots], own)
        blank = (in_blank_lot | (random.random(rows) < 0.05)) & (name in TARGETS)
        terms = np.array([word(number) for number in range(size)], object)
        columns[name] = np.where(blank, "", terms[values])
        if name in TARGETS:
            vectors += random.standard_normal((size, backbone.width), np.float32)[values]
    words = np.array([word(number) for number in range(20_000)], object)
    for name, length in {"Title": 3, "Description": 12}.items():
        columns[name] = [
            " ".join(each) for each in words[(len(words) * random.random((rows, length)) ** 3).astype(int)]
        ]
    columns["Image"] = [f"{row:07}.jpg" for row in range(rows)]
    save_table(columns, folder / "catalog.csv")
    (folder / "images").mkdir()
    Image.new("RGB", (16, 16)).save(jpeg := BytesIO(), "JPEG")
    for name in columns["Image"]:
        (folder / "images" / name).write_bytes(jpeg.getvalue() + name.encode())
    keys = content_keys(find_pictures(folder / "images"))
    for model, fit in ((backbone, FIT), (Backbone("clip", backbone.machine), None), (Dinov2(backbone.machine), None)):
        with open_cache(cache_name(model, fit)) as cache:
            cache.put(zip(keys, (vector[: model.width].astype(np.float16).tobytes() for vector in vectors)))
    (folder / "classes.txt").write_text("\n".join(map(word, range(TARGETS["Style"]))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[5000, 50_000, 200_000])
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    given = parser.parse_args()
    for rows in given.rows:
        with tempfile.TemporaryDirectory() as scratch:
            folder, os.environ["MUSEUMTAG_CACHE"] = Path(scratch), scratch
            make(folder, rows, quickest_backbone("clip", choose_machine()))
            for command in given.commands:
                options = ["--images", folder / "images", "--backbone=clip", "--out", folder / command]
                adapting = ["--classes", folder / "classes.txt", "--minutes=0"]
                options += adapting if command == "adapt" else [folder / "catalog.csv"]
                timed(f"{command}, {rows:,} rows", [*MUSEUMTAG, command, *options], folder)
                print(json.loads((folder / command / "run.json").read_bytes())["timings"], flush=True)


if __name__ == "__main__":
    main()
