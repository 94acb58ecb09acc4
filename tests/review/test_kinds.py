"""Reviewing and applying audits, tags and boxes."""

import json
import shutil
from io import BytesIO

import pytest
from openpyxl import load_workbook
from PIL import Image

from museumtag.catalog.decisions import FILE
from museumtag.fill.listings import SuspectLine
from museumtag.ground.boxes import Box
from museumtag.ground.coco import COCO_FILE, read_boxes, write_coco
from museumtag.ground.listing import BoxLine
from museumtag.review.taking import decided_boxes, take_tag_decisions

JUGS = {f"p{number}.png": {"jug": 0.9} for number in (1, 2, 3)}
SUBJECTS = {"p1.png": {"horse": 0.9, "river": 0.8, "boat": 0.3}, "p2.png": {"horse": 0.7}}


def test_an_audit_changes_a_known_cell_only_when_a_person_accepts(museum):
    museum.audit(
        SuspectLine(6, "A.5", "Material", "brass", "oak", 0.94, "value", "", [("elm", 0.1), ("brass", 0.06)]),
        SuspectLine(7, "A.6", "Material", "oak", "brass", 0.99, "value"),
        SuspectLine(8, "A.7", "", "p7.png", "", 0.9, "duplicate", "", [], [9]),
    )
    page = museum.page()
    assert page.card(0)["items"][0]["alternatives"] == [["elm", 0.1]]
    assert page.get(page.card(2)["items"][0]["twin"]).status_code == 200
    page.decide(0, "accepted")
    assert "error" in page.decide(2, "edited", "p8.png")
    page.decide(2, "accepted")
    museum.apply("--include-unreviewed")
    assert museum.imported() == {"A.5": "oak"}
    assert page.decide(1, "edited", "oak")["standings"][0][0] == "rejected"  # what the cell holds already
    museum.apply()
    assert "Kept" in museum.result.output
    assert museum.reviewed.catalog.column("Material").cells[4:6] == ["oak", "oak"]
    assert [(line["old"], line["new"]) for line in museum.listed("import/changes.csv")] == [("brass", "oak")]
    assert museum.listed("pictures_to_fix.csv") == [{"id": "A.7", "row": "8", "kind": "duplicate", "picture": "p7.png"}]


def store_as_released(museum, source, *decisions):
    keys = "id", "mark", "column", "state", "seen", "value"
    lines = [{"format_version": 1, "decisions": [dict(zip(keys, each), source=str(source))]} for each in decisions]
    (museum.run / FILE).write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_a_released_decision_on_a_misplaced_picture(museum):
    museum.audit(SuspectLine(8, "A.7", "", "p7.png", "", 0.9, "picture"))
    store_as_released(museum, museum.catalog, ("A.7", "", "(picture)", "accepted", "", ""))
    assert museum.page().states() == ["accepted"]


def tagged(museum):
    return [(line["image"], line["label"], line["state"]) for line in museum.listed("tags.csv")]


def test_tags_without_a_catalogue(museum):
    museum.tag(JUGS | {"p4.png": {"jug": 0.3}}, catalog=None, xmp=True)
    page = museum.page()
    assert page.get("terms").json["terms"] == ["jug", "bowl", "tile"]
    page.decide(0, "edited", "Bowl")
    page.decide(1, "rejected")
    museum.apply("--include-unreviewed")
    assert tagged(museum) == [("p1.png", "bowl", "edited"), ("p3.png", "jug", "unreviewed")]
    assert sorted(path.name for path in museum.applied.glob("xmp/*")) == ["p1.png.xmp", "p3.png.xmp"]
    assert ">bowl<" in (museum.applied / "xmp/p1.png.xmp").read_text("utf-8")
    assert take_tag_decisions(museum.run) == {"p1.png": {"jug": False, "bowl": True}, "p2.png": {"jug": False}}


def test_tags_go_into_a_new_catalogue_column_from_the_page_or_from_excel(museum):
    museum.tag(JUGS | {"p4.png": {"jug": 0.3}}, column="Shape")
    page = museum.page()
    assert [tile["name"] for tile in page.tiles(search="a.2")] == ["p2.png"]
    page.decide(0, "edited", "bowl")
    museum.type_in_excel({3: "accept"}, name="catalog.tagged.xlsx")
    workbook = load_workbook(museum.run / "catalog.tagged.xlsx")
    workbook.worksheets[0]["G5"] = "tile"
    workbook.save(museum.run / "catalog.tagged.xlsx")
    museum.apply()
    assert museum.reviewed.catalog.column("Shape").cells[:4] == ["bowl", "jug", "", "tile"]


def test_tags_follow_a_moved_folder_but_not_other_pictures_of_the_same_name(museum):
    museum.tag(JUGS, catalog=None)
    for item in (0, 1):
        museum.page().decide(item, "accepted")
    moved = museum.images.rename(museum.folder / "moved")
    Image.new("RGB", (500, 500)).save(moved / "p2.png")
    assert take_tag_decisions(museum.run, images=moved) == {"p1.png": {"jug": True}}
    museum.tag(JUGS, catalog=None, images=moved)
    assert museum.page().states() == ["accepted", "unreviewed", "unreviewed"]


def test_the_pictures_of_a_row_excluded_since_are_left_out(museum):
    Image.new("RGB", (9, 9)).save(museum.images / "loose.png")
    museum.tag(JUGS | {"loose.png": {"jug": 0.9}})
    museum.page().decide(2, "accepted")
    museum.apply("--include-unreviewed", "--exclude", "Access=sacred")
    assert [image for image, *_ in tagged(museum)] == ["loose.png", "p1.png", "p2.png"]
    assert not museum.listed("conflicts.csv")


@pytest.mark.parametrize(("multi", "cell", "conflicts"), [(True, "jug; bowl", 0), (False, None, 1)])
def test_two_views_with_different_tags(museum, multi, cell, conflicts):
    Image.new("RGB", (9, 9)).save(museum.images / "back.png")
    museum.rows[0][5] += "; back.png"
    museum.save()
    museum.tag({"p1.png": {"jug": 0.9}, "back.png": {"bowl": 0.99}}, column="Shape", multi=multi)
    museum.apply("--include-unreviewed")
    assert museum.imported().get("A.1") == cell
    for item in (0, 1):
        museum.page().decide(item, "accepted")
    museum.apply()
    assert (museum.imported().get("A.1"), len(museum.listed("conflicts.csv"))) == (cell, conflicts)


def test_several_tags_are_reviewed_term_by_term(museum):
    museum.tag(SUBJECTS, column="Subject", multi=True)
    page = museum.page()
    assert [tile["name"] for tile in page.tiles(value="horse")] == ["p1.png", "p2.png"]
    page.decide(0, "rejected")
    assert page.post("add", {"item": 0, "value": "Boat"}).json["value"] == "boat"
    page.post("add", {"item": 3, "value": "cart"})
    assert museum.page().states() == ["rejected", "unreviewed", "accepted", "unreviewed", "edited"]
    museum.apply("--include-unreviewed")
    assert museum.imported() == {"A.1": "tree; boat; river", "A.2": "star; bird; cart; horse"}
    assert take_tag_decisions(museum.run) == {"p1.png": {"horse": False, "boat": True}, "p2.png": {"cart": True}}


def test_a_keyword_cell_edited_in_excel_decides_each_term(museum):
    museum.tag(SUBJECTS, column="Subject", multi=True)
    workbook = load_workbook(museum.run / "catalog.tagged.xlsx")
    assert workbook.worksheets[0]["D2"].value == "tree; horse; river"
    workbook.worksheets[0]["D2"] = "tree;river; cart"
    workbook.save(museum.run / "catalog.tagged.xlsx")
    assert take_tag_decisions(museum.run) == {"p1.png": {"horse": False, "river": True, "cart": True}}
    museum.apply()
    assert museum.imported() == {"A.1": "tree; river; cart"}
    workbook.worksheets[0]["D2"] = "river"
    workbook.save(museum.run / "catalog.tagged.xlsx")
    museum.apply()
    assert "removes “tree”" in museum.listed("conflicts.csv")[0]["reason"]


def test_released_decisions_on_several_tags_become_one_a_term(museum):
    museum.tag(SUBJECTS, catalog=None, multi=True)
    store_as_released(
        museum,
        museum.images,
        ("p1.png", "", "", "edited", "horse; river", "river; cart"),
        ("p2.png", "", "", "edited", "horse", "dog"),
        ("p2.png", "", "", "unreviewed", "horse", ""),
    )
    assert take_tag_decisions(museum.run) == {"p1.png": {"horse": False, "river": True, "cart": True}}


def box(phrase, x, sure=False, canvas=""):
    return BoxLine(
        "p1.png", (80, 60), Box(phrase, x, 6, 20, 30, 0.8, True, 0.9 if sure else 0.4, sure), 2, "A.1", canvas
    )


def learned(museum):
    return [
        (size, box.phrase, box.x, box.width)
        for _, size, boxes in read_boxes(museum.applied / COCO_FILE)
        for box in boxes
    ]


def test_sure_and_accepted_boxes_are_exported_and_only_accepted_ones_are_learned_from(museum):
    canvas = "https://museum.invalid/canvas/1"
    boxes = [("bird", 2, False), ("bird", 50, True), ("tree", 9, True), ("star", 30, False)]
    museum.ground(*(box(*each, canvas) for each in boxes), crops=True)
    page = museum.page()
    assert len(page.card(0)["items"]) == 4
    assert Image.open(BytesIO(page.get(page.tiles()[0]["thumbnail"]).data)).width < 40
    page.decide(0, "accepted")
    page.decide(1, "rejected")
    museum.apply()
    assert learned(museum) == [((80, 60), "bird", 2, 20)]
    assert [(line["phrase"], line["state"]) for line in museum.listed("boxes.csv")] == [
        ("bird", "accepted"),
        ("tree", "unreviewed"),
    ]
    assert [[line.box.x for line in lines] for lines in decided_boxes(museum.run)] == [[2], [50]]
    annotations = json.loads((museum.applied / "annotations.json").read_bytes())["items"]
    assert [each["target"] for each in annotations] == [f"{canvas}#xywh={x},6,20,30" for x in (2, 9)]
    assert len(list(museum.applied.glob("crops/*"))) == 2


def test_boxes_can_be_moved_renamed_and_added(museum):
    museum.ground(box("bird", 8), box("tree", 40))
    page = museum.page()
    assert page.decide(0, "edited", "bird", box=page.tiles()[0]["box"])["standings"] == [["accepted", "bird", None]]
    moved = [0.25, 0.1, 0.5, 0.5]
    assert page.decide(0, "edited", "bird", box=moved)["standings"] == [["edited", "bird", moved]]
    page.decide(1, "edited", "bush")
    page.post("add", {"item": 0, "value": "nest", "box": [0.75, 0, 0.5, 0.5]})
    assert "error" in page.post("add", {"item": 0, "value": "egg", "box": [2, 2, 1, 1]}).json
    museum.apply()
    assert sorted(each[1:] for each in learned(museum)) == [("bird", 20, 40), ("bush", 40, 20), ("nest", 60, 20)]


def test_a_box_accepted_in_an_earlier_run_can_be_seen_and_withdrawn(museum):
    museum.ground(box("bird", 2), box("tree", 40))
    for item in (0, 1):
        museum.page().decide(item, "accepted")
    museum.ground(box("bird", 3))
    page = museum.page()
    assert [(tile["value"], tile["status"]) for tile in page.tiles()[1:]] == [
        ("bird", "Earlier run"),
        ("tree", "Earlier run"),
    ]
    page.decide(0, "accepted")
    page.decide(2, "rejected")
    museum.apply()
    assert [each[1:3] for each in learned(museum)] == [("bird", 3)]


def test_boxes_keep_their_place_on_a_picture_of_another_size(museum):
    museum.ground(box("bird", 8))
    museum.page().decide(0, "accepted")
    Image.new("RGB", (160, 120)).save(museum.images / "p1.png")
    assert museum.page().tiles()[0]["box"] == [0.1, 0.1, 0.25, 0.5]
    museum.apply()
    assert learned(museum) == [((160, 120), "bird", 16, 40)]


def test_boxes_on_a_single_picture(museum):
    museum.ground(box("bird", 1), catalog=None, images=None, image=museum.images / "p1.png")
    museum.page().decide(0, "accepted")
    museum.apply()
    assert [name for name, _, _ in read_boxes(museum.applied / COCO_FILE)] == ["p1.png"]


def test_a_box_can_be_drawn_on_a_picture_that_got_none(museum):
    museum.ground(box("bird", 1))
    write_coco(museum.run / COCO_FILE, [(name, (80, 60), []) for name in ("p1.png", "p2.png")])
    page = museum.page()
    page.post("add", {"item": 1, "value": "star", "box": [0.5, 0.5, 0.25, 0.25]})
    page.decide(1, "none")
    museum.apply()
    assert learned(museum) == [((80, 60), "star", 40, 20)]
    shutil.rmtree(museum.images)
    assert [(line.image, line.size, line.box.x) for line in decided_boxes(museum.run)[0]] == [("p2.png", (80, 60), 40)]
