"""`finetune fill`, for the command and for Python."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Unpack

lazy import pandas

from museumtag.api.learning import Learning, LearningOptions
from museumtag.api.result import PathLike, Result, running
from museumtag.runs import Run
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.fill.finetune import finetune_catalog
lazy from museumtag.fill.outputs import describe
lazy from museumtag.fill.stored import save_fill_model
lazy from museumtag.report.page import write_page

if TYPE_CHECKING:
    from museumtag.fill.stored import FillModel


@dataclass
class FinetuneResult(Result):
    command = "finetune fill"
    learning: Learning
    options: Mapping[str, Any]
    model: FillModel

    def to_frame(self) -> pandas.DataFrame:
        """What the model would do with each column of this catalogue."""
        return pandas.DataFrame(map(asdict, self.model.summary))

    def write(self, run: Run) -> None:
        model, summary = self.model, list(map(asdict, self.model.summary))
        save_fill_model(run.output("model"), model)
        facts = {**describe(model.backbone, model.lots.basis), "Picture encoder": model.tuning}
        title = f"A model of {self.learning.opened.require_catalog().catalog.path.name}"
        write_page(run.output("report.html"), "fill_model.html", title, summary=summary, facts=facts, model=model)
        self.learning.finish(run, model.backbone, self.options, quality=summary, tuning=model.tuning)


def finetune(
    opened: OpenCollection,
    columns: Sequence[str] = (),
    *,
    precision: float | None = None,
    epochs: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
    **shared: Unpack[LearningOptions],
) -> FinetuneResult:
    """Train a model to keep. Save it, and give its folder to `fill` as `model`."""
    collection, learning = opened.require_catalog(), Learning.of(opened, columns, shared)
    precision = learning.precision(precision)
    with running(FinetuneResult.command, out, overwrite, opened.notes) as job:
        machine = learning.backbone, learning.device, learning.seed
        model = finetune_catalog(collection, learning.choices(), precision, epochs, *machine, job.work)
        return job.finish(FinetuneResult(learning, {"precision": precision, "epochs": epochs}, model))
