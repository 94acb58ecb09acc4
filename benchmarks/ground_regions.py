"""Fit and probe the `regions` engine on a collection whose true boxes are known.

Usage: python benchmarks/ground_regions.py FOLDER weights|learning|absent

FOLDER is as for ground_quality.py.
  weights   prints the fitted rows of engines/weights.py, and their cross-validated scores
  learning  teaches the engine from each half of the pictures, and scores it on the other
  absent    adds to each picture a phrase that other pictures show, and counts how often it passes
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

import torch
from torchvision.ops import box_iou

import museumtag
from museumtag.ground.boxes import SURE, Boxed, Phrase
from museumtag.ground.coco import read_boxes
from museumtag.ground.descriptions import describe_collection, text_columns
from museumtag.ground.engines.base import HIT
from museumtag.ground.engines.features import Kind, find_choices
from museumtag.ground.engines.presence import PRESENT
from museumtag.ground.engines.ranking import choose_boxes
from museumtag.ground.engines.regions import Regions
from museumtag.ground.engines.weights import CONFIDENCE, MERIT, SET_BY_EYE, Weights
from museumtag.ground.training.fitting import fit_confidence, fit_merit
from museumtag.ground.training.labels import given_labels
from museumtag.ground.training.regions import FOLDS, read_examples, teach
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine


def with_absent(pictures: list[Boxed]) -> list[Boxed]:
    """The last phrase of each is drawn from the others', as often as they have it."""
    shown = [name for each in pictures for name in dict.fromkeys(box.phrase for box in each.boxes)]
    longer = []
    for each in pictures:
        phrases = each.described.phrases
        others = [name for name in shown if name not in {phrase.query for phrase in phrases}]
        name = random.Random(each.described.picture.name).choice(others)
        longer.append(replace(each, described=replace(each.described, phrases=(*phrases, Phrase(name, name, 1)))))
    return longer


def choices_of(examples, learned=None):
    return [list(find_choices(each.scene, each.likeness, each.phrases, learned or {})) for each in examples]


def best_votes(examples, choices, weights):
    """For every phrase: its best box, whether that is right, and whether the picture shows the thing."""
    return [
        (votes[0], bool((box_iou(votes[0].corners[None], right) >= HIT).any()), len(right) > 0)
        for example, own in zip(examples, choices)
        for votes, right in zip(choose_boxes(example.phrases, own, weights), example.right)
    ]


def show(label, votes, confidence):
    chances = torch.tensor([vote.confidence(confidence) for vote, _, _ in votes])
    right, present = (torch.tensor([each[place] for each in votes]) for place in (1, 2))
    shares = {"hit": right[present], "sure": (chances >= SURE)[present], "sure and right": right[chances >= SURE]}
    print(f"{label}:", ", ".join(f"{name} {100 * marks.float().mean():.1f}" for name, marks in shares.items()))


def weights(engine, examples):
    choices, start = choices_of(examples), engine.weights.merit.clone()
    is_fitted = torch.tensor([[kind is not Kind.SUBJECT and name not in SET_BY_EYE for name in MERIT] for kind in Kind])
    start[is_fitted] = 0

    def fitted(places):
        some = [[each[place] for place in places] for each in (examples, choices)]
        return fit_merit(*some, start, penalty=0.3).where(is_fitted, start)

    votes, everything = [], range(len(examples))
    for fold in range(FOLDS):
        merit = fitted([place for place in everything if place % FOLDS != fold])
        votes += best_votes(examples[fold::FOLDS], choices[fold::FOLDS], Weights(merit))
    confidence = fit_confidence([vote[:2] for vote in votes], torch.zeros(len(CONFIDENCE)), penalty=0.1)
    for name, (person, thing, subject) in zip(MERIT, fitted(everything).T.tolist()):
        print(f'    "{name}":'.ljust(23) + f"({person:6.2f}, {thing:6.2f}, {subject:5.1f}),")
    for name, weight in zip(CONFIDENCE, confidence.tolist()):
        print(f'    "{name}": {weight:.2f},')
    show("Cross-validated", votes, confidence)


def learning(engine, examples):
    start = engine.weights
    for half in range(2):
        engine.weights, engine.learned, other = start, {}, examples[1 - half :: 2]
        before = best_votes(other, choices_of(other), start)
        teach(engine, examples[half::2], seed=0)
        after = best_votes(other, choices_of(other, engine.learned), engine.weights)
        show("Before", before, start.confidence)
        show("After", after, engine.weights.confidence)


def absent(engine, examples):
    marks = []
    for example, own in zip(examples, choices_of(examples)):
        chance = choose_boxes(example.phrases, own, engine.weights)[-1][0].confidence(engine.weights.confidence)
        marks.append([max(own[-1].presence, chance) > PRESENT, chance >= SURE])
    print("Absent things found {:.1f}, sure {:.1f}".format(*100 * torch.tensor(marks).float().mean(0)))


def main(folder: str, task: str) -> None:
    collection = museumtag.open(Path(folder, "catalog.csv"), images=Path(folder, "images")).require_catalog()
    described = describe_collection(collection, text_columns(collection))
    pictures, machine = given_labels(described, read_boxes(Path(folder, "answers.csv"))), choose_machine()
    engine = Regions(machine)
    pictures = with_absent(pictures) if task == "absent" else pictures
    TASKS[task](engine, read_examples(pictures, engine, Backbone("siglip2", machine)))


TASKS = {"weights": weights, "learning": learning, "absent": absent}

if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 and sys.argv[2] in TASKS else sys.exit(__doc__)
