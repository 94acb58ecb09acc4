"""A likely mistake, and how likely: real entries are told from decoys that were swapped on purpose."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import expit, logit

_MISTAKES = 0.01  # the share of entries taken to be wrong before any evidence
WORTH_A_LOOK = 0.05


@dataclass(frozen=True)
class Suspect:
    record: int
    column: str
    current: str
    value: str  # what it should probably be; "" where a picture is at fault
    confidence: float
    kind: Literal["value", "spelling", "picture", "duplicate"]
    reason: str
    alternatives: list[tuple[str, float]] = field(default_factory=list)
    lookalikes: list[int] = field(default_factory=list)


def chance_of_mistake(real: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    """From the features [entry, feature] of the real entries and of some decoys."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    if not len(decoys):
        return np.zeros(len(real))
    features, is_decoy = np.concatenate([real, decoys]), np.arange(len(real) + len(decoys)) >= len(real)
    model = make_pipeline(StandardScaler(), PolynomialFeatures(), LogisticRegression(C=0.1, solver="newton-cholesky"))
    odds = model.fit(features.astype(float), is_decoy).decision_function(real) - np.log(len(decoys) / len(real))
    return np.asarray(expit(odds + logit(_MISTAKES)))
