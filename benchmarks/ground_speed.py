"""Time the `regions` engine against GroundingDINO-T on the same pictures and phrases, in turns.

Usage: python benchmarks/ground_speed.py CATALOG IMAGES [COUNT]

GroundingDINO has random weights, which take as long as real ones, and is not charged for the presence check.
Both use the machine's fastest number format. Loading, a first warm-up picture and phrase embedding are left out.
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from shutil import copy

from transformers import GroundingDinoConfig, GroundingDinoForObjectDetection

from museumtag.catalog.collection import Reading, open_collection
from museumtag.ground.descriptions import describe_collection, text_columns
from museumtag.ground.engines.base import Request
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.ground.engines.pretrained import silence_transformers
from museumtag.ground.engines.regions import Regions
from museumtag.ground.job import box_phrases
from museumtag.ground.pipeline import Case, presence_check
from museumtag.images.decode import decode
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine
from museumtag.models.weights import locate


def main(catalog: str, images: str, count: str = "5") -> None:
    collection = open_collection(Path(catalog), Reading(Path(images)))
    described = [each for each in describe_collection(collection, text_columns(collection)) if each.phrases]
    described = described[: int(count) + 1]
    machine = choose_machine()
    regions = Regions(machine)
    check = presence_check(described, regions, Backbone("siglip2", machine))
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        silence_transformers()
        GroundingDinoForObjectDetection(GroundingDinoConfig()).save_pretrained(folder)
        copy(locate("bert-vocabulary").folder / "tokenizer.json", folder)
        groundingdino = GroundingDino(machine, Path(folder))
        for each in described:
            picture, queries = decode(each.picture, groundingdino.side), [phrase.query for phrase in each.phrases]
            for name in ("regions", "groundingdino"):
                started = time.perf_counter(), time.process_time()
                if name == "regions":
                    likeness = check.likeness(check.look([picture.image])[0], queries)
                    request = Request(picture.image, each.visible, each.phrases, likeness)
                    box_phrases(regions, [Case(each, request, picture.size)])
                else:
                    groundingdino.find([picture.image], [queries], [each.visible])
                seconds["wall", name].append(time.perf_counter() - started[0])
                seconds["CPU", name].append(time.process_time() - started[1])
    for clock in ("wall", "CPU"):
        ours, theirs = (statistics.median(seconds[clock, name][1:]) for name in ("regions", "groundingdino"))
        print(f"{clock} seconds a picture: regions {ours:.2f}, groundingdino {theirs:.2f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
