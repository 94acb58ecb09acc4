"""The best guess for each case, with a calibrated confidence."""

from dataclasses import dataclass, replace

import numpy as np

from museumtag.catalog.headers import Facet
from museumtag.fill.calibration.platt import recalibrated
from museumtag.fill.calibration.predictions import Prediction
from museumtag.models.subjects import THRESHOLD

_STIFFNESS = 20.0, 2.0
_STATED_DATE = 0.5  # from this chance a date in the record's words is preferred to any period around it
_FURTHER_VALUE = 0.85  # the rough chance that a second value in a cell needs
_SECOND_GUESSES = 2


@dataclass(frozen=True)
class Guesses:
    chosen: np.ndarray  # [case, k]: which candidates make up the guess
    right: np.ndarray  # for trials
    confidence: np.ndarray
    chances: np.ndarray  # [case, k]: each candidate's, on the same scale as the confidence


def choose_guesses(prediction: Prediction, precision: float) -> Guesses:
    chances, target, cases = prediction.chances, prediction.target, prediction.cases
    is_rough = ~prediction.like & ~cases.is_trial
    first = _best_dates(prediction, precision) if target.is_date else chances.argmax(axis=1)
    chosen = np.arange(chances.shape[1]) == first[:, None]
    if target.holds_several and not target.is_date:
        rough = THRESHOLD if target.facet is Facet.SUBJECT else _FURTHER_VALUE
        chosen |= chances >= np.where(is_rough, rough, max(0.5, 1 - 4 * (1 - precision)))[:, None]
    chosen &= prediction.candidates >= 0
    right = (prediction.truth | ~chosen).all(axis=1) & chosen.any(axis=1)
    raw = np.where(chosen, chances, 1).prod(axis=1) * chosen.any(axis=1)
    calibrated = np.column_stack([raw, chances])
    for lone in np.unique(cases.lone):
        some = (cases.lone == lone) & ~is_rough
        trials = some & cases.is_trial & prediction.like
        calibrated[some] = recalibrated(calibrated[some], raw[trials], right[trials], _STIFFNESS)
    return Guesses(chosen, right, calibrated[:, 0] * chosen.any(axis=1), calibrated[:, 1:])


def without_contradictions(prediction: Prediction, precision: float) -> tuple[Prediction, Guesses, dict[int, str]]:
    """Guess again for the blanks whose row rules the guess out. Also returns why, for those that still are."""
    target, cases = prediction.target, prediction.cases
    guesses, waiting = choose_guesses(prediction, precision), np.flatnonzero(~cases.is_trial)
    if not (reader := target.reader):
        return prediction, guesses, {}
    for attempts_left in range(_SECOND_GUESSES, -1, -1):
        at, places = np.nonzero(guesses.chosen[waiting])
        chosen = zip(waiting[at].tolist(), places.tolist(), prediction.candidates[waiting[at], places].tolist())
        found = {
            (case, place): why
            for case, place, value in chosen
            if (why := reader.contradiction(int(cases.record[case]), target.values.spellings[value]))
        }
        if not found or not attempts_left:
            break
        ruled_out = tuple(np.array(list(found)).T)
        candidates, chances = prediction.candidates.copy(), prediction.chances.copy()
        candidates[ruled_out], chances[ruled_out] = -1, 0
        prediction = replace(prediction, candidates=candidates, chances=chances)
        guesses, waiting = choose_guesses(prediction, precision), np.unique(ruled_out[0])
    return prediction, guesses, {case: why for (case, _), why in found.items()}


def _best_dates(prediction: Prediction, precision: float) -> np.ndarray:
    """The stated date; or the narrowest period that is safely within the promise; or else the likeliest."""
    chances, candidates = prediction.chances, prediction.candidates
    years = np.where(chances >= (1 + precision) / 2, np.array(prediction.target.years)[candidates], np.inf)
    best = np.where(np.isfinite(years).any(axis=1), years.argmin(axis=1), chances.argmax(axis=1))
    stated = prediction.stated.matching(candidates)[:, :, 0] & (chances >= _STATED_DATE)
    return np.where(stated.any(axis=1), stated.argmax(axis=1), best)
