import json
import shutil

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from museumtag.files import read_listing
from museumtag.ground.coco import ACCEPTED, read_boxes
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.ground.metrics import Scores
from museumtag.ground.training import finetune as finetuning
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
        assert engine.find(image, ["bird"], "a bird and a tree") != engine.find(image, ["bird"], "a bird, two stars")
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


def test_a_run_folder_gives_only_its_accepted_boxes(finetune, few, tmp_path):
    reviewed = tmp_path / "reviewed"
    (reviewed / ACCEPTED).parent.mkdir(parents=True)
    (reviewed / "run.json").write_text('{"format_version": 1, "command": "ground"}')
    assert "museumtag apply" in finetune("--boxes", reviewed, code=1)
    content = json.loads((few / "boxes.json").read_bytes())
    (reviewed / ACCEPTED).write_text(json.dumps(content | {"images": content["images"][:2]}))
    assert "Only 2 pictures" in finetune("--boxes", reviewed, code=1)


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
