"""Suggestions with their evidence, packed small enough for one page to hold a national collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.fill.listings import SuggestionLine, SuspectLine
from museumtag.report.thumbnails import write_thumbnails

SIDE = 400  # of a thumbnail
MOST_LOOKALIKES = 3
MOST_ALTERNATIVES = 3
MOST_SUPPORT = 4
LEAST_ALTERNATIVE = 0.01
LONGEST_TEXT = 90


@dataclass(frozen=True, slots=True)
class Card:
    line: SuggestionLine | SuspectLine
    status: str
    old: str
    support: Sequence[str] = ()
    quote: str = ""
    basis: str = ""


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1].rstrip() + "…"


def pack_evidence(run_folder: Path, collection: Collection, cards: Sequence[Card]) -> dict[str, Any]:
    """What `static/evidence.js` unpacks. Each text and each object is listed once and referred to by its place."""
    catalog = collection.catalog
    records = {row: record for record, row in enumerate(catalog.rows)}
    cells = {column.name: column.cells for column in catalog.columns}
    # Reports get passed around, so they name a private column without quoting it.
    private = {name for name, judged in collection.roles.items() if judged.role is Role.PRIVATE}
    texts: dict[str, int] = {}
    objects: dict[int, int] = {}

    def text(words: str) -> int:
        return texts.setdefault(words, len(texts))

    def place(record: int) -> int:
        return objects.setdefault(record, len(objects))

    def pack(card: Card) -> list[Any]:
        suggestion = card.line
        record, known = records[suggestion.row], cells.get(suggestion.column)
        alike = [records[row] for row in suggestion.lookalikes if row in records][:MOST_LOOKALIKES]
        others = suggestion.alternatives[:MOST_ALTERNATIVES]
        return [
            place(record),
            round(suggestion.confidence, 4),
            *map(
                text,
                (suggestion.column, suggestion.value, card.old, card.status, suggestion.reason, card.quote, card.basis),
            ),
            [(text(value), round(share, 3)) for value, share in others if share >= LEAST_ALTERNATIVE],
            [(place(other), text(known[other] if known else "")) for other in alike],
            [
                (text(name), text("" if name in private else shortened(cells[name][record])))
                for name in card.support[:MOST_SUPPORT]
            ],
        ]

    packed = list(map(pack, cards))
    first = {record: collection.pictures[record][0] for record in objects if collection.pictures[record]}
    addresses = write_thumbnails(run_folder, first.values(), SIDE)
    shown = {record: addresses.get(picture) for record, picture in first.items()}
    named = collection.captions
    described = [
        (catalog.rows[record], collection.ids[record], text(shortened(named[record])), shown.get(record))
        for record in objects
    ]
    return {"suggestions": packed, "objects": described, "texts": list(texts)}
