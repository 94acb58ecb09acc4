"""`draft`, for the command and for Python: `fill`, on a blank catalogue that is made for a folder of pictures."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from museumtag import progress
from museumtag.api.fill import FillResult
from museumtag.api.learning import Learning, LearningOptions
from museumtag.api.result import PathLike, running
from museumtag.catalog.collection import Collection, Reading, open_collection
from museumtag.catalog.matching import Matching
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.fill.drafts import COLUMNS, IMAGE, SEPARATOR, SUBJECT, WORKBOOK, mark_drafts
from museumtag.fill.listings import QUESTIONS
from museumtag.images.folder import find_pictures
from museumtag.images.picture import Picture
from museumtag.runs import RECORD, Run, is_main_process, read_run
lazy from museumtag.api import opening
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.fill.job import Earlier, Policy, fill_catalog
lazy from museumtag.fill.questions.draws import read_draws
lazy from museumtag.report.draft_page import write_draft_page
lazy from museumtag.report.draft_workbook import SHEET, read_own_columns, write_blank
lazy from museumtag.report.evidence import SIDE
lazy from museumtag.report.thumbnails import FOLDER, write_thumbnails
lazy from museumtag.review.taking import TAKES_IN, take_decisions

BACKBONE = "siglip2"  # the picture is all the evidence, and clip names far fewer objects rightly
_BLANKS = ".blank"  # in the run folder: the catalogue that the workbook is a filled copy of
_OWN_OPTIONS = "precision", "questions", "terms", "backbone", "device", "seed"


@dataclass
class DraftResult(FillResult):
    command = "draft"
    thumbnails: Mapping[Picture, str] = field(default_factory=dict)

    @property
    def copy_name(self) -> str:
        return WORKBOOK

    def write(self, run: Run) -> None:
        super().write(run)
        blank = self.learning.opened.require_catalog().catalog.path
        for outdated in set((run.folder / _BLANKS).iterdir()) - {blank.parent}:
            shutil.rmtree(outdated, ignore_errors=True)

    def write_report(self, run: Run) -> None:
        write_draft_page(run, self.learning.opened.require_catalog(), self.filling, self.thumbnails)


def draft(
    opened: OpenCollection,
    *,
    precision: float | None = None,
    questions: int = QUESTIONS,
    terms: PathLike | None = None,
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> DraftResult:
    """Draft the object type, material, technique and subjects of each picture in a folder.

    museumtag.open(images="photos").draft(out="photos-draft")
    """
    if opened.collection or not (images := opened.images):
        raise MuseumtagError("`draft` starts a catalogue from pictures alone. For one that exists, use `fill`.")
    given: dict[str, Any] = dict(zip(_OWN_OPTIONS, (precision, questions, terms, backbone, device, seed)))
    shared = LearningOptions(
        terms=terms, backbone=backbone or BACKBONE, device=device, seed=seed, separators={SUBJECT: SEPARATOR}
    )
    learning = Learning.of(opened, COLUMNS, shared)
    # One picture's list of subjects teaches nothing about another's.
    choices, policy = learning.choices(), Policy(learning.precision(precision), questions=questions, unasked=[SUBJECT])
    choices.thesaurus()  # a faulty table is refused before any picture is read
    takes_in = (*TAKES_IN, *([WORKBOOK] if overwrite else []))
    with running(DraftResult.command, out, overwrite, opened.notes, takes_in) as job:
        pictures = _pictures_in(images, job.run)
        with tempfile.TemporaryDirectory(prefix="museumtag-") as scratch:
            if job.run and is_main_process():
                blank, thumbnails = _blank_of_run(job.run.folder, images, pictures)
            else:
                blank, thumbnails = _bare_blank(Path(scratch), pictures), {}
            collection = _open_blank(blank, images, pictures)
            earlier = (
                Earlier(take_decisions(job.run.folder, collection), read_draws(job.run.folder)) if job.run else None
            )
            filling = fill_catalog(collection, choices, policy, learning.backbone, None, device, seed, None, earlier)
        filling = replace(filling, suggestions=mark_drafts(filling.suggestions))
        learning = replace(learning, opened=OpenCollection(collection, images, opened.settings, opened.notes))
        options = {"precision": policy.precision, "questions": questions}
        return job.finish(DraftResult(learning, options, filling, partial(draft, opened, **given), thumbnails))


def draft_again(run_folder: Path, images: Path | None = None) -> DraftResult:
    """Repeat a run with its own options, which takes in the answers. The pictures may have moved."""
    options = read_run(run_folder)["options"]
    own = {name: options[name] for name in _OWN_OPTIONS}
    return draft(opening.open(images=images or options["images"]), **own, out=run_folder, overwrite=True)


def _pictures_in(images: Path, run: Run | None) -> list[Picture]:
    if not images.is_dir():
        raise MuseumtagError(f"{images} is not a folder. Give the folder that holds the pictures.")
    # The run folder may lie among the pictures, and is known for one only once a run has finished.
    ours = run and run.folder.resolve() / FOLDER
    pictures = find_pictures(images)
    thumbnails = {folder for folder in {each.path.parent for each in pictures} if folder.resolve() == ours}
    if pictures := [each for each in pictures if each.path.parent not in thumbnails]:
        return pictures
    raise MuseumtagError(f"{images} holds no JPEG, PNG, TIFF, JPEG 2000, WebP or HEIC files. Check the folder.")


def _bare_blank(folder: Path, pictures: Sequence[Picture]) -> Path:
    """For a job that saves nothing."""
    write_blank(folder / WORKBOOK, dict.fromkeys(pictures), {})
    return folder / WORKBOOK


def _blank_of_run(folder: Path, images: Path, pictures: Sequence[Picture]) -> tuple[Path, dict[Picture, str]]:
    """The blank catalogue, and the report's thumbnails."""
    if not (thumbnails := write_thumbnails(folder, pictures, SIDE)):
        with suppress(OSError):
            (folder / FOLDER).rmdir()
        raise MuseumtagError(f"None of the pictures in {images} could be read. Check that they open.")
    own = read_own_columns(folder / WORKBOOK) if _has_drafted(folder, images) else {}
    # Each folder of pictures has its own, so that decisions on one IMG_0001.jpg do not pass to another.
    blank = folder / _BLANKS / fingerprint(images.resolve())[:12] / WORKBOOK
    stamp, content = blank.with_name("content"), fingerprint([each.name for each in pictures], thumbnails, own)
    if not (blank.exists() and stamp.exists() and stamp.read_text() == content):
        stamp.unlink(missing_ok=True)
        with progress.stage("Laying out the workbook"):
            files = {each: folder / thumbnails[each] if each in thumbnails else None for each in pictures}
            write_blank(blank, files, own)
        stamp.write_text(content)
    return blank, thumbnails


def _has_drafted(folder: Path, images: Path) -> bool:
    """Whether the run folder holds a draft of these pictures, which may have moved since."""
    if not ((folder / RECORD).exists() and (folder / WORKBOOK).exists()):
        return False
    facts = read_run(folder)
    earlier = Path(facts["options"]["images"]) if facts["command"] == DraftResult.command else None
    return earlier is not None and (not earlier.exists() or earlier.samefile(images))


def _open_blank(blank: Path, images: Path, pictures: Sequence[Picture]) -> Collection:
    """Its rows are those of `pictures`, so nothing needs matching."""
    reading = Reading(sheet=SHEET, id_column=IMAGE, image_column=IMAGE)
    with progress.stage("Reading the catalogue"):
        collection = open_collection(blank, reading)
    views = [(picture,) for picture in pictures]
    return replace(collection, reading=replace(reading, images=images), pictures=views, matching=Matching())
