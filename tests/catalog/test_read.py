import datetime
import re
import zipfile

import pytest
from openpyxl import Workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from museumtag.catalog.read import read_catalog
from museumtag.catalog.write import copy_name, write_copy
from museumtag.errors import MuseumtagError

SHEET = "xl/worksheets/sheet1.xml"
LINES = [["id", "Name", "Material"], ["75.4", "café jug", "oak"], ["75.40", "bowl", ""], ["0012", "tile", "chêne"]]
EXPECTED = {name: list(cells) for name, *cells in zip(*LINES)}
CSV = "".join(",".join(line) + "\n" for line in LINES)


def cells(catalog):
    return {column.name: list(column.cells) for column in catalog.columns}


def read_text(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "objects.csv").write_bytes(text.encode(encoding))
    return read_catalog(tmp_path / "objects.csv", **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n"), (", ", "\n")])
def test_csv_as_programs_save_it(tmp_path, encoding, separator, ending):
    assert cells(read_text(tmp_path, CSV.replace(",", separator).replace("\n", ending), encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Town Museum, object list\n\n" + CSV, [4, 5, 6]),
        ("Object list,,\nPrinted by:,A. Registrar,\n,,\n" + CSV, [5, 6, 7]),
        ("sep=;\n" + CSV.replace(",", ";"), [2, 3, 4]),
        (CSV.replace("oak\n", "oak\n\n,,\n") + ",,\n\n", [2, 5, 6]),
        (CSV.replace("oak\n", "oak\nid,Name,Material\n"), [2, 4, 5]),
        (CSV.replace("bowl,", "bowl"), [2, 3, 4]),
        (CSV.replace("bowl,", "bowl,   "), [2, 3, 4]),
        (re.sub(r"(?m)^(.+)$", r",\1,,", CSV), [2, 3, 4]),
        (CSV + "\nTotal,3,\nPage 1 of 1\n-----\n", [2, 3, 4]),
        (CSV.replace("Material\n", "Material\n,,(required)\n"), [3, 4, 5]),
        (CSV.replace("Material\n", "Material\nobject_number,object_name,material\n"), [3, 4, 5]),
        (CSV.replace("Material\n", "Material\n-,,\n"), [3, 4, 5]),
        (CSV.rstrip(), [2, 3, 4]),
    ],
)
def test_untidy_layouts_give_the_same_table(tmp_path, text, rows):
    catalog = read_text(tmp_path, text)
    assert (cells(catalog), list(catalog.rows)) == (EXPECTED, rows)


def test_line_breaks_in_cells_do_not_shift_row_numbers(tmp_path):
    catalog = read_text(tmp_path, 'id,Notes\n1,"two\r\nlines, ""quoted"""\n2,one\n')
    assert cells(catalog)["Notes"] == ['two\r\nlines, "quoted"', "one"]
    assert list(catalog.rows) == [2, 3]


def test_lists_in_every_cell_are_not_taken_for_the_separator(tmp_path):
    assert list(cells(read_text(tmp_path, "id,Tags\n" + "".join(f"{n},a; b; c; d\n" for n in range(9))))) == [
        "id",
        "Tags",
    ]
    assert list(cells(read_text(tmp_path, "Nr;Wer\n" + "".join(f"{n};Blake, W, J\n" for n in range(9))))) == [
        "Nr",
        "Wer",
    ]


def test_a_quoted_list_is_not_taken_for_the_separator(tmp_path):
    assert list(cells(read_text(tmp_path, "nr,was\n" + '2,"oak, Date; y",\n' * 5))) == ["nr", "was"]


def test_repeated_and_missing_headers_get_names(tmp_path):
    assert list(cells(read_text(tmp_path, "id,Date,Date,\n1,1900,1901,x\n"))) == ["id", "Date", "Date (2)", "Column D"]


@pytest.mark.parametrize(
    "middle",
    [
        [['"Old Main', "jug"], ['a 6" rule', "cup"]],
        [['"Harbour at dusk', "jug"], ["Pier", "cup"], ['Ruler, 12"', "jug"]],
        [["Pier", "jug"], ['"', "cup"], ['"', "jug"]],
        [["Pier", "jug"], ['"', '"']],
        [['"Victory" at sea', "jug"], ['"Pier"', "cup"]],
        [["Pier", '"cup'], ['12"', "jug"]],
        [['"Never closed', "jug"], *[["x" * 50_000, "cup"]] * 21],
    ],
)
def test_stray_quotation_marks_in_a_tab_separated_file_are_text(tmp_path, middle):
    lines = [["id", "Title", "Name", "Material"], *([f"A{row}", *line, "tin"] for row, line in enumerate(middle))]
    catalog = read_text(tmp_path, "".join("\t".join(line) + "\n" for line in lines))
    assert cells(catalog) == {name: list(column) for name, *column in zip(*lines)}


def test_a_stray_quotation_mark_among_quoted_cells(tmp_path):
    catalog = read_text(tmp_path, 'id\tTitle\tName\nA\t"two\nlines"\tjug\nB\t"Pier\tcup\nC\t"a ""b"""\tjug\n')
    assert cells(catalog)["Title"] == ["two\nlines", '"Pier', 'a "b"']


@pytest.mark.parametrize("word", ["葛飾北斎", "é", "½", "Дом", "é charset=windows-1252"])
def test_valid_utf_8_is_never_taken_for_anything_else(tmp_path, notes, word):
    titles = [f"A moon and a fish. Not yet published. {word * (row % 4 == 3)}".strip() for row in range(30)]
    catalog = read_text(tmp_path, "id,Title\n" + "".join(f"A{row},{title}\n" for row, title in enumerate(titles)))
    assert (cells(catalog)["Title"], notes) == (titles, [])


def test_a_row_with_a_stray_separator_is_left_unread(tmp_path, notes):
    catalog = read_text(tmp_path, "id,Name\n1,jug, tall\n" + "".join(f"{n},bowl\n" for n in range(2, 20)))
    assert catalog.rows[0] == 3
    assert "row 2" in notes[0]


def test_what_excel_saves_in_japan(tmp_path, notes):
    assert cells(read_text(tmp_path, "番号,材質\nA1,陶磁\nA2,木\n", "cp932"))["材質"] == ["陶磁", "木"]
    assert "read as Shift JIS" in notes[0]


def test_named_encoding(tmp_path):
    (tmp_path / "a.csv").write_bytes("номер;материал\n1;дерево\n2;бронза\n".encode("cp1251"))
    assert cells(read_catalog(tmp_path / "a.csv", encoding="cp1251"))["материал"] == ["дерево", "бронза"]
    for encoding in (None, "utf-8", "klingon"):
        with pytest.raises(MuseumtagError, match="--encoding"):
            read_catalog(tmp_path / "a.csv", encoding=encoding)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("id,Name\n", "no records"),
        ("A1,jug,1.jpg\nA2,bowl,2.jpg\n", "no header"),
        ("A1,jug,oak\nA2,bowl,oak\nA3,jug,ash\n", "no header"),
        ('id,Name\n1,"jug\n2,bowl\n3,"tall" vase\n', "row 2 that is never closed"),
        ('id,Name\n1,jug\n2,"bowl\n', "row 3 that is never closed"),
        ('id,Name,Material\n1,",oak\n2,",ash\n', "row 2 that is never closed"),
        ('<?xml version="1.0"?><records/>', "not a table"),
        ("<records><record>1</record></records>", "not a table"),
        ('[{"id": 1}]', "not a table"),
        ("id,Name\n1,jug,oak\n2,bowl,ash\n", "more cells than its header"),
        ("<html><table>", "not a table"),
        ("PK\x03\x04 cut short", "damaged"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, text, message):
    with pytest.raises(MuseumtagError, match=message):
        read_text(tmp_path, text)


def test_limits(tmp_path, save, monkeypatch):
    with pytest.raises(MuseumtagError, match="1,000,000 characters in row 2"):
        read_text(tmp_path, "id,Notes\n1," + "x" * 1_000_001)
    monkeypatch.setattr("museumtag.catalog.delimited.MAX_ROWS", 2)
    with pytest.raises(MuseumtagError, match="more than 2 rows"):
        read_text(tmp_path, CSV)
    monkeypatch.setattr("museumtag.catalog.workbook.MAX_BYTES", 1000)
    with pytest.raises(MuseumtagError, match="unpacks to more"):
        read_catalog(save(tmp_path / "a.xlsx", LINES))


def test_a_million_claimed_rows_are_ignored_and_a_far_cell_is_refused(tmp_path, save, repack):
    def ending_with(row):
        edit = {SHEET: lambda xml: xml.replace("A1:C4", "A1:XFD1048576").replace("</sheetData>", row + "</sheetData>")}
        return repack(save(tmp_path / "a.xlsx", LINES), edit)

    assert cells(read_catalog(ending_with('<row r="1048576"><c r="XFD1048576" s="0"/></row>'))) == EXPECTED
    with pytest.raises(MuseumtagError, match="row 1,048,576 and column XFD"):
        read_catalog(ending_with('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'))


@pytest.mark.parametrize("size", ['ref="1:4"', 'ref="A:C"', 'ref=""', 'ref="A1:C0"', 'ref="A1"', 'ref="A1:"', ""])
def test_a_sheet_may_state_its_size_oddly(tmp_path, save, repack, change, size):
    path = repack(save(tmp_path / "a.xlsx", LINES), {SHEET: lambda xml: xml.replace('ref="A1:C4"', size)})
    assert cells(read_catalog(path)) == EXPECTED
    write_copy(read_catalog(path), [change(3, "Material", "ash")], tmp_path / "b.xlsx")
    assert cells(read_catalog(tmp_path / "b.xlsx"))["Material"] == ["oak", "ash", "chêne"]


def html_table(lines):
    return "<table>" + "".join("<tr>\n<td> " + "<td>".join(c or "&nbsp;" for c in line) for line in lines) + "</table>"


EXCEL_XML = (
    '<?xml version="1.0"?>\n<Workbook xmlns="{0}" xmlns:ss="{0}"><Worksheet ss:Name="Objects"><Table>{1}</Table>'
    "</Worksheet></Workbook>"
).format(
    "urn:schemas-microsoft-com:office:spreadsheet",
    "".join(
        "<Row>"
        + "".join(f'<Cell ss:Index="{n}"><Data>{c}</Data></Cell>' for n, c in enumerate(line, 1) if c)
        + "</Row>"
        for line in LINES
    ),
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"<html><body>{html_table(LINES)}</body></html>", "utf-8"),
        (f"\n<style>td {{}}</style>{html_table([['<b>Our objects</b>'], *LINES])}", "cp1252"),
        (html_table(LINES[:2]) + html_table([LINES[0], *LINES[2:]]), "utf-16"),
        (EXCEL_XML, "utf-8-sig"),
    ],
    ids=["html", "title", "pages", "Excel 2003"],
)
def test_markup_called_xls_is_read_and_comes_back_as_xlsx(tmp_path, change, text, encoding):
    (tmp_path / "a.xls").write_bytes(text.encode(encoding))
    catalog = read_catalog(tmp_path / "a.xls")
    assert (cells(catalog), copy_name(catalog)) == (EXPECTED, "a.filled.xlsx")
    write_copy(catalog, [change(catalog.rows[1], "Material", "ash")], tmp_path / "b.xlsx")
    assert cells(read_catalog(tmp_path / "b.xlsx")) == EXPECTED | {"Material": ["oak", "ash", "chêne"]}


def test_html_line_breaks_and_merged_cells(tmp_path):
    rows = '<tr><th>id<th>Name<th>Material<tr><td>A1<td rowspan="2">jug<td>oak<br>ash<tr><td>A2<td>tin &amp; lead'
    found = cells(read_text(tmp_path, f"<table>{rows}</table>"))
    assert (found["Name"], found["Material"]) == (["jug", "jug"], ["oak\nash", "tin & lead"])


def test_a_table_away_from_the_corner(tmp_path, save):
    catalog = read_catalog(
        save(tmp_path / "a.xlsx", [[], ["", "", "Objects"], [], *(["", "", *line] for line in LINES)])
    )
    assert (cells(catalog), list(catalog.rows), catalog.column(" ID ").index) == (EXPECTED, [5, 6, 7], 2)


def test_workbook_cells_read_as_shown(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Value", "Name"])
    typed = [
        (75.4, "General", "75.4"),
        (75.4, "0.00", "75.40"),
        (75.456, "0.00", "75.456"),
        (12, '"A"0000', "A0012"),
        (1850, "General", "1850"),
        (0.1 + 0.2, "General", "0.3"),
        (datetime.datetime(1950, 3, 4), "dd/mm/yyyy", "1950-03-04"),
        (datetime.datetime(1950, 3, 4), "yyyy", "1950"),
        (True, "General", "TRUE"),
        ("7", "0.00", "7"),
    ]
    for row, (value, code, _) in enumerate(typed, 2):
        workbook.active.cell(row, 1, value).number_format = code
    workbook.save(tmp_path / "a.xlsx")
    assert cells(read_catalog(tmp_path / "a.xlsx"))["Value"] == [shown for *_, shown in typed]


def test_formulas_errors_and_merged_cells_are_never_blanks(tmp_path):
    workbook = Workbook()
    sheet = workbook.active
    for line in [["id", "Material"], [1, '=IF(A2>5,"x","")'], [2, "#N/A"], [3, "oak"], [4], [5, "  "], [6]]:
        sheet.append(line)
    sheet.merge_cells("B4:B5")
    workbook.save(tmp_path / "a.xlsx")
    material = read_catalog(tmp_path / "a.xlsx").column("Material")
    assert (material.cells, material.blanks()) == (["", "", "oak", "oak", "", ""], [4, 5])


def test_two_header_rows(tmp_path):
    workbook = Workbook()
    for line in [["id", "Acquisition", None, "Production"], [None, "Method", "Date", "Date"], [1, "gift", 1950, 1700]]:
        workbook.active.append(line)
    workbook.active.merge_cells("A1:A2")
    workbook.active.merge_cells("B1:C1")
    workbook.save(tmp_path / "a.xlsx")
    columns = read_catalog(tmp_path / "a.xlsx").columns
    assert [(column.name, column.group, column.cells) for column in columns] == [
        ("id", "id", ["1"]),
        ("Method", "Acquisition", ["gift"]),
        ("Date", "Acquisition", ["1950"]),
        ("Date (2)", "Production", ["1700"]),
    ]


@pytest.mark.parametrize("source", ['"oak, ash"', "'Term lists'!$A$1:$A$2", "Woods"])
def test_sheets_and_drop_downs(tmp_path, source, notes):
    workbook = Workbook()
    workbook.active.append(["Export of 2 January"])
    terms, objects = workbook.create_sheet("Term lists"), workbook.create_sheet("Objects")
    for term in ["oak", "ash", *(f"wood {number}" for number in range(200))]:
        terms.append([term])
    for line in LINES:
        objects.append(line)
    workbook.defined_names["Woods"] = DefinedName("Woods", attr_text="'Term lists'!$A$1:$A$2")
    objects.add_data_validation(DataValidation("list", formula1=source, sqref="C2:C100"))
    workbook.save(tmp_path / "a.xlsx")
    catalog = read_catalog(tmp_path / "a.xlsx")
    assert [column.choices for column in catalog.columns] == [(), (), ("oak", "ash")]
    assert "Reading the sheet 'Objects'" in notes[0]
    assert read_catalog(tmp_path / "a.xlsx", "term LISTS").sheet == "Term lists"
    with pytest.raises(MuseumtagError, match="Did you mean 'Objects'"):
        read_catalog(tmp_path / "a.xlsx", "Objets")


def test_the_content_decides_the_format(tmp_path, save):
    assert cells(read_catalog(save(tmp_path / "a.xlsx", LINES).rename(tmp_path / "a.csv"))) == EXPECTED
    assert cells(read_catalog(save(tmp_path / "b.csv", LINES).rename(tmp_path / "b.xls"))) == EXPECTED
    with zipfile.ZipFile(tmp_path / "c.xlsx", "w") as archive:
        archive.writestr("notes.txt", "no workbook")
    with pytest.raises(MuseumtagError, match="not a workbook"):
        read_catalog(tmp_path / "c.xlsx")
