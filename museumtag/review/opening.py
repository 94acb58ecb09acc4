"""Opening a run folder for review, as the kind of run that it holds."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.review.kinds.audit import AuditReview
from museumtag.review.kinds.base import ReviewKind
from museumtag.review.kinds.boxes import BoxReview
from museumtag.review.kinds.cells import CellReview
from museumtag.review.kinds.drafts import DraftReview
from museumtag.review.kinds.tags import TagReview
from museumtag.review.session import ReviewSession
from museumtag.review.sources import open_sources
from museumtag.runs import read_run

# By the command that made the run.
KINDS: dict[str, type[ReviewKind]] = {
    "fill": CellReview,
    "draft": DraftReview,
    "audit": AuditReview,
    "tag": TagReview,
    "adapt": TagReview,
    "ground": BoxReview,
}


@dataclass(frozen=True)
class ReviewedRun:
    """`catalog` and `images` stand in for the run's own, and `exclude` adds to its exclusions."""

    folder: Path
    catalog: Path | None = None
    images: Path | None = None
    exclude: tuple[tuple[str, str], ...] = ()

    def open(self) -> ReviewSession:
        facts = read_run(self.folder)
        if (kind := KINDS.get(facts["command"])) is None:
            raise MuseumtagError(
                f"{self.folder} holds a run of `{facts['command']}`, which has nothing to review. "
                f"Give the folder of one of these: {', '.join(KINDS)}."
            )
        catalog = self.catalog or kind.stand_in(self.folder)
        run = open_sources(self.folder, facts, catalog, self.images, self.exclude, kind.needs_pictures)
        session = ReviewSession(kind(run))
        if lost := len(session.kind.lost):
            progress.note(
                f"{lost:,} suggestions are left out: their rows or pictures are gone, or cannot be told apart. "
                f"Run `museumtag {facts['command']}` again to bring them up to date."
            )
        return session

    def command(self, name: str) -> str:
        """The command line that opens the same run in the same way, from any folder."""
        words = ["museumtag", name, str(self.folder.resolve())]
        for option, path in (("--catalog", self.catalog), ("--images", self.images)):
            words += [option, str(path.resolve())] if path else []
        for column, value in self.exclude:
            words += ["--exclude", f"{column}={value}"]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
