"""Reading a catalogue from a workbook or a CSV file."""

from dataclasses import replace
from pathlib import Path

from museumtag import progress
from museumtag.catalog.changes import is_change_sheet
from museumtag.catalog.delimited import read_delimited
from museumtag.catalog.headers import is_familiar
from museumtag.catalog.layout import find_header, lay_out
from museumtag.catalog.markup import MarkupWorkbook
from museumtag.catalog.table import Catalog, loosely, suggest
from museumtag.catalog.workbook import Workbook, is_workbook, open_workbook
from museumtag.errors import MuseumtagError
from museumtag.files import sha256


def read_catalog(path: Path, sheet: str | None = None, encoding: str | None = None) -> Catalog:
    """The table in `path`. Without `sheet`, a workbook's first sheet that looks like a catalogue."""
    digest = sha256(path)
    text_format = None
    if is_workbook(path):
        with open_workbook(path, encoding) as workbook:
            sheet = _likeliest_sheet(workbook) if sheet is None else _named_sheet(workbook, sheet)
            grid = workbook.grid(sheet)
    elif sheet is None:
        grid, text_format = read_delimited(path, encoding)
    else:
        raise MuseumtagError(f"{path.name} is a text file and has no sheets. Leave out --sheet.")
    return replace(lay_out(grid, path, sheet, text_format), digest=digest, encoding=encoding)


def read_lines(path: Path) -> list[list[str]]:
    """The rows of a CSV file or of a workbook's first sheet that hold something, with no header looked for."""
    if is_workbook(path):
        with open_workbook(path) as workbook:
            grid = workbook.grid((workbook.visible or workbook.sheets)[0])
    else:
        grid = read_delimited(path)[0]
    return [line for line in grid.lines.values() if "".join(line).strip()]


def _named_sheet(workbook: Workbook | MarkupWorkbook, given: str) -> str:
    for name in workbook.sheets:
        if loosely(name) == loosely(given):
            return name
    raise MuseumtagError(f"{workbook.path.name} has no sheet called {given!r}. {suggest(given, workbook.sheets)}")


def _likeliest_sheet(workbook: Workbook | MarkupWorkbook) -> str:
    """Passes over cover sheets, which are small, and term lists, which have few columns."""
    names = [name for name in workbook.visible or workbook.sheets if not is_change_sheet(name)] or workbook.sheets
    if len(names) == 1:
        return names[0]
    breadths, sizes = {}, {}
    for name in names:
        if lines := workbook.grid(name).lines:
            header = [cell for cell in lines[find_header(lines)] if cell.strip()]
            breadths[name] = min(len(header) + sum(map(is_familiar, header)), 6) if len(lines) > 1 else 0
            sizes[name] = len(lines) * len(header)
    broad = [name for name in breadths if breadths[name] == max(breadths.values())]
    chosen = next((name for name in broad if sizes[name] * 5 >= max(sizes[other] for other in broad)), names[0])
    if others := [repr(name) for name in sizes if name != chosen]:
        progress.note(f"Reading the sheet {chosen!r}, not {' or '.join(others)}. Choose another with --sheet.")
    return chosen
