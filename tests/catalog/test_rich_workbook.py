"""A workbook with everything in it comes back with everything in it."""

import zipfile
from io import BytesIO

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as Drawing
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from PIL import Image

from museumtag.catalog.changes import SHEET
from museumtag.catalog.collection import open_collection
from museumtag.catalog.write import copy_name, write_copy
from museumtag.images.decode import decode

PART = "xl/worksheets/sheet1.xml"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PLACED_PICTURE = {
    "xl/metadata.xml": '<metadata><futureMetadata name="XLRICHVALUE"><bk><extLst><ext><rvb i="0"/></ext></extLst></bk>'
    '</futureMetadata><valueMetadata><bk><rc t="1" v="0"/></bk></valueMetadata></metadata>',
    "xl/richData/rdrichvalue.xml": '<rvData><rv s="0"><v>0</v><v>5</v></rv></rvData>',
    "xl/richData/rdrichvaluestructure.xml": '<rvStructures><s t="_localImage"><k n="_rvRel:LocalImageIdentifier"/>'
    '<k n="CalcOrigin"/></s></rvStructures>',
    "xl/richData/richValueRel.xml": f'<richValueRels xmlns:r="{LINKS}"><rel r:id="rId1"/></richValueRels>',
    "xl/richData/_rels/richValueRel.xml.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/'
    f'relationships"><Relationship Id="rId1" Type="{LINKS}/image" Target="../media/placed.png"/></Relationships>',
}


def png(colour):
    content = BytesIO()
    Image.new("RGB", (40, 40), colour).save(content, "PNG")
    return content


@pytest.fixture
def rich(tmp_path, repack):
    workbook = Workbook()
    sheet = workbook.active
    sheet.title = "Objects"
    sheet.append(["id", "Title", "Material", "Height", "Double", "Photo"])
    sheet.append(["75.4", CellRichText("Jug, ", TextBlock(InlineFont(i=True), "Rosa")), "oak", 12, "=D2*2"])
    sheet.append(["75.40", "Bowl", None, 30, "=D3*2"])
    sheet.append(["75.41", "Tile", None, 7, "=D4*2", "#VALUE!"])
    for row in (2, 3, 4):
        sheet.row_dimensions[row].height = 36
    sheet["C3"].font = Font(bold=True, color="FF0000FF")
    sheet.column_dimensions["C"].font = Font(italic=True)
    sheet["C3"].comment = Comment("Ask the conservator", "Registrar")
    sheet.add_table(Table(displayName="Objects", ref="A1:F4"))
    sheet.add_data_validation(DataValidation("list", formula1='"oak,ash,elm"', sqref="C2:C4"))
    sheet.conditional_formatting.add("D2:D4", CellIsRule("greaterThan", ["10"], font=Font(color="FFC00000")))
    sheet.add_image(Drawing(png("red")), "F2")
    sloppy = Drawing(png("green"))
    sloppy.anchor = TwoCellAnchor(_from=AnchorMarker(5, 0, 1, 440_000), to=AnchorMarker(5, 400_000, 2, 420_000))
    sheet.add_image(sloppy)
    chart = BarChart()
    chart.add_data(Reference(sheet, min_col=4, min_row=1, max_row=4), titles_from_data=True)
    sheet.add_chart(chart, "A7")
    workbook.save(tmp_path / "rich.xlsm")

    def as_excel_saves(xml):
        return (
            xml.replace("D2*2</f><v />", "D2*2</f><v>24</v>")
            .replace("D2*2</f><v></v>", "D2*2</f><v>24</v>")
            .replace('r="F4"', 'r="F4" vm="1"')
        )

    def with_macros(xml):
        macros = '<Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/>'
        plain = "openxmlformats-officedocument.spreadsheetml.sheet.main"
        return xml.replace("<Default", macros + "<Default", 1).replace(plain, "ms-excel.sheet.macroEnabled.main")

    more = {"xl/vbaProject.bin": b"\xd0\xcf macros", "xl/media/placed.png": png("blue").getvalue()}
    return repack(
        tmp_path / "rich.xlsm", {PART: as_excel_saves, "[Content_Types].xml": with_macros, **more, **PLACED_PICTURE}
    )


def test_every_other_part_comes_back_byte_for_byte(rich, change):
    catalog = open_collection(rich).catalog
    assert catalog.column("Double").cells[0] == "24"
    copy = rich.with_name(copy_name(catalog))
    write_copy(catalog, [change(3, "Material", "ash", id="75.40"), change(4, "Material", "elm", "accepted")], copy)

    before, after = zipfile.ZipFile(rich), zipfile.ZipFile(copy)
    assert copy.name == "rich.filled.xlsm"
    assert len(after.namelist()) == len(before.namelist()) + 1
    changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {PART, "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"}
    old, new = before.read(PART), after.read(PART)
    assert old.partition(b'<c r="C3"')[0] == new.partition(b'<c r="C3"')[0]
    assert old.partition(b'<c r="D4"')[2] == new.partition(b'<c r="D4"')[2]

    workbook = load_workbook(copy)
    bold, italic = workbook["Objects"]["C3"], workbook["Objects"]["C4"]
    assert (bold.value, bold.font.b, bold.fill.fgColor.rgb) == ("ash", True, "FFFFF2CC")
    assert (italic.value, italic.font.i, italic.fill.fgColor.rgb) == ("elm", True, "FFE2EFDA")
    listed = dict(zip(*list(workbook[SHEET].values)[:2]))
    assert (
        listed.items() >= {"row": 3, "id": "75.40", "value": "ash", "confidence": 0.93, "state": "unreviewed"}.items()
    )
    assert workbook[SHEET].data_validations.dataValidation[0].formula1 == '"accept,reject"'


def test_pictures_in_the_workbook_belong_to_their_rows(rich):
    collection = open_collection(rich)
    colours = [[decode(picture).image.getpixel((0, 0)) for picture in pictures] for pictures in collection.pictures]
    assert colours == [[(255, 0, 0)], [(0, 128, 0)], [(0, 0, 255)]]
