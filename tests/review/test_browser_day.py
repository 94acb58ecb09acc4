"""A day's work on a `fill` run: the overview, questions, keeping her place, search, and small or dark screens."""

import shlex
import subprocess
import sys
from collections import Counter

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from museumtag.files import read_listing
from tests.review.browser import LONG, MARKUP


def test_the_overview_leads_to_the_questions_and_then_the_written_cells(page):
    leads = [button.get_attribute("data-focus") for button in page.all(".overview .actions button")]
    assert leads[:2] == ["questions", "written"]
    assert page.one(".overview .primary") == page.button("questions")
    page.click(page.button("written"))
    page.press(Keys.ENTER, "o")
    assert page.text("#progress") == f"{len(page.saved())} accepted"


def test_the_command_on_the_page_applies_to_the_export_that_was_reviewed(browser, museum):
    museum.fill()
    museum.rows[0][1] = "Renamed carving 1"
    museum.save("newer export.xlsx")
    command = [sys.executable, "-m", "museumtag", "review", museum.run, "--catalog", museum.catalog]
    with subprocess.Popen([*command, "--no-browser", "--quiet"], stdout=subprocess.PIPE, text=True) as server:
        try:
            browser.open(server.stdout.readline().strip())
            browser.click(browser.button("written"))
            browser.press(Keys.ENTER, "o")
        finally:
            server.kill()
    program, verb, folder, *options = shlex.split(browser.text(".overview .command"))
    assert (program, verb, folder) == ("museumtag", "apply", str(museum.run))
    assert museum.apply(*options) == ["oak", "oak", "", ""]
    assert museum.reviewed.catalog.column("Title").cells[0] == "Renamed carving 1"


def test_answers_are_taken_in_and_the_next_questions_follow(page):
    page.click(page.button("questions"))
    cells = []
    for keys in (["e", "lapis", Keys.ENTER], "d", "s", "r"):
        cells.append(page.shown())
        page.press(*keys)
    assert [page.saved()[cell][0] for cell in cells] == ["edited", "none", "skipped", "rejected"]
    page.press(Keys.RIGHT * 6)
    page.click(page.button("take in"))
    assert "next questions" in page.text("#message")
    asked = [(line["id"], line["column"]) for line in read_listing(page.folder / "questions.csv")]
    assert page.shown() == asked[0]
    assert not set(asked) & set(cells[:3])
    lines = {(line["id"], line["column"]): line for line in read_listing(page.folder / "suggestions.csv")}
    assert (lines[cells[0]]["value"].lower(), lines[cells[0]]["status"]) == ("lapis", "answered")
    page.press("r")
    assert page.saved()[asked[0]][0] == "rejected"


def test_an_objects_blanks_are_shown_together_with_the_quoted_words_marked(page):
    lines = list(read_listing(page.folder / "suggestions.csv"))
    counts = Counter(line["id"] for line in lines)
    emptied = [line for line in lines if (int(line["row"]) - 2) % 4 == 0 and counts[line["id"]] == 3]
    quoted = next(line for line in emptied if line["quote"] and line["column"] == "Material")
    blanks = [line["column"] for line in lines if line["id"] == quoted["id"]]
    page.search(quoted["id"])
    assert sorted(page.texts(".sibling .field")) == sorted(blanks)
    assert quoted["quote"] in page.texts(".record mark")
    assert MARKUP in page.text(".record")
    page.click(page.all(".sibling")[-1])
    cell = page.shown()
    assert cell == (quoted["id"], page.texts(".sibling .field")[-1])
    page.press("e", MARKUP, Keys.ENTER)
    assert page.saved() == {cell: ("edited", MARKUP)}


def test_a_reload_or_restart_keeps_filters_place_and_progress(page):
    page.click(page.button("written Material"))
    page.press("g")
    Select(page.one("[name=order]")).select_by_value("least")
    page.settle()
    page.click(".pictures")
    page.press("a", "r", Keys.RIGHT)

    def place():
        filters = [field.get_property("value") for field in page.all("#filters [name]")]
        return page.shown(), page.text(".panel .pager"), page.text("#progress"), filters

    before = place()
    assert before[1].startswith("4 of")
    assert "Material: 1 accepted · 1 rejected" in before[2]
    page.reload()
    assert place() == before
    page.review(page.folder)
    assert place() == before


def test_a_batch_can_be_taken_back_after_a_restart(page):
    page.click(page.button("written"))
    page.press(Keys.ENTER)
    first = page.saved()
    page.press("n")
    page.press(Keys.ENTER)
    second = {cell: decision for cell, decision in page.saved().items() if cell not in first}
    page.review(page.folder)
    page.press("h")
    page.click(page.all("#batches li button")[1])
    assert page.saved() == second != {}


def test_search_puts_an_exact_identifier_first_and_finds_corrections(page):
    names = {line["id"] for line in read_listing(page.folder / "suggestions.csv")}
    name = min(name for name in names if any(other != name and other.startswith(name) for other in names))
    page.search(name)
    cell = page.shown()
    assert cell[0] == name
    page.press(Keys.ESCAPE, "e", "lapis", Keys.ENTER)
    page.search("lapis")
    assert page.shown() == cell
    page.press(Keys.ESCAPE)
    page.search(Keys.BACKSPACE)
    assert page.all(".overview")


def test_a_typed_term_takes_the_house_spelling_and_a_new_one_is_pointed_out(page):
    page.click(page.button("written Material"))
    page.press("g")
    cell = page.shown()
    value = "silver" if page.text(".suggestion h2") == "gold" else "gold"
    page.press("e", "lapis")
    page.wait_for("new", ".editor .remark")
    page.press(Keys.ESCAPE, "e", value.upper(), Keys.ENTER)
    assert page.saved() == {cell: ("edited", value)}


@pytest.mark.parametrize("size", [(1024, 640), (512, 320)], ids=["small", "small at 200%"])
def test_every_control_can_be_reached_and_none_is_covered(page, size):
    page.resize(*size)
    page.reload()
    page.click(page.button("written"))
    page.press(Keys.ENTER)
    assert all(map(page.is_clear, page.all("nav button, #search input, #message, #progress p")))
    page.press("g")
    page.press("e")
    assert all(map(page.is_clear, [page.one("#typed"), page.button("save"), page.button("cancel")]))
    page.press(Keys.ESCAPE, Keys.RIGHT)
    assert all(map(page.is_clear, page.all(".suggestion .actions button")))
    overflow = "const {scrollWidth, scrollHeight} = document.documentElement; return [scrollWidth, scrollHeight]"
    assert tuple(page.chrome.execute_script(overflow)) == size


def test_the_keyboard_stays_on_its_control(page):
    page.click(page.button("written"))
    page.press("g")
    for name in ("Next", "rejected", "Previous"):
        page.button(name).send_keys(Keys.SPACE)
        page.settle()
        assert page.chrome.switch_to.active_element == page.button(name)
    page.button("edited").send_keys(Keys.SPACE)
    page.press(Keys.ESCAPE)
    assert page.chrome.switch_to.active_element == page.button("edited")
    page.press("f", Keys.TAB, Keys.DOWN)
    assert page.chrome.switch_to.active_element == page.one("[name=column]")


def test_long_column_names_are_shown_whole(page):
    page.resize(1024, 640)
    page.search("pr")
    menu = page.one("[name=column]")
    widths = []
    for name in ("Material", LONG + "Technique"):
        Select(menu).select_by_value(name)
        page.settle()
        widths.append(menu.size["width"])
    assert widths[1] > 3 * widths[0]
    assert page.shown()[1] == LONG + "Technique"


def test_the_page_and_the_report_follow_dark_mode(page):
    def brightness():
        colour = page.one("body").value_of_css_property("background-color")
        return int(colour.partition("(")[2].split(",")[0])

    assert brightness() > 200
    page.prefer("dark")
    assert brightness() < 50
    page.open((page.folder / "report.html").as_uri())
    assert brightness() < 50
