"""Pictures kept in a workbook, floating over a row or placed in a cell."""

import posixpath
from collections.abc import Iterator, Mapping

from museumtag.catalog.xlsx.package import Element, Package, link_id

_UNITS_PER_POINT = 12_700


def floating_pictures(
    package: Package, sheet: str, heights: Mapping[int, float], usual: float
) -> Iterator[tuple[int, str]]:
    """Each picture's part, with the row under its middle: pictures placed by hand often begin in the row above."""

    def height(row: int) -> float:
        return heights.get(row, usual) * _UNITS_PER_POINT

    for drawing in package.linked(sheet, "drawing"):
        links = package.links(drawing)
        for start in package.read(drawing).iterfind(".//{*}from"):
            anchor = start.getparent()
            row, offset = _position(start)
            if (end := anchor.find("{*}to")) is not None:
                last, beyond = _position(end)
                bottom = sum(map(height, range(row, last))) + beyond
            else:
                bottom = offset + sum(int(size.get("cy", "0")) for size in anchor.iterfind("{*}ext"))
            middle = (offset + bottom) / 2
            # A picture much taller than the rows was dropped at its row's corner and never resized.
            if bottom <= 2 * (height(row) + height(row + 1)) and middle > height(row) and offset > height(row) / 2:
                row += 1
            for image in anchor.iterfind(".//{*}pic//{*}blip"):
                if link_id(image) in links:
                    yield row, links[link_id(image)][1]


def placed_pictures(package: Package) -> dict[int, str]:
    """A cell's `vm` number -> its picture's part, by way of the four lists that Excel keeps them in."""
    parts = {posixpath.basename(part).lower(): part for part in package.archive.namelist()}
    needed = ("metadata.xml", "rdrichvalue.xml", "rdrichvaluestructure.xml", "richvaluerel.xml")
    if not all(name in parts for name in needed):
        return {}
    metadata, values, structures, pointers = (package.read(parts[name]) for name in needed)
    links = package.links(parts["richvaluerel.xml"])
    blocks = metadata.findall("{*}futureMetadata[@name='XLRICHVALUE']/{*}bk//{*}rvb")
    values, pointers = list(values), list(pointers)
    pictures = {}
    for number, entry in enumerate(metadata.iterfind("{*}valueMetadata/{*}bk/{*}rc"), 1):
        value = values[int(blocks[int(entry.get("v"))].get("i"))]
        for key, field in zip(structures[int(value.get("s"))], value.iterfind("{*}v")):
            if key.get("n") == "_rvRel:LocalImageIdentifier" and link_id(pointers[int(field.text)]) in links:
                pictures[number] = links[link_id(pointers[int(field.text)])][1]
    return pictures


def _position(corner: Element) -> tuple[int, int]:
    return int(corner.findtext("{*}row", "0")) + 1, int(corner.findtext("{*}rowOff", "0"))
