"""`evaluate fill`, for the command and for Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

lazy import pandas

from museumtag.api.learning import Learning, LearningOptions
from museumtag.api.result import PathLike, Result, running
from museumtag.runs import Run
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.fill.evaluate import evaluate_catalog
lazy from museumtag.report.fill_evaluation import write_evaluation_page

if TYPE_CHECKING:
    from museumtag.fill.evaluate import Evaluation


@dataclass
class EvaluationResult(Result):
    command = "evaluate fill"
    learning: Learning
    options: Mapping[str, Any]
    evaluation: Evaluation

    def to_frame(self) -> pandas.DataFrame:
        """Each column's measures."""
        return pandas.DataFrame(self.evaluation.quality()).drop(columns=["metrics", "comparison"])

    def write(self, run: Run) -> None:
        write_evaluation_page(run.output("report.html"), self.learning.opened.require_catalog(), self.evaluation)
        self.learning.finish(run, self.evaluation.model, self.options, quality=self.evaluation.quality())


def evaluate(
    opened: OpenCollection,
    columns: Sequence[str] = (),
    *,
    precision: float | None = None,
    compare: bool = False,
    epochs: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    **shared: Unpack[LearningOptions],
) -> EvaluationResult:
    """Hide a fifth of the known cells, fill them, and score the result. It says nothing of unlike blanks."""
    collection, learning = opened.require_catalog(), Learning.of(opened, columns, shared)
    precision = learning.precision(precision)
    with running(EvaluationResult.command, out, overwrite, opened.notes) as job:
        machine = learning.backbone, learning.device, learning.seed
        found = evaluate_catalog(collection, learning.choices(), precision, compare, epochs, *machine, job.work)
        return job.finish(
            EvaluationResult(learning, {"precision": precision, "compare": compare, "epochs": epochs}, found)
        )
