"""A catalogue with its roles, identifiers and pictures: what every catalogue command starts from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from museumtag import progress
from museumtag.catalog.history import machine_filled
from museumtag.catalog.identifiers import identifier_columns, note_faults
from museumtag.catalog.matching import Matching, match_pictures, names_in_columns, names_in_media
from museumtag.catalog.read import read_catalog
from museumtag.catalog.roles import ColumnRole, Role, judge, judge_columns
from museumtag.catalog.table import Catalog, loosely, suggest
from museumtag.errors import MuseumtagError
from museumtag.images.folder import find_pictures
from museumtag.images.picture import Picture

_LIST_SEPARATOR = re.compile(r"[;|()\r\n、，；]|[,/](?!\d)")  # 1888,0601 and 1950/12 are single values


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
    catalog: Catalog  # without the excluded rows
    reading: Reading
    roles: dict[str, ColumnRole]
    id_column: str | None
    ids: Sequence[str]  # by record; "" where there is none
    pictures: Sequence[tuple[Picture, ...]]  # by record, the main view first
    machine_filled: frozenset[tuple[int, str]] = frozenset()  # (record, column) of our own unreviewed values
    matching: Matching = field(default_factory=Matching)
    excluded: int = 0  # how many rows were left out

    def require_pictures(self) -> None:
        """Say briefly what did not match, and stop if nothing did."""
        if not any(self.pictures):
            raise MuseumtagError(f"No picture matched a row. {self.why_no_pictures()}")
        matching = self.matching
        leftovers = {
            "Ambiguous, so not used": matching.ambiguous,
            "Named but not found": matching.missing,
            "Belonging to no row": matching.unused,
        }
        for label, names in leftovers.items():
            if names:
                more = f"; and {len(names) - 3:,} more, which `museumtag inspect` lists" if len(names) > 3 else ""
                progress.note(f"{label}: {'; '.join(names[:3])}{more}.")
        if without := sum(not pictures for pictures in self.pictures):
            progress.note(f"Rows without a picture: {without:,} of {len(self.pictures):,}.")

    def why_no_pictures(self) -> str:
        matching = self.matching
        if self.reading.images is None:
            return "Give the folder of pictures with --images."
        if not matching.files:
            return f"{self.reading.images} holds no JPEG, PNG, TIFF, JPEG 2000, WebP or HEIC files. Check --images."
        if matching.ambiguous:
            clue = matching.ambiguous[0]
        else:
            wanted = next(filter(None, [*matching.missing, *self.ids]), None)
            clue = f"The folder has files such as {next(iter(matching.unused), 'those of excluded rows')}"
            clue += f", where the catalogue has {wanted}" if wanted else ""
        return (
            f"{clue}. Name the column of file names with --image-column, the column that files are named after "
            "with --id-column, or a table that links the two with --media."
        )


def open_collection(path: Path, reading: Reading | None = None) -> Collection:
    reading = reading or Reading()
    whole = read_catalog(path, reading.sheet, reading.encoding)
    excluded = _excluded(whole, reading.exclude)
    kept = [record for record in range(len(whole)) if record not in excluded]
    catalog = whole.only(kept) if excluded else whole

    roles = judge_columns(catalog)
    if reading.id_column:
        ids = [whole.column(reading.id_column)]
        roles[ids[0].name] = ColumnRole(Role.IDENTIFIER, "named with --id-column")
    else:
        ids = [whole.column(column.name) for column in identifier_columns(catalog, roles)]
    if reading.media:
        names = names_in_media(read_catalog(reading.media, encoding=reading.encoding), reading.image_column, ids)
    elif reading.image_column:
        column = whole.column(reading.image_column)
        names = names_in_columns([column])
        roles[column.name] = ColumnRole(Role.PICTURE, "named with --image-column")
    else:
        # A column may be empty but for excluded rows, whose pictures still have to be recognised.
        judged = [
            (column, judge(column) if roles[column.name].role == Role.EMPTY else roles[column.name])
            for column in whole.columns
        ]
        names = names_in_columns([column for column, verdict in judged if verdict.role == Role.PICTURE])
    files = find_pictures(reading.images) if reading.images else []
    pictures, matching = match_pictures(whole, files, names, ids, excluded)

    if ids:
        note_faults(catalog.column(ids[0].name))
    positions = {record: position for position, record in enumerate(kept)}
    return Collection(
        catalog=catalog,
        reading=reading,
        roles=roles,
        id_column=ids[0].name if ids else None,
        ids=[ids[0].cells[record].strip() if ids else "" for record in kept],
        pictures=[pictures[record] for record in kept],
        machine_filled=frozenset(
            (positions[record], name) for record, name in machine_filled(whole) if record in positions
        ),
        matching=matching,
        excluded=len(excluded),
    )


def _excluded(catalog: Catalog, exclusions: Sequence[tuple[str, str]]) -> set[int]:
    """The records whose cell is the value, or lists it."""
    excluded = set()
    for name, value in exclusions:
        column, wanted = catalog.column(name), _listed(value)
        cells = {cell for cell in set(column.cells) if wanted in _listed(cell)}
        if not cells:
            advice = suggest(value, dict.fromkeys(cell for cell in column.cells[:5000] if cell))
            raise MuseumtagError(
                f"No row has {value!r} in {column.name!r}, so --exclude would leave nothing out. {advice}"
            )
        excluded |= {record for record, cell in enumerate(column.cells) if cell in cells}
    if len(excluded) == len(catalog):
        raise MuseumtagError("--exclude leaves out every row. Check its column and value.")
    return excluded


def _listed(text: str) -> str:
    """Spelt so that one text is part of another exactly when it is one or more of its listed values."""
    values = (loosely(value).replace(" ", "").strip("?.") for value in _LIST_SEPARATOR.split(text))
    return f"|{'|'.join(filter(None, values))}|"
