"""The values of the catalogued objects that resemble a record."""

from typing import ClassVar

import numpy as np

from museumtag.fill.data.sparse_rows import Rows, from_pairs, look_up
from museumtag.fill.sources.base import Features, Source, Task

_RIDGE_FLOOR = 0.02  # scores below this are noise
_VOTE = 0.3


class RidgeRegression(Source):
    priors: ClassVar = {"ridge": 1.0, "log ridge": 0.4}

    def candidates(self) -> Rows:
        return self.task.alike.scores.maximum(0)

    def features(self, candidates: np.ndarray) -> Features:
        ridge = look_up(self.task.alike.scores, candidates)
        return {"ridge": ridge, "log ridge": np.log(ridge.clip(0) + _RIDGE_FLOOR) / 2, "doubt": self.task.alike.doubt}


class NearestRecords(Source):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        nearest = task.alike.nearest
        by_rank = np.broadcast_to(1 / np.arange(2, nearest.shape[1] + 2), nearest.shape)
        self.votes = from_pairs(nearest, by_rank, len(task.dataset.records)) @ task.target.labels

    def candidates(self) -> Rows:
        return _VOTE * (self.votes + self.task.alike.lot_scores)

    def features(self, candidates: np.ndarray) -> Features:
        alike, labels = self.task.alike, self.task.target.labels
        holds = np.stack([look_up(labels, candidates, each.clip(0)) * (each >= 0)[:, None] for each in alike.nearest.T])
        return {
            "ridge of the lot": look_up(alike.lot_scores, candidates),
            "votes of the nearest": look_up(self.votes, candidates),
            "the nearest holds it": holds[0],
            "cosine of its nearest holder": (holds * alike.cosine.T[:, :, None]).max(axis=0),
            "cosine of the nearest": alike.cosine.max(axis=1),
        }
