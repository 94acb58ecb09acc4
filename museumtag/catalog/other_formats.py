"""What .xls and .ods sheets hold beyond their values: numbers shown with added zeros, formulas and merged cells."""

import io
import re
import zipfile
from pathlib import Path

from lxml import etree
lazy import xlrd

from museumtag.catalog.grid import Area, Grid
from museumtag.catalog.number_formats import spelling

_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_PADDED = re.compile(r"[^\W\d]*[- ]?(\d+(\.\d+)?)")


def complete_xls(grid: Grid, path: Path, name: str) -> None:
    try:
        book = xlrd.open_workbook(path, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO())
        sheet = book.sheet_by_name(name)
    except Exception as error:  # a damaged file trips xlrd in many ways
        raise ValueError(error) from error
    with book:
        spellings = [spelling(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
        for row, line in grid.lines.items():
            for column, cell in enumerate(sheet.row(row - 1)):
                if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE) and (spell := spellings[cell.xf_index]):
                    grid.respell(row, column, spell(line[column]))


def complete_ods(grid: Grid, path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as file:
        row = 1
        for _, line in etree.iterparse(file, tag=f"{_TABLE}table-row", resolve_entities=False):
            if next(line.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name") == name:
                _complete_ods_row(grid, row, line)
                row += int(line.get(f"{_TABLE}number-rows-repeated", 1))
            line.clear()


def _complete_ods_row(grid: Grid, row: int, line: etree._Element) -> None:
    column = 0
    for cell in line:
        down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down * across > 1:
            grid.merged.append(Area(row, column, row + down - 1, column + across - 1))
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if cell.get(f"{_TABLE}formula"):
            for repeat in range(repeats):
                grid.lock(row, column + repeat)
        # The file keeps each number as it is shown too. That is taken unless it has been rounded.
        shown = _PADDED.fullmatch(cell.findtext("{*}p", "")) if cell.get(f"{_OFFICE}value") else None
        if shown and float(shown[1]) == float(cell.get(f"{_OFFICE}value")):
            for repeat in range(repeats):
                grid.respell(row, column + repeat, shown[0])
        column += repeats
