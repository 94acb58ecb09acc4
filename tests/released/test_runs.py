"""Run folders, decisions and lists of changes written by 0.1.0 open whole."""

import json
import re
import shutil

import pytest
from openpyxl import load_workbook

from museumtag.files import read_listing

# Rows 2, 3 and 7 were decided on the page, 5 and 8 in the workbook. Row 7 has no identifier.
CHOSEN = {"2": "oak", "3": "nephrite", "5": "walnut", "7": "lapis", "8": "oak"}
REJECTED = {"4": "lapis", "6": "jade"}  # on the page, and in the workbook
FILL = ("--images", "images", "--column", "Material", "--precision", 0.5)


def changes(folder):
    return {line["row"]: line["new"] for line in read_listing(folder / "import/changes.csv")}


@pytest.mark.parametrize(
    ("run", "listing", "count"),
    [
        ("fill", "import/changes.csv", 5),
        ("fill-csv", "import/changes.csv", 1),
        ("audit", "import/changes.csv", 1),
        ("tag", "tags.csv", 2),
        ("tag-student", "tags.csv", 2),
        ("ground", "boxes.csv", 2),
    ],
)
def test_apply_writes_what_it_wrote(cli, museum, run, listing, count):
    path = museum / run / "applied" / listing
    then = list(read_listing(path))
    path.unlink()
    cli("apply", run)
    assert len(then) == count
    assert [{name: line[name] for name in then[0]} for line in read_listing(path)] == then


def test_decisions_from_the_page_and_the_workbook_reach_the_catalogue(cli, museum):
    cli("apply", "fill", "--include-unreviewed", "--out", "out")
    assert changes(museum / "out") == CHOSEN | {"9": "jade"}  # whose decision was taken back
    materials = [cell.value for cell in load_workbook("out/catalog.reviewed.xlsx").worksheets[0]["C"][1:9]]
    assert materials == ["oak", "nephrite", None, "walnut", None, "lapis", "oak", "jade"]


def test_accepted_boxes_are_exported(cli, museum):
    cli("apply", "ground", "--out", "out")
    boxes = [each["bbox"] for each in json.loads((museum / "out/boxes.coco.json").read_bytes())["annotations"]]
    assert boxes == [[12.6, 1.3, 2.1, 1.7], [33.7, 18.8, 4.3, 3.4]]


def test_a_run_opens_after_everything_has_moved(cli, museum):
    moved = museum / "elsewhere"
    moved.mkdir()
    for name in ("fill", "catalog.xlsx", "images"):
        shutil.move(name, moved)
    cli("apply", moved / "fill", "--catalog", moved / "catalog.xlsx", "--images", moved / "images", "--out", "out")
    assert changes(museum / "out") == CHOSEN


def test_a_rerun_into_the_folder_keeps_every_decision(cli, museum):
    assert "was edited" in cli("fill", "catalog.xlsx", *FILL, "--out", "fill", code=1).stderr
    cli("fill", "catalog.xlsx", *FILL, "--out", "fill", "--overwrite")
    cli("apply", "fill", "--include-unreviewed", "--out", "out")
    applied = changes(museum / "out")
    assert CHOSEN.items() <= applied.items()
    assert not REJECTED.items() & applied.items()


def test_an_untouched_run_folder_is_reused(cli, museum):
    cli("tag", "--images", "images", "--classes", "classes.txt", "--backbone", "clip", "--out", "tag")
    cli("apply", "tag")
    decided = [(line["image"], line["label"]) for line in read_listing(museum / "tag/applied/tags.csv")]
    assert decided == [("p0.png", "chair"), ("p1.png", "vase")]
    assert not (museum / "tag/kept").exists()


@pytest.mark.parametrize(
    ("copy", "unreviewed"),
    [("fill/catalog.filled.xlsx", 4), ("fill-csv/catalog.filled.csv", 7), ("fill/applied/catalog.reviewed.xlsx", 0)],
)
def test_a_copys_list_of_changes_still_tells_the_unreviewed_cells(cli, museum, copy, unreviewed):
    counted = re.findall(r"nobody has reviewed\D*(\d+)", cli("inspect", copy).output)
    assert sum(map(int, counted)) == unreviewed
