import csv
import json
import os
import shutil
from types import SimpleNamespace

import pytest
import torch
from PIL import Image

from museumtag.files import read_listing
from museumtag.ground.choice import choose_engine
from museumtag.ground.coco import read_boxes
from museumtag.ground.engines.base import Request
from museumtag.ground.engines.presence import GRID, Likeness
from museumtag.ground.engines.regions import Regions
from museumtag.ground.metrics import score_pictures
from museumtag.ground.phrases.finder import parse_description
from museumtag.models.machine import choose_machine

ROWS = [
    ["Object number", "Image", "Title", "Description", "Credit line", "Canvas", "Access"],
    [
        "A/1",
        "a.jpg",
        "Two birds",
        "Two birds and a giraffe. Oil on panel.",
        "A lion",
        "https://example.org/c/1",
        "open",
    ],
    ["A/2", "b.jpg", "<i>A tree</i>", "=A boat &amp; </script> a star", "A lion", "", "open"],
    ["A/3", "c.jpg", "Untitled", "", "A lion", "", "open"],
    ["A/4", "d.jpg", "A sacred mask", "", "A lion", "", "closed"],
]


@pytest.fixture
def museum(tmp_path, few):
    (tmp_path / "images").mkdir()
    for row, path in zip(ROWS[1:], sorted((few / "images").iterdir())):
        shutil.copy(path, tmp_path / "images" / row[1])
    with (tmp_path / "catalog.csv").open("w", newline="") as file:
        csv.writer(file).writerows(ROWS)
    return tmp_path


@pytest.fixture
def ground(cli, museum, tiny_siglip, offline, all_present):
    def run(*arguments, source=(museum / "catalog.csv", "--images", museum / "images"), code=0):
        result = cli("ground", *source, "--backbone", tiny_siglip, "--out", museum / "out", *arguments, code=code)
        return result.stderr, [] if code else list(read_listing(museum / "out" / "boxes.csv"))

    return run


@pytest.mark.parametrize("engine", ["regions", "groundingdino"])
def test_a_catalogue_gets_every_output(ground, museum, tiny_detector, engine):
    model = ("--model", tiny_detector) if engine == "groundingdino" else ()
    said, lines = ground(*model, "--draw", "--crops", "--exclude", "Access=closed")
    out = museum / "out"
    assert list(lines[0])[:10] == ["row", "id", "image", "phrase", "x", "y", "width", "height", "score", "status"]
    assert {(line["row"], line["id"], line["phrase"]) for line in lines} == {
        *(("2", "A/1", phrase) for phrase in ("birds", "giraffe")),
        *(("3", "A/2", phrase) for phrase in ("tree", "boat", "star")),
    }
    assert sum(line["phrase"] == "birds" for line in lines) == 2
    assert [line["status"] for line in lines if line["phrase"] == "giraffe"] == ["unsure"]
    assert all(0 <= float(line["x"]) < float(line["x"]) + float(line["width"]) <= 96.01 for line in lines)
    found = sum(line["status"] == "found" for line in lines)
    assert sum(len(boxes) for _, _, boxes in read_boxes(out / "boxes.coco.json")) == found > 0
    assert len(json.loads((out / "annotations.json").read_bytes())["items"]) == found
    assert [len(list((out / name).iterdir())) for name in ("crops", "drawn")] == [found, 2]
    model = json.loads((out / "run.json").read_bytes())["model"]
    assert f"Using the {engine} engine, because {model['reason']}" in said and model["engine"] == engine
    assert "sacred" not in (out / "report.html").read_text("utf-8")


def test_one_picture_is_measured_as_displayed(ground, museum, tiny_backbone):
    exif = Image.Exif()
    exif[274] = 6
    Image.effect_noise((2400, 900), 60).save(museum / "turned.jpg", exif=exif)
    _, lines = ground("--text", "two women and a boat", "--backbone", tiny_backbone, source=[museum / "turned.jpg"])
    assert [line["phrase"] for line in lines] == ["women", "women", "boat"]
    assert {(line["row"], line["image_width"], line["image_height"]) for line in lines} == {("", "900", "2400")}


def test_a_text_that_names_nothing_says_so(ground, museum):
    said, lines = ground("--text", "Oil on canvas", "--draw", source=[museum / "images" / "a.jpg"])
    assert lines == [] and "names nothing" in said


@pytest.mark.parametrize("size", [(1, 1), (3000, 20)])
def test_odd_shapes_get_boxes_from_both_engines(ground, museum, tiny_detector, size):
    Image.new("RGB", size).save(museum / "odd.png")
    for model in ((), ("--model", tiny_detector)):
        assert ground("--text", "a boat", "--crops", "--draw", *model, source=[museum / "odd.png"])[1]


def test_classes_need_no_catalogue_and_a_broken_picture_is_named(ground, museum):
    (museum / "classes.txt").write_text("Bird\ngiraffe\n")
    (museum / "images" / "d.jpg").write_text("not a picture")
    said, lines = ground("--classes", museum / "classes.txt", source=["--images", museum / "images"])
    assert {(line["image"], line["phrase"], line["status"]) for line in lines} == {
        (f"{name}.jpg", *answer) for name in "abc" for answer in (("Bird", "found"), ("giraffe", "unsure"))
    }
    assert "d.jpg" in said


def test_an_interrupted_run_resumes(ground, museum, monkeypatch):
    _, unbroken = ground()
    shutil.rmtree(museum / "cache")
    real, asked = Regions.propose, []

    def propose(self, request):
        asked.append(request.phrases[0].text)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return real(self, request)

    monkeypatch.setattr(Regions, "propose", propose)
    ground(code=1)
    said, resumed = ground()
    assert asked == ["birds", "tree", "tree", "sacred mask"] and resumed == unbroken and "Resuming: 1 of 3" in said


@pytest.mark.parametrize(
    ("option", "canvas"),
    [
        (("--canvas-column", "canvas"), "https://example.org/c/1"),
        (("--canvas-template", "https://example.org/{id}/{Access}/{number}"), "https://example.org/A%2F1/open/1"),
    ],
)
def test_annotations_point_at_canvases(ground, museum, option, canvas):
    _, (first, *_) = ground(*option)
    page = json.loads((museum / "out" / "annotations" / "a-boxes.json").read_bytes())
    target, _, region = page["items"][0]["target"].partition("#xywh=")
    assert (page["type"], page["items"][0]["body"]["value"], target) == ("AnnotationPage", "birds", canvas)
    exact = [float(first[name]) for name in ("x", "y", "width", "height")]
    assert [int(number) for number in region.split(",")] == pytest.approx(exact, abs=1.5)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("--text", "a boat"), 2, "--text-column"),
        (("--text-column", "Descripton"), 1, "Description"),
        (("--canvas-template", "https://example.org/{Nothing}"), 1, "Nothing"),
        (("--canvas-template", "{id}"), 1, "web address"),
        (("--model", "."), 1, "holds no museumtag model"),
    ],
)
def test_mistakes_are_explained(ground, arguments, code, message):
    assert message in ground(*arguments, code=code)[0]


class Hostile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_checkpoint_in_the_weights_folder_is_chosen_but_cannot_run_code(ground, museum, monkeypatch):
    torch.save({"model": Hostile(museum / "ran")}, museum / "groundingdino_swint_ogc.pth")
    monkeypatch.setenv("MUSEUMTAG_WEIGHTS", str(museum))
    said, _ = ground(code=1)
    assert "Using the groundingdino engine" in said and "damaged or holds code" in said
    assert not (museum / "ran").exists()


def test_a_gpu_makes_groundingdino_the_default(offline, tiny_detector, monkeypatch):
    monkeypatch.setattr("museumtag.models.weights.download", lambda name: tiny_detector)
    engine, reason = choose_engine(SimpleNamespace(is_gpu=True))
    assert (engine.name, reason) == ("groundingdino", "this machine has a GPU")


def test_regions_boxes_each_of_two_warm_patches(offline, monkeypatch):
    heat = torch.zeros(GRID, GRID)
    heat[7:14, 0:7] = heat[14:21, 14:21] = 0.1
    monkeypatch.setattr(Regions, "_kinship", lambda self, image: torch.eye(GRID**2))
    likeness = Likeness(torch.zeros(1), torch.zeros(9, 1), heat.view(-1, 1))
    request = Request(Image.new("RGB", (64, 64)), "", parse_description("two stars").phrases, [False], likeness)
    (candidates,) = Regions(choose_machine("cpu")).propose(request)
    boxes = sorted(corners for corners, _ in candidates[:2])
    assert boxes == [pytest.approx(box, abs=0.02) for box in ((0, 0.25, 0.25, 0.5), (0.5, 0.5, 0.75, 0.75))]


def test_the_subject_is_the_thing_that_the_whole_picture_is_most_like():
    likeness = Likeness(torch.tensor([0.12, 0.11, 0.09, 0.03]), torch.tensor([[0.1, 0.12, 0.07, 0.01]]), None)
    assert likeness.subject([False] * 4) == 0
    assert likeness.subject([True, False, False, False]) == 2
    assert likeness.subject([True, False, True, False]) is None


@pytest.mark.weights
def test_real_weights_find_a_motif_and_not_a_giraffe(cli, example, tmp_path):
    name, _, (star,) = next(
        each for each in read_boxes(example / "boxes.json") if [b.phrase for b in each[2]] == ["star"]
    )
    cli("ground", example / "images" / name, "--text", "a star and a giraffe", "--engine", "regions", "--out", tmp_path)
    ((_, _, (box, giraffe)),) = read_boxes(tmp_path / "boxes.csv")
    assert box.found and not giraffe.found
    assert score_pictures([([star], [box])]).map50 == 100
