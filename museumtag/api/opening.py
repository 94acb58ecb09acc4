"""`museumtag.open`: a catalogue, a folder of pictures, or both, with every job as a method."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

lazy import pandas

from museumtag import progress
from museumtag.api import audit, draft, evaluate_fill, explaining, fill, finetune_fill, grounding, tag_accuracy, tagging
from museumtag.api.result import PathLike, existing, logging_notes
from museumtag.catalog.collection import Collection, Reading, open_collection
from museumtag.catalog.settings import NAME, Settings, read_settings
from museumtag.errors import MuseumtagError
from museumtag.runs import Run

_FRAME = Path(".frame", "catalog.csv")  # in a run folder, the DataFrame that the run was made from


class OpenCollection:
    """What `museumtag.open` returns. Each job takes the options of the command of the same name."""

    def __init__(
        self, collection: Collection | None, images: Path | None, settings: Settings, notes: Sequence[str]
    ) -> None:
        self.collection = collection  # None for pictures alone
        self.images, self.settings, self.notes = images, settings, notes
        self.is_frame = False

    fill = fill.fill
    draft = draft.draft
    audit = audit.audit
    finetune = finetune_fill.finetune
    evaluate = evaluate_fill.evaluate

    # Grounding
    ground = grounding.ground
    finetune_ground = grounding.finetune_ground
    evaluate_ground = staticmethod(grounding.evaluate_ground)

    # Tagging
    tag = tagging.tag
    adapt = tagging.adapt
    evaluate_tags = tag_accuracy.evaluate_tags
    explain = explaining.explain

    def require_catalog(self) -> Collection:
        if self.collection is None:
            raise MuseumtagError("This job needs a catalogue, and only pictures were given.")
        return self.collection

    def finish_run(
        self, run: Run, options: Mapping[str, Any], inputs: Iterable[Path | None] = (), **facts: Any
    ) -> None:
        """Finish a run, recording what was opened beside the job's own `options` and `inputs`."""
        opened: dict[str, Any] = {"catalog": None, **vars(Reading(self.images))}
        if collection := self.collection:
            catalog = collection.catalog.path
            if self.is_frame:  # review and apply must find the catalogue after Python has ended
                (run.folder / _FRAME).parent.mkdir(exist_ok=True)
                catalog = shutil.copyfile(catalog, run.folder / _FRAME)
            opened = {"catalog": catalog, **vars(collection.reading), "id_column": collection.id_column}
        files = filter(None, [opened["catalog"], opened["media"], *inputs])
        run.finish({**opened, **options, "out": run.folder}, files, **facts)


def open(
    catalog: PathLike | pandas.DataFrame | None = None,
    images: PathLike | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    id_column: str | None = None,
    image_column: str | None = None,
    media: PathLike | None = None,
    exclude: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    private: Iterable[str] = (),
) -> OpenCollection:
    """Read a catalogue and match its pictures. Either may be left out.

        collection = museumtag.open("catalog.xlsx", images="photos", exclude={"Access": "restricted"})

    Whatever is not given here is taken from the `museumtag.toml` beside the catalogue, or for a DataFrame from the
    one in the working folder. Exclusions add up.
    """
    exclusions = tuple(exclude.items() if isinstance(exclude, Mapping) else exclude)
    if catalog is None:
        if images is None:
            raise MuseumtagError("Give a catalogue, a folder of pictures, or both.")
        if exclusions or sheet or encoding or id_column or image_column or media:
            raise MuseumtagError("Only pictures were given, but the other options are about a catalogue. Give one.")
        return OpenCollection(None, existing(images), Settings(), ())

    is_frame = hasattr(catalog, "to_csv")
    path = _as_file(catalog) if is_frame else Path(catalog)
    folder = Path.cwd() if is_frame else path.parent
    with logging_notes():
        settings = read_settings(folder)
        if settings.given():
            progress.note(f"From {folder / NAME}: {', '.join(settings.given())}.")
        reading = Reading(
            images=existing(images or settings.images),
            sheet=None if is_frame else sheet or settings.sheet,
            encoding="utf-8" if is_frame else encoding or settings.encoding,
            id_column=id_column or settings.id_column,
            image_column=image_column or settings.image_column,
            media=existing(media or settings.media),
            exclude=exclusions,
            private=tuple(private),
        )
        existing(path)
        with progress.stage("Reading the catalogue"):
            collection = open_collection(path, reading)
        opened = OpenCollection(collection, reading.images, settings, tuple(progress.listener.notes))
    if is_frame:
        opened.is_frame = True
        weakref.finalize(opened, shutil.rmtree, path.parent, ignore_errors=True)
    return opened


def _as_file(frame: pandas.DataFrame) -> Path:
    """The frame as a CSV file, so that it is read and written back like any other catalogue."""
    path = Path(tempfile.mkdtemp(prefix="museumtag-"), _FRAME.name)
    # Blanks make pandas hold years as 1888.0, and a named index is usually the identifier.
    frame.convert_dtypes().to_csv(path, index=any(frame.index.names), encoding="utf-8")
    if Path(NAME).is_file():
        shutil.copyfile(NAME, path.with_name(NAME))
    return path
