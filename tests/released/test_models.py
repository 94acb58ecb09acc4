"""A model saved by 0.1.0 gives what it gave then, which the archive holds under used/."""

import pytest

from museumtag.files import read_listing


def now_and_then(museum, model, listing):
    return [list(read_listing(folder / listing)) for folder in (museum / "out", museum / "used" / model)]


@pytest.mark.parametrize("model", ["fill-model", "fill-tuned"])
def test_a_fill_model(cli, museum, model):
    """The later export has no known cell, so the values can only come from the model."""
    cli("fill", "later.csv", "--images", "images", "--model", model, "--out", "out")
    now, then = (
        [(line["id"], line["value"], line["status"]) for line in lines if line["column"] == "Material"]
        for lines in now_and_then(museum, model, "suggestions.csv")
    )
    assert [value for _, value, _ in then] == ["oak", "jade", "lapis"] * 2
    assert now == then


@pytest.mark.parametrize("model", ["tag-teacher", "tag-student", "tag-paper"])
def test_a_tagging_model(cli, museum, model):
    cli("tag", "--images", "images", "--model", model, "--out", "out")
    now, then = now_and_then(museum, model, "tags.csv")
    assert len(then) == 102
    assert [(line["image"], line["label"]) for line in now] == [(line["image"], line["label"]) for line in then]
    confidences = [[float(line["confidence"]) for line in lines] for lines in (now, then)]
    assert confidences[0] == pytest.approx(confidences[1], abs=0.001)


def best_boxes(lines):
    rising = sorted(lines, key=lambda line: float(line["score"]))
    sides = ("x", "y", "width", "height")
    return {(line["image"], line["phrase"]): [float(line[side]) for side in sides] for line in rising}


@pytest.mark.parametrize("model", ["ground-phrases", "ground-classes"])
def test_a_detector(cli, museum, model):
    cli("ground", "few.csv", "--images", "images", "--backbone", "clip", "--model", model, "--out", "out")
    now, then = map(best_boxes, now_and_then(museum, model, "boxes.csv"))
    assert len(then) == 24
    assert now == {phrase: pytest.approx(box, abs=0.11) for phrase, box in then.items()}
