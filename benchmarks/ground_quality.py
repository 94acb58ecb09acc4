"""Run `ground` on a collection whose true boxes are known, and count how often it is right.

Usage: python benchmarks/ground_quality.py FOLDER OUT [options for ground]

FOLDER holds catalog.csv, images/ and answers.csv (image, phrase, x, y, width, height). An answer without a box marks a
phrase that the description names but the picture does not show.
"""

import sys
from pathlib import Path

import torch
from torchvision.ops import box_iou

from museumtag.cli import main as museumtag
from museumtag.files import read_listing
from museumtag.ground.coco import read_boxes
from museumtag.ground.metrics import plain


def by_phrase(path: Path) -> dict[tuple[str, str], list]:
    grouped: dict[tuple[str, str], list] = {}
    for name, _, boxes in read_boxes(path):
        for box in boxes:
            grouped.setdefault((name, plain(box.phrase)), []).append(box)
    return grouped


def main(folder: Path, out: Path, options: list[str]) -> None:
    arguments = ["ground", folder / "catalog.csv", "--images", folder / "images", "--out", out, *options]
    museumtag([str(argument) for argument in arguments], standalone_mode=False)
    present, guessed = by_phrase(folder / "answers.csv"), by_phrase(out / "boxes.csv")
    named = {(line["image"], plain(line["phrase"])) for line in read_listing(folder / "answers.csv")}
    found = {key for key, boxes in guessed.items() if any(box.found for box in boxes)}
    hits, sure = set(), set()
    for key, boxes in guessed.items():
        best = max(boxes, key=lambda box: (box.found, box.score))
        corners = torch.tensor([box.corners((1, 1)) for box in (best, *present.get(key, ()))])
        hits |= {key} if (box_iou(corners[:1], corners[1:]) >= 0.5).any() else set()
        sure |= {key} if best.sure and key in named else set()
    absent = named - present.keys()
    shares = {
        "hit": len(hits) / len(present),
        "sure": len(sure & present.keys()) / len(present),
        "sure and right": len(sure & hits) / max(len(sure), 1),
        "found": len(found & present.keys()) / len(present),
        "ghosts": len(found & absent) / max(len(absent), 1),
        "strays": len(found - named) / len({name for name, _ in named}),
    }
    print(", ".join(f"{name} {100 * share:.1f}" for name, share in shares.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]) if len(sys.argv) > 2 else sys.exit(__doc__)
