"""The options that `fill`, `audit`, `finetune` and `evaluate` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from museumtag.api.result import PathLike, existing
from museumtag.catalog.vocabulary import read_vocabulary
from museumtag.errors import MuseumtagError
from museumtag.fill.study import Choices
from museumtag.runs import Run
lazy from museumtag.fill.outputs import model_label

if TYPE_CHECKING:
    from museumtag.api.opening import OpenCollection

PRECISION = 0.9


class LearningOptions(TypedDict, total=False):
    group_column: str | None
    vocabularies: Mapping[str, PathLike]  # by column, a file of the only terms allowed
    separators: Mapping[str, str]
    terms: PathLike | None  # an edited copy of the built-in terms
    backbone: str | None
    device: str | None
    seed: int


@dataclass(frozen=True)
class Learning:
    """The options as given, or else as `museumtag.toml` has them."""

    opened: OpenCollection
    columns: Sequence[str]
    group_column: str | None
    vocabularies: Mapping[str, Path | None]
    separators: Mapping[str, str]
    terms: Path | None
    backbone: str | None
    device: str | None
    seed: int

    @classmethod
    def of(cls, opened: OpenCollection, columns: Sequence[str], given: LearningOptions) -> Learning:
        if unknown := given.keys() - LearningOptions.__annotations__.keys():
            raise TypeError(f"unexpected option {min(unknown)!r}")
        settings = opened.settings
        return cls(
            opened,
            [columns] if isinstance(columns, str) else list(columns or settings.column),
            given.get("group_column") or settings.group_column,
            {name: existing(file) for name, file in (given.get("vocabularies") or settings.vocabulary).items()},
            given.get("separators") or settings.separator,
            existing(given.get("terms") or settings.terms),
            given.get("backbone") and str(given["backbone"]),
            given.get("device"),
            given.get("seed", 0),
        )

    @classmethod
    def recorded(cls, options: Mapping[str, Any]) -> LearningOptions:
        """From the options that `finish` wrote into `run.json`."""
        return LearningOptions(
            group_column=options.get("group_column"),
            vocabularies=dict(options.get("vocabulary") or ()),
            separators=dict(options.get("separator") or ()),
            terms=options.get("terms"),
            backbone=options.get("backbone"),
            device=options.get("device"),
            seed=options.get("seed") or 0,
        )

    def choices(self) -> Choices:
        vocabularies = {name: read_vocabulary(file) for name, file in self.vocabularies.items() if file}
        always = self.opened.settings.always_applies
        return Choices(self.columns, self.group_column, vocabularies, dict(self.separators), always, self.terms)

    def precision(self, given: float | None) -> float:
        precision = next(each for each in (given, self.opened.settings.precision, PRECISION) if each is not None)
        if not 0.5 <= precision < 1:
            raise MuseumtagError(f"The precision must be at least 0.5 and below 1, such as 0.9. It is {precision}.")
        return precision

    def finish(self, run: Run, model: Mapping[str, str], options: Mapping[str, Any], **facts: Any) -> None:
        is_folder = self.backbone and Path(self.backbone).is_dir()
        shared = {
            "column": self.columns,
            "group_column": self.group_column,
            "vocabulary": [(name, str(file.resolve())) for name, file in self.vocabularies.items() if file],
            "separator": list(self.separators.items()),
            "terms": self.terms,
            "backbone": Path(str(self.backbone)) if is_folder else self.backbone,
            "device": self.device,
            "seed": self.seed,
        }
        inputs = [options.get("deny"), self.terms, *self.vocabularies.values()]
        self.opened.finish_run(
            run, {**shared, **options}, inputs, model={**model, "label": model_label(model)}, **facts
        )
