"""What the review page shows: a tile for an item, and a card for an object with all of its items."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from museumtag.catalog.roles import Role
from museumtag.review.items import Item
from museumtag.review.pictures import LARGE, OfferedPictures
from museumtag.review.session import ReviewSession

MOST_ALTERNATIVES = 9  # one digit key each
MOST_LOOKALIKES = 6
_TITLE, _CELL, _AROUND_QUOTE = 160, 1500, 50  # characters
_BOOKKEEPING = (Role.PRIVATE, Role.PICTURE, Role.IDENTIFIER)


class Cards:
    def __init__(self, session: ReviewSession, pictures: OfferedPictures) -> None:
        self.session, self.kind, self.run, self.pictures = session, session.kind, session.run, pictures

    def tile(self, position: int) -> dict[str, Any]:
        item = self.session.items[position]
        views, box = self.kind.views(item), self.session.standings[position].box or item.box
        excerpt = None
        if found := self._quoted(item):
            text, (start, end) = self.run.catalog.column(found[0]).cells[item.record or 0], found[1]
            first = max(start - _AROUND_QUOTE, 0)
            lead, shift = "…" * (first > 0), first - (first > 0)
            rest = _shortened(text[end:], _AROUND_QUOTE)
            excerpt = {"text": lead + text[first:end] + rest, "span": (start - shift, end - shift)}
        thumbnail = self.pictures.address(views[0], box=box) if views else None
        return self._brief(position) | {"title": self._title(item), "thumbnail": thumbnail, "excerpt": excerpt}

    def cards(self, positions: Iterable[int]) -> list[dict[str, Any]]:
        items = (self.session.items[position] for position in positions)
        return [self._card(self.session.objects[each]) for each in dict.fromkeys(i.image or i.record for i in items)]

    def _card(self, positions: Sequence[int]) -> dict[str, Any]:
        first = self.session.items[positions[0]]
        return {
            "name": self._name(first),
            "title": self._title(first),
            "views": [self.pictures.address(picture, LARGE) for picture in self.kind.views(first)],
            "cells": [] if first.record is None else self._cells(first.record, positions),
            "items": [self._full(position) for position in positions],
        }

    def _brief(self, position: int) -> dict[str, Any]:
        item = self.session.items[position]
        shown = ("column", "value", "old", "heading", "confidence", "status", "confident", "box")
        return {
            "item": position,
            "key": self.session.key(position),
            "name": self._name(item),
            "standing": self.session.standings[position],
            "verbs": self.kind.verbs(item),
            **{name: getattr(item, name) for name in shown},
        }

    def _full(self, position: int) -> dict[str, Any]:
        item = self.session.items[position]
        evidence = self.kind.evidence(item)
        twin = self.run.record_at(evidence.twin) if evidence.twin else None
        twins = () if twin is None or self.run.collection is None else self.run.collection.pictures[twin]
        return self._brief(position) | {
            "question": item.question,
            "basis": evidence.basis,
            "reason": evidence.reason[:1].upper() + evidence.reason[1:],
            "quote": evidence.quote,
            "support": evidence.support,
            "alternatives": [each for each in evidence.alternatives if each[0] != item.value][:MOST_ALTERNATIVES],
            "lookalikes": self._lookalikes(evidence.lookalikes, item.column),
            "twin": self.pictures.address(twins[0], LARGE) if twins else None,
        }

    def _name(self, item: Item) -> str:
        return item.image or self._row_name(item.record or 0)

    def _row_name(self, record: int) -> str:
        return self.run.index.ids[record] or f"Row {self.run.catalog.rows[record]}"

    def _title(self, item: Item) -> str:
        if item.record is None or self.run.collection is None:
            return ""
        identifier = self.run.collection.ids[item.record] if item.image else ""
        return _shortened(" · ".join(filter(None, (identifier, self.run.collection.captions[item.record]))), _TITLE)

    def _cells(self, record: int, positions: Sequence[int]) -> list[dict[str, Any]]:
        """The row's known cells, the bookkeeping last."""
        collection = self.run.collection
        assert collection is not None
        quotes = {at: found for at in positions if (found := self._quoted(self.session.items[at]))}
        known = [column for column in collection.catalog.columns if column.cells[record]]
        cells = []
        for column in sorted(known, key=lambda column: collection.roles[column.name].role in _BOOKKEEPING):
            spans = {at: span for at, (name, span) in quotes.items() if name == column.name}
            length = max([_CELL, *(end + _AROUND_QUOTE for _, end in spans.values())])
            cells.append({"column": column.name, "text": _shortened(column.cells[record], length), "spans": spans})
        return cells

    def _quoted(self, item: Item) -> tuple[str, tuple[int, int]] | None:
        """The column and the place in which the quoted words stand: as whole words, if they do so anywhere."""
        evidence = self.kind.evidence(item)
        if not evidence.quote or item.record is None:
            return None
        columns = sorted(self.run.catalog.columns, key=lambda column: column.name not in evidence.support)
        for pattern in (rf"(?<!\w){re.escape(evidence.quote)}(?!\w)", re.escape(evidence.quote)):
            for column in columns:
                if evidence.quote in (cell := column.cells[item.record]) and (match := re.search(pattern, cell)):
                    return column.name, match.span()
        return None

    def _lookalikes(self, rows: Sequence[int], name: str) -> list[dict[str, Any]]:
        collection = self.run.collection
        if not rows or collection is None:
            return []
        column = collection.catalog.find(name) if name else None
        records = [record for row in rows if (record := self.run.record_at(row)) is not None]
        return [
            {
                "name": self._row_name(record),
                "title": _shortened(collection.captions[record], _TITLE),
                "value": column.cells[record] if column else "",
                "thumbnail": next(map(self.pictures.address, collection.pictures[record]), None),
            }
            for record in records[:MOST_LOOKALIKES]
        ]


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
