import csv
import json

import pytest
from openpyxl import Workbook, load_workbook
from PIL import Image

from museumtag.catalog.changes import SHEET, Change
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.write import copy_name, write_copy
from museumtag.files import read_listing, write_listing
from museumtag.review.desk import Desk
from museumtag.review.finished import FinishedRun
from museumtag.review.server import create_app
from museumtag.runs import open_run

HEADER = ["Accession number", "Title", "Material", "Subject", "Access", "Image"]
# Object number -> the suggestion for its blank Material, and how confident it is.
SUGGESTED = {1: ("oak", 0.99), 2: ("oak", 0.95), 3: ("brass", 0.92), 4: ("oak", 0.4)}


class Museum:
    """Twelve objects, the first four without a material, and runs whose suggestions a test chooses."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.catalog, self.images, self.run = folder / "catalog.xlsx", folder / "images", folder / "run"
        self.applied = self.run / "applied"
        self.images.mkdir()
        self.header, self.rows = list(HEADER), []
        for number in range(1, 13):
            Image.new("RGB", (80, 60), (20 * number, 90, 30)).save(self.images / f"p{number}.png")
            material = "" if number in SUGGESTED else ("oak", "brass", "oak", "olive wood")[number % 4]
            subject = ("bird; tree", "tree", "star; bird")[number % 3]
            access = "sacred" if number == 3 else "open"
            self.rows.append([f"A.{number}", f"Carving of kind {number}", material, subject, access, f"p{number}.png"])
        self.save()

    def save(self, name=None):
        self.catalog = self.folder / name if name else self.catalog
        if self.catalog.suffix == ".csv":
            with self.catalog.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([self.header, *self.rows])
            return
        workbook = Workbook()
        for line in [self.header, *self.rows]:
            workbook.active.append([cell or None for cell in line])
        workbook.save(self.catalog)

    def drop(self, *names):
        kept = [place for place, name in enumerate(self.header) if name not in names]
        self.header, *self.rows = [[line[place] for place in kept] for line in [self.header, *self.rows]]
        self.save()

    def publish(self, command, listing, header, lines, changes=None, tag="filled", **options):
        options = {"catalog": self.catalog, "images": self.images} | options
        with open_run(self.run, command, overwrite=True) as run:
            write_listing(run.output(listing), header.split(","), lines)
            if changes is not None:
                catalog = open_collection(self.catalog, Reading.from_options(options)).catalog
                write_copy(catalog, changes, run.output(copy_name(catalog, tag)))
            inputs = [options["catalog"]] if options["catalog"] else []
            run.finish(options, inputs, model={"name": "tiny", "label": "tiny 1"}, classes=["jug", "bowl", "tile"])

    def fill(self, suggested=SUGGESTED, **options):
        collection = open_collection(self.catalog, Reading.from_options(options))
        lines, changes = [], []
        for record, title in enumerate(collection.catalog.column("Title").cells):
            if (number := int(title.split()[-1])) in suggested:
                value, confidence = suggested[number]
                row, identifier = collection.catalog.rows[record], collection.ids[record]
                status = "filled" if confidence > 0.9 else "suggested"
                others = json.dumps([["olive wood", 0.01]])
                lines.append([row, identifier, "Material", value, confidence, status, others, "", "6 7", '["Title"]'])
                if status == "filled":
                    changes.append(
                        Change(row, "Material", value, confidence, "tiny 1", "2030-01-02", "unreviewed", identifier)
                    )
        header = "row,id,column,value,confidence,status,alternatives,reason,lookalikes,support"
        self.publish("fill", "suggestions.csv", header, lines, changes, **options)

    def page(self):
        return Page(Desk(FinishedRun(self.run)))

    def type_in_excel(self, decisions=None, cells=None, name="catalog.filled.xlsx", field="decision", reverse=False):
        """`decisions` and `cells` go by the row in which the run found the object."""
        workbook = load_workbook(self.run / name)
        sheet, (header, *lines) = workbook.worksheets[0], workbook[SHEET].rows
        for line in lines:
            if line[0].value in (decisions or {}):
                line[[cell.value for cell in header].index(field)].value = decisions[line[0].value]
        for row, value in (cells or {}).items():
            sheet.cell(row, self.header.index("Material") + 1).value = value
        for row, values in enumerate(list(sheet.values)[:0:-1] if reverse else (), 2):
            for column, value in enumerate(values, 1):
                sheet.cell(row, column).value = value
        workbook.save(self.run / name)

    def apply(self, *arguments):
        """Run `apply`; return the materials of the four objects, or more, in the reviewed catalogue."""
        self.result = self.cli("apply", self.run, *arguments)
        copies = [path for path in self.applied.glob("*.reviewed.*") if not path.name.endswith(".changes.csv")]
        if not copies:
            return None
        self.reviewed = open_collection(max(copies, key=lambda path: path.stat().st_mtime_ns))
        titles, materials = (self.reviewed.catalog.column(name).cells for name in ("Title", "Material"))
        found = {int(title.split()[-1]): material for title, material in zip(titles, materials)}
        return [found.get(number) for number in SUGGESTED]

    def listed(self, name):
        return list(read_listing(self.applied / name))


class Page:
    """Talks to the server as the review page does."""

    def __init__(self, desk):
        self.client = create_app(desk, "secret").test_client()

    def get(self, path, **query):
        return self.client.get(f"/secret/{path}", query_string=query)

    def post(self, path, body):
        return self.client.post(f"/secret/{path}", json=body)

    def cards(self, **filters):
        items = self.get("selection", **filters).json["items"]
        return self.get("cards", items=" ".join(map(str, items))).json["cards"]

    def states(self):
        return [card["standing"][0] for card in self.cards()]

    def decide(self, item, state, value=""):
        shown = self.get("cards", items=item).json["cards"][0]["standing"]
        return self.post("decide", [{"item": item, "state": state, "value": value, "shown": shown}]).json


@pytest.fixture
def museum(tmp_path, cli):
    return Museum(tmp_path, cli)
