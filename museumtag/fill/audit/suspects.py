"""A likely mistake, and how likely: real entries are told from decoys that were swapped on purpose."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import expit, logit
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.model_selection import StratifiedKFold, cross_val_predict
lazy from sklearn.preprocessing import scale

_FEWEST_MISTAKES = 0.002  # no catalogue is taken to be cleaner than this
WORTH_A_LOOK = 0.05
_FOLDS = 5


@dataclass(frozen=True)
class Suspect:
    record: int
    column: str
    current: str
    value: str  # what it should probably be; "" where a picture is at fault
    confidence: float
    kind: Literal["contradiction", "value", "spelling", "picture", "duplicate"]
    reason: str
    alternatives: list[tuple[str, float]] = field(default_factory=list)
    lookalikes: list[int] = field(default_factory=list)


def chance_of_mistake(real: np.ndarray, decoys: np.ndarray, at_most: float = 0.1) -> np.ndarray:
    """From the features [entry, feature] of real entries and decoys. The share of mistakes is estimated, `at_most`."""
    chance, share = np.zeros(len(real)), at_most
    features, is_decoy = (
        scale(np.concatenate([real, decoys], dtype=float)),
        np.arange(len(real) + len(decoys)) >= len(real),
    )
    model, folds = LogisticRegression(solver="newton-cholesky"), StratifiedKFold(_FOLDS)
    # The real entries include the mistakes. So no entry vouches for itself, and each round trusts likely ones less.
    for _ in range(3 if min(len(real), len(decoys)) >= _FOLDS else 0):
        weights = {"sample_weight": np.concatenate([1 - chance, np.ones(len(decoys))])}
        odds = cross_val_predict(model, features, is_decoy, cv=folds, method="decision_function", params=weights)
        odds = odds[: len(real)] - np.log(len(decoys) / len(real))
        for _ in range(20):
            share = float(np.clip(expit(odds + logit(share)).mean(), _FEWEST_MISTAKES, at_most))
        chance = expit(odds + logit(share))
    return chance
