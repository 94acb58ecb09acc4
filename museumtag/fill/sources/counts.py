"""How often a value is used: in the record's lot, and in the whole column."""

import numpy as np

from museumtag.fill.data.sparse_rows import Rows, best_columns, from_pairs, look_up
from museumtag.fill.sources.base import SHORTLIST, Features, Source, Task

_SIBLINGS_VOTE = 0.3
_LAST_RESORT = 1e-4  # the vote for the commonest values, so that there is always a best guess


class Siblings(Source):
    """The shares of a lot's commonest values among the siblings in view."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        target, cases, lots, by_lot = task.target, task.cases, task.dataset.lots.of, task.uses_by_lot
        commonest = best_columns(by_lot, SHORTLIST)
        counts = from_pairs(commonest, look_up(by_lot, commonest), by_lot.shape[1])[lots[cases.record]]
        self.in_view = (np.bincount(lots, target.known)[lots[cases.record]] - cases.is_trial) * ~cases.lone
        others = (counts - target.labels[cases.record]).maximum(0)
        self.shares = Rows(others * (~cases.lone / (self.in_view + 0.5))[:, None])

    def candidates(self) -> Rows:
        return _SIBLINGS_VOTE * self.shares

    def features(self, candidates: np.ndarray) -> Features:
        return {"share of siblings": look_up(self.shares, candidates), "siblings": np.log1p(self.in_view) / 4}


class Frequency(Source):
    def candidates(self) -> Rows:
        target, count = self.task.target, len(self.task.cases)
        uses = target.labels.sum(axis=0)
        usual = np.lexsort((-uses, ~np.array(target.values.allowed)))[: min(2, target.own_values)]
        return from_pairs(np.tile(usual, (count, 1)), np.full((count, len(usual)), _LAST_RESORT), len(uses))

    def features(self, candidates: np.ndarray) -> Features:
        return {"frequency": np.log((self.task.other_uses(candidates) + 0.5) / (self.task.target.known.sum() + 1)) / 4}
