"""What a finished run was made from, as it is today: its catalogue and its pictures."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from museumtag import progress
from museumtag.catalog.changes import read_entries
from museumtag.catalog.collection import Collection, Reading, open_collection
from museumtag.catalog.decisions import Decision
from museumtag.catalog.history import trace
from museumtag.catalog.read import read_catalog
from museumtag.catalog.rows import RowIndex, landmark, read_row_keys
from museumtag.catalog.settings import read_settings
from museumtag.catalog.table import Catalog, loosely
from museumtag.catalog.workbook import is_workbook, open_workbook
from museumtag.errors import MuseumtagError
from museumtag.images.folder import SUFFIXES, find_pictures
from museumtag.images.picture import Picture


class RunSources:
    """`facts` is the run's `run.json`. `images` is the folder of pictures, or the one picture that was looked at."""

    def __init__(
        self, folder: Path, facts: Mapping[str, Any], collection: Collection | None, images: Path | None = None
    ) -> None:
        self.folder, self.facts, self.collection, self.images = folder, facts, collection, images
        self.options: Mapping[str, Any] = facts.get("options", {})
        self.date: str = facts.get("date", "")
        self._keys, self._witnesses = read_row_keys(folder)
        self.is_known = True  # False where nothing shows that the catalogue is the run's, or an export of it
        self.as_saved = collection.catalog if collection else None  # differs from `catalog` after `unfill`

    @property
    def catalog(self) -> Catalog:
        return self.index.catalog

    @cached_property
    def index(self) -> RowIndex:
        assert self.collection is not None
        return RowIndex.of(self.collection)

    @property
    def name(self) -> str:
        return self.catalog.path.name if self.collection else self.folder.resolve().name

    @cached_property
    def model(self) -> str:
        model = self.facts.get("model") or {}
        parts = (model.get("engine"), Path(model.get("name", "")).name, model.get("revision", "")[:8])
        return str(model.get("label") or " ".join(filter(None, parts)))

    @cached_property
    def unchanged(self) -> bool:
        """Whether the catalogue is the very file that the run read, so that its row numbers still hold."""
        digest = self.facts.get("inputs", {}).get(self.options.get("catalog"))
        return self.collection is not None and self.catalog.digest == digest

    @cached_property
    def is_copy(self) -> bool:
        """Whether the catalogue is a copy that museumtag has written into since the run read its own."""
        if self.collection is None:
            return False
        path = self.collection.catalog.path.resolve()
        is_later = str(path) != self.options.get("catalog") or path.parent == self.folder.resolve()
        return is_later and bool(read_entries(path))

    def unfill(self) -> None:
        """Put back what the run's filled cells held, so that a filled copy can stand in for the catalogue."""
        assert self.collection is not None
        catalog, restored = self.collection.catalog, set()
        cells = {column.name: list(column.cells) for column in catalog.columns}
        for line in trace(catalog):
            change = line.entry.change
            if line.column and len(line.records) == 1 and (change.state, change.date) == ("unreviewed", self.date[:10]):
                cells[line.column.name][line.records[0]] = change.old
                restored.add((line.records[0], line.column.name))
        columns = tuple(replace(column, cells=cells[column.name]) for column in catalog.columns)
        still_ours = self.collection.machine_filled - restored
        self.collection = replace(self.collection, catalog=replace(catalog, columns=columns), machine_filled=still_ours)

    @cached_property
    def owners(self) -> dict[str, int]:
        """The first record that has each picture, by the picture's name."""
        views = list(enumerate(self.collection.pictures if self.collection else ()))
        return {picture.name: record for record, pictures in reversed(views) for picture in pictures}

    @cached_property
    def pictures(self) -> dict[str, Picture]:
        """By name, every picture but those of excluded rows."""
        if self.images and self.images.is_file():
            return {self.images.name: Picture(self.images, self.images.name)}
        found = find_pictures(self.images) if self.images else []
        if self.collection is None:
            return {picture.name: picture for picture in found}
        unused = set(self.collection.matching.unused)
        loose = [picture for picture in found if not self.collection.excluded or picture.name in unused]
        return {picture.name: picture for views in (loose, *self.collection.pictures) for picture in views}

    @cached_property
    def excluded_ids(self) -> set[str]:
        collection = self.collection
        if not (collection and collection.excluded and collection.id_column):
            return set()
        whole = read_catalog(self.catalog.path, self.catalog.sheet, collection.reading.encoding)
        return {cell.strip() for cell in whole.column(collection.id_column).cells} - {*collection.ids, ""}

    def is_excluded(self, identifier: str) -> bool:
        """Whether a row that cannot be found may have been excluded, and so must not be named."""
        if self.collection is None or not self.collection.excluded:
            return False
        return not identifier or identifier in self.excluded_ids or bool(self.index.with_id(identifier))

    def record_of(self, row: int, identifier: str) -> int | None:
        """Today's record for a line of one of the run's listings."""
        if self.collection is None:
            return None
        if self.unchanged:
            record = self.index.at_row(row)
            return record if record is not None and self.index.ids[record] == identifier else None
        key = self._keys.get(row)
        return self.index.find(key if key and key.id == identifier else (identifier, ""))

    def record_at(self, row: int) -> int | None:
        """Today's record for a row that a listing names by number alone."""
        return self.index.at_row(row) if self.unchanged else None

    def witnessed(self, decision: Decision, record: int | None, picture: Picture | None = None) -> Decision:
        """The decision, with what shows later on that an object is the same one."""
        if record is not None and self.collection:
            picture = picture or next(iter(self.collection.pictures[record]), None)
            caption = landmark(self.collection.captions[record])
            decision = replace(decision, row=self.catalog.rows[record], landmark=caption)
        return replace(decision, picture=picture.name, picture_bytes=byte_count(picture)) if picture else decision

    def resembles_its_own(self) -> bool | None:
        """Whether the catalogue is an export of the run's, if that can be told. Another's may also count 1, 2, 3."""
        found = [(self.index.find((name, "")), mark) for name, mark in self._witnesses.items()]
        alike = [self.index.has_landmark(record, mark) for record, mark in found if record is not None]
        return 2 * sum(alike) >= len(alike) if alike else None


def open_sources(
    folder: Path,
    facts: Mapping[str, Any],
    catalog: Path | None = None,
    images: Path | None = None,
    exclude: Iterable[tuple[str, str]] = (),
    needs_pictures: bool = False,
) -> RunSources:
    """`catalog` and `images` stand in for the run's own, for a newer export or files that have moved."""
    options, exclude = facts["options"], tuple(exclude)
    reading = Reading.from_options({**options, "images": images or options.get("images")})
    original = options.get("catalog") or options.get("image")
    path = catalog or (Path(original) if original else None)
    if path and not path.is_file():
        raise MuseumtagError(f"{path} is no longer there. Give the file's new place with --catalog.")
    if reading.images and not reading.images.exists():
        missing = f"The pictures are no longer in {reading.images}. Give their new place with --images."
        if needs_pictures:
            raise MuseumtagError(missing)
        progress.note(missing)
        reading = replace(reading, images=None, media=None)
    if path is None or path.suffix.lower() in SUFFIXES:
        if exclude:
            raise MuseumtagError("--exclude needs a catalogue, and this run had none. Give one with --catalog.")
        return RunSources(folder, facts, None, path or reading.images)
    reading = replace(reading, exclude=(*reading.exclude, *exclude), sheet=_present_sheet(path, reading.sheet))
    if original:
        reading = reading.restricted_by(read_settings(Path(original).parent))
    run = RunSources(folder, facts, open_collection(path, reading), reading.images)
    if run.is_copy:
        run.unfill()
    return run


def byte_count(picture: Picture) -> int:
    """0 for a picture inside a workbook, whose size changes whenever the workbook is saved."""
    return picture.path.stat().st_size if picture.member is None and picture.path.exists() else 0


def _present_sheet(path: Path, sheet: str | None) -> str | None:
    """None, which stands for the likeliest sheet, if the run's has been renamed."""
    if sheet is None or not is_workbook(path):
        return None
    with open_workbook(path) as workbook:
        if loosely(sheet) in map(loosely, workbook.sheets):
            return sheet
    progress.note(f"{path.name} no longer has a sheet called {sheet!r}, so the one most like a catalogue is read.")
    return None
