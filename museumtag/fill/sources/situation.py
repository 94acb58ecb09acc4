"""What a case lacks, so that the stacker can trust the other sources accordingly."""

import numpy as np

from museumtag.fill.sources.base import Features, Source


class Situation(Source):
    def features(self, candidates: np.ndarray) -> Features:
        cases = self.task.cases
        return {"other cells missing": cases.view > 0, "no picture": cases.blind, "blank lot": cases.lone}
