"""What the review page shows of one suggestion, and the pictures that go with it."""

from collections import defaultdict
from functools import lru_cache
from io import BytesIO
from typing import Any

from PIL import ImageDraw

from museumtag.catalog.roles import Role
from museumtag.images.decode import UnreadablePicture, decode
from museumtag.images.picture import Picture
from museumtag.report.evidence import SIDE as SMALL
from museumtag.report.listings import shortened, titles
from museumtag.report.thumbnails import small_jpeg, stored_thumbnail
from museumtag.review.desk import Desk

LARGE = 1600
MOST_ALTERNATIVES = 9  # one digit key each
MOST_LOOKALIKES = 6
Box = tuple[float, ...]


class Cards:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.run = desk, desk.run
        # The page asks for pictures by their place in this list, so it can never name a file.
        self._offered: list[tuple[Picture, int, Box]] = []
        self._places: dict[tuple[Picture, int, Box], int] = {}
        self._titles = titles(self.run.collection) if self.run.collection else ()
        self._boxes_on: defaultdict[str, list[int]] = defaultdict(list)
        for position, item in enumerate(self.run.items if self.run.kind == "boxes" else ()):
            self._boxes_on[item.suggestion.image].append(position)

    def brief(self, position: int) -> dict[str, Any]:
        """Enough for a tile of the grid."""
        item = self.run.items[position]
        s, views = item.suggestion, self.run.views(item)
        return {
            "item": position,
            "name": s.id or s.image or f"Row {s.row}",
            "title": "" if item.record is None else shortened(self._titles[item.record], 160),
            "column": s.column,
            "value": s.value,
            "old": s.old,
            "confidence": s.confidence,
            "status": s.status,
            "confident": s.confident,
            "standing": self.desk.standings[position],
            "thumbnail": self._offer(views[0], SMALL, tuple(s.box) if self._boxes_on else ()) if views else None,
        }

    def full(self, position: int) -> dict[str, Any]:
        item = self.run.items[position]
        s, views = item.suggestion, self.run.views(item)
        card = self.brief(position) | {
            "reason": s.reason,
            "editable": self.run.is_editable(item),
            "views": [self._offer(picture, LARGE) for picture in views],
            "alternatives": s.alternatives[:MOST_ALTERNATIVES] if self.run.is_editable(item) else [],
            "lookalikes": self._lookalikes(s.lookalikes, s.column),
            "cells": [] if item.record is None else self._cells(item.record, s.support),
        }
        if self._boxes_on:
            card["boxes"] = [
                self.brief(other) | {"box": self.run.items[other].suggestion.box} for other in self._boxes_on[s.image]
            ]
            card["size"] = picture_size(views[0])
        return card

    def jpeg(self, place: int) -> bytes:
        """The picture at an address that a card gave out."""
        picture, side, box = self._offered[place]
        if box:
            return _crop(picture, side, box)
        return stored_thumbnail(self.run.folder, picture, side) or small_jpeg(picture, side)

    def _cells(self, record: int, support: list[str]) -> list[tuple[str, str, bool]]:
        """The row's known cells: those that support the value first, the bookkeeping last."""
        collection = self.run.objects.collection
        last = (Role.PRIVATE, Role.PICTURE, Role.IDENTIFIER)
        known = [column for column in collection.catalog.columns if column.cells[record]]
        known.sort(key=lambda column: (column.name not in support, collection.roles[column.name].role in last))
        return [(column.name, shortened(column.cells[record], 1500), column.name in support) for column in known]

    def _lookalikes(self, rows: list[int], name: str) -> list[dict[str, Any]]:
        if not rows:
            return []
        collection, column = self.run.objects.collection, self.run.catalog.find(name)
        records = [record for row in rows if (record := self.run.record_at(row)) is not None]
        return [
            {
                "name": collection.ids[record] or f"Row {collection.catalog.rows[record]}",
                "title": shortened(self._titles[record], 160),
                "value": column.cells[record] if column else "",
                "thumbnail": next((self._offer(picture, SMALL) for picture in collection.pictures[record]), None),
            }
            for record in records[:MOST_LOOKALIKES]
        ]

    def _offer(self, picture: Picture, side: int, box: Box = ()) -> str:
        place = self._places.setdefault((picture, side, box), len(self._offered))
        if place == len(self._offered):
            self._offered.append((picture, side, box))
        return f"pictures/{place}"


@lru_cache(maxsize=1024)
def picture_size(picture: Picture) -> tuple[int, int] | None:
    """As displayed, which is the frame that boxes are given in."""
    try:
        return decode(picture, at_least=1).size
    except UnreadablePicture:
        return None


def _crop(picture: Picture, side: int, box: Box) -> bytes:
    """The box, outlined, with a little of its surroundings."""
    decoded = decode(picture, at_least=2 * side)
    x, y, width, height = (edge * decoded.image.width / decoded.size[0] for edge in box)
    margin = 0.15 * max(width, height) + 4
    image = decoded.image.copy()
    ImageDraw.Draw(image).rectangle((x, y, x + width, y + height), outline="#ffc83d", width=max(1, round(margin / 10)))
    right, bottom = min(x + width + margin, image.width), min(y + height + margin, image.height)
    crop = image.crop((min(max(x - margin, 0), right - 1), min(max(y - margin, 0), bottom - 1), right, bottom))
    crop.thumbnail((side, side))
    buffer = BytesIO()
    crop.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
