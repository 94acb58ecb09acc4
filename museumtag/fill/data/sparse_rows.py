"""Scores for a few values in each row, so that nothing holds every row against a whole vocabulary."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array as Rows
lazy from torch import Tensor


def from_lists(lists: Sequence[Collection[int]], width: int) -> Rows:
    ends = np.cumsum([0, *map(len, lists)])
    columns = np.fromiter(chain.from_iterable(map(sorted, lists)), np.int32, ends[-1])
    return Rows((np.ones(len(columns), np.float32), columns, ends), (len(lists), width))


def from_pairs(columns: np.ndarray, scores: np.ndarray, width: int) -> Rows:
    """From [row, k] arrays of columns and their scores. A column of -1 is left out; repeats add up."""
    rows, places = np.nonzero(columns >= 0)
    return Rows((scores[rows, places].astype(np.float32), (rows, columns[rows, places])), (len(columns), width))


def best_of_dense(scores: Tensor, count: int) -> Rows:
    best, columns = scores.float().topk(min(count, scores.shape[1]))
    return from_pairs(columns.cpu().numpy(), best.cpu().numpy(), scores.shape[1])


def best_columns(scores: Rows, count: int) -> np.ndarray:
    """[row, count]: the columns with the highest scores, best first, then -1."""
    rows = np.repeat(np.arange(scores.shape[0]), np.diff(scores.indptr))
    order = np.lexsort((scores.indices, -scores.data, rows))
    rank = np.arange(len(rows)) - scores.indptr[rows]
    best = np.full((scores.shape[0], count), -1)
    best[rows[rank < count], rank[rank < count]] = scores.indices[order][rank < count]
    return best


def look_up(scores: Rows, columns: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """The scores at [row, k] columns, in `rows` or in each row in turn; 0 where the column is -1."""
    if not columns.size:
        return np.zeros(columns.shape, np.float32)
    rows = np.repeat(np.arange(len(columns)) if rows is None else rows, columns.shape[1])
    return np.asarray(scores[rows, columns.clip(0).ravel()], np.float32).reshape(columns.shape) * (columns >= 0)
