"""What the parseNet ensemble predicts."""

from typing import ClassVar

import numpy as np

from museumtag.fill.data.sparse_rows import Rows, look_up
from museumtag.fill.sources.base import Features, Source, Task

_FLOOR = 0.003  # probabilities below this are noise


class Network(Source):
    priors: ClassVar = {"parseNet": 0.4, "log parseNet": 0.4}

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.chances = 0 * task.alike.scores
        if task.ensemble:
            with task.machine.autocast():
                self.chances = task.ensemble.predict(task.dataset.records, task.target, task.cases)

    def candidates(self) -> Rows:
        return self.chances

    def features(self, candidates: np.ndarray) -> Features:
        chances = look_up(self.chances, candidates)
        return {"parseNet": chances, "log parseNet": np.log(chances + _FLOOR) / 3}
