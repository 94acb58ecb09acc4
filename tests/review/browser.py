"""One headless Chromium and one real `fill` run, shared by all the tests of the review page."""

import os
import shutil
import threading

import pytest
from openpyxl import load_workbook
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait
from werkzeug.serving import WSGIRequestHandler, make_server

from museumtag.api.applying import page_routes, reviewed_run
from museumtag.catalog.decisions import read_decisions
from museumtag.files import read_listing
from museumtag.review.server import create_app

MARKUP = '<img src=x onerror="window.broken=true"></script><b>bold</b>'
LONG = "Production details as recorded in the accession register: "
FLAGS = """headless disable-gpu disable-quic disable-background-networking disable-component-update disable-sync
    no-first-run disable-dev-shm-usage"""
# Whether the middle of an element can be seen and clicked, with nothing lying over it.
IS_CLEAR = """const {left, top, width, height} = arguments[0].getBoundingClientRect();
    return arguments[0].contains(document.elementFromPoint(left + width / 2, top + height / 2))"""


class Silent(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class Browser:
    """Does what a person does, and then waits until the page has nothing left to send or fetch."""

    def __init__(self, chrome):
        self.chrome, self.server, self.starts = chrome, None, 0

    def review(self, folder):
        """Start a server for this run, as `museumtag review` does, and open its page."""
        self.stop()
        self.folder, self.starts = folder, self.starts + 1
        secret = f"secret{self.starts}"
        app = create_app(page_routes(reviewed_run(folder)), secret)
        self.server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=Silent)
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        self.open(f"http://127.0.0.1:{self.server.port}/{secret}/")

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
        self.server = None

    def open(self, address):
        self.chrome.get(address)
        self.settle()

    def reload(self):
        self.chrome.refresh()
        self.settle()

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.chrome.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.chrome.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def delay(self, milliseconds):
        self.chrome.set_network_conditions(latency=milliseconds, throughput=-1)

    def hand(self):
        return ActionChains(self.chrome, duration=0)

    def do(self, actions):
        actions.perform()
        self.settle()

    def press(self, *keys):
        self.do(self.hand().send_keys(*keys))

    def press_with(self, modifier, *keys):
        self.do(self.hand().key_down(modifier).send_keys(*keys).key_up(modifier))

    def click(self, target):
        (self.one(target) if isinstance(target, str) else target).click()
        self.settle()

    def settle(self):
        idle = """return document.body.ariaBusy !== 'true'
            && [...document.querySelectorAll('.pictures img')].every(image => image.complete)"""
        WebDriverWait(self.chrome, 60, 0.02).until(lambda chrome: chrome.execute_script(idle))

    def wait_for(self, words, selector):
        WebDriverWait(self.chrome, 30, 0.02).until(lambda chrome: words in self.text(selector))

    def all(self, selector):
        return self.chrome.find_elements("css selector", selector)

    def one(self, selector):
        return self.chrome.find_element("css selector", selector)

    def button(self, name):
        return self.one(f"[data-focus='{name}']")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
        return self.chrome.execute_script(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def is_clear(self, element):
        return self.chrome.execute_script(IS_CLEAR, element)

    def search(self, words):
        self.press("/", words, "\n")

    def shown(self):
        """The object and the column on screen."""
        return self.text(".panel .name"), self.text(".suggestion .field")

    def saved(self):
        """(object, column or tag) -> (state, value), from the run folder."""
        return {(each.id, each.column or each.part): (each.state, each.value) for each in read_decisions(self.folder)}

    def assert_sound(self):
        """No script failed, no markup ran, and nothing came from elsewhere."""
        assert [entry for entry in self.chrome.get_log("browser") if entry["source"] != "network"] == []
        assert not self.chrome.execute_script("return window.broken")
        loaded = self.chrome.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
        assert all(address.startswith(("http://127.0.0.1:", "file:")) for address in loaded)


@pytest.fixture(scope="session")
def chrome():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


@pytest.fixture
def browser(chrome):
    browser = Browser(chrome)
    browser.resize(1400, 900)
    browser.prefer("light")
    browser.delay(0)
    yield browser
    try:
        browser.assert_sound()
    finally:
        chrome.get("about:blank")
        browser.stop()


@pytest.fixture(scope="session")
def real_fill(tmp_path_factory, cli, example, tiny_backbone):
    """The example with materials and markup in its descriptions, and two long, alike headings."""
    folder = tmp_path_factory.mktemp("reviewed")
    workbook = load_workbook(example / "catalog.xlsx")
    header, *rows = workbook.active.rows
    place = {cell.value: at for at, cell in enumerate(header)}
    answers = read_listing(example / "answers.csv")
    hidden = {int(line["row"]): line["value"] for line in answers if line["column"] == "Material"}
    for number, row in enumerate(rows):
        row[place["Accession number"]].value = f"pr{len(rows) - number}"
        if material := row[place["Material"]].value or hidden.get(row[0].row):
            row[place["Description"]].value = f"Made of {material}. {MARKUP}"
            if number % 4 == 0:
                row[place["Material"]].value = row[place["Technique"]].value = row[place["Place"]].value = None
    for name in ("Technique", "Place"):
        header[place[name]].value = LONG + name
    workbook.save(folder / "catalog.xlsx")
    columns = [f"--column={name}" for name in ("Material", LONG + "Technique", LONG + "Place")]
    arguments = ["--images", example / "images", "--backbone", tiny_backbone, "--questions", 6, *columns]
    cli("fill", folder / "catalog.xlsx", *arguments, "--out", folder / "run")
    return folder / "run"


@pytest.fixture
def page(browser, real_fill, tmp_path):
    """The browser, on the overview of a fresh copy of that run."""
    browser.review(shutil.copytree(real_fill, tmp_path / "run"))
    return browser
