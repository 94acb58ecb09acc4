"""Scoring boxes against true ones."""

from collections.abc import Sequence
from pathlib import Path

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.boxes import Box
from museumtag.ground.coco import COCO_FILE, PictureBoxes, match_names, read_boxes
from museumtag.ground.listing import LISTING
from museumtag.ground.metrics import Pair, Scores, score_classes, score_pictures
from museumtag.runs import read_run


def read_guesses(path: Path) -> list[PictureBoxes]:
    """From a run folder, a `boxes.csv` or a COCO file."""
    if not path.is_dir():
        return read_boxes(path)
    if read_run(path)["command"] != "ground":
        raise MuseumtagError(f"{path} is not a run of `ground`. Give the folder that `museumtag ground` wrote.")
    return [*((name, size, ()) for name, size, _ in read_boxes(path / COCO_FILE)), *read_boxes(path / LISTING)]


def evaluate_boxes(
    guessed: Sequence[PictureBoxes], truths: Sequence[PictureBoxes], answers: Path, closed_set: bool, found_only: bool
) -> tuple[int, Scores, Scores]:
    """The number of pictures, and the scores with exact and fuzzy phrases. A picture without a box counts as missed."""
    truths = [entry for entry in truths if closed_set or entry[2]]
    guesses = {name: (size, boxes) for name, size, boxes in guessed}
    names = match_names((name for name, _, _ in truths), guesses)
    if not any(boxes for name, _, boxes in truths if name in names):
        raise MuseumtagError(f"{answers} has no box on any picture that was boxed. Check the pictures' names in both.")
    if len(names) < len(truths):
        progress.note(f"{len(truths) - len(names):,} pictures of the answers were not boxed, and count as missed.")
    pairs: list[Pair] = []
    for name, size, true in truths:
        own_size, boxes = guesses[names[name]] if name in names else (size, ())
        if all(size) and all(own_size) and size != own_size:
            boxes = [Box.from_corners(box.phrase, box.corners(own_size), size, box.score, box.found) for box in boxes]
        pairs.append((true, [box for box in boxes if box.found or not found_only]))
    score = score_classes if closed_set else score_pictures
    return len(pairs), score(pairs), score(pairs, fuzzy=True)
