"""`fill`, for the command and for Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

lazy import pandas

from museumtag import progress
from museumtag.api.learning import Learning, LearningOptions
from museumtag.api.result import PathLike, Result, as_frame, existing, running
from museumtag.catalog.collection import Reading
from museumtag.catalog.rows import write_row_keys
from museumtag.catalog.vocabulary import Denied, read_denied
from museumtag.fill.listings import QUESTIONS, QuestionLine, SuggestionLine, as_cells, header, write_lines
from museumtag.runs import Run, read_run
lazy from museumtag.api import opening
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.catalog.write import copy_name, write_copy
lazy from museumtag.fill.job import Earlier, Policy, fill_catalog
lazy from museumtag.fill.outputs import changes, model_label, question_lines, suggestion_lines
lazy from museumtag.fill.questions import draws
lazy from museumtag.fill.questions.draws import read_draws
lazy from museumtag.report.fill_page import write_fill_page
lazy from museumtag.review.taking import COPIES, TAKES_IN, take_decisions

if TYPE_CHECKING:
    from museumtag.fill.job import Filling

_OWN_OPTIONS = "precision", "questions", "deny", "replace_unknown", "model"


@dataclass
class FillResult(Result):
    command = "fill"
    learning: Learning
    options: Mapping[str, Any]
    filling: Filling
    again: Callable[..., FillResult]

    @cached_property
    def lines(self) -> list[SuggestionLine]:
        return suggestion_lines(self.learning.opened.require_catalog(), self.filling.suggestions)

    @property
    def questions(self) -> list[QuestionLine]:
        return question_lines(self.learning.opened.require_catalog(), self.filling.next_round.questions)

    @property
    def copy_name(self) -> str:
        return copy_name(self.learning.opened.require_catalog().catalog)

    def to_frame(self) -> pandas.DataFrame:
        """The columns of `suggestions.csv`."""
        return as_frame(header(SuggestionLine), as_cells(SuggestionLine, self.lines))

    def save(self, folder: PathLike, overwrite: bool = False) -> Path:
        """Write the folder that the command writes. Like the command, it takes in the answers that it finds there."""
        self.__dict__ = self.again(out=folder, overwrite=overwrite).__dict__
        return Path(folder)

    def write(self, run: Run) -> None:
        collection, filling = self.learning.opened.require_catalog(), self.filling
        with progress.stage("Writing the filled copy and the report"):
            write_lines(run.output(SuggestionLine.FILE), SuggestionLine, self.lines)
            write_lines(run.output(QuestionLine.FILE), QuestionLine, self.questions)
            draws.write_draws(run.output(draws.FILE), filling.draws)
            write_row_keys(run.output, collection)
            cells = changes(filling.suggestions, self.lines, model_label(filling.model), run.started.date().isoformat())
            write_copy(collection.catalog, cells, run.output(self.copy_name))
            self.write_report(run)
        quality = list(map(asdict, filling.summary))
        offer = {"answers": filling.next_round.answers, "cells": filling.next_round.cells}
        self.learning.finish(run, filling.model, self.options, quality=quality, lots=filling.lots, offer=offer)

    def write_report(self, run: Run) -> None:
        write_fill_page(run, self.learning.opened.require_catalog(), self.filling, self.lines, self.copy_name)


def fill(
    opened: OpenCollection,
    columns: Sequence[str] = (),
    *,
    precision: float | None = None,
    questions: int = QUESTIONS,
    deny: PathLike | None = None,
    replace_unknown: bool = False,
    model: PathLike | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    **shared: Unpack[LearningOptions],
) -> FillResult:
    """Suggest a value for every blank, and write those that something vouches for.

    filling = collection.fill(columns=["Material"], precision=0.95)
    filling.to_frame().query("status == 'filled'")
    """
    collection, learning = opened.require_catalog(), Learning.of(opened, columns, shared)
    precision, deny, model = learning.precision(precision), existing(deny or opened.settings.deny), existing(model)
    options: dict[str, Any] = dict(zip(_OWN_OPTIONS, (precision, questions, deny, replace_unknown, model)))
    policy = Policy(precision, read_denied(deny) if deny else Denied(), replace_unknown, questions)
    with running(FillResult.command, out, overwrite, opened.notes, (*TAKES_IN, *(COPIES if overwrite else ()))) as job:
        earlier = Earlier(take_decisions(job.run.folder, collection), read_draws(job.run.folder)) if job.run else None
        machine = learning.backbone, model, learning.device, learning.seed
        filling = fill_catalog(collection, learning.choices(), policy, *machine, job.work, earlier)
        return job.finish(FillResult(learning, options, filling, partial(fill, opened, columns, **options, **shared)))


def fill_again(
    run_folder: Path, catalog: Path | None = None, images: Path | None = None, exclude: Sequence[tuple[str, str]] = ()
) -> FillResult:
    """Repeat a run with its own options, which takes in the answers. The catalogue or pictures may have moved."""
    options = read_run(run_folder)["options"]
    moved = {"images": images or options.get("images"), "exclude": [*options.get("exclude", ()), *exclude]}
    reading = vars(Reading.from_options(options | moved))
    opened = opening.open(catalog or options["catalog"], **reading)
    own = {name: options[name] for name in _OWN_OPTIONS if name in options}
    return fill(opened, options["column"], **own, **Learning.recorded(options), out=run_folder, overwrite=True)
