import csv
import json
import random
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from PIL import Image

import museumtag
from museumtag.api.applying import page_routes, reviewed_run
from museumtag.files import read_listing
from museumtag.fill.drafts import DRAFT
from museumtag.fill.sources import pictured, recognition
from museumtag.fill.sources.recognition import MATERIAL, TECHNIQUE, TYPE, Recogniser
from museumtag.models import subjects
from museumtag.terms.thesaurus import load_thesaurus

HEADER = ["Image", "Object type", "Material", "Technique", "Subject"]
NAMES = ["=1+1.png", "a; b.png", "shelf/front.png", "shelf two/front.png", *(f"IMG_{n:02}.png" for n in range(8))]
TERMS = """facet,en,broader,implies,usually,pictured
object type,vessel,,,,
object type,jug,vessel,,material: ceramic,jug
object type,vase,vessel,,material: ceramic,vase
object type,etching,,material: paper|technique: etching,,etching
material,ceramic,,,,clay thing
material,paper,,,,sheet
technique,etching,,,,etched lines
technique,glazing,,,material: ceramic,shiny coat
subject,animal,,,,animal
subject,horse,animal,,,horse
subject,tree,,,,tree
subject,vase,,,,vase
"""


def photograph(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGB", (6, 4), random.Random(seed).randbytes(72)).resize((60, 40)).save(path)


def rows(workbook):
    header, *lines = openpyxl.load_workbook(workbook).worksheets[0].values
    return {line[0]: dict(zip(header, line)) for line in lines}


def cells(folder):
    return {(line["id"], line["column"]): line for line in read_listing(folder / "suggestions.csv")}


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    path.write_text(TERMS)
    return path


@pytest.fixture
def collector(tmp_path, cli, tiny_backbone, terms, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        photograph(tmp_path / "photos" / name, name)

    def draft(*more, images="photos", code=0):
        return cli("draft", images, "--backbone", tiny_backbone, "--terms", terms, *more, code=code)

    folder = tmp_path / "photos-draft"
    return SimpleNamespace(draft=draft, folder=folder, workbook=folder / "catalog.xlsx", photos=tmp_path / "photos")


def test_each_picture_gets_a_row_a_thumbnail_and_marked_drafts(collector):
    (collector.photos / "broken.jpg").write_text("not a picture")
    said = collector.draft().output
    sheet, listed = openpyxl.load_workbook(collector.workbook).worksheets[0], cells(collector.folder)
    assert [cell.value for cell in sheet[1]][:5] == HEADER
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        (n, "s") for n in sorted([*NAMES, "broken.jpg"])
    ]
    assert {line["status"] for line in listed.values()} == {"suggested"}
    assert max(float(line["confidence"]) for line in listed.values()) < 0.8
    assert "nothing vouches" in said and "%" not in said
    for name, *drafts in sheet.iter_rows(min_row=2, max_col=5):
        assert any(cell.value for cell in drafts) == (name.value != "broken.jpg")
        for heading, cell in zip(HEADER[1:], drafts):
            line = listed[name.value, heading]
            assert cell.value == (line["value"] if line["reason"] == DRAFT else None)
            assert (cell.fill.fgColor.rgb == "FFFFF2CC") == bool(cell.value)

    # What a spreadsheet needs in order to sort a picture with its row.
    anchors = [image.anchor for image in sheet._images]
    assert sheet.auto_filter.ref == "A1:F14"
    assert {sheet.cell(each._from.row + 1, 1).value for each in anchors} == set(NAMES)
    for each in anchors:
        assert (each.editAs, each.to.row, each.to.col) == ("twoCell", each._from.row, 5)
        assert each.to.rowOff / 12700 < sheet.row_dimensions[each.to.row + 1].height


def test_answers_and_new_pictures_are_taken_in_by_the_same_command(collector):
    collector.draft()
    questions = list(read_listing(collector.folder / "questions.csv"))
    assert questions and "Subject" not in {line["column"] for line in questions}
    questions[0]["answer"] = "my own word"
    with (collector.folder / "questions.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(questions[0]))
        writer.writeheader()
        writer.writerows(questions)
    photograph(collector.photos / "0 first.png", 0)  # every row moves down
    collector.draft()
    drafted, name, column = rows(collector.workbook), questions[0]["id"], questions[0]["column"]
    assert set(drafted) == {*NAMES, "0 first.png"}
    assert drafted[name][column] == "my own word"
    assert [cell for cell, line in cells(collector.folder).items() if line["status"] == "answered"] == [(name, column)]


def test_what_she_types_in_the_workbook_outlasts_apply_and_a_rerun(collector, cli):
    collector.draft()
    book = openpyxl.load_workbook(collector.workbook)
    sheet = book.worksheets[0]
    sheet["B2"], sheet["C3"], sheet["G1"], sheet["G4"] = "tankard", None, "Price", 12.5
    first, second, third = (sheet.cell(row, 1).value for row in (2, 3, 4))
    book.save(collector.workbook)

    cli("apply", collector.folder)
    reviewed = collector.folder / "applied" / "catalog.reviewed.xlsx"
    kept = {(name, column): value for name, row in rows(reviewed).items() for column, value in row.items() if value}
    assert {cell: value for cell, value in kept.items() if cell[1] != "Image"} == {
        (first, "Object type"): "tankard",
        (third, "Price"): 12.5,
    }
    assert sum(name.startswith("xl/media/") for name in zipfile.ZipFile(reviewed).namelist()) == len(NAMES)
    cli("apply", collector.folder, "--include-unreviewed")
    assert [name for name, row in rows(reviewed).items() if not row["Material"]] == [second]

    assert "--overwrite" in collector.draft(code=1).output
    for options in (["--overwrite"], []):
        collector.draft(*options)
        drafted = rows(collector.workbook)
        assert drafted[first]["Object type"] == "tankard"
        assert drafted[second]["Material"] is None
        assert drafted[third]["Price"] == 12.5


def test_the_review_page_shows_drafts_and_takes_answers_in(collector):
    collector.draft("--questions", 3)
    routes = page_routes(reviewed_run(collector.folder))
    stages = {stage["name"]: stage for stage in routes.overview({})["stages"]}
    assert stages["drafts"]["view"] == "grid" and "written" not in stages
    asked = routes.session.items[0]
    routes.decide({}, [{"item": 0, "shown": ["unreviewed", "", None], "state": "edited", "value": "my own word"}])
    routes.answers({}, None)
    assert routes.overview({})["bought"]["answers"] == 1
    assert rows(collector.workbook)[asked.subject.id][asked.column] == "my own word"
    assert json.loads((collector.folder / "run.json").read_bytes())["command"] == "draft"


def test_decisions_follow_moved_pictures_and_not_their_namesakes(collector, tmp_path):
    collector.draft()
    routes = page_routes(reviewed_run(collector.folder))
    place, item = next(each for each in enumerate(routes.session.items) if each[1].subject.id == "IMG_03.png")
    routes.decide({}, [{"item": place, "shown": ["unreviewed", "", None], "state": "edited", "value": "my own word"}])
    shutil.move(collector.photos, tmp_path / "moved")
    collector.draft("--out", collector.folder, images="moved")
    assert rows(collector.workbook)["IMG_03.png"][item.column] == "my own word"
    (tmp_path / "other").mkdir()
    Image.new("RGB", (40, 60)).save(tmp_path / "other" / "IMG_03.png")
    collector.draft("--out", collector.folder, images="other")
    assert rows(collector.workbook)["IMG_03.png"][item.column] != "my own word"


def test_a_run_folder_among_the_pictures_adds_no_rows(collector):
    for _ in range(2):
        collector.draft("--out", collector.photos)
    assert set(rows(collector.photos / "catalog.xlsx")) == set(NAMES)


@pytest.mark.parametrize(("file", "cause"), [("notes.txt", "holds no JPEG"), ("broken.jpg", "could be read")])
def test_a_folder_without_pictures_is_refused_and_nothing_is_left(collector, tmp_path, file, cause):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / file).write_text("words")
    assert cause in collector.draft(images="bad", code=1).output
    assert not (tmp_path / "bad-draft").exists()


def test_from_python_with_the_built_in_terms(collector, tiny_backbone, example, tmp_path):
    drafted = museumtag.open(images=collector.photos).draft(backbone=tiny_backbone)
    frame = drafted.to_frame()
    assert set(frame["id"]) == set(NAMES) and set(frame["column"]) == set(HEADER[1:])
    assert all(load_thesaurus().get(MATERIAL, value) for value in frame.query("column == 'Material'")["value"])
    assert set(rows(drafted.save(tmp_path / "saved") / "catalog.xlsx")) == set(NAMES)
    with pytest.raises(museumtag.MuseumtagError, match="use `fill`"):
        museumtag.open(example / "catalog.xlsx").draft()
    with pytest.raises(museumtag.MuseumtagError, match="not a folder"):
        museumtag.open(images=collector.photos / "IMG_00.png").draft()


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"jug": 9, "shiny coat": 5}, ("jug", "ceramic", "glazing")),
        ({"jug": 9, "vase": 9, "etching": 8, "clay thing": 1, "shiny coat": 5}, ("vessel", "ceramic", "glazing")),
        ({"etching": 9, "clay thing": 1, "shiny coat": 5}, ("etching", "paper", "etching")),
    ],
)
def test_the_narrowest_likely_terms_are_chosen_and_make_sense_together(terms, monkeypatch, scores, expected):
    thesaurus = load_thesaurus(terms)
    phrases = sorted({phrase for facet in recognition.THINGS for phrase, _ in thesaurus.pictured(facet)})
    one_hot = lambda backbone, texts: np.array([[text.endswith(each) for each in phrases] for text in texts], "f")  # noqa: E731
    monkeypatch.setattr(recognition, "embed_texts", one_hot)
    picture = np.array([[scores.get(phrase, 0) for phrase in phrases]], np.float32)
    recognise = Recogniser(thesaurus, SimpleNamespace(logit_scale=1), picture, np.arange(1))
    chances = recognise(picture)
    chosen = [
        recognise.terms[facet].concepts[recognise.terms[facet].narrowest_likely(chances[facet])[0][0]].label
        for facet in (TYPE, MATERIAL, TECHNIQUE)
    ]
    assert tuple(chosen) == expected


def test_an_empty_subject_column_gets_each_likely_subject_in_its_narrowest_term(collector, monkeypatch):
    def score(backbone, pictures, names, rivals):
        chances = {"horse": 0.5, "animal": 0.9, "tree": subjects.THRESHOLD + 0.05, "vase": subjects.THRESHOLD - 0.05}
        return SimpleNamespace(probabilities=np.array([[chances[each[0]] for each in names]] * len(pictures), "f"))

    monkeypatch.setattr(pictured, "score_subjects", score)
    collector.draft()
    assert {row["Subject"] for row in rows(collector.workbook).values()} == {"horse; tree"}


def test_terms_without_phrases_for_some_columns_leave_those_blank(collector, tmp_path):
    (tmp_path / "few.csv").write_text("facet,en,pictured\nmaterial,oak,oak table\n")
    collector.draft("--terms", "few.csv")
    assert {tuple(row.values())[1:5] for row in rows(collector.workbook).values()} == {(None, "oak", None, None)}
