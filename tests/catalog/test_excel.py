"""What Excel needs of a filled workbook to open, sort and calculate it as it did the original."""

import zipfile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Protection
from openpyxl.worksheet.table import Table

from museumtag.catalog.changes import SHEET
from museumtag.catalog.read import read_catalog
from museumtag.catalog.write import write_copy

LINES = [["id", "Name", "Year"], ["A1", "jug", 1850], ["A2", None, None], ["A3", "cup", 1900]]
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.fixture
def workbook():
    workbook = Workbook()
    workbook.active.title = "Anne's objects"
    for line in LINES:
        workbook.active.append(line)
    return workbook


@pytest.fixture
def filled(tmp_path):
    def filled(source, changes, name="b.xlsx"):
        if isinstance(source, Workbook):
            source.save(tmp_path / "a.xlsx")
            source = tmp_path / "a.xlsx"
        write_copy(read_catalog(source), changes, tmp_path / name)
        return tmp_path / name

    return filled


def part(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


def link(kind, target):
    return f'<Relationship Id="x" Type="{LINKS}/{kind}" Target="{target}"/></Relationships>'


@pytest.mark.parametrize("cells", ["A1:C4", "A1:B4"])
def test_added_columns_join_the_table(workbook, filled, change, cells):
    workbook.active.add_table(Table(displayName="Objects", ref=cells))
    table = load_workbook(filled(workbook, [change(2, "Tags", "vessel"), change(2, "Box", "1")])).active.tables[
        "Objects"
    ]
    assert (table.ref, table.autoFilter.ref) == ("A1:E4", "A1:E4")
    assert [(each.id, each.name) for each in table.tableColumns] == list(enumerate([*LINES[0], "Tags", "Box"], 1))


def test_a_table_that_cannot_be_extended_is_left_whole(workbook, filled, change, notes):
    workbook.active["E2"] = "remark"
    workbook.active.add_table(Table(displayName="Objects", ref="A1:C4"))
    assert load_workbook(filled(workbook, [change(2, "Tags", "vessel")])).active.tables["Objects"].ref == "A1:C4"
    assert "Resize Table" in notes[0]


def test_a_table_that_came_from_a_query(workbook, filled, change, repack, tmp_path):
    workbook.active.add_table(Table(displayName="Objects", ref="A1:C4"))
    workbook.save(tmp_path / "a.xlsx")
    fields = "".join(f'<queryTableField id="{number}" tableColumnId="{number}"/>' for number in (1, 2, 3))
    query = f'<queryTableRefresh nextId="4"><queryTableFields count="3">{fields}</queryTableFields></queryTableRefresh>'
    parts = {
        "xl/query.xml": f'<queryTable xmlns="{MAIN}">{query}</queryTable>',
        "xl/tables/_rels/table1.xml.rels": "<Relationships>" + link("queryTable", "../query.xml"),
    }
    copy = filled(repack(tmp_path / "a.xlsx", parts), [change(2, "Tags", "vessel")])
    assert 'nextId="5" unboundColumnsRight="1"><queryTableFields count="4">' in part(copy, "xl/query.xml")
    assert '<queryTableField id="4" dataBound="0" tableColumnId="4"/>' in part(copy, "xl/query.xml")
    assert 'queryTableFieldId="4"' in part(copy, "xl/tables/table1.xml")


def test_added_columns_join_the_filter_and_ours_has_its_name(workbook, filled, change):
    workbook.active.auto_filter.ref = "A1:C4"
    copy = filled(workbook, [change(2, "Tags", "vessel")])
    assert load_workbook(copy).active.auto_filter.ref == "A1:D4"
    assert "!$A$1:$D$4</definedName>" in part(copy, "xl/workbook.xml")

    copy = filled(copy, [change(3, "Name", "bowl")], "c.xlsx")
    names, last = part(copy, "xl/workbook.xml"), load_workbook(copy)[SHEET].auto_filter.ref
    assert (names.count("_xlnm._FilterDatabase"), last[-1]) == (2, "3")
    assert f"""localSheetId="1" hidden="1">'{SHEET}'!$A$1:${last[-2]}$3<""" in names
    assert names.index("</sheets>") < names.index("<definedNames>") < names.index("<calcPr")


def test_rewriting_our_sheet_leaves_nothing_stale(workbook, filled, change, repack):
    edited = load_workbook(copy := filled(workbook, [change(3, "Name", "bowl")]))
    edited[SHEET]["Z1"], edited[SHEET]["Z2"] = "Sum", "=1+1"
    edited[SHEET].add_table(Table(displayName="Changes", ref="A1:B2"))
    edited.save(copy)
    chain = {
        "xl/calcChain.xml": f'<calcChain xmlns="{MAIN}"><c r="Z2" i="2"/></calcChain>',
        "xl/_rels/workbook.xml.rels": lambda xml: xml.replace("</Relationships>", link("calcChain", "calcChain.xml")),
        "[Content_Types].xml": lambda xml: xml.replace("</Types>", '<Override PartName="/xl/calcChain.xml"/></Types>'),
    }
    with zipfile.ZipFile(filled(repack(copy, chain), [change(3, "Year", "1875")], "c.xlsx")) as archive:
        everything = "".join(name + archive.read(name).decode() for name in archive.namelist())
    assert "calcChain" not in everything
    assert "table1.xml" not in everything


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("General", "1875", 1875),
        ("General", "-2.5", -2.5),
        ("0.00", "75.40", 75.4),
        ("General", "c. 1875", "c. 1875"),
        ("General", "007", "007"),
        ("General", "12345678901234567", "12345678901234567"),
        ("@", "1875", "1875"),
        ("yyyy", "1875", "1875"),
    ],
)
def test_a_number_goes_into_a_numeric_column_as_a_number(workbook, filled, change, code, text, expected):
    workbook.active["C3"].number_format = code
    copy = filled(workbook, [change(3, "Year", text), change(3, "Name", "1875")])
    assert [cell.value for cell in load_workbook(copy).active[3]] == ["A2", "1875", expected]
    assert read_catalog(copy).column("Year").cells[1] == text


def test_numbers_kept_as_text_stay_text(workbook, filled, change):
    workbook.active["C2"], workbook.active["C4"] = "1850", "1900"
    assert load_workbook(filled(workbook, [change(3, "Year", "1875")])).active["C3"].value == "1875"


@pytest.mark.parametrize(("protected", "locked"), [(True, True), (True, False), (False, True)])
def test_protection_is_mentioned_where_it_stops_typing(workbook, filled, change, notes, protected, locked):
    workbook.active.protection.sheet = protected
    workbook.active["B3"].protection = Protection(locked=locked)
    assert load_workbook(filled(workbook, [change(3, "Name", "bowl")])).active.protection.sheet == protected
    assert ["Unprotect Sheet" in note for note in notes] == [True] * (protected and locked)
