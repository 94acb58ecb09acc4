import csv
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import torch.nn.functional as F
from lxml import etree

import museumtag
from museumtag.adapt.cells import GivenTag
from museumtag.adapt.classes import TextEmbeddings
from museumtag.adapt.outputs import write_tagged_copy
from museumtag.adapt.student import Head
from museumtag.adapt.tagger import Embeddings, Tagger
from museumtag.adapt.tagging import DOUBTFUL, NO_CLASS, decide_tags
from museumtag.catalog.changes import read_changes
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.read import read_catalog
from museumtag.catalog.values import Term
from museumtag.files import sha256
from museumtag.images.picture import Picture
from museumtag.runs import Run

ALL = ("--threshold", 0)


def judged(*amounts):
    """Axes 0 to 2 are a horse, a pony and a ship, 3 to 6 everyday words, and 7 what all texts share."""
    texts = torch.eye(8)[:7] + torch.eye(8)[7]
    texts[1] += 2 * texts[0] - 2 * torch.eye(8)[7]
    texts[:2, :2] = F.normalize(texts[:2, :2], dim=1)
    texts = F.normalize(texts, dim=1)
    wording = TextEmbeddings(texts[:3], texts[:3], torch.arange(3), texts[3:])
    terms = tuple(map(Term, ("horse", "pony", "ship")))
    tagger = Tagger(SimpleNamespace(logit_scale=50), terms, ("{}",), wording, Head(50 * texts[:3]))
    picture = torch.tensor([[*amounts, 0.5]])
    return decide_tags(tagger, [Picture(Path("a.jpg"), "a.jpg")], Embeddings(picture, picture))[0]


def test_a_clear_picture_is_tagged_and_a_toss_up_is_not():
    assert judged(0, 0, 1, 0, 0, 0, 0).given == (2,)
    assert judged(1, 0, 1, 0, 0, 0, 0).reason == DOUBTFUL


def test_a_picture_of_something_else_is_unsure_however_clear_the_best_class():
    tag = judged(0, 0, 0.3, 1, 0.6, 0.6, 0)
    assert (tag.best, tag.status, tag.reason) == (2, "unsure", NO_CLASS)
    assert tag.confidence < 0.1


def test_the_listing_leads_with_the_promised_columns(tagging, tmp_path):
    tags, record = tagging("tag", tmp_path / "run")
    assert list(next(iter(tags.values())))[:4] == ["image", "label", "confidence", "status"]
    assert {line["label"] for line in tags.values()} <= set(record["classes"])
    assert all((line["status"] == "tagged") == (float(line["confidence"]) >= 0.7) for line in tags.values())


def test_tags_go_in_a_new_column_of_a_copy_marked_unreviewed(tagging, example, tmp_path):
    original = sha256(example / "catalog.xlsx")
    tags, _ = tagging("tag", tmp_path / "run", "--catalog", example / "catalog.xlsx", *ALL)
    copy = read_catalog(tmp_path / "run/catalog.tagged.xlsx")
    written = {
        Path(name).name: cell for name, cell in zip(copy.column("Image").cells, copy.column("Tags").cells) if cell
    }
    assert written == {name: line["label"] for name, line in tags.items()}
    assert [change.state for change, _ in read_changes(copy.path)] == ["unreviewed"] * len(tags)
    assert sha256(example / "catalog.xlsx") == original


def test_known_cells_stay_and_excluded_rows_are_never_seen(tagging, few, tmp_path):
    names = sorted(path.name for path in few.iterdir())
    rows = [("1", names[0], "urn", ""), ("2", names[1], "", ""), ("3", names[2], "", "sacred")]
    with (tmp_path / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Number", "Image", "Object type", "Access"), *rows])
    options = "--catalog", tmp_path / "list.csv", "--column", "object TYPE", "--exclude", "Access=sacred"
    tags, record = tagging("tag", tmp_path / "run", *options, *ALL)
    assert list(tags) == names[:2]
    assert len(list((tmp_path / "run/report_pictures").iterdir())) == 2
    copy = read_catalog(tmp_path / "run/list.tagged.csv")
    assert list(copy.column(record["options"]["column"]).cells) == ["urn", tags[names[1]]["label"], ""]


def test_views_that_disagree_leave_the_cell_blank_unless_several_tags_are_allowed(example, tmp_path):
    collection = open_collection(example / "catalog.csv", Reading(images=example / "images"))
    front, back = collection.pictures[0][0], collection.pictures[1][0]
    collection = replace(collection, pictures=[(front, back), *[()] * (len(collection.catalog) - 1)])
    tags = {front.name: [GivenTag("vase", 0.9)], back.name: [GivenTag("jug", 0.8)]}
    for multi, expected in [(False, []), (True, [("vase; jug", 0.8)])]:
        run = Run(tmp_path / str(multi), "tag", datetime.now())
        write_tagged_copy(run, collection, "Tags", tags, multi, "a model")
        assert [(each.value, each.confidence) for each, _ in read_changes(run.output("catalog.tagged.csv"))] == expected


def test_unsure_pictures_are_written_nowhere(tagging, example, tmp_path):
    tagging("tag", tmp_path / "run", "--catalog", example / "catalog.csv", "--xmp", "--threshold", 1)
    assert not read_changes(tmp_path / "run/catalog.tagged.csv")
    assert not (tmp_path / "run/xmp").exists()


def test_sidecars_mirror_the_folder_and_keep_text_as_text(tagging, few, tmp_path):
    label = "</script><b>R&D é"
    (tmp_path / "classes.txt").write_text(label, "utf-8")
    (tmp_path / "images/box 1").mkdir(parents=True)
    picture = Path(shutil.copy(next(few.iterdir()), tmp_path / "images/box 1/=a.jpg"))
    tagging("tag", tmp_path / "run", "--xmp", *ALL, images=tmp_path / "images", classes=tmp_path / "classes.txt")
    assert etree.parse(tmp_path / "run/xmp/box 1/=a.jpg.xmp").findtext(".//{*}subject/{*}Bag/{*}li") == label
    assert list(picture.parent.iterdir()) == [picture]
    assert label not in (tmp_path / "run/report.html").read_text("utf-8")


def test_python_takes_labels_and_saves_the_folder_that_the_command_writes(tagging, few, tiny_backbone, tmp_path):
    (tmp_path / "classes.txt").write_text("jug\nbowl\n")
    tags, _ = tagging("tag", tmp_path / "run", classes=tmp_path / "classes.txt")
    result = museumtag.open(images=str(few)).tag(["jug", "bowl"], backbone=str(tiny_backbone))
    assert result.to_frame()["label"].tolist() == [line["label"] for line in tags.values()]
    assert (result.save(tmp_path / "saved") / "tags.csv").read_bytes() == (tmp_path / "run/tags.csv").read_bytes()


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (("--template", "a woodcut"), 1, "has no {}"),
        (("--exclude", "Access=sacred"), 2, "--catalog"),
        (("--model", "."), 1, "its own classes"),
        (("--reviewed", "."), 1, "Add --multi"),
        (("--multi", "--reviewed", "."), 1, "has no run.json"),
        (("--images", "empty"), 1, "holds no JPEG"),
        (("--images", "broken.jpg"), 1, "None of the pictures"),
        (("--classes", "blank.txt"), 1, "blank.txt"),
    ],
)
def test_mistakes_are_named(cli, few, example, tiny_backbone, tmp_path, monkeypatch, options, code, message):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    Path("broken.jpg").write_text("no picture")
    Path("blank.txt").write_text("\n")
    usual = "--images", few, "--classes", example / "classes.txt", "--backbone", tiny_backbone
    assert message in cli("tag", *usual, *options, code=code).output
