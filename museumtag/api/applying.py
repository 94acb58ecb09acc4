"""`apply` and `review`: the jobs that start from a run folder."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

lazy import pandas

from museumtag import progress
from museumtag.api.result import PathLike, Result, as_frame, existing, logging_notes, running
from museumtag.errors import MuseumtagError
from museumtag.runs import Run, read_run
lazy from museumtag.api.draft import draft_again
lazy from museumtag.api.fill import fill_again
lazy from museumtag.review import applied as applying
lazy from museumtag.review.exports import FOLDER, IMPORT_COLUMNS, import_line, write_applied
lazy from museumtag.review.opening import ReviewedRun
lazy from museumtag.review.routes import PageRoutes
lazy from museumtag.review.server import serve

if TYPE_CHECKING:
    from museumtag.review.applied import Applied

Exclusions = Mapping[str, str] | Iterable[tuple[str, str]]


@dataclass
class AppliedReview(Result):
    command = "apply"
    applied: Applied
    options: Mapping[str, Any]
    files: Mapping[str, str] = field(default_factory=dict)  # what each file that was last saved is for

    def to_frame(self) -> pandas.DataFrame:
        """The lines of `import/changes.csv`."""
        return as_frame(IMPORT_COLUMNS, map(import_line, self.applied.changes))

    def write(self, run: Run) -> None:
        applied, source = self.applied, self.applied.run
        with progress.stage("Writing"):
            self.files = write_applied(run, applied, self.options["note"])
        counts = {**applied.session.counts(), "unreviewed": applied.unreviewed}
        outcome = {**counts, "conflicts": len(applied.conflicts), "already_there": applied.present}
        inputs = [source.catalog.path] if source.collection else []
        run.finish({**self.options, "out": run.folder}, inputs, model=source.facts.get("model"), quality=outcome)


def apply(
    run_dir: PathLike,
    *,
    catalog: PathLike | None = None,
    images: PathLike | None = None,
    exclude: Exclusions = (),
    include_unreviewed: bool = False,
    note: str | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> AppliedReview:
    """Write out what was decided about a run, into `out` or else its folder `applied`.

        changes = museumtag.apply("catalog-fill", include_unreviewed=True).to_frame()

    `note` names a field for the import files, with a note on each record's machine-made values.
    """
    reviewed = reviewed_run(run_dir, catalog, images, exclude)
    folder = Path(out) if out else reviewed.folder / FOLDER
    if folder.resolve() == reviewed.folder.resolve():
        raise MuseumtagError(f"--out must not be the run folder itself. Leave it out to write to {folder / FOLDER}.")
    options = {**vars(reviewed), "include_unreviewed": include_unreviewed, "note": note, "overwrite": overwrite}
    options["run_dir"] = options.pop("folder")
    with logging_notes():
        with progress.stage("Reading the decisions"):
            applied = applying.Applied(reviewed.open(), include_unreviewed)
        if note and any(change.column.casefold() == note.casefold() for change in applied.changes):
            raise MuseumtagError(f"{note!r} is one of the columns that were filled. Give --note another field.")
        with running("apply", folder, overwrite) as job:
            return job.finish(AppliedReview(applied, options))


def review(reviewed: ReviewedRun, port: int, ready: Callable[[PageRoutes, str], None]) -> None:
    """Serve the review page until interrupted. `ready` is given what the page shows, and its address."""
    with progress.stage("Opening the run"):
        routes = page_routes(reviewed)
    serve(routes, port, lambda address: ready(routes, address))


def page_routes(reviewed: ReviewedRun) -> PageRoutes:
    return PageRoutes(reviewed, _fill_again)


def reviewed_run(
    run_dir: PathLike, catalog: PathLike | None = None, images: PathLike | None = None, exclude: Exclusions = ()
) -> ReviewedRun:
    exclusions = tuple(exclude.items() if isinstance(exclude, Mapping) else exclude)
    return ReviewedRun(Path(run_dir), existing(catalog), existing(images), exclusions)


def _fill_again(reviewed: ReviewedRun) -> None:
    if read_run(reviewed.folder)["command"] != "draft":
        fill_again(reviewed.folder, reviewed.catalog, reviewed.images, reviewed.exclude)
    elif reviewed.exclude:
        raise MuseumtagError("Your answers are saved. A draft leaves out no picture, so review it without --exclude.")
    else:
        draft_again(reviewed.folder, reviewed.images)
