"""CIGAr's measures: COCO's precision and recall, with each picture's own phrases as its classes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from museumtag.ground.boxes import Box

FUZZY = 0.7
Pair = tuple[Sequence[Box], Sequence[Box]]  # a picture's true boxes and its predicted ones


@dataclass(frozen=True)
class Scores:
    """Percentages."""

    map: float
    map50: float
    recall1: float
    recall10: float


def plain(phrase: str) -> str:
    return re.sub(r"^(an?|the) ", "", " ".join(phrase.casefold().split()))


def closest(phrase: str, names: Iterable[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(phrase, list(names), 1, cutoff)), None)


def score_pictures(pairs: Sequence[Pair], fuzzy: bool = False) -> Scores:
    """Each picture scored by itself, then the mean. A prediction that matches no true phrase is ignored."""
    return _scores(np.mean([_coco([pair], fuzzy) for pair in pairs if pair[0]], axis=0))


def score_classes(pairs: Sequence[Pair], fuzzy: bool = False) -> Scores:
    """The usual COCO measures over the whole set, where a box for a class that the picture lacks does count."""
    return _scores(_coco(pairs, fuzzy))


def _scores(shares: np.ndarray) -> Scores:
    return Scores(*(round(100 * float(share), 2) for share in shares))


def _coco(pairs: Sequence[Pair], fuzzy: bool) -> np.ndarray:
    names = sorted({plain(box.phrase) for truths, _ in pairs for box in truths})
    category = {name: number for number, name in enumerate(names, 1)}
    if fuzzy:
        for phrase in {plain(box.phrase) for _, predicted in pairs for box in predicted} - set(names):
            if name := closest(phrase, names, FUZZY):
                category[phrase] = category[name]

    def dataset(side: int) -> COCO:
        boxes = [(image, box) for image, pair in enumerate(pairs, 1) for box in pair[side]]
        annotations = [
            {
                "id": number,
                "image_id": image,
                "category_id": category[plain(box.phrase)],
                "bbox": [box.x, box.y, box.width, box.height],
                "area": box.width * box.height,
                "iscrowd": 0,
                "score": box.score,
            }
            for number, (image, box) in enumerate(boxes, 1)
            if plain(box.phrase) in category
        ]
        images = [{"id": image + 1} for image in range(len(pairs))]
        categories = [{"id": category[name], "name": name} for name in names]
        return COCO({"images": images, "categories": categories, "annotations": annotations})

    evaluation = COCOeval_faster(dataset(0), dataset(1), "bbox", print_function=lambda *_: None)
    evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, float("inf")]], ["all"]
    evaluation.evaluate()
    evaluation.accumulate()
    # [overlap, (recall,) class, area, at most 1, 10 or 100 boxes]
    precision, recall = evaluation.eval["precision"][..., -1], evaluation.eval["recall"]
    return np.array([precision.mean(), precision[0].mean(), recall[..., 0].mean(), recall[..., 1].mean()])
