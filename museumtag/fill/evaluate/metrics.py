"""MUZE's four measures of a ranking of values."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Metrics:
    mean_average_precision: float  # for each value, how well its objects are ranked
    mean_average_accuracy: float  # for each object, how well its values are ranked
    first: float  # Acc@1
    first_five: float  # Hit@5


def measure(scores: np.ndarray, truth: np.ndarray) -> Metrics:
    """Both are [cell, value]. As in the paper, a value that no hidden cell holds counts as 0 in the first measure."""
    by_cell, by_value = _ranked(scores, truth), _ranked(scores.T, truth.T)
    hits = float(by_cell[:, 0].mean()), float(by_cell[:, :5].any(axis=1).mean())
    return Metrics(_average_precision(by_value), _average_precision(by_cell), *hits)


def _ranked(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    # Ties are broken by chance: a catalogue's own order would flatter a system that says the same of everything.
    shuffle = np.random.default_rng(0).permutation(scores.shape[1])
    return np.take_along_axis(truth[:, shuffle], np.argsort(-scores[:, shuffle], axis=1, kind="stable"), axis=1)


def _average_precision(ranked: np.ndarray) -> float:
    precision = ranked.cumsum(axis=1, dtype=np.float32) / np.arange(1, ranked.shape[1] + 1, dtype=np.float32)
    return float(((precision * ranked).sum(axis=1) / ranked.sum(axis=1).clip(1)).mean())
