"""What the record's own words say: terms, dates, places and makers."""

from typing import ClassVar

import numpy as np

from museumtag.fill.data.sparse_rows import Rows, from_pairs
from museumtag.fill.sources.base import Features, Source


class OwnWords(Source):
    priors: ClassVar = {"stated": 0.3, "stated first": 0.3}

    def candidates(self) -> Rows:
        stated = self.task.stated
        return from_pairs(stated.value, stated.strength, len(self.task.target.keys))

    def features(self, candidates: np.ndarray) -> Features:
        stated = self.task.stated
        strengths = stated.matching(candidates) * stated.strength[:, None]
        return {
            "stated": strengths.max(axis=2),
            "stated first": strengths[:, :, 0] ** 4,
            "best statement": stated.strength[:, 0],
        }

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        stated = self.task.stated
        return np.asarray((stated.matching(candidates) * stated.strength[:, None]).max(axis=2))
