"""Subject keywords on a labelled set: `tag --multi`, `adapt --multi`, and what a review adds.

Usage: python benchmarks/subjects.py SET [--backbone NAME] [--fit]

SET holds images/, classes.txt, catalog.csv and answers.csv (image,present,marginal; terms parted by `|`). A marginal
term counts neither way. The answers score the keywords, and stand in for the person who reviews a third of the
pictures. --fit prints the weights that models/subjects.py would have if they were fitted to this set.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

import museumtag
from museumtag.adapt.subjects.job import tag_subjects
from museumtag.adapt.subjects.tagger import SubjectTagger
from museumtag.adapt.tagging import Tag
from museumtag.images.picture import Picture
from museumtag.models.embedding import encode_pictures
from museumtag.models.patches import embed_with_patches
from museumtag.models.subjects import subject_cosines, subject_directions

Answers = dict[str, tuple[set[str], set[str]]]


def report(name: str, tags: Sequence[Tag], labels: Sequence[str], answers: Answers) -> None:
    true, found, written = Counter[str](), Counter[str](), 0
    for tag in tags:
        present, marginal = answers[tag.picture.name]
        given = {labels[place] for place in tag.given} - marginal
        true.update(present)
        found.update(present & given)
        written += len(given)
    often = [3 * found[term] >= count for term, count in true.items() if count >= 5]
    shares = found.total() / max(1, written), found.total() / true.total(), sum(often) / len(often)
    print("{:42} precision {:.1%}  recall {:.1%}  terms found {:.1%}".format(name, *shares), flush=True)


def fit(tagger: SubjectTagger, pictures: Sequence[Picture], answers: Answers) -> None:
    backbone, labels = tagger.backbone, tagger.labels
    directions, owners = subject_directions(backbone, [keyword.names for keyword in tagger.keywords])

    def encode(pixels: torch.Tensor) -> torch.Tensor:
        return torch.stack(subject_cosines(embed_with_patches(backbone.tower, pixels).cpu(), directions, owners), 2)

    cosines = torch.cat([each for _, each in encode_pictures(backbone, pictures, encode, "", "squash")]).numpy()
    present, marginal = (
        np.array([[label in answers[each.name][side] for label in labels] for each in pictures]) for side in (0, 1)
    )
    model = LogisticRegression(C=1e4).fit(cosines[~marginal], present[~marginal])
    print("patches, whole:", model.coef_[0].round(1), "bias:", model.intercept_.round(2))


def measure(folder: Path, backbone: str, fitting: bool) -> None:
    with (folder / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        answers = {
            line["image"]: (set(line["present"].split("|")) - {""}, set(line["marginal"].split("|")))
            for line in csv.DictReader(file)
        }
    for name, catalog in (("with titles", folder / "catalog.csv"), ("pictures alone", None)):
        opened = museumtag.open(catalog, folder / "images")
        for job in (opened.adapt, opened.tag):
            result = job(folder / "classes.txt", multi=True, backbone=backbone)
            report(f"{job.__name__} --multi, {name}", result.tags, result.tagger.labels, answers)

    tagger, labels, pictures = result.tagger, result.tagger.labels, [tag.picture for tag in result.tags]
    rest = [picture for place, picture in enumerate(pictures) if place % 3]
    # She sees each picture's keywords and near misses, and nothing else.
    reviewed = {
        tag.picture.name: {
            labels[place]: labels[place] in answers[tag.picture.name][0]
            for place, _ in tag.choices
            if labels[place] not in answers[tag.picture.name][1]
        }
        for tag in result.tags[::3]
    }
    for name, seen, adapting in (("unused", {}, False), ("adapted to", {}, True), ("reviewed", reviewed, False)):
        learned = tag_subjects(tagger, pictures[::3], None, {}, seen, adapting).tagger
        report(f"two thirds, the other third {name}", tag_subjects(learned, rest, None, {}, {}).tags, labels, answers)
    if fitting:
        fit(tagger, pictures, answers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--backbone", default="siglip2")
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    measure(arguments.set, arguments.backbone, arguments.fit)
