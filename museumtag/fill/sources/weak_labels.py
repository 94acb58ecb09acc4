"""What records that state their value teach about their look-alikes, where known cells are no guide."""

from dataclasses import replace

import numpy as np

from museumtag.fill.data.cases import Cases
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.data.sparse_rows import Rows, look_up
from museumtag.fill.sources.base import Features, Source, Task

_LEAST_STRENGTH = 0.7  # of a statement that is taken as a label
_FEWEST_LABELS = 10
_TRUST = 0.85


class WeakLabels(Source):
    """Ridge regression over the known cells and the statements together. A date is never passed on."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        target, cases, wanted = task.target, task.cases, task.untried_cases
        self.scores = Rows((len(cases), len(target.keys)), dtype=np.float32)
        is_label = (target.statements.strength[:, 0] >= _LEAST_STRENGTH) & ~target.known
        if not len(wanted) or target.is_date or is_label.sum() < _FEWEST_LABELS:
            return
        stated = target.statements.value[:, 0].tolist()
        cells = [(stated[record],) if is_label[record] else cell for record, cell in enumerate(target.values.cells)]
        labelled = replace(target, values=replace(target.values, cells=cells))
        # A record with a label is left out of its own prediction, as a trial is.
        record, no = cases.record[wanted], np.zeros(len(wanted), bool)
        asked = Cases(record, is_label[record], no.astype(int), cases.blind[wanted], no, wanted, cases.views[:1])
        found = Lookalikes(task.dataset.records, task.dataset.lots.of, task.machine.device).compare(labelled, asked)
        self.scores = task.among_cases(found.scores.maximum(0), wanted)

    def candidates(self) -> Rows:
        return self.scores

    def features(self, candidates: np.ndarray) -> Features:
        return {}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return _TRUST * look_up(self.scores, candidates).clip(0, 1)
