"""Time the fill report, the review page and `apply` on a made-up run with very many suggestions.

    python -m benchmarks.review_page [--rows 200000]

Needs chromium and chromedriver on PATH. The rows share the example collection's 300 pictures.
"""

import argparse
import csv
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from selenium import webdriver

from examples.make_collection import make_collection
from museumtag.catalog.changes import Change
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.write import copy_name, write_copy
from museumtag.files import write_listing
from museumtag.report.fill_page import write_fill_page
from museumtag.runs import open_run

HEADER = ("row", "id", "column", "value", "confidence", "status", "alternatives", "lookalikes", "support")
MUSEUMTAG = [sys.executable, "-m", "museumtag"]
# Press a key or change a drop-down, and answer with the milliseconds until the page has been drawn again.
TIMED = """
const [key, menu, done] = arguments, started = performance.now();
if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
if (menu) {
  const select = document.querySelector(menu);
  select.selectedIndex = select.selectedIndex ? 0 : 1;
  select.dispatchEvent(new Event("change", { bubbles: true }));
}
const drawn = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
(typeof queue === "undefined" ? Promise.resolve() : queue).then(drawn);
"""


def make_run(folder: Path, rows: int) -> Path:
    make_collection(folder)
    pictures = sorted(path.name for path in (folder / "images").iterdir())
    chance, materials = random.Random(0), [f"material {number}" for number in range(200)]
    catalog = folder / "large.csv"
    with catalog.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Accession number", "Title", "Material", "Image"])
        writer.writerows([f"A.{n}", f"Object number {n}", "", pictures[n % len(pictures)]] for n in range(rows))
    lines, changes = [], []
    for n in range(rows):
        value, *others = chance.sample(materials, 4)
        confidence = round(chance.uniform(0.8, 1), 4)
        alternatives = json.dumps([[other, 0.02] for other in others])
        alike = " ".join(str(chance.randrange(rows) + 2) for _ in range(3))
        lines.append([n + 2, f"A.{n}", "Material", value, confidence, "filled", alternatives, alike, '["Title"]'])
        changes.append(Change(n + 2, "Material", value, confidence, "none", "2030-01-01", "unreviewed", f"A.{n}"))
    collection = open_collection(catalog, Reading(folder / "images"))
    with open_run(folder / "run", "fill") as run:
        write_listing(run.output("suggestions.csv"), HEADER, lines)
        write_copy(collection.catalog, changes, run.output(copy_name(collection.catalog)))
        started = time.perf_counter()
        write_fill_page(run.output("report.html"), run.folder, collection, run.output("suggestions.csv"), [], {})
        show(f"write report.html ({run.output('report.html').stat().st_size / 1e6:.0f} MB)", started)
        run.finish({"catalog": catalog, "images": folder / "images"}, [catalog])
    return run.folder


def show(label: str, started: float) -> None:
    print(f"{label:40}{time.perf_counter() - started:8.1f} s", flush=True)


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def measure(run: Path, browser: webdriver.Chrome) -> None:
    def respond(label: str, times: int, key: str = "", menu: str = "") -> None:
        median = statistics.median(browser.execute_async_script(TIMED, key, menu) for _ in range(times))
        print(f"{label:40}{median:8.0f} ms", flush=True)

    started = time.perf_counter()
    browser.get((run / "report.html").as_uri())
    show("open report.html", started)
    respond("filter report.html", 5, menu=".controls label:nth-child(2) select")

    started = time.perf_counter()
    command = [*MUSEUMTAG, "review", str(run), "--no-browser", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser.get(server.stdout.readline())
            browser.execute_async_script(TIMED, "", "")
            show("start review, until the first picture", started)
            respond("accept one and show the next", 21, key="a")
            respond("change a filter", 6, menu="[name=value]")
            respond("open a grid of 200", 1, key="g")
            respond("accept the grid", 1, key="Enter")
        finally:
            server.terminate()

    started = time.perf_counter()
    subprocess.run([*MUSEUMTAG, "apply", str(run), "--include-unreviewed", "--quiet"], check=True)
    show("apply --include-unreviewed", started)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as temporary:
        run = make_run(Path(temporary), rows)
        with open_browser() as browser:
            measure(run, browser)
