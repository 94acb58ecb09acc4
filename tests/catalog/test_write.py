import csv
import errno
import io
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from museumtag.catalog.changes import SHEET, read_changes
from museumtag.catalog.read import read_catalog
from museumtag.catalog.write import copy_name, unwritable, write_copy
from museumtag.errors import MuseumtagError

PART = "xl/worksheets/sheet1.xml"
LINES = [["id", "Name", "Material"], ["1", "", "oak"], ["2", "bowl", ""], ["3", "unknown", ""]]
PROPERTY = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
AWKWARD = st.lists(st.sampled_from([*"ab é,;|\t\"'\n<&>=", "\r\n", "_x000D_", "</c>", "陶"]), max_size=5).map("".join)
TABLES = st.lists(st.lists(st.just("") | AWKWARD, min_size=3, max_size=3), min_size=1, max_size=5)
HEADER = ["id", "Name", "Material", "Notes"]


def filled(path, changes):
    catalog = read_catalog(path)
    copy = path.with_name(copy_name(catalog))
    write_copy(catalog, changes, copy)
    return copy


def cells(path):
    return [list(line) for line in zip(*(column.cells for column in read_catalog(path).columns))]


@PROPERTY
@given(
    table=TABLES,
    value=AWKWARD.map("v{}".format),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_only_blank_targets_change_in_any_csv(tmp_path, change, table, value, separator, ending, quoting, encoding):
    def written(line):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting).writerow(line)
        return text.getvalue().removesuffix("\r\n") + ending

    lines = [HEADER, *([f"A{number}", *line] for number, line in enumerate(table))]
    (tmp_path / "a.csv").write_bytes("".join(map(written, lines)).encode(encoding))
    blanks = read_catalog(tmp_path / "a.csv").column("Material").blanks()
    assert blanks == [record for record, line in enumerate(table) if not line[1].strip()]
    copy = filled(tmp_path / "a.csv", [change(record + 2, "Material", value) for record in blanks])
    was_quoted = {record for record in blanks if written(["x", table[record][1]])[2] == '"'}
    for record in blanks:
        lines[record + 1][2] = value
    content = copy.read_bytes()
    assert list(csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=separator)) == lines
    if not was_quoted:
        assert content == "".join(map(written, lines)).encode(encoding)


@PROPERTY
@given(table=TABLES, value=AWKWARD.map("=v{}\x07".format))
def test_only_blank_targets_change_in_any_workbook(tmp_path, save, change, table, value):
    path = save(tmp_path / "a.xlsx", [HEADER, *([f"A{number}", *line] for number, line in enumerate(table))])
    blanks = read_catalog(path).column("Material").blanks()
    changes = [change(record + 2, "Material", value) for record in blanks]
    copy = filled(path, changes)
    expected = cells(path)
    for record in blanks:
        expected[record][2] = value
    assert cells(copy) == expected
    assert read_changes(copy) == [(written, "") for written in changes]

    def other_cells(workbook):
        found = re.findall(r'(<c r="(\w+)"[^>]*?(?:/>|>.*?</c>))', zipfile.ZipFile(workbook).read(PART).decode(), re.S)
        return [xml for xml, place in found if place not in {f"C{record + 2}" for record in blanks}]

    assert other_cells(copy) == other_cells(path)
    assert all(load_workbook(copy).active.cell(record + 2, 3).data_type == "s" for record in blanks)


def test_an_untidy_csv_keeps_its_bytes(tmp_path, change):
    before = 'sep=;\r\nListe\r\n\r\nid;Nom;Matière\r\n1; "pot" ;\n2;"a\r\nb"\r\n;;\r\n3;"bol";chêne'
    (tmp_path / "a.csv").write_bytes(before.encode("cp1252"))
    copy = filled(tmp_path / "a.csv", [change(4, "Matière", "grès; fer"), change(5, "Matière", "fer")])
    assert copy.read_bytes() == before.replace(" ;\n", ' ;"grès; fer"\n').replace('b"', 'b";fer').encode("cp1252")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_replacing_a_stated_cell_and_adding_a_column(tmp_path, save, change, name):
    copy = filled(save(tmp_path / name, LINES), [change(4, "Name", "jug", old="unknown"), change(3, "Tag", "vessel")])
    assert cells(copy) == [["1", "", "oak", ""], ["2", "bowl", "", "vessel"], ["3", "jug", "", ""]]
    assert read_catalog(copy).columns[-1].name == "Tag"
    if name == "a.xlsx":
        assert load_workbook(copy, read_only=True).active.calculate_dimension() == "A1:D4"


@pytest.mark.parametrize("row", [1, 2, 9])
def test_a_known_cell_is_never_overwritten(tmp_path, save, change, row):
    with pytest.raises(MuseumtagError, match=f"Row {row} "):
        filled(save(tmp_path / "a.xlsx", LINES), [change(row, "Material", "ash")])


def test_what_a_csv_cannot_hold(tmp_path, save, change):
    (tmp_path / "a.csv").write_bytes("id,Matière\n1,\n2,grès\n".encode("cp1252"))
    text, workbook = read_catalog(tmp_path / "a.csv"), read_catalog(save(tmp_path / "a.xlsx", LINES))
    for value in ["=1+1", " +A1", "-cmd", "@SUM(A1)", "陶"]:
        assert unwritable(text, value)
        assert not unwritable(workbook, value)
    assert not unwritable(text, "-500")
    assert unwritable(workbook, "x" * 40_000)
    with pytest.raises(MuseumtagError, match="formula"):
        filled(tmp_path / "a.csv", [change(2, "Matière", "=1+1")])


@pytest.mark.parametrize(
    "edits",
    [
        {PART: lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")},
        {PART: lambda xml: re.sub(r' r="\w+"', "", xml.replace('<c r="C2"', '<c/><c r="C2"'))},
        {
            PART: lambda xml: (
                re.sub(r'<c (r="\w+") (t="\w+")', r"\n  <c \2 \1", xml).replace("<row", "\n<row").replace('"', "'")
            )
        },
        {
            "xl/styles.xml": None,
            "xl/_rels/workbook.xml.rels": lambda xml: re.sub(r"<[^<]*styles[^>]*>", "", xml),
            "[Content_Types].xml": lambda xml: re.sub(r"<[^<]*styles[^>]*>", "", xml),
        },
    ],
    ids=["prefixed", "no references", "indented", "no styles"],
)
def test_workbooks_from_other_programs(tmp_path, save, repack, change, edits, monkeypatch):
    monkeypatch.setattr("museumtag.catalog.xlsx.sheet._BLOCK", 7)
    path = repack(save(tmp_path / "a.xlsx", LINES), edits)
    copy = filled(path, [change(2, "Name", "jug"), change(4, "Material", "ash")])
    assert cells(copy) == [["1", "jug", "oak"], ["2", "bowl", ""], ["3", "unknown", "ash"]]
    assert load_workbook(copy).active["B2"].fill.fgColor.rgb == "FFFFF2CC"


def test_more_changes_than_a_sheet_holds(tmp_path, save, change, monkeypatch):
    monkeypatch.setattr("museumtag.catalog.write.SHEET_ROWS", 3)
    changes = [change(2, "Name", "jug"), change(3, "Material", "ash"), change(4, "Material", "elm")]
    copy = filled(save(tmp_path / "a.xlsx", LINES), changes)
    assert load_workbook(copy).sheetnames == ["Sheet", SHEET, f"{SHEET} 2"]
    assert [listed for listed, _ in read_changes(copy)] == changes


def test_ods_comes_back_as_xlsx(tmp_path, change, notes):
    def row(*cells):
        return "<table:table-row>" + "".join(cells) + "</table:table-row>"

    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    rows = [
        row(cell("id"), cell("Material")),
        row(
            cell("75.40", 'office:value="75.4"').replace("string", "float"),
            cell("=oak", 'table:number-rows-spanned="2"'),
        ),
        row(cell("75.4"), "<table:covered-table-cell/>"),
        row(cell("76"), '<table:table-cell table:formula="of:=&quot;&quot;"><text:p/></table:table-cell>'),
        row(cell("77"), "<table:table-cell/>"),
        '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>',
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    table = f'<office:spreadsheet><table:table table:name="Objects">{"".join(rows)}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>",
        )
    assert read_catalog(tmp_path / "a.ods").column("Material").blanks() == [3]
    copy = filled(tmp_path / "a.ods", [change(5, "Material", "ash")])
    assert copy.name == "a.filled.xlsx"
    assert cells(copy) == [["75.40", "=oak"], ["75.4", "=oak"], ["76", ""], ["77", "ash"]]
    assert "comes back as .xlsx" in notes[0]


def test_a_catalogue_saved_during_the_run_is_not_filled_blindly(tmp_path, save, change):
    catalog = read_catalog(save(tmp_path / "a.csv", LINES))
    save(tmp_path / "a.csv", [LINES[0], *LINES[:0:-1]])
    with pytest.raises(MuseumtagError, match="saved again"):
        write_copy(catalog, [change(2, "Name", "jug")], tmp_path / "b.csv")


def test_xls_comes_back_as_xlsx(tmp_path, change):
    # Saved by LibreOffice. Its identifiers are numbers, shown with two decimals or four digits.
    shutil.copy(Path(__file__).with_name("objects.xls"), tmp_path)
    assert read_catalog(tmp_path / "objects.xls").column("Material").blanks() == [1]
    copy = filled(tmp_path / "objects.xls", [change(3, "Material", "ash")])
    assert copy.name == "objects.filled.xlsx"
    assert cells(copy) == [["75.4", "chêne"], ["75.40", "ash"], ["0012", ""]]


def test_damage_in_a_part_that_is_only_copied(tmp_path, save, change):
    path = save(tmp_path / "a.xlsx", LINES)
    content = bytearray(path.read_bytes())
    content[zipfile.ZipFile(path).getinfo("xl/theme/theme1.xml").header_offset + 200] ^= 0xFF
    path.write_bytes(content)
    with pytest.raises(MuseumtagError, match="damaged"):
        filled(path, [change(2, "Name", "jug")])


def test_a_full_disk_loses_nothing(tmp_path, save, change, monkeypatch):
    path = save(tmp_path / "a.xlsx", LINES)
    copy = filled(path, [change(2, "Name", "jug")])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", fail)
    with pytest.raises(OSError, match="No space"):
        write_copy(read_catalog(path), [change(2, "Name", "urn")], copy)
    with pytest.raises(MuseumtagError, match="itself"):
        write_copy(read_catalog(path), [], path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
