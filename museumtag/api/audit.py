"""`audit`, for the command and for Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

lazy import pandas

from museumtag import progress
from museumtag.api.learning import Learning, LearningOptions
from museumtag.api.result import PathLike, Result, as_frame, running
from museumtag.catalog.rows import write_row_keys
from museumtag.fill.listings import SuspectLine, as_cells, header, write_lines
from museumtag.runs import Run
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.fill.audit import audit_catalog
lazy from museumtag.fill.outputs import describe, suspect_lines
lazy from museumtag.report.audit_page import write_audit_page

if TYPE_CHECKING:
    from museumtag.fill.audit import Audit


@dataclass
class AuditResult(Result):
    command = "audit"
    learning: Learning
    audit: Audit
    lines: list[SuspectLine]

    def to_frame(self) -> pandas.DataFrame:
        """The columns of `suspects.csv`."""
        return as_frame(header(SuspectLine), as_cells(SuspectLine, self.lines))

    def write(self, run: Run) -> None:
        collection, found = self.learning.opened.require_catalog(), self.audit
        with progress.stage("Writing the report"):
            write_lines(run.output(SuspectLine.FILE), SuspectLine, self.lines)
            write_row_keys(run.output, collection)
            write_audit_page(run, collection, self.lines, describe(found.model, found.lots))
        self.learning.finish(run, found.model, {}, quality={"agreement with known cells": found.agreement})


def audit(
    opened: OpenCollection,
    columns: Sequence[str] = (),
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    **shared: Unpack[LearningOptions],
) -> AuditResult:
    """List the likely mistakes among the known cells, the most suspect first."""
    collection, learning = opened.require_catalog(), Learning.of(opened, columns, shared)
    with running(AuditResult.command, out, overwrite, opened.notes) as job:
        found = audit_catalog(
            collection, learning.choices(), learning.backbone, learning.device, learning.seed, job.work
        )
        return job.finish(AuditResult(learning, found, suspect_lines(collection, found.suspects)))
