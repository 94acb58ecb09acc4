"""Which value's text fits the picture. This is what ranks a vocabulary's unused terms."""

import numpy as np
import torch
from scipy import sparse

from museumtag.fill.data.sparse_rows import Rows, best_of_dense, look_up
from museumtag.fill.sources.base import CASES_AT_ONCE, SHORTLIST, Features, Source, Task

_SHARPNESS = 30  # for cosines between centred vectors
_VOTE, _TRUST = 0.03, 0.15


class ZeroShot(Source):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        cases, meanings, parts = task.cases, torch.from_numpy(task.dataset.meanings[task.target.name]), []
        self.chances = Rows((len(cases), len(task.target.keys)), dtype=np.float32)
        if not meanings.any():
            return
        for start in range(0, len(cases), CASES_AT_ONCE):
            some = slice(start, start + CASES_AT_ONCE)
            pictures = torch.from_numpy(task.dataset.records.centred[cases.record[some]] * ~cases.blind[some, None])
            parts.append(best_of_dense((_SHARPNESS * pictures @ meanings.T).softmax(-1), SHORTLIST))
        self.chances = Rows(sparse.vstack(parts, "csr") * ~cases.blind[:, None])
        self.chances.resize(len(cases), len(task.target.keys))

    def candidates(self) -> Rows:
        return _VOTE * self.chances

    def features(self, candidates: np.ndarray) -> Features:
        return {"zero-shot": look_up(self.chances, candidates)}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return _TRUST * look_up(self.chances, candidates)
