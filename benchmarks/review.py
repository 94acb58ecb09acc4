"""Time review's server, taking answers in, and `apply`, on a made-up run with very many suggestions.

    python -m benchmarks.review [--rows 25000]

The times are of the processor, and leave out the browser's drawing. The catalogue is a CSV file without pictures.
"""

import argparse
import csv
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from museumtag.api.applying import apply, page_routes, reviewed_run
from museumtag.catalog.changes import Change
from museumtag.catalog.collection import open_collection
from museumtag.catalog.rows import write_row_keys
from museumtag.catalog.write import copy_name, write_copy
from museumtag.fill.listings import QuestionLine, SuggestionLine, write_lines
from museumtag.review.server import create_app
from museumtag.review.taking import take_decisions
from museumtag.runs import open_run


def make_run(folder: Path, rows: int) -> Path:
    chance, materials = random.Random(0), [f"material {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(100)]
    catalog = folder / "large.csv"
    with catalog.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Accession number", "Title", "Material"])
        writer.writerows([f"A.{n}", f"A carved object of kind {n}", ""] for n in range(rows))
    lines = []
    for n in range(rows):
        value, *others = chance.sample(materials, 4)
        evidence = [(other, 0.02) for other in others], "", [chance.randrange(rows) + 2 for _ in range(3)], ["Title"]
        confidence = round(chance.uniform(0.8, 1), 4)
        lines.append(SuggestionLine(n + 2, f"A.{n}", "Material", value, confidence, "filled", *evidence))
    collection = open_collection(catalog)
    with open_run(folder / "run", "fill") as run:
        write_lines(run.output(SuggestionLine.FILE), SuggestionLine, lines)
        questions = [QuestionLine(line.row, line.id, line.column, line.value, "A check.") for line in lines[:50]]
        write_lines(run.output(QuestionLine.FILE), QuestionLine, questions)
        origin = "none", run.started.date().isoformat(), "unreviewed"
        changes = [Change(line.row, line.column, line.value, line.confidence, *origin, line.id) for line in lines]
        write_copy(collection.catalog, changes, run.output(copy_name(collection.catalog)))
        write_row_keys(run.output, collection)
        run.finish({"catalog": catalog}, [catalog])
    return run.folder


@contextmanager
def timed(label: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{label:40}{time.process_time() - started:8.3f} s", flush=True)


def measure_page(folder: Path) -> None:
    with timed("start review, until the overview"):
        page = create_app(page_routes(reviewed_run(folder)), "secret").test_client()
        value = page.get("/secret/overview").json["stages"][1]["columns"][0]["values"][0]["value"]

    def accept(items: list[int]) -> None:
        choices = [{"item": item, "state": "accepted", "shown": ["unreviewed", "", None]} for item in items]
        assert not page.post("/secret/decide", json=choices).json["stale"]

    with timed("change a filter"):
        page.get("/secret/selection", query_string={"state": "unreviewed"})
    with timed("open a grid of 200"):
        wanted = {"stage": "written", "value": value, "order": "value", "state": "unreviewed"}
        first, *grid = page.get("/secret/selection", query_string=wanted).json["items"][:201]
        page.get("/secret/tiles", query_string={"items": " ".join(map(str, grid))})
    with timed("accept the grid"):
        accept(grid)
    with timed("accept one"):
        accept([first])
    for label in ("first search", "later search"):
        with timed(label):
            page.get("/secret/selection", query_string={"search": "A.17"})


def measure(folder: Path) -> None:
    measure_page(folder)
    questions, copy = folder / QuestionLine.FILE, folder / "large.filled.csv"
    questions.write_bytes(questions.read_bytes().replace(b"A check.,", b"A check.,oak"))
    collection = open_collection(folder.parent / "large.csv")
    with timed("take in 50 answers"):
        take_decisions(folder, collection)
    with timed("apply --include-unreviewed"):
        apply(folder, include_unreviewed=True)
    copy.write_bytes(copy.read_bytes().replace(b"material aa", b"elm"))
    with timed("the same, after typing in the copy"):
        apply(folder, include_unreviewed=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=25_000, help="each has one suggestion")
    with tempfile.TemporaryDirectory() as temporary:
        measure(make_run(Path(temporary).resolve(), parser.parse_args().rows))
