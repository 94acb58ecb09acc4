"""Audits, tags and boxes on the review page. Their suggestions are chosen here, as random weights would give none."""

from itertools import combinations

import pytest
from PIL import Image
from selenium.webdriver import Keys

from museumtag.catalog.decisions import read_decisions
from museumtag.fill.listings import SuspectLine
from museumtag.ground.boxes import Box
from museumtag.ground.coco import COCO_FILE, write_coco
from museumtag.ground.listing import BoxLine, read_box_lines

WIDTH, HEIGHT = 800, 600


def test_an_audit_shows_one_figure_and_what_was_kept(browser, museum):
    museum.audit(SuspectLine(6, "A.5", "Material", "brass", "oak", 0.94, "value", "", [("brass", 0.06)]))
    browser.review(museum.run)
    browser.press(Keys.ENTER)
    assert "94% likely to be a mistake" in browser.text(".suggestion")
    assert browser.text(".suggestion").count("%") == 1
    browser.press("r", Keys.LEFT)
    assert (browser.text(".suggestion h2"), browser.text(".suggestion .badge")) == ("brass", "Kept")
    assert not browser.all("del")
    assert "eject" not in browser.one("body").text


def test_accept_on_a_corrected_tag_keeps_the_correction(browser, museum):
    museum.tag({"p1.png": {"jug": 0.9}, "p2.png": {"jug": 0.95}})
    browser.review(museum.run)
    browser.search("A.1")
    browser.press(Keys.ESCAPE, "e", "bo", Keys.TAB, Keys.ENTER, Keys.LEFT, "a")
    assert browser.saved() == {("p1.png", ""): ("edited", "bowl")}
    browser.press("o")
    browser.click(browser.button("tagged"))
    browser.press(Keys.ENTER)
    assert browser.saved() == {("p1.png", ""): ("edited", "bowl"), ("p2.png", ""): ("accepted", "jug")}


def test_several_tags_on_a_picture_are_reviewed_term_by_term(browser, museum):
    given = {"p1.png": {"tree": 0.6, "horse": 0.9}, "p2.png": {"tree": 0.9, "horse": 0.3}, "p3.png": {"tree": 0.8}}
    museum.tag(given, multi=True)
    browser.review(museum.run)
    browser.click(browser.button("tagged"))
    assert (browser.text(".heading h2"), browser.texts(".tile .name")) == ("tree", ["p1.png", "p3.png", "p2.png"])
    browser.press(Keys.SPACE, Keys.ENTER, "n")
    assert (browser.text(".heading h2"), browser.texts(".tile .name")) == ("horse", ["p1.png"])
    browser.click(".tile .name")
    browser.press("b", "river", Keys.ENTER)
    assert browser.texts(".sibling .value") == ["tree", "horse", "river"]
    assert {cell: state for cell, (state, _) in browser.saved().items()} == {
        ("p1.png", "tree"): "rejected",
        ("p1.png", "river"): "edited",
        ("p2.png", "tree"): "accepted",
        ("p3.png", "tree"): "accepted",
    }


def open_boxes(browser, museum, *boxes, scale=1):
    lines = [BoxLine("p1.png", (WIDTH, HEIGHT), Box(*box, 0.8, True, 0.9, True), 2, "A.1") for box in boxes]
    Image.new("RGB", (WIDTH, HEIGHT)).save(museum.images / "p1.png")
    museum.ground(*lines)
    Image.new("RGB", (WIDTH * scale, HEIGHT * scale)).save(museum.images / "p1.png")
    browser.review(museum.run)
    browser.search("p1.png")
    browser.press(Keys.ESCAPE)


def drag(browser, start, end):
    """From one point of the picture to another, in its own pixels."""
    frame = browser.one(".boxes")
    scale = frame.size["width"] / WIDTH
    (x, y), (to_x, to_y) = (((x - WIDTH / 2) * scale, (y - HEIGHT / 2) * scale) for x, y in (start, end))
    hand = browser.hand().move_to_element_with_offset(frame, x, y).click_and_hold()
    browser.do(hand.move_to_element_with_offset(frame, to_x, to_y).release())


def applied(museum):
    museum.cli("apply", museum.run)
    boxes = [line.box for line in read_box_lines(museum.applied / "boxes.csv")]
    return {box.phrase: pytest.approx((box.x, box.y, box.width, box.height), abs=3) for box in boxes}


def test_boxes_sit_right_on_a_picture_that_has_grown(browser, museum):
    open_boxes(browser, museum, ("bird", 400, 150, 200, 300), scale=2)
    frame, box = browser.one(".boxes").rect, browser.one(".box").rect
    assert frame["width"] / frame["height"] == pytest.approx(WIDTH / HEIGHT, abs=0.01)
    place = (box["x"] - frame["x"], box["y"] - frame["y"], box["width"], box["height"])
    assert [edge * WIDTH / frame["width"] for edge in place] == pytest.approx([400, 150, 200, 300], abs=2)


def test_boxes_are_moved_resized_renamed_and_added_by_mouse(browser, museum):
    open_boxes(browser, museum, ("bird", 100, 100, 200, 200), ("tree", 500, 100, 100, 100))
    drag(browser, (200, 200), (250, 300))
    drag(browser, (350, 400), (400, 500))
    assert read_decisions(museum.run) == []
    browser.press("heron")
    browser.click(browser.button("save"))
    drag(browser, (700, 500), (600, 400))
    browser.press("nest", Keys.ENTER)
    drag(browser, (200, 300), (200, 300))
    assert browser.text(".suggestion h2") == "heron"
    assert applied(museum) == {
        "heron": (150, 200, 250, 300),
        "nest": (600, 400, 100, 100),
        "tree": (500, 100, 100, 100),
    }


def test_boxes_are_moved_resized_and_added_by_keyboard(browser, museum):
    open_boxes(browser, museum, ("bird", 100, 100, 200, 200))
    browser.press("m", Keys.RIGHT * 5, Keys.UP * 5)
    browser.press_with(Keys.SHIFT, Keys.DOWN * 5)
    browser.press(Keys.ENTER, Keys.LEFT, "a", Keys.LEFT, "b", "nest")
    browser.press_with(Keys.SHIFT, Keys.TAB)
    browser.press(Keys.LEFT * 5, Keys.ENTER)
    assert applied(museum) == {"bird": (140, 70, 200, 230), "nest": (240, 210, 240, 180)}


def test_labels_cover_no_other_label(browser, museum):
    phrases = ["saint", "a long red cloak", "halo", "book", "figure", "beard"]
    open_boxes(browser, museum, *((phrase, 2 * at, 2 * at, 300, 300) for at, phrase in enumerate(phrases)))
    labels = browser.all(".box-label")
    assert [label.text for label in labels] == phrases
    for one, other in combinations([label.rect for label in labels], 2):
        apart = [
            one[start] + one[length] <= other[start] + 1 or other[start] + other[length] <= one[start] + 1
            for start, length in (("x", "width"), ("y", "height"))
        ]
        assert any(apart)


def test_a_box_can_be_drawn_on_a_picture_that_has_none(browser, museum):
    Image.new("RGB", (WIDTH, HEIGHT)).save(museum.images / "p2.png")
    museum.ground()
    write_coco(museum.run / COCO_FILE, [("p2.png", (WIDTH, HEIGHT), [])])
    browser.review(museum.run)
    browser.click(browser.button("bare"))
    drag(browser, (100, 100), (300, 400))
    browser.press("nest", Keys.ENTER)
    assert browser.texts(".box-label") == ["nest"]
    assert applied(museum)["nest"] == (100, 100, 200, 300)
