"""Reading a catalogue from a workbook or a CSV file."""

import csv
from pathlib import Path

from python_calamine import load_workbook

from museumtag.catalog.table import Catalog, Column, TextFormat


def read_catalog(path: Path, sheet: str | None = None, encoding: str | None = None) -> Catalog:
    text_format = None
    if path.suffix.lower() == ".csv":
        text_format = TextFormat(encoding or "utf-8", ",")
        with path.open(encoding=encoding or "utf-8-sig", newline="") as file:
            lines = list(csv.reader(file))
    else:
        workbook = load_workbook(path)
        sheet = sheet or workbook.sheet_names[0]
        cells = workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
        lines = [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in line] for line in cells]
    columns = tuple(
        Column(index, name, [cell if cell.strip() else "" for cell in rest])
        for index, (name, *rest) in enumerate(zip(*lines))
    )
    return Catalog(path, sheet, range(2, len(lines) + 1), columns, text_format=text_format)
