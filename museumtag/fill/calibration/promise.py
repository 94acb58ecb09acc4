"""The cut-off above which enough of the written cells are right, for blanks that are like the known cells.

The estimate is prediction-powered (Angelopoulos and others, 2023): the blanks' own confidence, corrected by how the
trials fared. It assumes that trials and blanks are exchangeable lot by lot, which `shift` tests. Its variance allows
for lots by Kish's design effect, and the bound is Wilson's.
"""

from dataclasses import dataclass

import numpy as np

from museumtag.fill.calibration.guesses import Guesses
from museumtag.fill.calibration.predictions import Prediction

_CAUTION = 1.28  # standard errors: the promise should hold nine times in ten, not on average
_FEWEST_WRITTEN = 60  # fewer count as this many, or a handful of blanks could never be filled
# Objects of one lot are right or wrong together, above all when the whole lot is blank.
_LOT_CORRELATION = {True: 0.15, False: 0.02}


@dataclass(frozen=True)
class Vouched:
    sure: np.ndarray  # [case]: the blanks that may be written
    precision: float | None  # among the known cells that speak for them
    checked: int  # those known cells


def least_confidence(precision: float) -> float:
    """However sure the other cells are, none is written that is likely to be wrong."""
    return max(0.5, 1 - 5 * (1 - precision))


def vouch_by_trials(
    prediction: Prediction, guesses: Guesses, eligible: np.ndarray, lots: np.ndarray, precision: float
) -> Vouched:
    """Blank lots and scattered blanks each get their own cut-off, so that the easy kind cannot hide the hard."""
    cases, confidence = prediction.cases, guesses.confidence
    sure = np.zeros(len(cases), bool)
    shares, weights = [], []
    for lone in np.unique(cases.lone):
        some = eligible & (cases.lone == lone)
        trials, blanks = some & cases.is_trial, some & ~cases.is_trial
        evidence = confidence[trials], guesses.right[trials], lots[cases.record[trials]]
        sure |= some & (confidence >= cut_off(confidence[blanks], *evidence, precision, _LOT_CORRELATION[bool(lone)]))
        if (sure & blanks).any():
            shares.append(_expected(confidence[sure & blanks], confidence[sure & trials], guesses.right[sure & trials]))
            weights.append((sure & blanks).sum())
    checked = len(np.unique(cases.record[sure & cases.is_trial]))
    return Vouched(sure & ~cases.is_trial, float(np.average(shares, weights=weights)) if shares else None, checked)


def cut_off(
    blanks: np.ndarray, trials: np.ndarray, right: np.ndarray, lots: np.ndarray, precision: float, correlation: float
) -> float:
    """The lowest confidence at which the blanks above it are, at a cautious estimate, right often enough."""
    for cut in np.linspace(least_confidence(precision), 1, 100, endpoint=False):
        written, above = blanks[blanks >= cut], trials >= cut
        if not len(written) or not above.any():
            break
        surprise = right[above] - trials[above]
        sizes, by_lot = np.bincount(lots[above]), np.bincount(lots[above], surprise - surprise.mean())
        # One lone error is added to both sums, as trials without any say nothing about how errors cluster.
        measured = ((by_lot**2).sum() + 1) / (((surprise - surprise.mean()) ** 2).sum() + 1)
        assumed = 1 + correlation * ((sizes**2).sum() / sizes.sum() - 1)
        # The written cells are a sample too, and a few of them can fall short of their expected share by chance.
        count = 1 / (max(measured, assumed) / above.sum() + 1 / max(len(written), _FEWEST_WRITTEN))
        if lower_bound(_expected(written, trials[above], right[above]), count) >= precision:
            return float(cut)
    return np.inf


def lower_bound(share: float, count: float) -> float:
    """Wilson's score bound."""
    share, prior = float(np.clip(share, 0, 1)), _CAUTION**2 / count
    return float((share + prior / 2 - np.sqrt(prior * share * (1 - share) + prior**2 / 4)) / (1 + prior))


def _expected(written: np.ndarray, trials: np.ndarray, right: np.ndarray) -> float:
    """The blanks' own confidence, corrected by how the trials fared; and never more than the trials showed."""
    return float(min(written.mean() + (right - trials).mean(), right.mean()))
