"""`boxes.csv`, written and read. Only the picture, the phrase and the place are needed in a file from elsewhere."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

from museumtag.catalog.read import read_lines
from museumtag.files import unescape, write_listing
from museumtag.ground.boxes import Box, Size

LISTING = "boxes.csv"
COLUMNS = (
    *("row", "id", "image", "phrase", "x", "y", "width", "height", "score", "status", "image_width", "image_height"),
    *("confidence", "sure", "canvas"),
)


@dataclass(frozen=True, slots=True)
class BoxLine:
    image: str  # the picture's name
    size: Size  # (0, 0) where the file does not give it
    box: Box
    row: int | None = None
    id: str = ""
    canvas: str = ""  # the picture's IIIF canvas id

    def cells(self) -> tuple[object, ...]:
        """In the order of `COLUMNS`."""
        box = self.box
        place = box.x, box.y, box.width, box.height
        trust = box.confidence, "yes" if box.sure else "no"
        return self.row, self.id, self.image, box.phrase, *place, box.score, box.status, *self.size, *trust, self.canvas


def write_box_lines(path: Path, lines: Iterable[BoxLine]) -> None:
    write_listing(path, COLUMNS, (line.cells() for line in lines))


def read_box_lines(path: Path) -> Iterator[BoxLine]:
    """Raises KeyError for a missing column and ValueError for a cell that is not a number."""
    header, *lines = read_lines(path) or [[]]  # a spreadsheet may have saved it again, in its own way
    names = [name.strip().lower() for name in header]
    for line in lines:
        cells = {name: unescape(cell.strip()) for name, cell in zip(names, chain(line, repeat("")))}
        if not (cells["image"] and cells["x"]):
            continue
        x, y, width, height = (_number(cells[name]) for name in ("x", "y", "width", "height"))
        found = cells.get("status", "").lower() != "unsure"
        confidence = _number(cells["confidence"]) if cells.get("confidence") else None
        # 0.1.0 had no such column, and exported every box that it found.
        sure = found and cells.get("sure", "").lower() != "no"
        box = Box(cells["phrase"], x, y, width, height, _number(cells.get("score") or "1"), found, confidence, sure)
        size = int(cells.get("image_width") or 0), int(cells.get("image_height") or 0)
        row = int(cells["row"]) if cells.get("row") else None
        yield BoxLine(cells["image"], size, box, row, cells.get("id", ""), cells.get("canvas", ""))


def _number(cell: str) -> float:
    """A comma is taken for the decimal mark."""
    return float(cell.replace(",", "."))
