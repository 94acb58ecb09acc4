"""What a sheet holds beyond its values: formulas, number formats, drop-down lists and pictures."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from museumtag.catalog.grid import Area, Grid, column_letters
from museumtag.catalog.limits import MAX_CELLS
from museumtag.catalog.number_formats import Spelling
from museumtag.catalog.xlsx.package import Element, Package
from museumtag.catalog.xlsx.pictures import floating_pictures, placed_pictures
from museumtag.catalog.xlsx.sheet import Sheet, attribute, without_odd_size
from museumtag.catalog.xlsx.styles import number_spellings
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture

_REFERENCE = re.compile(r"(?:'?(.+?)'?!)?(\$?[A-Z]{1,3}\$?\d*:\$?[A-Z]{1,3}\$?\d*|\$?[A-Z]{1,3}\$?\d+)")


@dataclass
class Details:
    """Gathered before the values are loaded, and then laid over them."""

    grid: Grid = field(default_factory=Grid)
    respelled: list[tuple[int, int, Spelling]] = field(default_factory=list)
    arrays: list[Area] = field(default_factory=list)  # cells that one formula fills together
    drop_downs: list[tuple[str, str]] = field(default_factory=list)  # (cells, the list or where it is kept)
    has_odd_size: bool = False

    def complete(self, values: Grid, cells_of: Callable[[str | None, Area], list[str]]) -> Grid:
        """Add the details to `values`. `cells_of` fetches a drop-down list from another sheet, or from this one."""
        for row, column, spell in self.respelled:
            if column < len(line := values.lines.get(row, [])) and line[column]:
                line[column] = spell(line[column])
        for column, rows in self.grid.locked.items():
            values.locked.setdefault(column, set()).update(rows)
        for area in self.arrays:
            for column in range(area.left, area.right + 1):
                values.locked.setdefault(column, set()).update(range(area.top, area.bottom + 1))
        for cells, source in self.drop_downs:
            if source.startswith('"'):
                listed = source[1:-1].replace('""', '"').split(",")
            elif reference := _REFERENCE.fullmatch(source):
                listed = cells_of(reference[1] and reference[1].replace("''", "'"), Area.parse(reference[2]))
            else:
                continue  # worked out by a formula
            choices = tuple(dict.fromkeys(choice.strip() for choice in listed if choice.strip()))
            values.choices += [(Area.parse(area), choices) for area in cells.split()]
        values.embedded = self.grid.embedded
        values.lines = dict(sorted(({row: [] for row in values.embedded} | values.lines).items()))
        return values


def read_details(package: Package, name: str, path: Path) -> Details:
    details = Details()
    part = package.sheets()[name]
    spellings = number_spellings(package)
    placed = placed_pictures(package)
    has_drawing = bool(package.linked(part, "drawing"))
    pictures: list[tuple[int, str]] = []
    heights = {}
    width = 0
    with package.archive.open(part) as file:
        sheet = Sheet(file)
        details.has_odd_size = without_odd_size(sheet.head) != sheet.head
        formula, value, text = (b"%s%s" % (sheet.prefix, tag) for tag in (b"f", b"v>", b"is>"))
        # One pattern a kind: each starts with fixed bytes, which are searched for very quickly.
        kinds = [rb"<%s[\s>/]" % formula, rb" vm="]
        if spellings:
            kinds.append(rb""" s=["'](?:%s)["'](?![^>]*t=["'](?:s|str|inlineStr)["'])""" % b"|".join(spellings))
        patterns = [re.compile(kind) for kind in kinds]
        for number, row in sheet.rows():
            if has_drawing and (height := attribute(row, b"ht")):
                heights[number] = float(height)
            last_value = max(row.rfind(b"</" + value), row.rfind(b"</" + text))
            if last_value > 0 and (last := sheet.cell_at(row, last_value)):
                width = max(width, last[0] + 1)
                _refuse_stray_cell(path, number, width)
            for found in (found for pattern in patterns for found in pattern.finditer(row)):
                if not (cell := sheet.cell_at(row, found.start())):
                    continue
                column, xml = cell
                if found.re is patterns[0]:
                    details.grid.lock(number, column)
                    if attribute(row[found.start() :], b"t") == b"array" and (
                        ref := attribute(row[found.start() :], b"ref")
                    ):
                        details.arrays.append(Area.parse(ref.decode()))
                elif found.re is patterns[1]:
                    if member := placed.get(int(attribute(xml, b"vm") or 0)):
                        pictures.append((number, member))
                elif attribute(xml, b"t") in (None, b"n", b"d") and (
                    spell := spellings.get(attribute(xml, b"s") or b"")
                ):
                    details.respelled.append((number, column, spell))
        root = sheet.without_rows()
    usual = next((float(entry.get("defaultRowHeight", 15)) for entry in root.iterfind("{*}sheetFormatPr")), 15)
    embedded: dict[int, tuple[Picture, ...]] = {}
    for number, member in dict.fromkeys([*pictures, *floating_pictures(package, part, heights, usual)]):
        embedded[number] = (*embedded.get(number, ()), Picture(path, posixpath.basename(member), member))
    details.grid.embedded = embedded
    details.drop_downs = _drop_downs(root, package.read(package.workbook))
    return details


def _refuse_stray_cell(path: Path, row: int, width: int) -> None:
    if row * width > MAX_CELLS:
        raise MuseumtagError(
            f"{path.name} reaches to row {row:,} and column {column_letters(width - 1)}, more than {MAX_CELLS:,} "
            "cells. Delete any stray cells far from the table (Ctrl+End goes there), or split the sheet."
        )


def _drop_downs(sheet: Element, workbook: Element) -> list[tuple[str, str]]:
    named = {name.get("name", "").lower(): name.text or "" for name in workbook.iterfind(".//{*}definedName")}
    found = []
    # Lists kept on another sheet are written in an extension, with elements where others have attributes.
    for rule in sheet.iterfind(".//{*}dataValidation[@type='list']"):
        source = "".join(text for formula in rule.iterfind("{*}formula1") for text in formula.itertext())
        source = source.strip().removeprefix("=")
        found.append((rule.get("sqref") or rule.findtext("{*}sqref", ""), named.get(source.lower(), source)))
    return found
