"""The whole loop in a real browser: fill, review by keyboard, apply."""

import os
import shutil
import subprocess
import sys

import pytest
from openpyxl import load_workbook
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from museumtag.catalog.changes import SHEET
from museumtag.catalog.decisions import read_decisions

MARKUP = '<img src=x onerror="window.broken=1"></script><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic disable-background-networking disable-component-update disable-sync"
    for flag in [*flags.split(), "no-first-run", "disable-dev-shm-usage", "window-size=1400,900"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield Browser(chrome)


class Browser:
    def __init__(self, chrome):
        self.chrome = chrome

    def open(self, address):
        self.chrome.get(address)
        self.settle()

    def press(self, *keys):
        ActionChains(self.chrome).send_keys(*keys).perform()
        self.settle()

    def settle(self):
        idle = "return document.body.ariaBusy !== 'true' && [...document.images].slice(0, 1).every(i => i.complete)"
        WebDriverWait(self.chrome, 60, 0.02).until(lambda chrome: chrome.execute_script(idle))

    def all(self, selector):
        return self.chrome.find_elements("css selector", selector)

    def text(self, selector):
        return self.all(selector)[0].get_attribute("textContent")

    def assert_sound(self):
        """No script failed, no markup ran, and nothing came from elsewhere."""
        assert self.chrome.get_log("browser") == []
        assert not self.chrome.execute_script("return window.broken")
        loaded = self.chrome.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
        assert all(address.startswith(("http://127.0.0.1:", "file:")) for address in loaded)


@pytest.fixture
def review():
    """Start `museumtag review`, and return the process and the address that it prints."""
    servers = []

    def start(folder):
        command = [sys.executable, "-m", "museumtag", "review", str(folder), "--no-browser", "--quiet"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return servers[-1], servers[-1].stdout.readline().strip()

    yield start
    for server in servers:
        server.kill()
        server.communicate()


def test_fill_review_by_keyboard_and_apply(browser, review, cli, example, tiny_backbone, tmp_path):
    workbook = load_workbook(example / "catalog.xlsx")
    header = [cell.value for cell in workbook.active[1]]
    for line in workbook.active.iter_rows(min_row=2):
        line[header.index("Title")].value = f"{MARKUP} {line[0].row}"
    workbook.save(tmp_path / "catalog.xlsx")
    run = tmp_path / "run"
    arguments = ["--images", example / "images", "--column", "Material", "--backbone", tiny_backbone, "--out", run]
    cli("fill", tmp_path / "catalog.xlsx", *arguments)

    browser.open((run / "report.html").as_uri())
    assert MARKUP in browser.text(".card .caption")
    browser.assert_sound()

    server, address = review(run)
    assert address.startswith("http://127.0.0.1:")
    browser.open(address)
    assert MARKUP in browser.text(".panel h3")
    assert browser.all(".stage > .picture img")[0].get_property("naturalWidth") > 0
    expected = {}

    def decide(value, *keys):
        expected[browser.text(".panel > div > p")] = value
        browser.press(*keys)

    decide(browser.text(".suggestion h2"), "a")
    decide(None, "r")
    decide(MARKUP, "e", MARKUP, Keys.ENTER)
    decide("porcelain", "e", "porc", Keys.TAB, Keys.ENTER)
    decide(None, "a", "u", Keys.RIGHT)
    browser.press("f", Keys.TAB * 6, "l", Keys.ESCAPE)  # least sure first, where there are alternatives
    decide(browser.text(".alternatives [dir]"), "1")
    browser.assert_sound()
    server.kill()

    cli("apply", run)
    reviewed = load_workbook(run / "applied" / "catalog.reviewed.xlsx")
    materials = {line[0]: line[header.index("Material")] for line in reviewed.worksheets[0].values}
    assert {identifier: materials[identifier] for identifier in expected} == expected
    assert len(expected) == 6
    assert reviewed[SHEET].max_row == 1 + 4


def test_the_grid_accepts_all_but_the_unticked_and_a_second_tab_sees_it(browser, review, museum):
    museum.fill({1: ("oak", 0.99), 2: ("oak", 0.98), 3: ("oak", 0.97), 4: ("brass", 0.95)})
    address = review(museum.run)[1]
    browser.open(address)
    first = browser.chrome.current_window_handle
    browser.chrome.switch_to.new_window()
    browser.open(address)
    browser.press("g")
    assert (browser.text("#heading h2"), len(browser.all(".tile"))) == ("oak", 3)
    browser.press(Keys.RIGHT, Keys.SPACE, Keys.ENTER, Keys.ENTER, "n")
    assert browser.text("#heading h2") == "brass"
    browser.chrome.close()
    browser.chrome.switch_to.window(first)
    browser.press(Keys.RIGHT, Keys.RIGHT)
    assert browser.text(".standing") == "Accepted"
    browser.assert_sound()
    assert museum.apply() == ["oak", "", "oak", ""]


def test_boxes_are_drawn_and_decided_on_the_picture(browser, review, museum):
    lines = [[2, "A.1", "p1.png", "bird", x, 15, 20, 30, 0.8, "found"] for x in (0, 40)]
    museum.publish("ground", "boxes.csv", "row,id,image,phrase,x,y,width,height,score,status", lines)
    browser.open(review(museum.run)[1])
    frame, second = browser.all(".boxes")[0].rect, browser.all(".box")[1]
    assert frame["width"] / frame["height"] == pytest.approx(80 / 60, abs=0.01)
    assert (second.rect["x"] - frame["x"]) / frame["width"] == pytest.approx(0.5, abs=0.01)
    second.click()
    browser.settle()
    browser.all("[aria-label='Reject this box']")[0].click()
    browser.settle()
    browser.assert_sound()
    assert [(decision.mark, decision.state) for decision in read_decisions(museum.run)] == [("40 15 20 30", "rejected")]
