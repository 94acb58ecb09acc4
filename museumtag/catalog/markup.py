"""The two kinds of markup that collection systems export under the name .xls: HTML tables and Excel 2003 XML."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from museumtag.catalog.grid import Area, Grid
from museumtag.catalog.limits import MAX_CELL_LENGTH, MAX_CELLS
from museumtag.catalog.text import read_text
from museumtag.errors import MuseumtagError

_START = re.compile(rb"[^<\w]*<(\?xml|!doctype|!--|(html|head|meta|style|link|body|div|table|h\d|workbook)[\s>])", re.I)
_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LINE_BREAK = "\ue000"  # stands for <br> while white space is collapsed


class _Cell(NamedTuple):
    text: str
    down: int = 1
    across: int = 1
    column: int | None = None  # where it is not simply the next free one
    is_formula: bool = False


def is_markup(path: Path) -> bool:
    with path.open("rb") as file:
        return _START.match(file.read(1000).replace(b"\0", b"")) is not None


class MarkupWorkbook:
    """Answers as a `Workbook` does. Every cell is text, so identifiers stay as they were exported."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        content = read_text(path, encoding).lstrip().encode()
        is_excel = re.search(rb"<(\w+:)?Workbook\s", content[:2000]) is not None
        tables = _excel_sheets(content) if is_excel else _html_tables(content)
        self._grids = {name: grid for name, rows in tables if (grid := self._lay(rows)).lines}
        self.sheets = self.visible = list(self._grids)
        if not self.sheets:
            raise MuseumtagError(f"{path.name} is not a table that museumtag reads. Save it as .xlsx or .csv.")

    def grid(self, name: str) -> Grid:
        return self._grids[name]

    def typed_rows(self, name: str) -> list[list[Any]]:
        lines = self._grids[name].lines
        return [[cell or None for cell in lines.get(row, ())] for row in range(1, max(lines) + 1)]

    def _lay(self, rows: Iterable[tuple[int, list[_Cell]]]) -> Grid:
        grid = Grid()
        covered: dict[int, int] = {}  # column -> the last row that a merged cell from above takes up
        for row, cells in rows:
            line: list[str] = []
            for cell in cells:
                column = len(line) if cell.column is None else cell.column
                while covered.get(column, 0) >= row:
                    column += 1
                if (row + cell.down) * (column + cell.across) > MAX_CELLS or len(cell.text) > MAX_CELL_LENGTH:
                    raise MuseumtagError(f"{self.path.name} is too large from row {row:,} on. Split it.")
                line += [*[""] * (column - len(line)), cell.text, *[""] * (cell.across - 1)]
                if cell.down * cell.across > 1:
                    grid.merged.append(Area(row, column, row + cell.down - 1, column + cell.across - 1))
                    covered |= dict.fromkeys(range(column, column + cell.across), row + cell.down - 1)
                if cell.is_formula:
                    grid.lock(row, column)
            if any(line):
                grid.lines[row] = line
        return grid


def _html_tables(content: bytes) -> Iterator[tuple[str, Iterable[tuple[int, list[_Cell]]]]]:
    """A report that has a table for each page, all under the same header, is one table."""
    page = etree.fromstring(content, etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if page is None:
        return
    etree.strip_elements(page, "script", "style", with_tail=False)
    for element in page.iter("br", "p", "div", "li"):
        element.tail = _LINE_BREAK + (element.tail or "")
    tables: dict[tuple[str, ...], list[list[_Cell]]] = {}
    for table in page.iter("table"):
        rows = [[_html_cell(cell) for cell in row.iterchildren("td", "th")] for row in table.xpath("tr|*/tr")]
        if rows:
            tables.setdefault(tuple(cell.text for cell in rows[0]), []).extend(rows)
    largest = max(map(len, tables.values()), default=0)
    # Small tables only lay the page out.
    for number, rows in enumerate((rows for rows in tables.values() if len(rows) * 10 >= largest), 1):
        yield f"Table {number}", enumerate(rows, 1)


def _html_cell(cell: etree._Element) -> _Cell:
    lines = (" ".join(line.split()) for line in "".join(cell.itertext()).split(_LINE_BREAK))
    down, across = (max(1, _number(cell, span)) for span in ("rowspan", "colspan"))
    return _Cell("\n".join(filter(None, lines)), down, across)


def _excel_sheets(content: bytes) -> Iterator[tuple[str, Iterable[tuple[int, list[_Cell]]]]]:
    book = etree.fromstring(content, etree.XMLParser(encoding="utf-8", resolve_entities=False, huge_tree=True))
    for sheet in book.iterfind("{*}Worksheet"):
        rows, row = [], 0
        for line in sheet.iterfind("{*}Table/{*}Row"):
            row = _number(line, f"{_EXCEL}Index") or row + 1
            rows.append((row, [_excel_cell(cell) for cell in line.iterfind("{*}Cell")]))
            row += _number(line, f"{_EXCEL}Span")
        yield sheet.get(f"{_EXCEL}Name", "Sheet"), rows


def _excel_cell(cell: etree._Element) -> _Cell:
    text = "".join(text for data in cell.iterfind("{*}Data") for text in data.itertext())
    down, across, place = (_number(cell, _EXCEL + name) for name in ("MergeDown", "MergeAcross", "Index"))
    column = place - 1 if place else None
    return _Cell(text.removesuffix("T00:00:00.000"), down + 1, across + 1, column, f"{_EXCEL}Formula" in cell.attrib)


def _number(element: etree._Element, attribute: str) -> int:
    text = element.get(attribute, "").strip()
    return int(text) if text.isdecimal() else 0
