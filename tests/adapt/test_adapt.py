import json
import shutil

import pytest
from safetensors.torch import load_file

from museumtag.adapt import guard, job, maps, paper, recipe
from museumtag.models import training
from tests.conftest import random_backbone


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(paper, "_TEXT_STEPS", 20)
    monkeypatch.setattr(recipe, "_PAPER_FEWEST_STEPS", 10)
    monkeypatch.setattr(maps, "_MOST_POINTS", 12)


@pytest.fixture
def tiny_patch14(tmp_path_factory):
    """Shaped like ViT-L/14: an odd patch size, and tokens wider than the embedding."""
    vision = {"image_size": 56, "layers": 3, "width": 96, "head_width": 32, "patch_size": 14}
    return random_backbone(tmp_path_factory.mktemp("tiny-patch14"), vision)


def outcome(tags):
    return {name: (line["label"], pytest.approx(float(line["confidence"]), abs=0.02)) for name, line in tags.items()}


@pytest.mark.parametrize(
    ("folder", "options"),
    [("tiny_patch14", ("--blocks", 1)), ("tiny_siglip", ("--blocks", 2)), ("tiny_backbone", ("--recipe", "paper"))],
)
def test_a_saved_student_tags_a_lone_picture_as_adapt_did(request, tagging, few, tmp_path, unguarded, folder, options):
    tags, record = tagging("adapt", tmp_path / "run", *options, backbone=request.getfixturevalue(folder))
    assert list(tags) == sorted(path.name for path in few.iterdir())
    assert record["quality"]["kept"] == "student"
    assert record["quality"]["student"]["steps"] == 10
    assert {path.name for path in (tmp_path / "run/model").iterdir()} == {
        "model.json",
        "model.safetensors",
        "README.md",
    }
    assert '"points"' in (tmp_path / "run/report.html").read_text("utf-8")

    moved = shutil.move(tmp_path / "run/model", tmp_path / "moved")
    again, _ = tagging("tag", tmp_path / "all", "--model", moved)
    assert outcome(again) == outcome(tags)
    name = list(tags)[7]
    lone, _ = tagging("tag", tmp_path / "lone", "--model", moved, images=few / name)
    assert lone == {name: again[name]}


def test_by_default_a_teacher_with_two_views_is_saved_and_tags_a_lone_picture(cli, tagging, few, tmp_path, unguarded):
    tags, record = tagging("adapt", tmp_path / "run")
    assert (record["quality"]["kept"], record["quality"]["student"]) == ("teacher", None)
    weight = load_file(tmp_path / "run/model/model.safetensors")["head/weight"]
    assert weight.shape[1] == 64 + 2 * 16
    assert weight[:, 64:].any()
    name = list(tags)[7]
    lone, _ = tagging("tag", tmp_path / "lone", "--model", tmp_path / "run", images=few / name)
    assert outcome(lone) == outcome({name: tags[name]})
    cli(
        "explain",
        few / name,
        "--model",
        tmp_path / "run",
        "--method",
        "all",
        "--samples",
        64,
        "--out",
        tmp_path / "why",
    )
    assert json.loads((tmp_path / "why/run.json").read_bytes())["label"] == tags[name]["label"]


@pytest.mark.parametrize("is_likely", [True, False])
def test_unasked_a_student_is_trained_only_if_it_is_likely_to_be_kept(
    tagging, tmp_path, unguarded, monkeypatch, is_likely
):
    monkeypatch.setattr(
        job, "_student_recipe", lambda tagger, count, _: recipe.fitted_recipe(tagger.backbone, count, 1, 1, 0)
    )
    monkeypatch.setattr(guard, "is_within_reach", lambda *fidelities: is_likely)
    _, record = tagging("adapt", tmp_path / "run")
    assert record["quality"]["kept"] == ("student" if is_likely else "teacher")
    assert bool(record["quality"]["student"]) == is_likely


def test_an_interrupted_training_resumes_to_the_same_model(tagging, tmp_path, unguarded, monkeypatch):
    tagging("adapt", tmp_path / "whole", "--minutes", 1)
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    steps, step = [], training._Step.__call__

    def fail_once(self, batch, rate):
        steps.append(batch.seed)
        if len(steps) == 5:
            raise RuntimeError("power cut")
        return step(self, batch, rate)

    monkeypatch.setattr(training._Step, "__call__", fail_once)
    with pytest.raises(RuntimeError, match="power cut"):
        tagging("adapt", tmp_path / "broken", "--minutes", 1)
    tagging("adapt", tmp_path / "broken", "--minutes", 1)
    assert len(steps) == 10 + 1
    whole, broken = ((tmp_path / name / "model/model.safetensors").read_bytes() for name in ("whole", "broken"))
    assert whole == broken


def test_a_student_that_looks_worse_is_not_saved(tagging, tmp_path, unguarded, monkeypatch):
    teacher, _ = tagging("adapt", tmp_path / "teacher", "--minutes", 0)
    monkeypatch.setattr(guard, "against_student", lambda *evidence: "it drifted")
    tags, record = tagging("adapt", tmp_path / "run", "--minutes", 1)
    assert tags == teacher
    assert record["quality"]["verdict"] == "The improved teacher was kept: it drifted."
    assert not any(name.startswith("student/") for name in load_file(tmp_path / "run/model/model.safetensors"))


def test_too_few_pictures_keep_the_zero_shot_tags(tagging, few, tmp_path):
    (tmp_path / "images").mkdir()
    for number, path in enumerate(sorted(few.iterdir())[:2] * 20):
        shutil.copy(path, tmp_path / "images" / f"{number}{path.suffix}")
    tags, record = tagging("adapt", tmp_path / "run", images=tmp_path / "images")
    assert tags == tagging("tag", tmp_path / "zero", images=tmp_path / "images")[0]
    assert "at least 30 different pictures" in record["quality"]["verdict"]


def test_pictures_beyond_the_sample_and_broken_ones_get_their_line(tagging, few, tmp_path, unguarded, monkeypatch):
    monkeypatch.setattr(job, "MOST_PICTURES", 38)
    images = shutil.copytree(few, tmp_path / "images")
    for number in range(4):
        (images / f"broken{number}.jpg").write_bytes(b"not a picture" * (number + 1))
    tags, record = tagging("adapt", tmp_path / "run", "--blocks", 1, images=images)
    assert record["quality"]["kept"] == "student"
    assert (tags["broken0.jpg"]["label"], tags["broken0.jpg"]["status"]) == ("", "unsure")
    assert outcome(tags) == outcome(tagging("tag", tmp_path / "again", "--model", tmp_path / "run", images=images)[0])


def test_a_newer_model_is_refused(cli, tagging, few, tmp_path):
    tagging("adapt", tmp_path / "run", "--minutes", 0)
    path = tmp_path / "run/model/model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))
    assert "newer" in cli("tag", "--images", few, "--model", tmp_path / "run", "--out", tmp_path / "out", code=1).output


def test_one_class_is_refused(cli, few, tiny_backbone, tmp_path):
    (tmp_path / "one.txt").write_text("vase\n")
    options = "--classes", tmp_path / "one.txt", "--backbone", tiny_backbone, "--out", tmp_path / "out"
    assert "between 2 and" in cli("adapt", "--images", few, *options, code=1).output
    assert not (tmp_path / "out").exists()
