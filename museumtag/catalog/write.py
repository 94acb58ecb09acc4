"""Writing the filled copy of a catalogue: the user's own file, with only the cells concerned changed."""

import re
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from lxml import etree
lazy from openpyxl import Workbook
lazy from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from museumtag import progress
from museumtag.catalog.changes import (
    COLUMNS,
    DECISIONS,
    SHEET,
    Change,
    Entry,
    as_line,
    is_change_sheet,
    listing_beside,
    remark_columns,
)
from museumtag.catalog.delimited import write_delimited
from museumtag.catalog.grid import Area
from museumtag.catalog.history import all_entries
from museumtag.catalog.limits import SHEET_CELL_LENGTH, SHEET_ROWS
from museumtag.catalog.table import Catalog, loosely
from museumtag.catalog.workbook import damage_explained, is_xlsx, open_workbook
from museumtag.catalog.xlsx.listing import Question, listing_sheet
from museumtag.catalog.xlsx.package import Package
from museumtag.catalog.xlsx.patch import Edit, patched_sheet
from museumtag.catalog.xlsx.ranges import extend_table, name_filter, widen_filter_name
from museumtag.catalog.xlsx.styles import Styles
from museumtag.errors import MuseumtagError
from museumtag.files import atomic, sha256, write_listing

UNREVIEWED_TINT, REVIEWED_TINT = "FFFFF2CC", "FFE2EFDA"  # pale yellow, pale green
_RUNS_AS_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")
_QUESTION = Question(
    "decision", DECISIONS, "Choose accept or reject. To correct a value, type over its cell in the catalogue."
)
Edits = dict[int, dict[int, Edit]]  # by row, then column


def copy_name(catalog: Catalog, tag: str = "filled") -> str:
    suffix = catalog.path.suffix
    keeps_suffix = catalog.text_format or (
        suffix.lower() in (".xlsx", ".xlsm", ".xltx", ".xltm") and is_xlsx(catalog.path)
    )
    return f"{catalog.path.stem}.{tag}{suffix if keeps_suffix else '.xlsx'}"


def unwritable(catalog: Catalog, value: str) -> str | None:
    """Why `value` cannot be written into this file exactly as it is spelt, if it cannot."""
    if catalog.text_format is None:
        return "it is longer than a cell can hold" if len(value) > SHEET_CELL_LENGTH else None
    if _RUNS_AS_FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value):
        return "a spreadsheet would run it as a formula"
    if not catalog.text_format.quoted and re.search(r"[\t\r\n]", value):
        return "this file cannot hold a tab or line break in a cell"
    try:
        value.encode(catalog.text_format.encoding)
    except UnicodeEncodeError:
        return f"the file's encoding ({catalog.text_format.encoding}) lacks one of its characters"
    return None


def write_copy(catalog: Catalog, changes: Sequence[Change], destination: Path) -> None:
    """Copy the catalogue's file with `changes` made and listed, after any that the file already lists.

    A change replaces a cell that is not blank only if its `old` says what the cell holds. A column whose name
    is new is added on the right.
    """
    if destination.exists() and destination.samefile(catalog.path):
        raise MuseumtagError(f"The copy would replace {catalog.path.name} itself. Choose another --out.")
    if catalog.digest and catalog.digest != sha256(catalog.path):
        raise MuseumtagError(f"{catalog.path.name} was saved again while museumtag worked. Run the command again.")
    edits = _edits(catalog, changes)
    entries = all_entries(catalog, changes)
    with atomic(destination) as temporary:
        if catalog.text_format:
            texts = {row: {column: edit.text for column, edit in cells.items()} for row, cells in edits.items()}
            write_delimited(catalog, texts, temporary)
            remarks = remark_columns(entries)
            write_listing(
                listing_beside(destination), [*COLUMNS, *remarks], (as_line(entry, remarks) for entry in entries)
            )
        elif is_xlsx(catalog.path):
            with damage_explained(catalog.path):
                _write_workbook(catalog, catalog.path, str(catalog.sheet), edits, entries, temporary)
        else:
            with tempfile.TemporaryDirectory() as folder:
                converted = Path(folder, "converted.xlsx")
                sheet = _convert(catalog, converted)
                _write_workbook(catalog, converted, sheet, edits, entries, temporary)
            progress.note(
                f"{catalog.path.name} comes back as .xlsx, with every sheet's values but not its formatting, formulas "
                "or pictures. To keep those, save it as .xlsx first."
            )


def _edits(catalog: Catalog, changes: Sequence[Change]) -> Edits:
    """Where each change goes. This is the last guard of the user's cells, whatever the caller meant."""
    records = {row: record for record, row in enumerate(catalog.rows)}
    columns = {name: catalog.find(name) for name in dict.fromkeys(change.column for change in changes)}
    added = {name: index for index, name in enumerate((name for name in columns if not columns[name]), catalog.width)}
    edits: Edits = {}
    if added:
        edits[catalog.header_row] = {index: Edit(name, UNREVIEWED_TINT) for name, index in added.items()}
    for text in {*added, *(change.value for change in changes)}:
        if reason := unwritable(catalog, text):
            raise MuseumtagError(
                f"{text[:80]!r} cannot go into {catalog.path.name}: {reason}. Save the catalogue as .xlsx."
            )
    for change in changes:
        column, record = columns[change.column], records.get(change.row)
        if record is None or (column and (record in column.locked or not _expected(column.cells[record], change))):
            raise MuseumtagError(
                f"Row {change.row} of {catalog.path.name} no longer has the {change.column!r} cell that this change "
                "was made for. Run the command again on the catalogue as it is now."
            )
        tint = UNREVIEWED_TINT if change.state == "unreviewed" else REVIEWED_TINT
        index, numeric = (column.index, column.numeric) if column else (added[change.column], False)
        edits.setdefault(change.row, {})[index] = Edit(change.value, tint, numeric)
    return edits


def _expected(cell: str, change: Change) -> bool:
    return not cell or loosely(cell) == loosely(change.old)


def _write_workbook(
    catalog: Catalog, source: Path, sheet: str, edits: Edits, entries: Sequence[Entry], destination: Path
) -> None:
    with zipfile.ZipFile(source) as archive:
        package = Package(archive)
        styles, part = Styles(package), package.sheets()[sheet]
        added = {index: edit.text for index, edit in edits.get(catalog.header_row, {}).items()}
        if added:
            widen_filter_name(package, sheet, max(added))
            headings = {column.index: column.heading for column in catalog.columns} | added
            if not extend_table(package, part, catalog.rows[0], headings):
                progress.note(
                    f"Other cells keep the sheet's table from taking in {', '.join(added.values())}. Before you sort, "
                    "choose Table Design > Resize Table, or the new values will be parted from their rows."
                )
        # Formulas keep their stored results, but those that count or look up filled cells must be worked out again.
        for calculation in package.edit(package.workbook).iterfind("{*}calcPr"):
            calculation.set("fullCalcOnLoad", "1")
        patched = patched_sheet(package, part, edits, styles, max(added, default=None))
        package.save(destination, {part: patched, **_change_sheets(package, entries, styles)})


def _change_sheets(package: Package, entries: Sequence[Entry], styles: Styles) -> dict[str, Iterable[bytes]]:
    """The list of changes by part, in place of any earlier one."""
    remarks = remark_columns(entries)
    widths = COLUMNS | dict.fromkeys(remarks, 24)
    namespace, size = str(etree.QName(package.edit(package.workbook)).namespace), SHEET_ROWS - 1
    sheets = {name: part for name, part in package.sheets().items() if is_change_sheet(name)}
    # Excel offers a repair if its list of formulas, or a table, tells of cells that are no longer so.
    for part in sheets.values():
        package.unlink(package.workbook, "calcChain")
        package.unlink(part, "table")
    names = (f"{SHEET} {number + 1}" if number else SHEET for number in count())
    while len(sheets) * size < max(1, len(entries)):
        name = next(name for name in names if name not in sheets)
        sheets[name] = package.add_sheet(name)
    streamed: dict[str, Iterable[bytes]] = {}
    for number, (name, part) in enumerate(sheets.items()):
        listed = entries[number * size : (number + 1) * size]
        name_filter(package, name, Area(1, 0, len(listed) + 1, len(widths) - 1))
        lines = (as_line(entry, remarks) for entry in listed)
        streamed[part] = listing_sheet(namespace, widths, lines, styles, _QUESTION)
    return streamed


def _convert(catalog: Catalog, destination: Path) -> str:
    """Copy the values of a workbook of another kind into a new .xlsx. Returns the catalogue's sheet name there."""
    converted = Workbook()
    converted.remove(converted.active)
    titles = {}
    with open_workbook(catalog.path, catalog.encoding) as workbook:
        for name in workbook.sheets:
            sheet = converted.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", name)[:31])
            sheet.sheet_state = "visible" if name in workbook.visible else "hidden"
            titles[name] = sheet.title
            grid = workbook.grid(name)
            for row, values in enumerate(workbook.typed_rows(name), 1):
                for column, value in enumerate(values, 1):
                    if (row, column - 1) in grid.respelled:
                        value = grid.lines[row][column - 1]  # without its format, 75.40 would become 75.4
                    if isinstance(value, str):
                        sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
                    elif value is not None:
                        sheet.cell(row, column, value)
            for top, left, bottom, right in grid.merged:
                sheet.merge_cells(start_row=top, start_column=left + 1, end_row=bottom, end_column=right + 1)
    converted.save(destination)
    return titles[str(catalog.sheet)]
