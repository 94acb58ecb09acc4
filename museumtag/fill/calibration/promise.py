"""Keeping the promise: calibrated confidence, and the cut-off above which enough of the written cells are right."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from museumtag.fill.calibration.predictions import Prediction

_CAUTION = 1.28  # standard errors: the promise should hold nine times in ten, not on average
_FEWEST_WRITTEN = 60  # fewer count as this many, or a handful of blanks could never be filled
# Objects of one lot are right or wrong together, above all when the whole lot is blank.
_LOT_CORRELATION = {True: 0.15, False: 0.02}


@dataclass(frozen=True)
class Guesses:
    """The best guess for each case of a prediction."""

    chosen: np.ndarray  # [case, k]: which candidates make up the answer
    right: np.ndarray  # for trials
    confidence: np.ndarray
    chances: np.ndarray  # [case, k]: each candidate's, on the same scale as the confidence


@dataclass(frozen=True)
class Verdict:
    sure: np.ndarray  # [case]: above the cut-off, for blanks and trials alike
    precision: float | None  # among the trials above it, mixed as the blanks above it are
    checked: int  # the known cells that this rests on


def choose_guesses(prediction: Prediction, precision: float) -> Guesses:
    chances, target = prediction.chances, prediction.target
    first = np.zeros(len(chances), int)
    if target.years:
        # The narrowest period that is safely within the promise, or else the likeliest.
        years = np.where(chances >= (1 + precision) / 2, np.array(target.years)[prediction.candidates], np.inf)
        first = years.argmin(axis=1)
    chosen = np.arange(chances.shape[1]) == first[:, None]
    if target.holds_several and not target.years:
        chosen |= chances >= least_confidence(precision)
    chosen &= prediction.candidates >= 0
    right = (prediction.truth | ~chosen).all(axis=1) & chosen.any(axis=1)
    raw = np.where(chosen, chances, 1).prod(axis=1) * chosen.any(axis=1)
    calibrated = np.column_stack([raw, chances])
    for lone in np.unique(prediction.cases.lone):
        some = prediction.cases.lone == lone
        trials = some & prediction.cases.is_trial
        calibrated[some] = _recalibrated(calibrated[some], raw[trials], right[trials])
    return Guesses(chosen, right, calibrated[:, 0], calibrated[:, 1:])


def least_confidence(precision: float) -> float:
    """However sure the other cells are, none is written that is likely to be wrong."""
    return max(0.5, 1 - 4 * (1 - precision))


def keep_promise(
    prediction: Prediction, guesses: Guesses, eligible: np.ndarray, lots: np.ndarray, precision: float
) -> Verdict:
    """Blank lots and scattered blanks each get their own cut-off, so that the easy kind cannot hide the hard."""
    cases, confidence = prediction.cases, guesses.confidence
    sure = np.zeros(len(cases), bool)
    shares, weights = [], []
    for lone in np.unique(cases.lone):
        some = eligible & (cases.lone == lone)
        trials, blanks = some & cases.is_trial, some & ~cases.is_trial
        evidence = confidence[trials], guesses.right[trials], lots[cases.record[trials]]
        sure |= some & (confidence >= _cut_off(confidence[blanks], *evidence, precision, _LOT_CORRELATION[bool(lone)]))
        if (sure & blanks).any():
            shares.append(guesses.right[sure & trials].mean())
            weights.append((sure & blanks).sum())
    checked = len(np.unique(cases.record[sure & cases.is_trial]))
    return Verdict(sure, float(np.average(shares, weights=weights)) if shares else None, checked)


def _cut_off(
    blanks: np.ndarray, trials: np.ndarray, right: np.ndarray, lots: np.ndarray, precision: float, correlation: float
) -> float:
    """The lowest confidence at which the blanks above it are, at a cautious estimate, right often enough."""
    for cut in np.linspace(least_confidence(precision), 1, 100, endpoint=False):
        written, above = blanks[blanks >= cut], trials >= cut
        if not len(written) or not above.any():
            break
        surprise = right[above] - trials[above]
        # The blanks' own confidence, corrected by how the trials fared; and never more than the trials showed.
        expected = min(written.mean() + surprise.mean(), right[above].mean())
        sizes, by_lot = np.bincount(lots[above]), np.bincount(lots[above], surprise - surprise.mean())
        # One lone error is added to both sums, as trials without any say nothing about how errors cluster.
        measured = ((by_lot**2).sum() + 1) / (((surprise - surprise.mean()) ** 2).sum() + 1)
        assumed = 1 + correlation * ((sizes**2).sum() / sizes.sum() - 1)
        # The written cells are a sample too, and a few of them can fall short of their expected share by chance.
        count = 1 / (max(measured, assumed) / above.sum() + 1 / max(len(written), _FEWEST_WRITTEN))
        if _lower_bound(expected, count) >= precision:
            return float(cut)
    return np.inf


def _lower_bound(share: float, count: float) -> float:
    """Wilson's score bound."""
    share, prior = float(np.clip(share, 0, 1)), _CAUTION**2 / count
    return float((share + prior / 2 - np.sqrt(prior * share * (1 - share) + prior**2 / 4)) / (1 + prior))


def _recalibrated(raw: np.ndarray, trials: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Platt scaling, held towards no change when the trials are few."""

    def inputs(chances: np.ndarray) -> np.ndarray:
        return np.stack([logit(chances.astype(float).clip(1e-4, 1 - 1e-4)), np.ones(chances.shape)], axis=-1)

    seen, unchanged, stiffness = inputs(trials), np.array([1.0, 0.0]), np.diag([20.0, 2.0])
    # The curvature's upper bound makes each step an improvement, however the trials fell.
    weights, step = unchanged, np.linalg.inv(seen.T @ seen / 4 + stiffness)
    for _ in range(100):
        weights = weights + step @ (seen.T @ (right - expit(seen @ weights)) - stiffness @ (weights - unchanged))
    return np.asarray(expit(inputs(raw) @ weights.clip([0.05, -np.inf])))
