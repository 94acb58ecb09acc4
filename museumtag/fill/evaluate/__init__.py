"""`evaluate fill`: hide known cells, fill them exactly as `fill` would, and compare."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.fill.calibration.predictions import Prediction
from museumtag.fill.data.dataset import Dataset, read_dataset
from museumtag.fill.data.sparse_rows import Rows, from_pairs
from museumtag.fill.data.targets import Target
from museumtag.fill.evaluate.metrics import Metrics, measure
from museumtag.fill.evaluate.paper import paper_scores, zero_shot_scores
from museumtag.fill.parsenet.training import train_ensemble
from museumtag.fill.predict import Outcome, Request, forecast_columns
from museumtag.fill.study import CATALOGUED, Choices, trusted_cells
from museumtag.models.machine import choose_machine

OURS = "museumtag"
_MOST_SCORED = 2000  # cells a column
_MOST_COMPARED = 200  # CLIP-CTX embeds a text for every value of every cell


@dataclass(frozen=True)
class ColumnResult:
    column: str
    metrics: dict[str, Metrics]  # by system
    # One entry a hidden cell:
    confidence: np.ndarray
    right: np.ndarray
    filled: np.ndarray
    context: np.ndarray  # how many other catalogued cells its record kept
    median_years: float | None  # of the periods written in a date column

    @property
    def precision(self) -> float | None:
        return float(self.right[self.filled].mean()) if self.filled.any() else None


@dataclass(frozen=True)
class Evaluation:
    columns: list[ColumnResult]
    comparison: dict[str, dict[str, Metrics]]  # by column, then system; on a sample of the hidden cells
    compared: dict[str, int]
    precision: float
    model: dict[str, str]
    lots: str

    def quality(self) -> list[dict[str, Any]]:
        """Each column's measures, as `run.json` has them."""
        return [
            {
                "column": each.column,
                "hidden": len(each.right),
                "right": float(each.right.mean()),
                "filled": float(each.filled.mean()),
                "precision": each.precision,
                "median_years": each.median_years,
                "metrics": {system: asdict(metrics) for system, metrics in each.metrics.items()},
                "comparison": {system: asdict(found) for system, found in self.comparison.get(each.column, {}).items()},
            }
            for each in self.columns
        ]


def evaluate_catalog(
    collection: Collection,
    choices: Choices | None = None,
    precision: float = 0.9,
    compare: bool = False,
    epochs: int | None = None,
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    work: Path | None = None,
) -> Evaluation:
    machine, cells, random = choose_machine(device), trusted_cells(collection), np.random.default_rng(seed)
    whole = read_dataset(collection, cells, choices or Choices(), backbone, machine, quick=not compare)
    hidden = _choose_hidden(whole, random)
    dataset = _hide(whole, hidden)
    asked = {each.name: np.flatnonzero(each.known & hidden[each.name]) for each in whole.targets}
    asked = {name: np.sort(random.permutation(records)[:_MOST_SCORED]) for name, records in asked.items()}
    if not dataset.learnable or not any(map(len, asked.values())):
        raise MuseumtagError("There are too few known cells to hide some and learn from the rest. Name fuller columns.")
    request = Request(asked, dict.fromkeys(asked, lambda text: None), asked, precision, seed)
    truths = {target.name: target for target in whole.targets}

    columns, ours = [], {}
    for outcome in forecast_columns(dataset, train_ensemble(dataset, machine, seed, work), request, machine):
        name = outcome.prediction.target.name
        ours[name] = _our_scores(outcome.prediction)
        columns.append(_score(dataset, outcome, truths[name], ours[name]))
    comparison, samples = {}, {name: random.permutation(len(asked[name]))[:_MOST_COMPARED] for name in ours}
    if compare:
        sampled = {name: asked[name][sample] for name, sample in samples.items()}
        shown = {
            name: np.where(hidden.get(name, False), "", np.array(each, object)).tolist() for name, each in cells.items()
        }
        for name, systems in paper_scores(collection, dataset, shown, sampled, epochs, machine, seed, work).items():
            truth = truths[name].own_labels[sampled[name]].toarray() > 0
            systems[OURS] = ours[name][samples[name]]
            comparison[name] = {system: measure(scores, truth) for system, scores in systems.items()}
    compared = {name: len(samples[name]) for name in comparison}
    return Evaluation(columns, comparison, compared, precision, dataset.describe(machine), dataset.lots.basis)


def _choose_hidden(dataset: Dataset, random: np.random.Generator) -> dict[str, np.ndarray]:
    """By column, the records to blank: a tenth as whole lots, and another tenth of the cells one by one."""
    records, lots = dataset.records, dataset.lots.of
    sizes, order = np.bincount(lots), random.permutation(lots.max() + 1)
    order = order[sizes[order] <= max(1, len(lots) / 30)]  # one great lot would be the whole test
    whole_lots = np.isin(lots, order[sizes[order].cumsum() <= len(lots) / 10])
    patchy = random.random(len(lots)) < 0.22
    catalogued = records.columns_where([target.name for target in dataset.targets], CATALOGUED)
    names = np.array(list(records.roles), object)[catalogued]
    return {name: whole_lots | (patchy & (random.random(len(lots)) < 0.5)) for name in names}


def _hide(dataset: Dataset, hidden: dict[str, np.ndarray]) -> Dataset:
    tokens = dict(dataset.records.tokens)
    for name, mask in hidden.items():
        tokens[name] = Rows(tokens[name] * ~mask[:, None])
        tokens[name].eliminate_zeros()
    targets, gone = [], np.stack([hidden.get(name, np.zeros(len(dataset.records), bool)) for name in tokens], axis=1)
    for target in dataset.targets:
        cells = [() if is_hidden else cell for cell, is_hidden in zip(target.values.cells, hidden[target.name])]
        # A value that only hidden cells hold is one that `fill` could not have known.
        lost = set(target.labels.indices) - {value for cell in cells for value in cell}
        allowed = [is_allowed and value not in lost for value, is_allowed in enumerate(target.values.allowed)]
        values, statements = (
            replace(target.values, cells=cells, allowed=allowed),
            target.statements.of(np.arange(len(gone)), gone),
        )
        targets.append(replace(target, values=values, statements=statements))
    return replace(dataset, records=replace(dataset.records, tokens=tokens), targets=targets)


def _our_scores(prediction: Prediction) -> np.ndarray:
    """[cell, value]. Values beyond the shortlist follow in order of frequency."""
    blank, uses = ~prediction.cases.is_trial, prediction.target.labels.sum(axis=0)
    listed = from_pairs(prediction.candidates[blank], prediction.chances[blank] + 1e-6, len(uses))
    return np.asarray(listed.toarray() + 1e-7 * uses / uses.max(initial=1))[:, : prediction.target.own_values]


def _score(dataset: Dataset, outcome: Outcome, truth: Target, scores: np.ndarray) -> ColumnResult:
    prediction, suggestions = outcome.prediction, outcome.forecast.suggestions
    blank, target = ~prediction.cases.is_trial, prediction.target
    records, candidates, chosen = (
        prediction.cases.record[blank],
        prediction.candidates[blank],
        outcome.guesses.chosen[blank],
    )
    right = (truth.holds(records, candidates) | ~chosen).all(axis=1) & chosen.any(axis=1)
    systems = {"most common value": np.broadcast_to(target.own_labels.sum(axis=0), scores.shape)}
    if dataset.backbone:
        systems["zero-shot CLIP"] = zero_shot_scores(dataset, target, dataset.records.pictures[records])
    systems[OURS] = scores
    held = truth.own_labels[records].toarray() > 0
    filled = np.array([not suggestion.reason for suggestion in suggestions])
    years = np.array(target.years)[candidates[filled][chosen[filled]]] if target.is_date else []
    return ColumnResult(
        target.name,
        {system: measure(each, held) for system, each in systems.items()},
        np.array([suggestion.confidence for suggestion in suggestions]),
        right,
        filled,
        dataset.records.present[records][:, dataset.records.columns_where(dataset.meanings, CATALOGUED)].sum(axis=1),
        float(np.median(years)) if len(years) else None,
    )
