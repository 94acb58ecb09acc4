"""Train a small GroundingDINO from random weights on the made-up collection, and score it on held-out pictures.

Usage: python -m benchmarks.ground_training FOLDER

`finetune ground` scores the detector alone. The held-out rows then go through `ground --model` and `evaluate ground`
as a user's would, with phrases taken from their descriptions.
"""

import csv
import json
import sys
from pathlib import Path

from examples.make_collection import make_collection
from examples.make_detector import make_detector
from museumtag.cli import main as museumtag
from museumtag.files import read_listing

FROM_SCRATCH = "--train-backbones --learning-rate 1e-3 --epochs 36 --drop-every 28 --patience 36"


def run(*arguments: object) -> None:
    museumtag([str(argument) for argument in arguments], standalone_mode=False)


def main(folder: Path) -> None:
    make_collection(folder)
    images, trained = ("--images", folder / "images"), folder / "trained"
    start = "--model", make_detector(folder / "random"), "--boxes", folder / "boxes.json"
    run("finetune", "ground", folder / "catalog.csv", *images, *start, *FROM_SCRATCH.split(), "--out", trained)

    held_out = [line for line in read_listing(trained / "split.csv") if line["part"] == "test"]
    with (folder / "catalog.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    description = rows[0].index("Description")
    held_out = [line for line in held_out if rows[int(line["row"]) - 1][description]]
    with (folder / "held_out.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(rows[int(line["row"]) - 1] for line in held_out)])
    answers = json.loads((folder / "boxes.json").read_bytes())
    answers["images"] = [
        each for each in answers["images"] if each["file_name"] in {line["image"] for line in held_out}
    ]
    (folder / "held_out.json").write_text(json.dumps(answers))
    run("ground", folder / "held_out.csv", *images, "--model", trained, "--out", folder / "grounded")
    run("evaluate", "ground", folder / "grounded", "--answers", folder / "held_out.json")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
