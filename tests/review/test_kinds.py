"""Reviewing and applying audits, tags and boxes."""

from io import BytesIO

import pytest
from PIL import Image

from museumtag.catalog.changes import Change
from museumtag.ground.coco import read_boxes

SUSPECTS = "row,id,column,current,value,confidence,kind,reason,alternatives,lookalikes"
TAGS = "image,label,confidence,status,alternatives"
BOXES = "row,id,image,phrase,x,y,width,height,score,status"


def test_an_audit_changes_a_known_cell_only_when_a_person_accepts(museum):
    lines = [
        [6, "A.5", "Material", "brass", "oak", 0.99, "value", "", "[]", "7"],
        [7, "A.6", "Material", "oak", "brass", 0.99, "value", "", "[]", ""],
        [8, "A.7", "Image", "p7.png", "", 0.9, "duplicate", "", "[]", "9"],
    ]
    museum.publish("audit", "suspects.csv", SUSPECTS, lines)
    page = museum.page()
    page.decide(0, "accepted")
    assert "error" in page.decide(2, "edited", "p8.png")
    page.decide(2, "accepted")
    museum.apply("--include-unreviewed")
    assert len(museum.listed("import/changes.csv")) == 1
    page.decide(1, "edited", "oak")  # what the cell holds already
    museum.apply()
    assert museum.reviewed.catalog.column("Material").cells[4:6] == ["oak", "oak"]
    assert [(line["id"], line["old"], line["new"]) for line in museum.listed("import/changes.csv")] == [
        ("A.5", "brass", "oak")
    ]
    assert museum.listed("pictures_to_fix.csv") == [{"id": "A.7", "row": "8", "kind": "duplicate", "picture": "p7.png"}]


def test_tags_without_a_catalogue(museum):
    lines = [
        [f"p{number}.png", "jug", 0.9, status, "[]"] for number, status in enumerate(["tagged"] * 3 + ["unsure"], 1)
    ]
    museum.publish("tag", "tags.csv", TAGS, lines, catalog=None)
    page = museum.page()
    assert page.get("completions", item=0, typed="b").json["completions"] == ["bowl"]
    page.decide(0, "edited", "bowl")
    page.decide(1, "rejected")
    museum.apply("--include-unreviewed")
    assert [(line["image"], line["label"], line["state"]) for line in museum.listed("tags.csv")] == [
        ("p1.png", "bowl", "edited"),
        ("p3.png", "jug", "unreviewed"),
    ]


def test_tags_go_into_a_new_catalogue_column_from_the_page_or_from_excel(museum):
    lines = [[f"p{number}.png", "jug", 0.9, "tagged", "[]"] for number in (1, 2, 3)]
    changes = [Change(n + 1, "Shape", "jug", 0.9, "tiny 1", "2030-01-02", "unreviewed", f"A.{n}") for n in (1, 2, 3)]
    museum.publish("adapt", "tags.csv", TAGS, lines, changes, "tagged", column="Shape")
    museum.page().decide(0, "edited", "bowl")
    museum.type_in_excel({3: "accept"}, name="catalog.tagged.xlsx")
    museum.apply()
    assert museum.reviewed.catalog.column("Shape").cells[:3] == ["bowl", "jug", ""]


def test_only_accepted_boxes_become_training_data(museum):
    lines = [
        [2, "A.1", "p1.png", phrase, x, 5, 20, 30, 0.8, "found"]
        for phrase, x in [("bird", 2), ("bird", 50), ("tree", 9)]
    ]
    museum.publish("ground", "boxes.csv", BOXES, lines)
    page = museum.page()
    card = page.cards()[0]
    assert (card["size"], len(card["boxes"])) == ([80, 60], 3)
    assert Image.open(BytesIO(page.get(card["thumbnail"]).data)).width < 40
    page.decide(0, "accepted")
    page.decide(1, "rejected")
    museum.apply("--include-unreviewed")
    [(name, size, [box])] = read_boxes(museum.run)
    assert (name, size, box.phrase, box.x, box.height) == ("p1.png", (80, 60), "bird", 2, 30)
    assert [line["state"] for line in museum.listed("boxes.csv")] == ["accepted", "unreviewed"]

    lines[0][4] = 3
    museum.publish("ground", "boxes.csv", BOXES, lines)
    assert museum.page().states() == ["unreviewed", "rejected", "unreviewed"]
    museum.page().decide(0, "accepted")
    museum.apply()
    assert [box.x for box in read_boxes(museum.run)[0][2]] == [3]


def test_boxes_on_a_single_picture(museum):
    line = ["", "", "p1.png", "bird", 1, 2, 30, 40, 0.8, "found"]
    museum.publish("ground", "boxes.csv", BOXES, [line], catalog=None, images=None, image=museum.images / "p1.png")
    museum.page().decide(0, "accepted")
    museum.apply()
    assert [name for name, _, _ in read_boxes(museum.run)] == ["p1.png"]


def test_tags_follow_a_moved_folder_but_not_other_pictures_of_the_same_name(museum):
    lines = [[f"p{number}.png", "jug", 0.9, "tagged", "[]"] for number in (1, 2)]
    museum.publish("tag", "tags.csv", TAGS, lines, catalog=None)
    for item in (0, 1):
        museum.page().decide(item, "accepted")
    moved = museum.images.rename(museum.folder / "moved")
    Image.new("RGB", (500, 500)).save(moved / "p2.png")
    museum.publish("tag", "tags.csv", TAGS, lines, catalog=None, images=moved)
    assert museum.page().states() == ["accepted", "unreviewed"]


@pytest.mark.parametrize("multi, cell, conflicts", [(True, "jug; bowl", 0), (False, "", 1)])
def test_two_views_with_different_tags(museum, multi, cell, conflicts):
    Image.new("RGB", (9, 9)).save(museum.images / "back.png")
    museum.rows[0][5] += "; back.png"
    museum.save()
    lines = [["p1.png", "jug", 0.9, "tagged", "[]"], ["back.png", "bowl", 0.99, "tagged", "[]"]]
    museum.publish("tag", "tags.csv", TAGS, lines, column="Shape", multi=multi)
    museum.apply("--include-unreviewed")
    assert museum.reviewed.catalog.column("Shape").cells[0] == (cell or "jug")
    for item in (0, 1):
        museum.page().decide(item, "accepted")
    museum.apply()
    assert [line["new"] for line in museum.listed("import/changes.csv")] == [cell][conflicts:]
    assert len(museum.listed("conflicts.csv")) == conflicts


def test_a_real_tag_run_can_be_reviewed(museum, cli, tiny_backbone):
    classes = museum.folder / "classes.txt"
    classes.write_text("jug\nbowl\n")
    arguments = ["--classes", classes, "--catalog", museum.catalog, "--backbone", tiny_backbone, "--out", museum.run]
    cli("tag", "--images", museum.images, *arguments)
    page = museum.page()
    assert set(page.states()) == {"unreviewed"}
    page.decide(0, "edited", "tile")
    museum.apply()
    assert museum.reviewed.catalog.column("Tags").cells[:2] == ["tile", ""]
