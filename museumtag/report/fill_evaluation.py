"""The tables, plots and files of an `evaluate fill` run."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from museumtag.catalog.collection import Collection
from museumtag.fill.evaluate import Evaluation
from museumtag.fill.outputs import describe
from museumtag.report.page import write_page

_METRICS = ("mAP", "Mean avg. accuracy", "Acc@1", "Hit@5")
_FEWEST_IN_A_POINT = 5


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]
    lines: list[tuple[str, ...]]
    text_columns: int


def tables(evaluation: Evaluation) -> list[Table]:
    promise = [
        (
            each.column + (f" (periods of about {each.median_years:.0f} years)" if each.median_years else ""),
            f"{len(each.right):,}",
            *map(_percent, (each.right.mean(), each.filled.mean(), each.precision)),
        )
        for each in evaluation.columns
    ]
    ranking = [
        (each.column if not place else "", system, *map(_percent, astuple(metrics)))
        for each in evaluation.columns
        for place, (system, metrics) in enumerate(each.metrics.items())
    ]
    header = "Column", "Hidden cells", "Best guess right", "Filled", "Precision"
    found = [
        Table(
            f"Filling hidden known cells at a promised precision of {evaluation.precision:.0%}, in per cent",
            header,
            promise,
            1,
        ),
        Table("Ranking the values, in per cent", ("Column", "System", *_METRICS), ranking, 2),
    ]
    for column, systems in evaluation.comparison.items():
        lines = [(name, *map(_percent, figures)) for name, *figures in zip(_METRICS, *map(astuple, systems.values()))]
        found.append(
            Table(f"The paper's systems on {evaluation.compared[column]} cells of {column}", ("", *systems), lines, 1)
        )
    return found


def write_evaluation_page(path: Path, collection: Collection, evaluation: Evaluation) -> None:
    confidence, right, context = (
        np.concatenate([getattr(each, name) for each in evaluation.columns])
        for name in ("confidence", "right", "context")
    )
    write_page(
        path,
        "fill_evaluation.html",
        f"How well {collection.catalog.path.name} can be filled",
        tables=tables(evaluation),
        reliability=_points((confidence * 10).astype(int).clip(max=9), confidence, right),
        by_context=_points(context, context, right),
        most_context=max(1, int(context.max())),
        facts=describe(evaluation.model, evaluation.lots),
    )


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def _points(groups: np.ndarray, across: np.ndarray, right: np.ndarray) -> list[tuple[float, float, int]]:
    """For each group of cells: its place across the plot, the share right, and its size."""
    members = (groups == group for group in np.unique(groups))
    return [
        (across[each].mean(), right[each].mean(), int(each.sum()))
        for each in members
        if each.sum() >= _FEWEST_IN_A_POINT
    ]
