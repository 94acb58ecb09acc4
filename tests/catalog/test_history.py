"""A filled copy that is fed back: which cells are still the machine's?"""

import csv

import pytest
from openpyxl import load_workbook

from museumtag.catalog.changes import SHEET, listing_beside, read_changes
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.decisions import Decision, DecisionLog
from museumtag.catalog.rows import landmark
from museumtag.catalog.write import write_copy
from museumtag.errors import MuseumtagError
from museumtag.files import write_listing

LINES = [
    ["id", "Title", "Material", "Place"],
    ["A1", "Jug", "oak", "York"],
    ["A2", "Bowl", "", ""],
    ["A3", "Tile", "", "York"],
    ["A4", "Cup", "", "Hull"],
    ["A5", "Urn", "ash", "Hull"],
]
FILLED = {("Bowl", "Material"), ("Tile", "Material"), ("Cup", "Material")}
both_formats = pytest.mark.parametrize("suffix", [".csv", ".xlsx"])


@pytest.fixture
def fill(tmp_path, save, change):
    def fill(suffix, lines=LINES):
        collection = open_collection(save(tmp_path / f"a{suffix}", lines))
        values = {3: "oak", 4: "ash", 5: "oak"}
        changes = [change(row, "Material", value, id=collection.ids[row - 2]) for row, value in values.items()]
        write_copy(collection.catalog, changes, tmp_path / "run" / f"a.filled{suffix}")
        return tmp_path / "run" / f"a.filled{suffix}"

    return fill


def edit(path, how, listing=False):
    """Change the catalogue's lines, or those of its list of changes, as a person would."""
    if path.suffix == ".csv":
        path = listing_beside(path) if listing else path
        lines = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
        how(lines)
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows(lines)
        return
    workbook = load_workbook(path)
    sheet = workbook[SHEET] if listing else workbook.worksheets[0]
    lines = [list(line) for line in sheet.values]
    how(lines)
    sheet.delete_rows(1, sheet.max_row)
    for row, line in enumerate(lines, 1):
        for column, value in enumerate(line, 1):
            sheet.cell(row, column, value)
    workbook.save(path)


def turn_over(lines):
    lines[1:] = lines[:0:-1]


def machine(path, **reading):
    collection = open_collection(path, Reading(**reading))
    return {(collection.catalog.column("Title").cells[record], name) for record, name in collection.machine_filled}


@both_formats
@pytest.mark.parametrize("ids", [["id", "A1", "A2", "A3", "A4", "A5"], ["id", "A1", "A1", "A3", "A4", "A3"], [""] * 6])
def test_fills_are_found_after_sorting(fill, suffix, ids):
    copy = fill(suffix, [[text, *line[1:]] for text, line in zip(ids, LINES)])
    assert machine(copy) == FILLED
    edit(copy, turn_over)
    assert machine(copy) == FILLED
    assert machine(copy, exclude=(("Title", "cup"),)) == FILLED - {("Cup", "Material")}


@both_formats
def test_changed_and_accepted_cells_are_the_persons(fill, suffix):
    def decide(lines):
        lines[2][lines[0].index("decision")] = " Accept "
        lines[3][lines[0].index("decision")] = "reject"

    def retype(lines):
        lines[2][2] = "elm"

    copy = fill(suffix)
    edit(copy, decide, listing=True)
    edit(copy, retype)
    assert [decision for _, decision in read_changes(copy)] == ["", "accept", "reject"]
    assert machine(copy) == {("Cup", "Material")}


def test_cells_accepted_on_the_review_page_are_the_persons(fill):
    copy = fill(".csv")
    DecisionLog(copy.parent).append([Decision("A2", "", "Material", "accepted", "oak", "oak", row=3)])
    assert machine(copy) == FILLED - {("Bowl", "Material")}


@both_formats
def test_a_second_fill_carries_the_list_on(fill, change, suffix, tmp_path):
    def remark(lines):
        for line, text in zip(lines, ["my notes", "ask Ann", "", ""]):
            line.append(text)

    def sort_and_clear(lines):
        lines[4][2] = None
        turn_over(lines)

    copy = fill(suffix)
    edit(copy, remark, listing=True)
    edit(copy, sort_and_clear)
    again = tmp_path / "second" / f"b{suffix}"
    changes = [change(5, "Place", "York", id="A2"), change(3, "Material", "elm", "accepted", id="A4")]
    write_copy(open_collection(copy).catalog, changes, again)
    listed = [(line.row, line.id, line.value) for line, _ in read_changes(again)]
    assert listed == [(5, "A2", "oak"), (4, "A3", "ash"), (5, "A2", "York"), (3, "A4", "elm")]
    assert machine(again) == {("Bowl", "Material"), ("Tile", "Material"), ("Bowl", "Place")}
    if suffix == ".xlsx":
        workbook = load_workbook(again)
        assert workbook.sheetnames == ["Sheet", SHEET]
        assert list(workbook[SHEET].values)[1][-1] == "ask Ann"


def test_renamed_columns_and_sheets(fill):
    copy = fill(".xlsx")
    workbook = load_workbook(copy)
    workbook.active.title = "Objects"
    workbook.active["A1"], workbook.active["C1"] = "Number", "Stuff"
    workbook.save(copy)
    assert machine(copy) == {(title, "Stuff") for title, _ in FILLED}


def test_a_renamed_csv_is_recognised_by_what_lies_beside_it(fill):
    copy = fill(".csv")
    edit(copy, turn_over)
    copy = copy.rename(copy.with_name("a.filled - Copy.csv"))
    assert machine(copy) == FILLED
    lines = [(3, "A2", "Material", "oak", 0.9, "filled"), (4, "A3", "Material", "ash", 0.4, "suggested")]
    write_listing(copy.with_name("suggestions.csv"), ["row", "id", "column", "value", "confidence", "status"], lines)
    assert machine(copy.rename(copy.with_name("mine.csv"))) == {("Bowl", "Material")}


def test_a_list_from_a_newer_release_is_refused(fill):
    def newer(lines):
        lines[1][lines[0].index("format")] = 2

    copy = fill(".xlsx")
    edit(copy, newer, listing=True)
    with pytest.raises(MuseumtagError, match="newer museumtag"):
        open_collection(copy)


@pytest.mark.parametrize("header", ["Valuation", "Internal notes", "Find-spot", "F17"])
def test_the_list_reveals_nothing_of_a_private_column(fill, header):
    secrets = [header, *(f"£{number},500" for number in range(1, 6))]
    lines = [[line[0], secret, *line[2:]] for secret, line in zip(secrets, LINES)]
    listing = listing_beside(fill(".csv", lines))
    text = listing.read_text("utf-8")
    assert "£" not in text
    assert not any(landmark(secret) in text for secret in secrets)


def test_a_released_list_finds_rows_by_the_text_that_it_copied(fill):
    def as_released(lines):
        for line, title in zip(lines[1:], ("Bowl", "Tile", "Cup")):
            line[lines[0].index("recognised by")] = title

    copy = fill(".csv", [line[1:] for line in LINES])
    edit(copy, as_released, listing=True)
    edit(copy, turn_over)
    assert machine(copy) == FILLED
