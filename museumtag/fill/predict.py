"""A forecast for the blanks of a dataset: each one's best guess, and whether known cells vouch for it."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from museumtag.catalog.headers import Facet
from museumtag.fill import suggestions as why
from museumtag.fill.calibration.guesses import Guesses, without_contradictions
from museumtag.fill.calibration.predictions import Prediction, predict_cases
from museumtag.fill.calibration.promise import Vouched, vouch_by_trials
from museumtag.fill.calibration.readings import vouch_readings
from museumtag.fill.data.cases import plan_cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.forecast import ColumnForecast
from museumtag.fill.listings import KNOWN_CELLS
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.suggestions import (
    ALTERNATIVES,
    MOST_UNVOUCHED,
    ColumnSummary,
    Objection,
    Suggestion,
    within_the_rest,
)
from museumtag.fill.support import alternatives, lookalikes_holding, supporting_columns
from museumtag.models.machine import Machine

_ALWAYS_APPLY = (Facet.MATERIAL, Facet.OBJECT_TYPE, Facet.DATE)
_LEFT_TO_UNLIKE = 0.25
_USUALLY_KNOWN = 0.45  # of the catalogued objects most like a record; with fewer, a blank may mean "none"


@dataclass(frozen=True)
class Request:
    """Which records to predict in each column, and what may be written there."""

    blanks: Mapping[str, np.ndarray]
    objections: Mapping[str, Objection]
    always_applies: Container[str]
    precision: float
    seed: int


@dataclass(frozen=True)
class Outcome:
    prediction: Prediction
    guesses: Guesses
    forecast: ColumnForecast


def forecast_columns(
    dataset: Dataset, ensemble: Ensemble | None, request: Request, machine: Machine
) -> Iterator[Outcome]:
    """One outcome for each column that has blanks."""
    records, lots = dataset.records, dataset.lots.of
    asked = [
        (target, plan_cases(records, target, lots, request.blanks[target.name], request.seed))
        for target in dataset.targets
        if len(request.blanks[target.name])
    ]
    peers = None
    for prediction in predict_cases(dataset, ensemble, asked, machine, request.seed):
        target, applies = prediction.target, np.ones(len(records))
        if target.is_learnable and not (
            target.is_date or target.facet in _ALWAYS_APPLY or target.name in request.always_applies
        ):
            if peers is None:
                peers = Lookalikes(records, lots, machine.device).peers(list(request.blanks))
            applies = (target.known[peers] & (peers >= 0)).sum(axis=1) / (peers >= 0).sum(axis=1).clip(1)
            # In a column that is sparse everywhere, a few known cells stand together by chance.
            applies = applies.clip(max=np.median(applies[target.known]))
        yield _decide(dataset, prediction, applies[prediction.cases.record], request)


def _decide(dataset: Dataset, prediction: Prediction, applies: np.ndarray, request: Request) -> Outcome:
    target, cases, like, precision = prediction.target, prediction.cases, prediction.like, request.precision
    prediction, guesses, contradictions = without_contradictions(prediction, precision)
    blanks = np.flatnonzero(~cases.is_trial)  # they come first
    held = [target.values.ordered(prediction.candidates[case, guesses.chosen[case]].tolist()) for case in blanks]
    texts = list(map(target.values.join, held))
    objections = {text: request.objections[target.name](text) or "" for text in set(texts)} | {"": why.NO_GUESS}
    reasons = np.full(len(cases), "", object)
    reasons[blanks] = [objections[text] for text in texts]
    reasons[list(contradictions)] = [f"{why.CONTRADICTED}: {clause}" for clause in contradictions.values()]
    barred = reasons != ""

    gives = (prediction.stated.matching(prediction.candidates) & guesses.chosen[:, :, None]).any(axis=1)
    is_stated, statement = gives.any(axis=1), (np.arange(len(cases)), gives.argmax(axis=1))
    may_not_apply = (applies < _USUALLY_KNOWN) & ~is_stated & ~cases.is_trial
    # A few unlike blanks always pass for like ones, so they are left part of the allowed errors.
    needed = precision + _LEFT_TO_UNLIKE * (1 - precision) * prediction.is_shifted
    by_trials = vouch_by_trials(prediction, guesses, like & ~barred & ~may_not_apply, dataset.lots.of, needed)
    readings = vouch_readings(prediction, guesses, ~like & ~barred & ~cases.is_trial, precision)
    sure = by_trials.sure | readings.vouched.sure
    causes = {
        why.INAPPLICABLE: may_not_apply,
        why.UNCHECKED: ~like & is_stated,
        why.THIN: (like & (guesses.confidence >= precision)) | (not target.is_learnable),
        why.UNLIKE: ~like,
    }
    reasons = np.where(barred | sure, reasons, np.select(list(causes.values()), list(causes), why.UNSURE))
    hope = np.where(
        readings.vouched.sure, readings.confidence, guesses.confidence * np.where(may_not_apply, applies, 1)
    )
    confidence = (hope * np.where(like | sure, 1, MOST_UNVOUCHED)).round(4).tolist()

    # The guess comes first, and then its likeliest rivals.
    order = np.argsort(-np.where(guesses.chosen, 1 + guesses.chances, guesses.chances)[blanks], axis=1, kind="stable")
    candidates, chances = (
        np.take_along_axis(each[blanks], order[:, : 1 + ALTERNATIVES], 1)
        for each in (prediction.candidates, guesses.chances)
    )
    chances[:, 0] = hope[blanks]
    is_list = guesses.chosen[blanks].sum(axis=1) > 1  # its other values are no rivals
    candidates[is_list, 1:], chances[is_list, 1:] = -1, 0
    lookalikes = lookalikes_holding(prediction, blanks, candidates[:, 0], dataset.records.placed)
    support = supporting_columns(dataset.records, prediction, blanks, candidates[:, 0], lookalikes)
    rivals = [alternatives(prediction, guesses, case) for case in blanks.tolist()]
    quotes = np.where(is_stated, prediction.stated.quote[statement], "")
    suggestions = [
        Suggestion(
            record,
            target.name,
            texts[case],
            confidence[case],
            str(reasons[case]),
            rivals[case] if like[case] else within_the_rest(rivals[case], max(hope[case].item(), 1 - MOST_UNVOUCHED)),
            lookalikes[case],
            support[case],
            " ".join(filter(None, map(target.values.uris.get, held[case]))),
            KNOWN_CELLS if sure[case] else "",
            quotes[case],
        )
        for case, record in enumerate(cases.record[blanks].tolist())
    ]
    forecast = ColumnForecast(
        _summary(target.name, suggestions, [by_trials, readings.vouched]),
        suggestions,
        [target.values.join([value]) if is_allowed else "" for value, is_allowed in enumerate(target.values.allowed)],
        int(target.labels.indices.max(initial=-1)) + 1,
        target.values.separator or "",
        target.is_date,
        candidates.astype(np.int32),
        chances.astype(np.float32),
        np.where(is_stated, 2 + prediction.stated.kind[statement], like)[blanks],
        barred[blanks],
        like[blanks],
    )
    return Outcome(prediction, guesses, forecast)


def _summary(name: str, suggestions: list[Suggestion], vouched: list[Vouched]) -> ColumnSummary:
    withheld = Counter(each.reason for each in suggestions if each.reason)
    filled = len(suggestions) - withheld.total()
    precision = sum((each.precision or 0) * each.sure.sum() for each in vouched) / filled if filled else None
    checked = max(each.checked for each in vouched) if filled else 0
    note = withheld.most_common(1)[0][0] if withheld else ""
    return ColumnSummary(
        name, len(suggestions), filled, withheld.total(), precision and float(precision), checked, note
    )
