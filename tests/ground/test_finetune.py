import json
import shutil
from collections import Counter

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from museumtag.files import read_listing
from museumtag.ground.coco import read_boxes
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.ground.metrics import Scores
from museumtag.ground.training import finetune as finetuning
from museumtag.images.picture import Picture
from museumtag.models.machine import choose_machine


@pytest.fixture
def finetune(cli, few, tiny_detector, tiny_siglip, tmp_path, offline, all_present, monkeypatch):
    """One epoch, which is made to count as a gain so that its weights are the ones kept."""
    real = finetuning._measure

    def measure(engine, examples, classes):
        real(engine, examples, classes)
        return Scores(float(engine.detector.network.bbox_embed[0].layers[-1].weight.any()), 0, 0, 0)

    monkeypatch.setattr(finetuning, "_measure", measure)

    def run(*arguments, out="trained", code=0):
        source = few / "catalog.csv", "--images", few / "images", "--model", tiny_detector, "--backbone", tiny_siglip
        settings = "--epochs", 1, "--learning-rate", 1e-2, "--out", tmp_path / out
        return cli("finetune", "ground", *source, *settings, *arguments, code=code).stderr

    return run


def changed_parts(start, trained):
    before, after = (load_file(folder / "model.safetensors") for folder in (start, trained / "model" / "detector"))
    return {name.removeprefix("model.").split(".")[0] for name in before if not torch.equal(before[name], after[name])}


def test_a_trained_model_is_used_with_its_context(finetune, cli, few, tiny_detector, tiny_siglip, tmp_path):
    finetune("--boxes", few / "boxes.json")
    trained = tmp_path / "trained"
    parts = [line["part"] for line in read_listing(trained / "split.csv")]
    assert [parts.count(part) for part in ("training", "validation", "test")] == [16, 2, 2]
    changed = changed_parts(tiny_detector, trained)
    assert {"text_backbone", "encoder", "decoder"} <= changed and "backbone" not in changed
    assert set(json.loads((trained / "run.json").read_bytes())["quality"]["probe"]) == {"before", "after"}

    picture = next((few / "images").iterdir())
    engine = GroundingDino(choose_machine("cpu"), trained)
    with Image.open(picture) as image:
        one, other = (engine.find([image], [["bird"]], [text]) for text in ("a bird and a tree", "a bird, two stars"))
    assert one != other
    command = (
        "ground",
        picture,
        "--text",
        "a bird",
        "--model",
        trained,
        "--backbone",
        tiny_siglip,
        "--out",
        tmp_path / "out",
    )
    cli(*command)
    assert [line["phrase"] for line in read_listing(tmp_path / "out" / "boxes.csv")] == ["bird"]
    (trained / "model" / "detector" / "model.safetensors").write_bytes(b"")
    assert "damaged" in cli(*command, code=1).stderr


def test_ablations_leave_out_the_context_and_leave_bert_alone(finetune, few, tiny_detector, tmp_path):
    finetune("--boxes", few / "boxes.json", "--no-context", "--plain-bert")
    assert not {"backbone", "text_backbone"} & changed_parts(tiny_detector, tmp_path / "trained")
    assert GroundingDino(choose_machine("cpu"), tmp_path / "trained").detector.context is None


@pytest.mark.parametrize("engine", ["regions", "groundingdino"])
def test_either_engine_makes_labels_from_the_descriptions(finetune, few, tmp_path, engine):
    assert f"model-labelled boxes from the {engine}" in finetune("--engine", engine, "--plain-bert")
    said = {row["Image"]: f"{row['Title']} {row['Description']}".lower() for row in read_listing(few / "catalog.csv")}
    labels = read_boxes(tmp_path / "trained" / "labels.coco.json")
    assert len(labels) >= 3
    assert all(box.phrase.split()[-1] in said[name] for name, _, boxes in labels for box in boxes)
    assert not any("loan" in box.phrase or box.phrase.startswith("two ") for _, _, boxes in labels for box in boxes)


def test_a_closed_set_model_remembers_its_classes(finetune, cli, few, tiny_siglip, tmp_path):
    classes = ["Birds", "Fish", "Flowers", "Stars", "Trees"]
    (tmp_path / "classes.txt").write_text("\n".join(classes))
    finetune("--classes", tmp_path / "classes.txt", "--text-column", "Subject", "--engine", "regions")
    taught = {box.phrase for _, _, boxes in read_boxes(tmp_path / "trained" / "labels.coco.json") for box in boxes}
    assert taught and taught <= {"bird", "fish", "flower", "star", "tree"}
    picture = next((few / "images").iterdir())
    cli("ground", picture, "--model", tmp_path / "trained", "--backbone", tiny_siglip, "--out", tmp_path / "out")
    assert {line["phrase"] for line in read_listing(tmp_path / "out" / "boxes.csv")} == set(classes)


def test_the_detector_learns_from_small_copies(cli, squares, tiny_detector, tmp_path, monkeypatch):
    real, opened = Picture.open, Counter()
    monkeypatch.setattr(Picture, "open", lambda self: opened.update([self.path]) or real(self))
    source = squares / "boxes.csv", "--images", squares / "images", "--boxes", squares / "boxes.json"
    recipe = "--no-context --plain-bert --train-backbones --learning-rate 1e-3 --batch-size 4 --epochs 8 --patience 8"
    cli("finetune", "ground", *source, "--model", tiny_detector, *recipe.split(), "--drop-every", 7, "--out", tmp_path)
    quality = json.loads((tmp_path / "run.json").read_bytes())["quality"]
    assert quality["before"]["map50"] < 5 and quality["after"]["map50"] > 15
    # An original is opened for its size, checksums, copy and thumbnail, and not in each of the eight epochs.
    assert max(count for path, count in opened.items() if path.parent == squares / "images") <= 5


def test_an_interrupted_training_ends_where_an_unbroken_one_does(finetune, few, tmp_path, monkeypatch):
    finetune("--boxes", few / "boxes.json", out="unbroken")
    shutil.rmtree(tmp_path / "cache")
    real, steps = finetuning.batch_loss, []

    def batch_loss(*arguments):
        steps.append(arguments)
        if len(steps) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(finetuning, "batch_loss", batch_loss)
    monkeypatch.setattr("museumtag.models.training.SECONDS_BETWEEN_CHECKPOINTS", 0)
    finetune("--boxes", few / "boxes.json", code=1)
    assert "Resuming" in finetune("--boxes", few / "boxes.json") and len(steps) == 3
    for name in ("model.safetensors", "detector/model.safetensors"):
        assert (tmp_path / "trained/model" / name).read_bytes() == (tmp_path / "unbroken/model" / name).read_bytes()
