"""Writing the filled copy of a catalogue."""

import csv
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from openpyxl import load_workbook

from museumtag.catalog.changes import SHEET, Change, as_line
from museumtag.catalog.table import Catalog
from museumtag.files import atomic


def copy_name(catalog: Catalog, tag: str = "filled") -> str:
    return f"{catalog.path.stem}.{tag}{catalog.path.suffix}"


def unwritable(catalog: Catalog, value: str) -> str | None:
    return "a spreadsheet would run it as a formula" if catalog.text_format and value[:1] in "=+-@" else None


def write_copy(catalog: Catalog, changes: Sequence[Change], destination: Path) -> None:
    positions = {column.name: column.index for column in catalog.columns}
    cells = {(change.row, positions.setdefault(change.column, len(positions))): change.value for change in changes}
    cells |= {(catalog.header_row, index): name for name, index in positions.items()}
    with atomic(destination) as temporary:
        if catalog.text_format:
            with catalog.path.open(encoding="utf-8", newline="") as file:
                lines = [line + [""] * (len(positions) - len(line)) for line in csv.reader(file)]
            for (row, index), value in cells.items():
                lines[row - 1][index] = value
            with temporary.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(lines)
            return
        workbook = load_workbook(catalog.path)
        for (row, index), value in cells.items():
            workbook[catalog.sheet].cell(row, index + 1, value)
        sheet = workbook.create_sheet(SHEET)
        for line in [[*(field.name for field in fields(Change)), "decision"], *map(as_line, changes)]:
            sheet.append(line)
        workbook.save(temporary)
