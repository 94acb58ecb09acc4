"""A finished run, opened again: its suggestions, each tied to its object in the catalogue as that is today."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from museumtag import progress
from museumtag.catalog.collection import Collection, Reading, open_collection
from museumtag.catalog.decisions import Decision, Subject
from museumtag.catalog.table import Catalog
from museumtag.errors import MuseumtagError
from museumtag.files import sha256
from museumtag.images.folder import SUFFIXES, find_pictures
from museumtag.images.picture import Picture
from museumtag.report.listings import Suggestion, read_boxes, read_fills, read_suspects, read_tags
from museumtag.review.objects import Objects
from museumtag.runs import read_run

# For each command: what its suggestions are about, and the file that lists them.
_LISTINGS = {
    "fill": ("cells", "suggestions.csv"),
    "audit": ("suspects", "suspects.csv"),
    "tag": ("tags", "tags.csv"),
    "adapt": ("tags", "tags.csv"),
    "ground": ("boxes", "boxes.csv"),
}


@dataclass(frozen=True, slots=True)
class Item:
    suggestion: Suggestion
    subject: Subject
    record: int | None  # None for a picture that is on no row


class FinishedRun:
    """`catalog` and `images` stand in for the run's own, for a newer export or files that have moved."""

    def __init__(self, folder: Path, catalog: Path | None = None, images: Path | None = None) -> None:
        self.folder, self.facts = folder, read_run(folder)
        self.options: Mapping[str, Any] = self.facts["options"]
        if self.facts["command"] not in _LISTINGS:
            raise MuseumtagError(
                f"{folder} holds a run of `{self.facts['command']}`, which has nothing to review. "
                "Give the folder of a fill, audit, tag, adapt or ground run."
            )
        self.kind, listing = _LISTINGS[self.facts["command"]]
        self.reading = Reading.from_options({**self.options, "images": images or self.options.get("images")})
        self.pictures: dict[str, Picture] = {}  # by name
        self.collection: Collection | None = None
        self.unchanged = True  # whether the listing's row numbers still hold
        self._open_sources(catalog)
        sources = ("images", "image", "catalog") if self.kind in ("tags", "boxes") else ("catalog",)
        self.source = next((str(self.options[name]) for name in sources if self.options.get(name)), "")
        self.sheet = self.options.get("sheet") or ""
        self.items: list[Item] = []
        self.lost: list[Suggestion] = []  # those whose row or picture cannot be found any more
        suggestions = self._read(folder / listing)
        if self.kind in ("tags", "boxes") and self.reading.images:
            # Pictures on no row can be tagged too. Those that are not listed may belong to excluded rows.
            listed = {suggestion.image for suggestion in suggestions}
            found = find_pictures(self.reading.images)
            self.pictures |= {p.name: p for p in found if p.name in listed or not self.collection}
        self._place(suggestions)

    @property
    def catalog(self) -> Catalog:
        return self.objects.collection.catalog

    @property
    def writes_catalog(self) -> bool:
        return self.collection is not None and self.kind != "boxes"

    @property
    def tag_column(self) -> str:
        return str(self.options.get("column") or "Tags")

    @property
    def model(self) -> str:
        model = self.facts.get("model") or {}
        parts = (model.get("engine"), Path(model.get("name", "")).name, model.get("revision", "")[:8])
        return str(model.get("label") or " ".join(filter(None, parts)))

    def is_editable(self, item: Item) -> bool:
        return self.kind != "boxes" and not item.suggestion.column.startswith(("(picture)", "(duplicate)"))

    def views(self, item: Item) -> tuple[Picture, ...]:
        if self.kind in ("tags", "boxes"):
            return (self.pictures[item.suggestion.image],)
        return () if item.record is None else self.objects.collection.pictures[item.record]

    def offer(self, item: Item) -> Decision:
        """The item as it stands before anyone has looked at it."""
        suggestion, views = item.suggestion, self.views(item)
        return Decision(
            *item.subject[:3],
            state="unreviewed",
            seen=suggestion.value,
            value=suggestion.value,
            old=suggestion.old,
            row=0 if item.record is None else self.catalog.rows[item.record],
            confidence=suggestion.confidence,
            model=self.model,
            date=self.facts["date"],
            source=self.source,
            sheet=self.sheet,
            picture=views[0].name if views else "",
            picture_bytes=_bytes(views[0]) if views else 0,
        )

    def recognises(self, decision: Decision) -> bool:
        """Whether a decision in this folder is about this collection.

        The folder may have served another sheet or catalogue whose identifiers are also 1, 2, 3. But the same one
        may have been moved or exported under a new name, and then the picture shows that the object is the same.
        """
        if (decision.source, decision.sheet) == (self.source, self.sheet):
            return True
        if not decision.picture:
            return (Path(decision.source).name, decision.sheet) == (Path(self.source).name, self.sheet)
        picture = self.pictures.get(decision.picture)
        if picture is None or _bytes(picture) != decision.picture_bytes:
            return False
        if self.kind in ("tags", "boxes"):
            return decision.id == picture.name
        record = self.objects.find(decision.id, decision.mark)
        return record is not None and picture in self.objects.collection.pictures[record]

    def record_at(self, row: int) -> int | None:
        """The record that was on this row of the run, if row numbers can still be trusted."""
        return self._records.get(row) if self.unchanged else None

    def _open_sources(self, given: Path | None) -> None:
        original = self.options.get("catalog") or self.options.get("image")
        path = given or (Path(original) if original else None)
        if path and not path.is_file():
            raise MuseumtagError(f"{path} is no longer there. Give the file's new place with --catalog.")
        if self.reading.images and self.reading.images.is_file():  # one picture was tagged
            path, self.reading = self.reading.images, replace(self.reading, images=None)
        if self.reading.images and not self.reading.images.is_dir():
            missing = f"The pictures are no longer in {self.reading.images}. Give their new place with --images."
            if self.kind in ("tags", "boxes"):
                raise MuseumtagError(missing)
            progress.note(missing)
            self.reading = replace(self.reading, images=None, media=None)
        if path and path.suffix.lower() in SUFFIXES:
            self.pictures[path.name] = Picture(path, path.name)
        elif path:
            self.collection = open_collection(path, self.reading)
            self.objects = Objects(self.collection)
            self.unchanged = sha256(path) == self.facts["inputs"].get(original)
            self._records = {row: record for record, row in enumerate(self.catalog.rows)}
            self.pictures = {picture.name: picture for views in self.collection.pictures for picture in views}

    def _read(self, listing: Path) -> list[Suggestion]:
        if self.kind == "tags":
            return read_tags(listing, self.tag_column)
        return {"cells": read_fills, "suspects": read_suspects, "boxes": read_boxes}[self.kind](listing)

    def _place(self, suggestions: list[Suggestion]) -> None:
        rows: defaultdict[str, set[int]] = defaultdict(set)
        for suggestion in suggestions if not self.unchanged else ():
            rows[suggestion.id].add(suggestion.row)
        views = self.collection.pictures if self.collection else ()
        owners = {picture.name: record for record, pictures in enumerate(views) for picture in pictures}
        for suggestion in suggestions:
            record = None
            if self.collection and suggestion.row and self.unchanged:
                record = self.record_at(suggestion.row)
                record = record if record is not None and self.collection.ids[record] == suggestion.id else None
            elif self.collection and len(rows[suggestion.id]) == 1:
                record = self.objects.find(suggestion.id)
            if self.kind in ("tags", "boxes") and suggestion.image in self.pictures:
                box = " ".join(f"{edge:g}" for edge in suggestion.box) if self.kind == "boxes" else ""
                record = owners.get(suggestion.image) if record is None else record
                # A tag is about the picture, whichever column a run puts it in.
                subject = Subject(suggestion.image, box, suggestion.column if box else "")
                self.items.append(Item(suggestion, subject, record))
            elif self.kind in ("cells", "suspects") and record is not None:
                self.items.append(Item(suggestion, Subject(*self.objects.name(record), suggestion.column), record))
            else:
                self.lost.append(suggestion)
        if not self.unchanged:
            progress.note(f"{self.catalog.path.name} has changed since the run, so rows are matched by identifier.")
        if self.lost:
            progress.note(
                f"{len(self.lost):,} suggestions are left out: their rows or pictures are gone, or have no identifier "
                f"of their own. Run `museumtag {self.facts['command']}` again to bring them up to date."
            )


def _bytes(picture: Picture) -> int:
    """0 for a picture inside a workbook, whose size changes whenever the workbook is saved."""
    return picture.path.stat().st_size if picture.member is None and picture.path.exists() else 0
