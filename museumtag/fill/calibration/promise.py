"""The cut-off above which enough of the written cells are right, for blanks that are like the known cells.

The estimate is prediction-powered (Angelopoulos and others, 2023): the blanks' own confidence, corrected by how the
trials fared. It assumes that trials and blanks are exchangeable lot by lot, which `shift` tests. Its variance allows
for lots by Kish's design effect, and the bound is Wilson's.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from museumtag.fill.calibration.guesses import Guesses
from museumtag.fill.calibration.predictions import Prediction

_CAUTION = 1.28  # standard errors: the promise should hold nine times in ten, not on average
_FEWEST_WRITTEN = 60  # fewer count as this many, or a handful of blanks could never be filled
# Objects of one lot are right or wrong together, above all when the whole lot is blank.
_LOT_CORRELATION = {True: 0.1, False: 0.02}
_LEAST_VARIANCE = 0.7  # of a plain count's, however much the confidences seem to explain
_CUTS = 100


@dataclass(frozen=True)
class Vouched:
    sure: np.ndarray  # [case]: the blanks that may be written
    precision: float | None  # among the known cells that speak for them
    checked: int  # those known cells


@dataclass(frozen=True)
class Group:
    """Blanks of one kind, and the trials that imitate them."""

    blanks: np.ndarray  # their confidences
    trials: np.ndarray
    right: np.ndarray
    lots: np.ndarray  # of the trials
    correlation: float


@dataclass(frozen=True)
class _Estimate:
    """Of the blanks above a cut-off."""

    cut: float
    written: int
    share: float  # that is right
    trials: float  # how many independent ones it is worth
    unexplained: float  # the part of the variance that the confidences leave


def vouch_by_trials(
    prediction: Prediction, guesses: Guesses, eligible: np.ndarray, lots: np.ndarray, precision: float
) -> Vouched:
    cases, confidence = prediction.cases, guesses.confidence
    groups = []
    for lone in (False, True):
        some = eligible & (cases.lone == lone)
        trials, blanks = some & cases.is_trial, some & ~cases.is_trial
        tried = confidence[trials], guesses.right[trials], lots[cases.record[trials]]
        groups.append(Group(confidence[blanks], *tried, _LOT_CORRELATION[lone]))
    cuts, share = cut_offs(groups, precision)
    sure = eligible & (confidence >= np.where(cases.lone, cuts[1], cuts[0]))
    return Vouched(sure & ~cases.is_trial, share, len(np.unique(cases.record[sure & cases.is_trial])))


def cut_offs(groups: Sequence[Group], precision: float) -> tuple[list[float], float | None]:
    """For each group, the lowest confidence that is written; and the share of those cells that should be right.

    Together they keep the promise at a cautious estimate. Each group is also expected to keep it by itself, so that
    easy blanks cannot hide hard ones.
    """
    options = [_estimates(group, precision) for group in groups]
    while kept := [each[0] for each in options if each]:
        sizes, shares, trials, unexplained = np.array([astuple(each)[1:] for each in kept]).T
        weights = sizes / sizes.sum()
        # The written cells are a sample too, and a few of them can fall short of their expected share by chance.
        count = 1 / (weights**2 @ (unexplained / trials) + weights @ unexplained / max(sizes.sum(), _FEWEST_WRITTEN))
        if lower_bound(weights @ shares, count) >= precision:
            return [each[0].cut if each else np.inf for each in options], float(weights @ shares)
        min(filter(None, options), key=lambda each: each[0].cut).pop(0)
    return [np.inf] * len(groups), None


def lower_bound(share: float, count: float) -> float:
    """Wilson's score bound."""
    share, prior = float(np.clip(share, 0, 1)), _CAUTION**2 / count
    return float((share + prior / 2 - np.sqrt(prior * share * (1 - share) + prior**2 / 4)) / (1 + prior))


def _estimates(group: Group, precision: float) -> list[_Estimate]:
    """At each rising cut-off at which the group is expected to keep the promise."""
    found = []
    # However sure the other cells are, none is written that is likely to be wrong.
    for cut in np.linspace(max(0.5, 1 - 5 * (1 - precision)), 1, _CUTS, endpoint=False).tolist():
        written, above = group.blanks[group.blanks >= cut], group.trials >= cut
        if not len(written) or not above.any():
            break
        right, lots = group.right[above], group.lots[above]
        surprise = right - group.trials[above]
        # The blanks' own confidence, corrected by how the trials fared; and never more than the trials showed.
        share = min(written.mean() + surprise.mean(), right.mean())
        surprise = surprise - surprise.mean()
        # One lone error is added to each sum, as trials without any say nothing about how errors fall.
        spread, sizes = (surprise**2).sum() + 1, np.bincount(lots)
        measured = ((np.bincount(lots, surprise) ** 2).sum() + 1) / spread
        assumed = 1 + group.correlation * ((sizes**2).sum() / sizes.sum() - 1)
        unexplained = np.clip(spread / (right.var() * len(right) + 1), _LEAST_VARIANCE, 1)
        if share >= precision:
            found.append(_Estimate(cut, len(written), share, len(right) / max(measured, assumed), unexplained))
    return found
