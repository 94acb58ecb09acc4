"""Platt scaling (Platt, 1999), held towards no change when the examples are few."""

import numpy as np
from scipy.special import expit, logit

_STEPS = 100


def recalibrated(raw: np.ndarray, seen: np.ndarray, right: np.ndarray, stiffness: tuple[float, float]) -> np.ndarray:
    """`raw` chances, corrected by how the `seen` ones fared. `stiffness` is the prior's, for slope and offset."""

    def inputs(chances: np.ndarray) -> np.ndarray:
        return np.stack([logit(chances.astype(float).clip(1e-4, 1 - 1e-4)), np.ones(chances.shape)], axis=-1)

    known, unchanged, prior = inputs(seen), np.array([1.0, 0.0]), np.diag(stiffness)
    # The curvature's upper bound makes each step an improvement, however the examples fell.
    weights, step = unchanged, np.linalg.inv(known.T @ known / 4 + prior)
    for _ in range(_STEPS):
        weights = weights + step @ (known.T @ (right - expit(known @ weights)) - prior @ (weights - unchanged))
    return np.asarray(expit(inputs(raw) @ weights.clip([0.05, -np.inf])))
