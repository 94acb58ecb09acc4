"""Each kind of run, from the job itself through the page to `apply`."""

import csv
import json
import random

import pytest
from lxml import html
from openpyxl import load_workbook

from museumtag.files import read_listing
from museumtag.ground.coco import read_boxes

MARKUP = "</script><script>alert(1)</script>"
KINDS = {"Oak": "Chair", "Brass": "Bell", MARKUP: "Plaque"}


@pytest.fixture
def larger(museum):
    """120 objects whose type tells their material. The first 30 have none, and the last has a wrong one."""
    chance = random.Random(0)
    museum.header, museum.rows = ["Accession number", "Title", "Material", "Object type", "Access"], []
    for number in range(1, 121):
        material = chance.choice(list(KINDS))
        stated = "" if number <= 30 else material if number < 120 else next(m for m in KINDS if m != material)
        access = "sacred" if number == 7 else "open"
        museum.rows.append([f"{1900 + number}.1", f"Gift of the year {number}", stated, KINDS[material], access])
    museum.save()
    return museum


def fill(museum, *more):
    museum.cli("fill", museum.catalog, "--column", "Material", "--out", museum.run, *more)
    return {int(line["row"]): line for line in read_listing(museum.run / "suggestions.csv")}


def test_answers_in_the_file_and_on_the_page_reach_the_copy_and_the_import_files(larger):
    for row in larger.rows[:30]:
        row[3] = "Vessel"  # unlike every known object, so the run asks
    larger.save()
    fill(larger, "--questions", 4)
    first = [int(line["row"]) for line in read_listing(larger.run / "questions.csv")]
    larger.answer(dict(zip(first, ["oak", "none", "Pewter"])))
    lines = fill(larger, "--questions", 4)
    assert [(lines[row]["status"], lines[row]["value"]) for row in first[:3]] == [
        ("answered", "Oak"),
        ("answered", ""),
        ("answered", "Pewter"),
    ]
    page = larger.page()
    asked = page.tiles(stage="questions")
    assert asked
    assert not {tile["name"] for tile in asked} & {lines[row]["id"] for row in first}
    page.decide(asked[0]["item"], "edited", "tin")
    edition = page.routes.edition
    assert page.post("answers", {}).json["edition"] != edition
    assert page.get("overview").json["bought"]["answers"] == 1
    answers = {lines[first[0]]["id"]: "Oak", lines[first[2]]["id"]: "Pewter", asked[0]["name"]: "tin"}
    copy = load_workbook(larger.run / "catalog.filled.xlsx").worksheets[0]
    assert answers.items() <= {line[0]: line[2] for line in copy.values}.items()
    larger.apply()
    assert larger.imported() == answers


def test_a_rerun_heeds_rejections_in_the_workbook_and_on_a_row_without_an_identifier(larger):
    larger.rows[1][0] = ""
    larger.save()
    before = fill(larger, "--precision", 0.8)
    assert before[2]["status"] == before[3]["status"] == "filled"
    larger.type_in_excel({2: "reject"})
    page = larger.page()
    page.decide(next(tile["item"] for tile in page.tiles() if tile["name"] == "Row 3"), "rejected")
    after = fill(larger, "--precision", 0.8, "--overwrite")
    for row in (2, 3):
        assert (after[row]["status"], after[row]["value"]) != ("filled", before[row]["value"])


def test_the_fill_report_keeps_markup_as_text_and_excluded_rows_out(larger):
    fill(larger, "--exclude", "Access=sacred", "--precision", 0.8)
    larger.apply("--include-unreviewed")
    for folder in (larger.run, larger.applied):
        page = html.fromstring((folder / "report.html").read_text("utf-8"))
        assert len(page.xpath("//script")) == 2
        data = json.dumps(json.loads(page.get_element_by_id("page-data").text))
        assert (MARKUP in data, "1906.1" in data, "1907.1" in data) == (True, True, False)


def test_an_audit(larger):
    larger.cli("audit", larger.catalog, "--column", "Material", "--out", larger.run)
    page = larger.page()
    [suspect] = page.tiles(search="2020.1")
    assert (suspect["old"], KINDS[suspect["value"]]) == tuple(larger.rows[-1][2:4])
    page.decide(suspect["item"], "accepted")
    larger.apply()
    assert larger.imported() == {"2020.1": suspect["value"]}


@pytest.mark.parametrize("multi", [[], ["--multi"]])
def test_tags(museum, tiny_backbone, multi):
    classes = museum.folder / "classes.txt"
    classes.write_text("jug\nbowl\n")
    options = "--classes", classes, "--catalog", museum.catalog, "--backbone", tiny_backbone, "--out", museum.run
    museum.cli("tag", "--images", museum.images, *options, "--xmp", *multi)
    workbook = load_workbook(museum.run / "catalog.tagged.xlsx")
    written = {line[0]: line[6] for line in list(workbook.worksheets[0].values)[1:] if line[6:] and line[6]}
    workbook.save(museum.run / "catalog.tagged.xlsx")
    page = museum.page()
    assert set(page.states()) == {"unreviewed"}
    museum.apply("--include-unreviewed")
    assert museum.imported() == written
    page.decide(page.tiles(search="A.1")[0]["item"], "edited", "tile")
    museum.apply()
    assert museum.imported() == {"A.1": "tile"}
    assert [path.name for path in museum.applied.glob("xmp/*")] == ["p1.png.xmp"]


def test_boxes(museum, tiny_backbone, tiny_detector):
    with (museum.folder / "one.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["Number", "Description", "Image"], ["A.1", "A bird in a tree.", "p1.png"]])
    models = "--backbone", tiny_backbone, "--model", tiny_detector, "--text-column", "Description"
    museum.cli("ground", museum.folder / "one.csv", "--images", museum.images, *models, "--out", museum.run)
    page = museum.page()
    page.decide(0, "edited", "nest", box=[0.1, 0.1, 0.5, 0.5])
    museum.apply()
    [(name, size, [box])] = read_boxes(museum.applied / "boxes.coco.json")
    assert (name, size, box.phrase, box.x, box.height) == ("p1.png", (80, 60), "nest", 8, 30)
