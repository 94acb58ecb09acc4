"""The page saves what she chose, on the object that she saw, however quick she is and however slow the server."""

import time

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from museumtag.files import read_listing

SLOW = 150  # ms added to every request


@pytest.fixture
def grid(page):
    """The written materials that have the commonest value."""
    page.click("[data-focus^='written Material ']")
    return page


@pytest.fixture
def objects(grid):
    """The same, one at a time."""
    grid.press("g")
    return grid


@pytest.mark.parametrize("delay", [0, SLOW])
def test_a_double_click_is_one_decision(objects, delay):
    objects.delay(delay)
    expected = {}
    for state in ("accepted", "rejected"):
        expected[objects.shown()] = state
        objects.do(objects.hand().double_click(objects.button(state)))
    assert {cell: state for cell, (state, _) in objects.saved().items()} == expected
    assert len(expected) == 2


def test_a_held_key_is_one_decision(objects):
    cell = objects.shown()
    for repeat in (False, True, True):
        objects.chrome.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", "key": "a", "autoRepeat": repeat})
    objects.settle()
    assert list(objects.saved()) == [cell]


def test_save_takes_what_is_in_the_box(objects):
    cell = objects.shown()
    objects.press("e", Keys.DOWN)
    other = objects.all("#completions button")[3]
    value = other.text
    objects.click(other)
    assert objects.one("#typed").get_property("value") == value
    objects.do(objects.hand().double_click(objects.button("save")))
    assert objects.saved() == {cell: ("edited", value)}


def test_three_quick_edits_on_a_slow_server_reach_their_own_objects(grid):
    names = grid.texts(".tile .name")[:3]
    grid.press("g")
    grid.delay(SLOW)
    values = ["stoneware", "porcelain paste", "red earthenware"]
    grid.press(*(f"e{value}\n" for value in values))
    assert grid.saved() == {(name, "Material"): ("edited", value) for name, value in zip(names, values)}


def test_typing_goes_on_after_a_click_on_the_picture(objects):
    cell = objects.shown()
    objects.press("e", "red ")
    objects.click(".pictures")
    objects.press("earthenware", Keys.ENTER)
    assert objects.saved() == {cell: ("edited", "red earthenware")}


@pytest.mark.parametrize("word", ["terra", "rattan"])
def test_a_word_typed_without_the_editor_decides_nothing(objects, word):
    first = objects.shown()
    objects.press("e", "stoneware", Keys.ENTER)
    second = objects.shown()
    # The page goes by the keys' own times, which are given here so that a busy machine cannot stretch them.
    start = time.time()
    for at, key in enumerate(word):
        stroke = {"type": "keyDown", "key": key, "timestamp": start + at / 100}
        objects.chrome.execute_cdp_cmd("Input.dispatchKeyEvent", stroke)
    objects.settle()
    assert (list(objects.saved()), objects.shown()) == ([first], second)
    assert "press E" in objects.text("#message")


def test_keys_pressed_while_another_list_loads_decide_nothing(objects):
    objects.delay(1000)
    objects.press("/", "pr1", Keys.ENTER, Keys.ESCAPE, "a", "r")
    assert objects.saved() == {}


@pytest.mark.parametrize("delay", [0, SLOW])
def test_enter_twice_in_the_grid_works_the_same_control_twice(grid, delay):
    grid.delay(delay)
    values = [grid.text(".heading h2")]
    grid.chrome.execute_script("arguments[0].focus()", grid.button("next"))
    for _ in range(2):
        grid.press(Keys.ENTER)
        values.append(grid.text(".heading h2"))
    assert len(set(values)) == 3
    assert grid.saved() == {}

    grid.click(grid.button("accept"))
    grid.press("p")
    grid.click(grid.button("accept"))
    assert {value for _, value in grid.saved().values()} == set(values[1:])
    grid.one("#undo").send_keys(Keys.ENTER, Keys.ENTER)
    grid.settle()
    assert grid.saved() == {}

    grid.search("pr")
    grid.press(Keys.ENTER)
    assert grid.chrome.switch_to.active_element == grid.one("#search input")
    assert grid.saved() == {}


def test_enter_twice_on_the_way_into_the_grid_accepts_nothing(page):
    page.chrome.execute_script("arguments[0].focus()", page.button("written"))
    page.do(page.hand().send_keys(Keys.ENTER).pause(0.15).send_keys(Keys.ENTER))
    assert page.all(".tile")
    assert page.saved() == {}


def test_accept_after_typing_in_search_is_for_the_object_on_screen(objects):
    cell, value = objects.shown(), objects.text(".suggestion h2")
    objects.press("/", "pr1")
    objects.click(objects.button("accepted"))
    assert objects.saved() == {cell: ("accepted", value)}


def test_unticked_pictures_stay_out(grid, cli):
    first, *rest = grid.texts(".tile .name")
    grid.click(".tile .picture")
    grid.reload()
    assert grid.texts(".tile[aria-checked=false] .name") == [first]
    grid.press(Keys.ENTER)
    grid.reload()
    assert grid.texts(".tile.rejected .name") == [first]
    cli("apply", grid.folder, "--include-unreviewed")
    changes = read_listing(grid.folder / "applied" / "import" / "changes.csv")
    written = {line["id"] for line in changes if line["field"] == "Material"}
    assert first not in written
    assert written > set(rest)


def test_a_decision_that_was_not_saved_says_so_and_can_be_made_again(objects):
    cell = objects.shown()
    objects.chrome.set_network_conditions(offline=True, latency=0, throughput=-1)
    objects.press("e", "stoneware", Keys.ENTER)
    assert f"Not saved: {cell[0]}, “stoneware”" in objects.text("#failures")
    objects.delay(0)
    objects.click("#failures button")
    objects.press(Keys.ENTER)
    assert objects.saved() == {cell: ("edited", "stoneware")}


def test_a_tab_that_is_out_of_date_overwrites_nothing(objects):
    cell = objects.shown()
    elsewhere = """const [done] = arguments, ask = (path, post) => fetch(path, post).then(answer => answer.json());
        const {place} = JSON.parse(sessionStorage.getItem(`museumtag ${location.pathname}`));
        ask(`selection?${new URLSearchParams(place.filters)}`).then(({items}) => ask("decide", {
            method: "POST", headers: {"Content-Type": "application/json"},
            body: JSON.stringify([{item: items[0], state: "rejected", shown: ["unreviewed", "", null]}]),
        })).then(done)"""
    objects.chrome.execute_async_script(elsewhere)
    objects.press("a")
    assert objects.saved() == {cell: ("rejected", "")}
    assert "decided elsewhere" in objects.text("#message")


def test_letters_are_keys_again_after_choosing_a_filter_with_the_mouse(objects):
    objects.click("[name=order]")
    Select(objects.one("[name=order]")).select_by_value("most")
    objects.settle()
    cell = objects.shown()
    objects.press("r")
    assert objects.saved() == {cell: ("rejected", "")}
