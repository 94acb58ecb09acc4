import csv
import json
import subprocess
import sys
from collections import Counter, defaultdict

import pytest
from openpyxl import load_workbook
from PIL import Image

from examples import make_collection as script
from museumtag.catalog.dates import parse_period


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made-up")
    script.make_collection(folder, count=60, size=96)
    return folder


def test_the_workbook_and_the_csv_agree(folder):
    sheet = load_workbook(folder / "catalog.xlsx").active
    header, *lines = ([cell or "" for cell in line] for line in sheet.values)
    assert sheet.title == "Made-up collection"
    assert [dict(zip(header, line)) for line in lines] == read(folder / "catalog.csv")
    assert len(lines) == 60


def test_the_answers_fill_exactly_the_gaps(folder):
    records, answers = read(folder / "catalog.csv"), read(folder / "answers.csv")
    gaps = {(row, name) for row, record in enumerate(records, 2) for name in script.QUIZ_COLUMNS if not record[name]}
    assert {(int(answer["row"]), answer["column"]) for answer in answers} == gaps
    assert {answer["kind"] for answer in answers} == {"backlog", "scattered"}
    assert all(parse_period(record["Date"]) for record in records if record["Date"])


def test_descriptions_name_what_is_boxed(folder):
    coco = json.loads((folder / "boxes.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    boxed = defaultdict(Counter)
    for annotation in coco["annotations"]:
        x, y, width, height = annotation["bbox"]
        assert 0 < x < x + width < 96 and 0 < y < y + height < 96
        boxed[annotation["image_id"]][names[annotation["category_id"]]] += 1
    for image, record in zip(coco["images"], read(folder / "catalog.csv"), strict=True):
        with Image.open(folder / "images" / record["Image"]) as picture:
            assert picture.size == (image["width"], image["height"])
        if record["Description"]:
            for motif, count in boxed[image["id"]].items():
                assert f"{'a' if count == 1 else 'two'} {motif}" in record["Description"]


def test_the_seed_decides_everything(tmp_path):
    def contents(name, seed):
        script.make_collection(tmp_path / name, count=5, seed=seed, size=48)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*") if path.suffix != ".xlsx"}

    assert contents("one", 1) == contents("again", 1) != contents("other", 2)


def test_the_script_leaves_a_real_catalogue_alone(tmp_path):
    (tmp_path / "catalog.csv").write_text("mine")
    result = subprocess.run([sys.executable, script.__file__, tmp_path], capture_output=True, text=True, check=False)
    assert "name a new folder" in result.stderr
    assert (tmp_path / "catalog.csv").read_text() == "mine"
