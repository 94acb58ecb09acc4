"""Scoring a run's boxes against true ones."""

from dataclasses import dataclass
from pathlib import Path

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.boxes import Box
from museumtag.ground.coco import COCO_FILE, match_names, read_boxes
from museumtag.ground.listing import LISTING
from museumtag.ground.metrics import Pair, Scores, score_classes, score_pictures
from museumtag.runs import read_run


@dataclass(frozen=True)
class Evaluation:
    pictures: int
    exact: Scores
    fuzzy: Scores


def evaluate_boxes(predicted: Path, answers: Path, closed_set: bool = False, found_only: bool = False) -> Evaluation:
    """`predicted` is a run folder, a `boxes.csv` or a COCO file. A picture without a box counts as missed."""
    truths = [entry for entry in read_boxes(answers) if closed_set or entry[2]]
    if predicted.is_dir():
        if read_run(predicted)["command"] != "ground":
            raise MuseumtagError(
                f"{predicted} is not a run of `ground`. Give the folder that `museumtag ground` wrote."
            )
        pictures = [(name, size, ()) for name, size, _ in read_boxes(predicted / COCO_FILE)]
        guesses = {name: (size, boxes) for name, size, boxes in [*pictures, *read_boxes(predicted / LISTING)]}
    else:
        guesses = {name: (size, boxes) for name, size, boxes in read_boxes(predicted)}
    names = match_names((name for name, _, _ in truths), guesses)
    if not any(boxes for name, _, boxes in truths if name in names):
        raise MuseumtagError(f"{answers} has no box on any picture of {predicted}. Check the pictures' names in both.")
    if len(names) < len(truths):
        progress.note(
            f"{len(truths) - len(names):,} pictures of the answers are not in {predicted} and count as missed."
        )
    pairs: list[Pair] = []
    for name, size, true in truths:
        own_size, boxes = guesses[names[name]] if name in names else (size, ())
        if all(size) and all(own_size) and size != own_size:
            boxes = [Box.from_corners(box.phrase, box.corners(own_size), size, box.score, box.found) for box in boxes]
        pairs.append((true, [box for box in boxes if box.found or not found_only]))
    score = score_classes if closed_set else score_pictures
    return Evaluation(len(pairs), score(pairs), score(pairs, fuzzy=True))
