"""The workbook that `draft` fills: a row and a thumbnail for each picture, and any columns that its owner added."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.drawing.image import Image as SheetImage
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.utils.units import pixels_to_EMU, pixels_to_points
from PIL import Image

from museumtag import progress
from museumtag.catalog.read import read_catalog
from museumtag.catalog.workbook import open_workbook
from museumtag.files import atomic
from museumtag.fill.drafts import COLUMNS, IMAGE
from museumtag.images.picture import Picture

SHEET = "Catalogue (drafts in yellow)"
_THUMBNAIL = "Thumbnail"
_HEADER = (IMAGE, *COLUMNS, _THUMBNAIL)
_WIDTHS, _OWN_WIDTH = (26, 20, 18, 22, 40, 24), 24  # characters
_BOX, _MARGIN = (148, 104), 4  # pixels
_DETAIL = 1.5  # stored pixels for each one shown
_ABOUT = (
    "Yellow cells are museumtag's, and nobody has checked them. Take them as drafts: some will be wrong.",
    "Green cells are those that you have accepted or given.",
    "Type over a wrong cell, or empty it. Add your own columns on the right, and leave the names under Image alone.",
    "Sort with the arrows in the headings, so that the thumbnails go with their rows.",
    "To check many drafts quickly, run `museumtag review` on the folder that this file is in.",
)
OwnColumns = Mapping[str, Mapping[str, Any]]  # by heading, then by picture


def _cell_name(picture_name: str) -> str:
    """A file's name may hold what a cell cannot."""
    return str(ILLEGAL_CHARACTERS_RE.sub("?", picture_name.encode(errors="replace").decode())).strip()


def read_own_columns(workbook: Path) -> OwnColumns:
    """The values in the columns that a person has added to a draft."""
    with progress.listening(progress.Listener()):
        catalog = read_catalog(workbook)
    names, own = catalog.find(IMAGE), [column for column in catalog.columns if column.name not in _HEADER]
    if not (names and own):
        return {}
    with open_workbook(workbook) as book:
        lines = book.typed_rows(str(catalog.sheet))
    return {
        column.name: {
            name.strip(): lines[row - 1][column.index]
            for name, row, cell in zip(names.cells, catalog.rows, column.cells)
            if cell
        }
        for column in own
    }


def write_blank(path: Path, thumbnails: Mapping[Picture, Path | None], own: OwnColumns) -> None:
    book = Workbook(write_only=True)
    sheet, header = book.create_sheet(SHEET), [*_HEADER, *own]
    for column, width in enumerate([*_WIDTHS, *[_OWN_WIDTH] * len(own)], 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(thumbnails) + 1}"
    sheet.print_title_rows, sheet.page_setup.orientation = "1:1", "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
    middle = Alignment(vertical="center", wrap_text=True)
    rule = Border(bottom=Side("thin", "FFD9D9D9"))  # a tint hides the grid

    def cell(value: Any, is_heading: bool = False) -> WriteOnlyCell:
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value)
        if isinstance(value, str):
            made.data_type = "s"  # or a name that starts with = would be a formula
        if is_heading:
            made.font = Font(name="Calibri", size=11, bold=True)
        made.alignment, made.border = middle, rule
        return made

    sheet.append([cell(heading, True) for heading in header])
    for row, (picture, thumbnail) in enumerate(thumbnails.items(), 2):
        name = _cell_name(picture.name)
        if thumbnail:
            sheet.row_dimensions[row].height = pixels_to_points(_BOX[1] + 2 * _MARGIN)
            sheet.add_image(_in_cell(thumbnail, row))
        values = [name, *[None] * (len(_HEADER) - 1), *(column.get(name) for column in own.values())]
        sheet.append(list(map(cell, values)))
    about = book.create_sheet("About the drafts")
    about.column_dimensions["A"].width = 110
    for sentence in _ABOUT:
        about.append([sentence])
    with atomic(path) as temporary:
        book.save(temporary)


def _in_cell(thumbnail: Path, row: int) -> SheetImage:
    """A spreadsheet sorts and hides a picture with its row only if it lies within one cell and is tied to it."""
    with Image.open(thumbnail) as image:
        image.thumbnail((_DETAIL * _BOX[0], _DETAIL * _BOX[1]), Image.Resampling.BILINEAR)
        scale = min(_BOX[0] / image.width, _BOX[1] / image.height)
        size = [max(1, round(scale * side)) for side in image.size]
        image.save(content := BytesIO(), "JPEG", quality=78)
    left, top = (_MARGIN + (box - side) // 2 for box, side in zip(_BOX, size))
    corners = (
        AnchorMarker(len(_HEADER) - 1, pixels_to_EMU(x), row - 1, pixels_to_EMU(y))
        for x, y in ((left, top), (left + size[0], top + size[1]))
    )
    placed = SheetImage(content)
    placed.anchor = TwoCellAnchor("twoCell", *corners)
    return placed
