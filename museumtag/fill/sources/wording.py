"""How much of a value's own wording stands in the record's other cells, in any language."""

import numpy as np
from scipy import sparse

from museumtag.catalog.values import words
from museumtag.fill.data.records import BUCKETS, bucket
from museumtag.fill.data.sparse_rows import Rows, from_lists, look_up
from museumtag.fill.data.targets import Target
from museumtag.fill.sources.base import CASES_AT_ONCE, Features, Source, Task

_LEAST_SHARE = 0.25  # of a value's words
_VOTE, _TRUST = 0.3, 0.3


class Wording(Source):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        cases, spelled = task.cases, value_words(task.target)
        used, shown = np.unique(spelled.indices), ~cases.hidden
        said = Rows((len(cases), len(used)), dtype=np.float32)
        for column, tokens in enumerate(task.dataset.records.tokens.values()):
            said += Rows(tokens[cases.record][:, used] * shown[:, column, None])
        said.eliminate_zeros()
        parts = []
        for start in range(0, len(cases), CASES_AT_ONCE):
            part = said[start : start + CASES_AT_ONCE].minimum(1) @ spelled[:, used].T
            part.data[part.data < _LEAST_SHARE] = 0
            part.eliminate_zeros()
            parts.append(part)
        self.shares = sparse.vstack(parts, "csr")

    def candidates(self) -> Rows:
        return _VOTE * self.shares

    def features(self, candidates: np.ndarray) -> Features:
        return {"wording": look_up(self.shares, candidates)}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return _TRUST * look_up(self.shares, candidates).clip(0, 1) ** 2


def value_words(target: Target) -> Rows:
    """[value, bucket]: the words of each value, weighted to sum to 1, rare ones most. Dates count as words too."""
    own = target.own_spellings
    spelled = from_lists([{bucket(word) for word in words(text)} for text in own] + [()] * target.new_values, BUCKETS)
    _, word, counts = np.unique(spelled.indices, return_inverse=True, return_counts=True)
    spelled.data = np.log1p(len(own) / counts[word]).astype(np.float32)
    return Rows(spelled / np.maximum(spelled.sum(axis=1), 1e-9)[:, None])
