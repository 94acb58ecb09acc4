"""A catalogue with its roles, identifiers and pictures: what every catalogue command starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from museumtag.catalog.read import read_catalog
from museumtag.catalog.roles import ColumnRole, Role, judge
from museumtag.catalog.table import Catalog
from museumtag.errors import MuseumtagError
from museumtag.images.folder import find_pictures
from museumtag.images.picture import Picture


@dataclass(frozen=True)
class Reading:
    """How to read a collection. The fields are the command line's options of the same names."""

    images: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    image_column: str | None = None
    media: Path | None = None
    exclude: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Reading":
        """From a command's options, or from those that `run.json` kept."""
        paths: dict[str, Any] = {name: Path(options[name]) for name in ("images", "media") if options.get(name)}
        names = {name: options.get(name) for name in ("sheet", "encoding", "id_column", "image_column")}
        return cls(**paths, **names, exclude=tuple((column, value) for column, value in options.get("exclude") or ()))


@dataclass(frozen=True)
class Collection:
    catalog: Catalog
    reading: Reading
    roles: dict[str, ColumnRole]
    id_column: str | None
    ids: Sequence[str]
    pictures: Sequence[tuple[Picture, ...]]
    machine_filled: frozenset[tuple[int, str]] = frozenset()

    def require_pictures(self) -> None:
        if not any(self.pictures):
            raise MuseumtagError("No picture matched a row. Give the folder of pictures with --images.")


def open_collection(path: Path, reading: Reading | None = None) -> Collection:
    reading = reading or Reading()
    catalog = read_catalog(path, reading.sheet, reading.encoding)
    roles = {column.name: judge(column) for column in catalog.columns}
    first = {roles[column.name].role: column for column in reversed(catalog.columns)}
    blank = [""] * len(catalog)
    files = {picture.path.name: (picture,) for picture in find_pictures(reading.images)} if reading.images else {}
    names = first[Role.PICTURE].cells if Role.PICTURE in first else blank
    ids = first.get(Role.IDENTIFIER)
    pictures = [files.get(name, ()) for name in names]
    return Collection(catalog, reading, roles, ids.name if ids else None, ids.cells if ids else blank, pictures)
