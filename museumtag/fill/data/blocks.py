"""Cutting a large catalogue into blocks of like records, so that comparing records stays linear in their number."""

import math

import numpy as np
from scipy import sparse

WHOLE_UP_TO = 6000
_BLOCK = 3000


def split_into_blocks(vectors: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """Halve the records along the direction in which they differ most, keeping each group together where it fits."""
    if len(vectors) <= WHOLE_UP_TO:
        return [np.arange(len(vectors))]
    members = sparse.csr_array((1 / np.bincount(groups)[groups].astype(np.float32), (groups, np.arange(len(groups)))))
    means = members @ vectors

    def split(records: np.ndarray, blocks: int) -> list[np.ndarray]:
        if blocks == 1:
            return [np.sort(records)]
        sample = means[groups[records[:: math.ceil(len(records) / 2000)]]]
        direction = np.linalg.eigh(np.cov(sample.T))[1][:, -1].astype(np.float32)
        order = records[np.lexsort((groups[records], (means @ direction)[groups[records]]))]
        cut = len(records) * (blocks // 2) // blocks
        return split(order[:cut], blocks // 2) + split(order[cut:], blocks - blocks // 2)

    return split(np.arange(len(vectors)), math.ceil(len(vectors) / _BLOCK))
