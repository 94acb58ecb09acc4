"""The learning curve of `adapt --recipe paper` on a labelled set. The labels only score the tags.

Usage: python benchmarks/learning_curve.py SET [--sample N] [--epochs N ...] [--classes FILE] [--template TEXT]

SET is as for benchmarks/adapt.py. It is one training, which stops after each number of epochs to be scored.
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path
from random import Random

from museumtag.adapt.classes import read_classes
from museumtag.adapt.job import Settings, adapt
from museumtag.adapt.tagger import zero_shot_tagger
from museumtag.adapt.tagging import Tag
from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine


def measure(given: argparse.Namespace, work: Path) -> None:
    with (given.set / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        answers = {line["image"]: line["label"] for line in csv.DictReader(file)}
    pictures = find_pictures(given.set / "images")
    pictures = Random(0).sample(pictures, given.sample or len(pictures))
    classes = read_classes(given.classes or given.set / "classes.txt")
    zero_shot = zero_shot_tagger(Backbone("clip", choose_machine()), classes, given.template)

    def right(tags: list[Tag]) -> str:
        hits = sum(classes[tag.choices[0][0]].label == answers[tag.picture.name] for tag in tags)
        return f"{100 * hits / max(1, len(tags)):.1f}"

    for epochs in given.epochs:
        adaptation = adapt(zero_shot, pictures, Settings("paper", epochs=epochs), work)
        selection, tagged = adaptation.selection, [tag for tag in adaptation.tags if tag.given]
        if epochs == given.epochs[0]:
            print(f"zero-shot top-1 {right(adaptation.before)}. {selection.verdict}")
        print(
            f"{selection.recipe.steps:5} steps  top-1 {right(adaptation.tags)}  {len(tagged)} tagged, {right(tagged)} "
            f"right  {time.process_time():.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--sample", type=int, help="use this many pictures, chosen at random")
    parser.add_argument("--epochs", type=int, nargs="+", default=[1, 5, 10, 15, 20])
    parser.add_argument("--classes", type=Path)
    parser.add_argument("--template", action="append", default=[])
    with tempfile.TemporaryDirectory() as temporary:
        measure(parser.parse_args(), Path(temporary))
