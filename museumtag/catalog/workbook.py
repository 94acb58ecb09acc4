"""The values of a workbook in any of Excel's or LibreOffice's formats."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from museumtag.catalog.grid import Area, Grid
from museumtag.catalog.limits import MAX_BYTES, MAX_CELL_LENGTH
from museumtag.catalog.markup import MarkupWorkbook, is_markup
from museumtag.catalog.other_formats import complete_ods, complete_xls
from museumtag.catalog.xlsx.details import read_details
from museumtag.catalog.xlsx.package import Package
from museumtag.catalog.xlsx.sheet import without_odd_size
from museumtag.errors import MuseumtagError

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What the libraries raise, and what following a part's broken references does.
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, LookupError, ValueError)
_ROWS_ALL_SAMPLED, _THEN_ONE_IN = 500, 20  # to tell whether a column keeps its numbers as numbers


def is_workbook(path: Path) -> bool:
    """Judged by content: some systems export a tab-separated file and call it .xls."""
    return _signature(path) in (_ZIP, _OLD_OFFICE) or is_markup(path)


def is_xlsx(path: Path) -> bool:
    """Whether the file is of the kind that can be changed in place, which includes .xlsm."""
    if _signature(path) != _ZIP:
        return False
    with zipfile.ZipFile(path) as archive:
        return "_rels/.rels" in archive.namelist() and Package(archive).workbook.endswith(".xml")


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


class Workbook:
    def __init__(self, path: Path, book: CalamineWorkbook) -> None:
        self.path, self._book = path, book
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self._is_xlsx = is_xlsx(path)
        self._is_ods = _signature(path) == _ZIP and zipfile.Path(path, "content.xml").exists()
        self._grids: dict[str, Grid] = {}

    def grid(self, name: str) -> Grid:
        if name in self._grids:
            return self._grids[name]
        if self._is_xlsx:
            # First, because it refuses a sheet whose values would not fit in memory.
            with zipfile.ZipFile(self.path) as archive:
                package = Package(archive)
                details = read_details(package, name, self.path)
                if details.has_odd_size:
                    self._mend(package)
            grid = self._grids[name] = self._values(name)
            return details.complete(grid, lambda other, area: self._cells(other or name, area))
        grid = self._grids[name] = self._values(name)
        if self._is_ods:
            complete_ods(grid, self.path, name)
        elif _signature(self.path) == _OLD_OFFICE:
            complete_xls(grid, self.path, name)
        return grid

    def typed_rows(self, name: str) -> list[list[Any]]:
        """Numbers as numbers and dates as dates, from A1."""
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        return sheet.to_python(skip_empty_area=False, empty_as_none=True)

    def _mend(self, package: Package) -> None:
        """Read on from a copy in memory, as calamine refuses a sheet that states its size in an unusual way."""
        copy = io.BytesIO()
        parts = package.sheets().values()
        package.save(copy, {part: map(without_odd_size, map(package.archive.read, [part])) for part in parts})
        copy.seek(0)
        self._book = CalamineWorkbook.from_filelike(copy)

    def _values(self, name: str) -> Grid:
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
        merged = [] if self._is_ods else sheet.merged_cell_ranges
        grid = Grid(merged=[Area(top + 1, left, bottom + 1, right) for (top, left), (bottom, right) in merged])
        if sheet.start is None:
            return grid
        # Rows come from the top of the sheet, but columns only from the first one in use.
        margin = [""] * sheet.start[1]
        shared: dict[str, str] = {}  # one copy of each text, which halves the memory that a catalogue takes
        numbers: Counter[int] = Counter()  # by column, how many more are kept as numbers than as text
        for row, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1):
            if cells.count(None) == len(cells):
                continue
            line = ["" if cell is None else cell if type(cell) is str else _shown(cell) for cell in cells]
            grid.lines[row] = margin + list(map(shared.setdefault, line, line))
            if row < _ROWS_ALL_SAMPLED or row % _THEN_ONE_IN == 0:
                for column, cell in enumerate(cells, len(margin)):
                    numbers[column] += type(cell) in (int, float) or -(type(cell) is str and cell.isdigit())
            if line.count("") > cells.count(None):
                for column, cell in enumerate(cells, len(margin)):
                    # In .xls, an empty text is all that shows of a formula with an empty result.
                    if isinstance(cell, CellError) or (cell == "" and not self._is_xlsx):
                        grid.lock(row, column)
        grid.numeric = set(+numbers)
        if max(map(len, shared), default=0) > MAX_CELL_LENGTH:
            raise MuseumtagError(f"{self.path.name} has a cell of over {MAX_CELL_LENGTH:,} characters. Shorten it.")
        return grid

    def _cells(self, name: str, area: Area) -> list[str]:
        lines = self.grid(name).lines if name in self.sheets else {}
        chosen = (line for row, line in lines.items() if area.top <= row <= area.bottom)
        return [cell for line in chosen for cell in line[area.left : area.right + 1]]


@contextmanager
def open_workbook(path: Path, encoding: str | None = None) -> Iterator[Workbook | MarkupWorkbook]:
    with damage_explained(path):
        if is_markup(path):
            yield MarkupWorkbook(path, encoding)
            return
        _refuse_if_too_large(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield Workbook(path, book)


@contextmanager
def damage_explained(path: Path) -> Iterator[None]:
    """Whatever is found to be wrong inside the workbook becomes a plain message."""
    try:
        yield
    except PasswordError:
        raise MuseumtagError(f"{path.name} has a password. Save a copy without one, and give that.") from None
    except _DAMAGE as error:
        raise MuseumtagError(
            f"{path.name} is damaged, has a password or is not a workbook ({error}). "
            "Open it in Excel or LibreOffice and save it as .xlsx."
        ) from error


def _refuse_if_too_large(path: Path) -> None:
    if _signature(path) == _ZIP:
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".bin")))
        if size > MAX_BYTES:
            raise MuseumtagError(
                f"{path.name} unpacks to more than {MAX_BYTES / 1e9:g} GB. Split it, or save it as CSV."
            )


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < 1e15 else f"{cell:.0f}"  # Excel keeps 15 digits
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if isinstance(cell, CellError) else str(cell)
