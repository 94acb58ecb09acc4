"""A catalogue with its roles, identifiers and pictures: what every catalogue command starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from museumtag import progress
from museumtag.catalog.captions import caption_columns, captions
from museumtag.catalog.exclusions import Exclusion, excluded_records, find_exclusions
from museumtag.catalog.history import machine_filled
from museumtag.catalog.identifiers import identifier_columns, note_faults
from museumtag.catalog.matching import Matching, match_pictures, names_in_columns, names_in_media
from museumtag.catalog.read import read_catalog
from museumtag.catalog.roles import ColumnRole, Role, column_roles
from museumtag.catalog.settings import Settings, read_settings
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
    private: tuple[str, ...] = ()  # from museumtag.toml; a run keeps them, so they hold wherever the catalogue moves

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Reading:
        """From a command's options, or from those that `run.json` kept."""
        paths: dict[str, Any] = {name: Path(options[name]) for name in ("images", "media") if options.get(name)}
        names = {name: options.get(name) for name in ("sheet", "encoding", "id_column", "image_column")}
        exclude = tuple((column, value) for column, value in options.get("exclude") or ())
        return cls(**paths, **names, exclude=exclude, private=tuple(options.get("private") or ()))

    def restricted_by(self, settings: Settings) -> Reading:
        """With the rows and columns that the settings keep back as well."""
        return replace(
            self,
            exclude=tuple(dict.fromkeys((*self.exclude, *settings.exclude))),
            private=tuple(dict.fromkeys((*self.private, *settings.private))),
        )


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
    exclusions: Sequence[Exclusion] = ()

    @property
    def caption_column(self) -> str | None:
        """The column that best names an object: a title before other text, and never a private one."""
        return next(iter(caption_columns(self.catalog, self.roles)), None)

    @cached_property
    def captions(self) -> Sequence[str]:
        """By record, its cell in `caption_column`, or in the next best column where that is blank."""
        return captions(self.catalog, self.roles)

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
    """Whatever `reading` says, `exclude`, `private` and `public` in the museumtag.toml beside the catalogue hold."""
    settings = read_settings(path.parent)
    reading = (reading or Reading()).restricted_by(settings)
    whole = read_catalog(path, reading.sheet, reading.encoding)
    for name in (*settings.private, *settings.public):
        whole.column(name)  # a mistyped name must not leave a column exposed
    exclusions = find_exclusions(whole, reading.exclude)
    excluded = excluded_records(whole, exclusions)
    for exclusion in exclusions:
        progress.listener.show_note(exclusion.summary())  # only shown: a note would be kept with the run's outputs
    kept = [record for record in range(len(whole)) if record not in excluded]
    catalog = whole.only(kept) if excluded else whole

    roles = column_roles(catalog, reading.private, settings.public)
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
        # The pictures of excluded rows and private columns still have to be recognised.
        found = column_roles(whole) if excluded or reading.private else roles
        names = names_in_columns([column for column in whole.columns if found[column.name].role == Role.PICTURE])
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
        exclusions=exclusions,
    )
