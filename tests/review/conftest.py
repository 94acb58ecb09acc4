import csv

import pytest
from openpyxl import Workbook, load_workbook
from PIL import Image

from museumtag.adapt import listing as tags
from museumtag.adapt.cells import GivenTag, least_confidence, tag_cells
from museumtag.api.applying import page_routes, reviewed_run
from museumtag.catalog.changes import SHEET, Change
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.rows import write_row_keys
from museumtag.catalog.write import copy_name, write_copy
from museumtag.files import read_listing
from museumtag.fill.listings import QuestionLine, SuggestionLine, SuspectLine, write_lines
from museumtag.ground.listing import LISTING, write_box_lines
from museumtag.review.server import create_app
from museumtag.review.taking import take_decisions
from museumtag.runs import open_run
from tests.review.browser import browser, chrome, page, real_fill  # noqa: F401

HEADER = ["Accession number", "Title", "Material", "Subject", "Access", "Image"]
# Object number -> the suggestion for its blank Material, and how confident it is.
SUGGESTED = {1: ("oak", 0.99), 2: ("oak", 0.95), 3: ("brass", 0.92), 4: ("oak", 0.4)}


class Museum:
    """Twelve objects, the first four without a material, and runs whose suggestions a test chooses.

    Their files are written by the jobs' own writers. `test_real_runs.py` reviews what the jobs themselves wrote.
    """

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

    def open(self, **options):
        return open_collection(self.catalog, Reading.from_options({"images": self.images} | options))

    def publish(self, command, write, **options):
        """`write` is given the run and the collection, and returns the cells for a copy if there is to be one."""
        options = {"catalog": self.catalog, "images": self.images} | options
        collection = self.open(**options) if options["catalog"] else None
        with open_run(self.run, command, overwrite=True) as run:
            if (cells := write(run, collection)) is not None:
                origin = "tiny 1", run.started.date().isoformat(), "unreviewed"
                changes = [
                    Change(collection.catalog.rows[record], *what, *origin, collection.ids[record], old)
                    for record, *what, old in cells
                ]
                name = copy_name(collection.catalog, "filled" if command == "fill" else "tagged")
                write_copy(collection.catalog, changes, run.output(name))
            if collection:
                write_row_keys(run.output, collection)
            facts = {"model": {"name": "tiny", "label": "tiny 1"}, "classes": ["jug", "bowl", "tile"]}
            run.finish(options, [self.catalog] if collection else [], **facts, quality=options.get("quality"))

    def fill(self, suggested=SUGGESTED, asked=(), take=False, **options):
        """With `take`, it first takes in the decisions as a rerun does, and returns them."""

        def write(run, collection):
            lines, questions, cells = [], [], []
            for record, title in enumerate(collection.catalog.column("Title").cells):
                if (number := int(title.split()[-1])) in suggested:
                    value, confidence = suggested[number]
                    cell = collection.catalog.rows[record], collection.ids[record], "Material", value
                    status = "filled" if confidence > 0.9 else "suggested"
                    evidence = [("olive wood", 0.01)], "", [6, 7], ["Title"]
                    lines.append(SuggestionLine(*cell, confidence, status, *evidence, quote="kind"))
                    questions += [(asked.index(number), QuestionLine(*cell, "It is new."))] if number in asked else []
                    cells += [(record, "Material", value, confidence, "")] * (status == "filled")
            write_lines(run.output(SuggestionLine.FILE), SuggestionLine, lines)
            write_lines(run.output(QuestionLine.FILE), QuestionLine, [line for _, line in sorted(questions)])
            return cells

        taken = self.taken(**options) if take else None
        self.publish("fill", write, **options)
        return taken

    def taken(self, **options):
        """By object number, what a rerun is told: state, seen, value and whether it was asked."""
        collection = self.open(**options)
        titles = collection.catalog.column("Title").cells
        decided = take_decisions(self.run, collection)
        return {int(titles[d.record].split()[-1]): (d.state, d.seen, d.value, d.asked) for d in decided}

    def audit(self, *lines, **options):
        self.publish("audit", lambda run, _: write_lines(run.output(SuspectLine.FILE), SuspectLine, lines), **options)

    def tag(self, given, **options):
        """`given` has each picture's terms with their confidences. Those under 0.5 are not tagged."""

        def write(run, collection):
            lines = []
            for image, terms in given.items():
                sure, others = (tuple(each for each in terms.items() if (each[1] >= 0.5) == side) for side in (1, 0))
                lines.append(tags.TagLine(image, *next(iter(terms.items())), sure, others))
            tags.write_tags(run.output(tags.FILE), lines)
            if collection:
                on_pictures = {line.image: [GivenTag(*tag) for tag in line.tags] for line in lines}
                cells = tag_cells(collection, options.get("column", "Tags"), on_pictures, options.get("multi", False))
                return [
                    (cell.record, cell.column, cell.value, least_confidence(cell.tags), cell.old)
                    for cell in cells
                    if cell.value
                ]

        self.publish("tag", write, **options)

    def ground(self, *lines, **options):
        self.publish("ground", lambda run, _: write_box_lines(run.output(LISTING), lines), **options)

    def page(self, **given):
        return Page(self.run, **given)

    def answer(self, answers, name="questions.csv"):
        """`answers` go by row."""
        lines = list(read_listing(self.run / "questions.csv"))
        with (self.run / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, lines[0])
            writer.writeheader()
            writer.writerows(line | {"answer": answers.get(int(line["row"]), "")} for line in lines)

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
        [copy] = copies
        self.reviewed = open_collection(copy)
        titles, materials = (self.reviewed.catalog.column(name).cells for name in ("Title", "Material"))
        found = {int(title.split()[-1]): material for title, material in zip(titles, materials)}
        return [found.get(number) for number in SUGGESTED]

    def imported(self):
        return {line["id"]: line["new"] for line in self.listed("import/changes.csv")}

    def listed(self, name):
        return list(read_listing(self.applied / name))


class Page:
    """Talks to the server as the review page does."""

    def __init__(self, folder, **given):
        self.routes = page_routes(reviewed_run(folder, **given))
        self.client = create_app(self.routes, "secret").test_client()

    def get(self, path, **query):
        return self.client.get(f"/secret/{path}", query_string=query)

    def post(self, path, body):
        return self.client.post(f"/secret/{path}", json=body)

    def tiles(self, **filters):
        items = self.get("selection", **filters).json["items"]
        return self.get("tiles", items=" ".join(map(str, items))).json["tiles"]

    def card(self, item):
        return self.get("cards", items=item).json["cards"][0]

    def states(self):
        return [tile["standing"][0] for tile in self.tiles()]

    def decide(self, item, state, value="", **more):
        shown = self.get("tiles", items=item).json["tiles"][0]["standing"]
        return self.post("decide", [{"item": item, "state": state, "value": value, "shown": shown, **more}]).json


@pytest.fixture
def museum(tmp_path, cli):
    return Museum(tmp_path, cli)
