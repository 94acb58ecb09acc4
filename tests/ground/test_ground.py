import csv
import json
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.ops import box_iou

import museumtag
from museumtag.files import read_listing
from museumtag.ground.choice import choose_engine
from museumtag.ground.coco import read_boxes
from museumtag.ground.drawings import place_label
from museumtag.ground.engines.regions import Regions
from museumtag.ground.metrics import score_pictures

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


def subjects_of(chances):
    def scores(backbone, pictures, terms):
        own = [max(chances.get(name, 0) for name in names) for names in terms]
        return SimpleNamespace(probabilities=np.array([own] * len(pictures)))

    return scores


@pytest.fixture
def ground(cli, museum, tiny_siglip, offline, all_present, monkeypatch):
    # A random backbone would be sure of random subjects.
    monkeypatch.setattr("museumtag.ground.subjects.score_subjects", subjects_of({}))

    def run(*arguments, source=(museum / "catalog.csv", "--images", museum / "images"), code=0):
        result = cli("ground", *source, "--backbone", tiny_siglip, "--out", museum / "out", *arguments, code=code)
        return result.stderr, [] if code else list(read_listing(museum / "out" / "boxes.csv"))

    return run


@pytest.mark.parametrize("engine", ["regions", "groundingdino"])
def test_a_catalogue_gets_every_output(ground, museum, tiny_detector, engine):
    model = ("--model", tiny_detector) if engine == "groundingdino" else ()
    said, lines = ground(*model, "--min-confidence", 0, "--draw", "--crops", "--exclude", "Access=closed")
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
    assert "has been measured only" in said and all(0 <= float(line["confidence"]) <= 1 for line in lines)
    assert "sacred" not in (out / "report.html").read_text("utf-8")


def test_one_picture_is_measured_as_displayed(ground, museum, tiny_backbone):
    exif = Image.Exif()
    exif[274] = 6
    Image.effect_noise((2400, 900), 60).save(museum / "turned.jpg", exif=exif)
    _, lines = ground("--text", "two women and a boat", "--backbone", tiny_backbone, source=[museum / "turned.jpg"])
    assert [line["phrase"] for line in lines] == ["women", "women", "boat"]
    assert {(line["row"], line["image_width"], line["image_height"]) for line in lines} == {("", "900", "2400")}


def test_where_the_text_names_nothing_the_sure_subjects_are_boxed(ground, museum, monkeypatch):
    chances = {"ship": 0.95, "boat": 0.9, "horse": 0.85, "storm": 0.99, "dog": 0.6}
    monkeypatch.setattr("museumtag.ground.subjects.score_subjects", subjects_of(chances))
    said, lines = ground("--text", "Oil on canvas", source=[museum / "images" / "a.jpg"])
    assert list(dict.fromkeys(line["phrase"] for line in lines)) == ["ship", "horse"] and "names nothing" in said
    chances.clear()
    assert ground("--text", "Oil on canvas", "--draw", source=[museum / "images" / "a.jpg"])[1] == []


@pytest.mark.parametrize("size", [(1, 1), (3000, 20)])
def test_odd_shapes_get_boxes_from_both_engines(ground, museum, tiny_detector, size):
    Image.new("RGB", size).save(museum / "odd.png")
    everything = "--min-confidence", 0, "--crops", "--draw"
    for model in ((), ("--model", tiny_detector)):
        assert ground("--text", "a boat", *everything, *model, source=[museum / "odd.png"])[1]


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

    def propose(self, requests):
        asked.append(requests[0].phrases[0].text)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return real(self, requests)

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
    _, (first, *_) = ground(*option, "--min-confidence", 0)
    page = json.loads((museum / "out" / "annotations" / "a-boxes.json").read_bytes())
    target, _, region = page["items"][0]["target"].partition("#xywh=")
    assert (page["type"], page["items"][0]["body"]["value"], target) == ("AnnotationPage", "birds", canvas)
    exact = [float(first[name]) for name in ("x", "y", "width", "height")]
    assert [int(number) for number in region.split(",")] == pytest.approx(exact, abs=1.5)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("--text", "a boat"), 1, "--text-column"),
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


def test_python_gives_what_the_command_writes_and_reads_the_settings(ground, museum, tiny_siglip):
    (museum / "museumtag.toml").write_text('text-column = ["Title"]\nexclude = ["Access=closed"]\n')
    with (museum / "catalog.csv").open("w", newline="") as file:
        csv.writer(file).writerows([*ROWS[:3], ROWS[4]])
    _, lines = ground()
    boxes = museumtag.open(str(museum / "catalog.csv"), images=museum / "images").ground(backbone=str(tiny_siglip))
    frame = boxes.to_frame()
    assert list(frame["phrase"]) == [line["phrase"] for line in lines] == ["birds", "birds", "tree"]
    assert list(frame.columns) == list(lines[0])
    assert (boxes.save(museum / "saved") / "boxes.csv").read_bytes() == (museum / "out" / "boxes.csv").read_bytes()


def test_only_sure_boxes_are_exported(ground, museum):
    _, lines = ground("--min-confidence", 0)
    least = sorted(float(line["confidence"]) for line in lines if line["status"] == "found")[-2]
    _, lines = ground("--min-confidence", least, "--crops")
    sure = [line for line in lines if line["sure"] == "yes"]
    assert 2 <= len(sure) < sum(line["status"] == "found" for line in lines)
    assert sure == [line for line in lines if line["status"] == "found" and float(line["confidence"]) >= least]
    exported = [box.phrase for _, _, boxes in read_boxes(museum / "out" / "boxes.coco.json") for box in boxes]
    assert exported == [line["phrase"] for line in sure]
    assert len(json.loads((museum / "out" / "annotations.json").read_bytes())["items"]) == len(sure)
    assert len(list((museum / "out" / "crops").iterdir())) == len(sure)


@pytest.mark.parametrize("engine", ["regions", "groundingdino"])
def test_a_batch_gives_the_boxes_of_its_pictures_alone(ground, museum, tiny_detector, monkeypatch, engine):
    monkeypatch.setenv("MUSEUMTAG_PLAIN_FLOATS", "1")
    Image.open(museum / "images" / "d.jpg").resize((96, 48)).save(museum / "images" / "d.jpg")
    model = ("--model", tiny_detector) if engine == "groundingdino" else ()
    _, alone = ground(*model)
    shutil.rmtree(museum / "cache")
    sizes = []
    monkeypatch.setattr("museumtag.ground.pipeline.batch_size", lambda machine: sizes.append(8) or 8)
    _, together = ground(*model)
    assert sizes and [line["phrase"] for line in together] == [line["phrase"] for line in alone]
    for name in ("x", "height", "confidence"):
        assert [float(line[name]) for line in together] == pytest.approx([float(each[name]) for each in alone], abs=0.2)


def test_drawn_labels_do_not_cover_each_other():
    taken = []
    for _ in range(8):
        taken.append(place_label((0, 0, 60, 60), (50, 12), (200, 200), taken))
    boxes = torch.tensor(taken)
    assert torch.equal(box_iou(boxes, boxes), torch.eye(8)) and boxes.min() >= 0


@pytest.mark.weights
@pytest.mark.slow
def test_real_weights_find_a_motif_and_not_a_giraffe(cli, example, tmp_path):
    name, _, (star,) = next(
        each for each in read_boxes(example / "boxes.json") if [b.phrase for b in each[2]] == ["star"]
    )
    cli("ground", example / "images" / name, "--text", "a star and a giraffe", "--engine", "regions", "--out", tmp_path)
    ((_, _, (box, giraffe)),) = read_boxes(tmp_path / "boxes.csv")
    assert box.found and not giraffe.found and box.confidence > 0.5 > 0.1 > giraffe.confidence
    assert score_pictures([([star], [box])]).map50 == 100
