"""What the grounding jobs return."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

lazy import pandas

from museumtag.api.result import Result, as_frame
from museumtag.runs import Run
lazy from museumtag.ground.boxes import Boxed
lazy from museumtag.ground.listing import COLUMNS
lazy from museumtag.ground.outputs import box_lines, write_boxes
lazy from museumtag.ground.training.outputs import write_detector, write_regions
lazy from museumtag.report.ground_page import write_boxes_page

if TYPE_CHECKING:
    from museumtag.api.opening import OpenCollection
    from museumtag.ground.engines.groundingdino import GroundingDino
    from museumtag.ground.engines.regions import Regions
    from museumtag.ground.iiif import Canvases
    from museumtag.ground.job import Grounding
    from museumtag.ground.metrics import Scores
    from museumtag.ground.training.finetune import Recipe, Training
    from museumtag.ground.training.regions import RegionsTraining
    from museumtag.models.backbone import Backbone

_COCO_SCORES = ("mAP", "mAP@0.5", "R@1", "R@10")
Table = tuple[Sequence[str], dict[str, tuple[float | None, ...]]]  # headings, and each line's percentages by its name


def _as_frame(table: Table) -> pandas.DataFrame:
    headings, lines = table
    return as_frame(("", *headings), [(name, *figures) for name, figures in lines.items()]).set_index("")


def _name(opened: OpenCollection) -> str:
    return (opened.collection.catalog.path if opened.collection else opened.images or Path()).resolve().name


def _files(options: Mapping[str, Any], *names: str) -> list[Path]:
    return [path for name in names if (path := options[name]) and path.is_file()]


@dataclass(repr=False)
class Boxes(Result):
    command = "ground"

    opened: OpenCollection
    grounding: Grounding
    canvases: Canvases | None
    is_measured: bool  # whether the confidences have been compared with true boxes
    model: Mapping[str, str]
    options: Mapping[str, Any]

    def to_frame(self) -> pandas.DataFrame:
        """The lines of `boxes.csv`."""
        return as_frame(COLUMNS, (line.cells() for line in box_lines(self.grounding.pictures, self.canvases)))

    def write(self, run: Run) -> None:
        pictures, counts, model, options = self.grounding.pictures, self.grounding.counts(), self.model, self.options
        write_boxes(run, pictures, self.canvases, options["draw"], options["crops"])
        facts = {
            "Engine": f"{model['engine']}, because {model['reason']}",
            "Presence checked by": f"{model['name']} on {model['device']}",
        }
        trust = {"least": options["min_confidence"], "is_measured": self.is_measured}
        write_boxes_page(run, "ground.html", _name(self.opened), pictures, counts=counts, facts=facts, **trust)
        quality = {**counts, "confidence_measured": self.is_measured}
        inputs = _files(options, "image", "classes")
        self.opened.finish_run(run, options, inputs, model=dict(model), engine=model["engine"], quality=quality)


@dataclass(repr=False)
class _Trained(Result):
    command = "finetune ground"

    opened: OpenCollection
    options: Mapping[str, Any]

    @abstractmethod
    def scores(self) -> Table:
        """On held-out pictures."""

    def to_frame(self) -> pandas.DataFrame:
        """The scores on held-out pictures, before and after."""
        return _as_frame(self.scores())

    def _finish(
        self, run: Run, pictures: Sequence[Boxed], model: Mapping[str, str], quality: Mapping[str, Any], **page: Any
    ) -> None:
        title = f"A model for {_name(self.opened)}"
        write_boxes_page(run, "ground_model.html", title, pictures, scores=self.scores(), **page)
        inputs = _files(self.options, "boxes", "classes")
        self.opened.finish_run(run, self.options, inputs, model=dict(model), quality=dict(quality))


@dataclass(repr=False)
class TrainedDetector(_Trained):
    engine: GroundingDino
    training: Training
    recipe: Recipe
    classes: Sequence[str]
    labels: str  # where the boxes came from

    @property
    def basis(self) -> str:
        return f"Measured on {len(self.training.parts['test']):,} held-out pictures, against {self.labels}."

    def scores(self) -> Table:
        return _COCO_SCORES, {"Before": astuple(self.training.before), "After": astuple(self.training.after)}

    def write(self, run: Run) -> None:
        training, facts = self.training, self.engine.facts
        write_detector(run, self.engine, training, self.recipe, self.classes, self.labels)
        sizes = {part: len(examples) for part, examples in training.parts.items()}
        quality = {
            "before": asdict(training.before),
            "after": asdict(training.after),
            "validation_map": training.validation,
            "probe": {when: asdict(probe) for when, probe in training.probes.items()},
            "pictures": sizes,
            "labels": self.labels,
        }
        self._finish(
            run,
            [each for examples in training.parts.values() for each in examples],
            {"name": facts["weights"], "revision": facts["weights_revision"], "engine": self.engine.name},
            quality,
            basis=self.basis,
            counts={f"{part} pictures": count for part, count in sizes.items()},
            probes={f"{when.title()} adaptation": astuple(probe) for when, probe in training.probes.items()},
            facts={
                "Started from": facts["weights"],
                "Validation mAP by epoch": ", ".join(f"{score:.1f}" for score in training.validation),
            },
        )


@dataclass(repr=False)
class TrainedRegions(_Trained):
    engine: Regions
    backbone: Backbone
    training: RegionsTraining

    @property
    def basis(self) -> str:
        return (
            f"Measured on {self.training.phrases:,} phrases in {len(self.training.pictures):,} pictures, against the "
            "boxes that you gave. Each picture was held out of the learning that it was scored by."
        )

    def scores(self) -> Table:
        lines = {"Before": astuple(self.training.before), "After": astuple(self.training.after)}
        return ("Best box right", "Sure", "Sure ones right"), lines

    def write(self, run: Run) -> None:
        training = self.training
        write_regions(run, self.engine, self.backbone, training)
        counts = {"pictures": len(training.pictures), "phrases": training.phrases}
        quality = {"before": asdict(training.before), "after": asdict(training.after), **counts}
        model = {"engine": self.engine.name, **self.backbone.describe(), **self.engine.facts}
        facts = {"Nouns learned": ", ".join(sorted(self.engine.learned)) or "none"}
        self._finish(run, training.pictures, model, quality, basis=self.basis, counts=counts, probes={}, facts=facts)


@dataclass(frozen=True)
class BoxEvaluation:
    pictures: int
    exact: Scores
    fuzzy: Scores

    def scores(self) -> Table:
        return _COCO_SCORES, {"Exact phrases": astuple(self.exact), "Fuzzy phrases": astuple(self.fuzzy)}

    def to_frame(self) -> pandas.DataFrame:
        return _as_frame(self.scores())
