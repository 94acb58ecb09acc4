"""Suggestions for the blanks of a dataset, and the memory of the last ones, so that asking again costs nothing."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from museumtag import __version__
from museumtag.files import fingerprint, sha256
from museumtag.fill.calibration.predictions import Prediction, predict_cases
from museumtag.fill.data.cases import plan_cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.suggestions import ColumnSummary, Objection, Suggestion, suggest
from museumtag.models.cache import open_cache
from museumtag.models.machine import Machine

Predictions = tuple[list[Suggestion], list[ColumnSummary]]


@dataclass(frozen=True)
class Question:
    """Which records to predict in each column, and what may be written there."""

    blanks: Mapping[str, np.ndarray]
    objections: Mapping[str, Objection]
    precision: float
    seed: int


def answer(
    dataset: Dataset, ensemble: Ensemble | None, question: Question, machine: Machine
) -> Iterator[tuple[Prediction, list[Suggestion], ColumnSummary]]:
    """One answer for each column that has blanks."""
    records, lots = dataset.records, dataset.lots.of
    asked = [
        (target, plan_cases(records, target, lots, question.blanks[target.name], question.seed))
        for target in dataset.targets
        if len(question.blanks[target.name])
    ]
    predictions = predict_cases(dataset, ensemble, asked, machine, question.seed)
    peers = Lookalikes(records, lots, machine.device).peers(list(question.blanks))
    for prediction in predictions:
        yield (
            prediction,
            *suggest(dataset, prediction, peers, question.precision, question.objections[prediction.target.name]),
        )


def predict(
    dataset: Dataset, learn: Callable[[], Ensemble | None], question: Question, machine: Machine
) -> Predictions:
    suggestions: list[Suggestion] = []
    summary = {name: ColumnSummary(name, 0, 0, 0, None, 0, "no blanks") for name in question.blanks}
    if any(map(len, question.blanks.values())):
        for _, found, column in answer(dataset, learn(), question, machine):
            suggestions += found
            summary[column.column] = column
    return sorted(suggestions, key=lambda suggestion: suggestion.record), list(summary.values())


def remembered(
    place: str, dataset: Dataset, question: Question, machine: Machine, model: str, compute: Callable[[], Predictions]
) -> Predictions:
    """The predictions last made for `place`, if nothing that they depend on has changed; or else new ones."""
    barred = [list(map(question.objections[each.name], each.values.spellings)) for each in dataset.targets]
    # The code counts too: an install from the repository can change it under one version number.
    code = [sha256(path) for path in sorted(Path(__file__).parent.rglob("*.py"))]
    key = fingerprint(
        __version__, code, dataset.key, *question.blanks.values(), barred, question.precision, question.seed, model
    )
    with open_cache("fills") as cache:
        stored = dict(cache.get([place])).get(place, b"")
    if all(machine.collect([stored.startswith(key.encode())])):
        lines, columns = json.loads(zlib.decompress(stored[len(key) :]))
        return [Suggestion(*line) for line in lines], [ColumnSummary(*column) for column in columns]
    predictions = compute()
    text = json.dumps(predictions, default=lambda line: [getattr(line, each.name) for each in fields(line)])
    with open_cache("fills") as cache:
        cache.put([(place, key.encode() + zlib.compress(text.encode(), 1))])
    return predictions
