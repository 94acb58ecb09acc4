"""`tags.csv`, written and read. It imports no torch, so that reviewing starts at once."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from museumtag.errors import MuseumtagError
from museumtag.files import read_listing, write_listing

FILE = "tags.csv"
COLUMNS = ("image", "label", "confidence", "status", "alternatives", "reason", "tags", "uri", "confidences")
JOINER = "; "  # between the several tags of one picture
Scored = tuple[tuple[str, float], ...]  # terms with their confidences, the likeliest first


@dataclass(frozen=True, slots=True)
class TagLine:
    image: str
    label: str  # the likeliest class, even when unsure; "" for an unreadable picture
    confidence: float
    tags: Scored  # those given; none when unsure
    alternatives: Scored  # the next classes after the label and the tags
    reason: str = ""  # why it is unsure
    uri: str = ""

    @property
    def status(self) -> str:
        return "tagged" if self.tags else "unsure"

    @property
    def ranked(self) -> tuple[str, ...]:
        """Every class named on the line, the likeliest first."""
        terms = (self.label, *(term for term, _ in (*self.tags, *self.alternatives)))
        return tuple(filter(None, dict.fromkeys(terms)))

    def cells(self) -> tuple[object, ...]:
        # A file name that is not valid Unicode must not cost the whole listing.
        image = self.image.encode(errors="replace").decode()
        alternatives, confidences = (json.dumps(each, ensure_ascii=False) for each in (self.alternatives, self.tags))
        tags = JOINER.join(term for term, _ in self.tags)
        return image, self.label, self.confidence, self.status, alternatives, self.reason, tags, self.uri, confidences


def write_tags(path: Path, lines: Iterable[TagLine]) -> None:
    write_listing(path, COLUMNS, (line.cells() for line in lines))


def read_tags(path: Path) -> list[TagLine]:
    try:
        return [_parse(cells) for cells in read_listing(path)]
    except KeyError, ValueError, TypeError:
        raise MuseumtagError(
            f"{path} is not a {FILE} as `tag` and `adapt` write it. Run the command again to get one."
        ) from None


def _parse(cells: dict[str, str]) -> TagLine:
    confidence = float(cells.get("confidence") or 0)
    tags, alternatives = (
        tuple((str(term), float(sure)) for term, sure in json.loads(cells.get(name) or "[]"))
        for name in ("confidences", "alternatives")
    )
    if cells["status"] != "tagged":
        tags = ()
    elif not tags:  # 0.1.0 gave a picture's tags one confidence together
        joined = cells.get("tags") or cells["label"]
        tags = tuple((term, confidence) for term in ([joined] if joined == cells["label"] else joined.split(JOINER)))
    reason, uri = cells.get("reason", ""), cells.get("uri", "")
    return TagLine(cells["image"], cells["label"], confidence, tags, alternatives, reason, uri)
