"""The lines of any run's listing, read back in one form for the reports, the review page and `apply`."""

import csv
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.errors import MuseumtagError
from museumtag.files import read_listing

Line = dict[str, str]
TAG_JOINER = "; "  # between the several tags of one picture
# What `audit` can suspect, and how the pages put it.
SUSPICIONS = {
    "value": "Doubtful value",
    "spelling": "Variant spelling",
    "picture": "Picture on the wrong row",
    "duplicate": "Duplicate picture",
}


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Something that a run proposes: a cell's value, a picture's tag, a box, or that a picture is misplaced."""

    line: Line
    column: str  # for a box, its phrase
    value: str  # "" where there is nothing to write
    confidence: float
    status: str
    confident: bool  # whether the run stands behind it
    old: str = ""  # what the cell held

    @property
    def row(self) -> int:
        return int(self.line.get("row") or 0)

    @property
    def id(self) -> str:
        return self.line.get("id", "")

    @property
    def image(self) -> str:
        return self.line.get("image", "")

    @property
    def reason(self) -> str:
        reason = self.line.get("reason", "")
        return reason[:1].upper() + reason[1:]

    @property
    def alternatives(self) -> list[tuple[str, float]]:
        listed = json.loads(self.line.get("alternatives") or "[]")
        return [(text, probability) for text, probability in listed if text != self.value]

    @property
    def lookalikes(self) -> list[int]:
        """Their rows on the sheet."""
        return [int(row) for row in self.line.get("lookalikes", "").split()]

    @property
    def support(self) -> list[str]:
        """The columns whose cells on this row speak for the value."""
        return list(json.loads(self.line.get("support") or "[]"))

    @property
    def box(self) -> list[float]:
        return [float(self.line[name]) for name in ("x", "y", "width", "height")]


def read_fills(listing: Path) -> list[Suggestion]:
    def read(line: Line) -> Suggestion:
        filled = line["status"] == "filled"
        status = "Filled" if filled else "Withheld"
        confidence = float(line["confidence"] or 0)
        return Suggestion(line, line["column"], line["value"], confidence, status, filled, line.get("old", ""))

    return _read(listing, read)


def read_suspects(listing: Path) -> list[Suggestion]:
    def read(line: Line) -> Suggestion:
        kind, confidence = line["kind"], float(line["confidence"] or 0)
        if kind in ("picture", "duplicate"):
            return Suggestion(line, f"({kind})", "", confidence, SUSPICIONS[kind], False)
        # Never confident: only a person may replace a known cell.
        return Suggestion(line, line["column"], line["value"], confidence, SUSPICIONS[kind], False, line["current"])

    return _read(listing, read)


def read_tags(listing: Path, column: str) -> list[Suggestion]:
    def read(line: Line) -> Suggestion:
        status, confidence = line["status"], float(line["confidence"] or 0)
        value = line.get("tags") or line["label"]  # with --multi, `tags` has them all
        return Suggestion(line, column, value, confidence, status.capitalize(), status == "tagged")

    return _read(listing, read)


def read_boxes(listing: Path) -> list[Suggestion]:
    def read(line: Line) -> Suggestion:
        status, phrase = line["status"], line["phrase"]
        return Suggestion(line, phrase, phrase, float(line["score"]), status.capitalize(), status == "found")

    return _read(listing, read)


def titles(collection: Collection) -> Sequence[str]:
    """A few words that name each record: the first free-text column, which is nearly always its title."""
    texts = (column.cells for column in collection.catalog.columns if collection.roles[column.name].role is Role.TEXT)
    return next(texts, [""] * len(collection.catalog))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def _read(listing: Path, read: Callable[[Line], Suggestion]) -> list[Suggestion]:
    # Most cells repeat; sharing them halves the memory that a long listing takes.
    shared: dict[str, str] = {}
    try:
        return [
            read({name: shared.setdefault(cell, cell) for name, cell in line.items()}) for line in read_listing(listing)
        ]
    except (KeyError, ValueError, csv.Error):
        raise MuseumtagError(
            f"{listing} is no longer as the run wrote it; saving it from a spreadsheet can do that. "
            "Run the command again with --overwrite, which keeps your review decisions."
        ) from None
