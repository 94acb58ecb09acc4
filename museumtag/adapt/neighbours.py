"""Which pictures look alike. Without labels, this is the evidence that one tagging is better than another."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

_DIMENSIONS = 256
_WHITENING = 0.35  # 0.5 would give every direction the same weight, noise included
_ROWS_AT_ONCE = 1024


class Neighbours:
    """Each picture linked to its nearest few. `embeddings` are of unit length, and there are at least two."""

    def __init__(self, embeddings: Tensor, classes: int) -> None:
        count = len(embeddings)
        centred = embeddings - embeddings.mean(0)
        variances, axes = principal_axes(centred.T @ centred / count)
        # The strongest directions are the medium and the backdrop, so they are played down.
        variances, axes = variances[-_DIMENSIONS:], axes[:, -_DIMENSIONS:]
        self.points = F.normalize(centred @ axes * (variances + 0.1 * variances.mean()) ** -_WHITENING, dim=1)
        # Large classes can take more neighbours before these stray into other classes.
        each = min(count - 1, 20, max(3, round(0.7 * math.sqrt(count / classes))))
        likeness, self.nearest = self._search(each)
        starts = np.arange(0, count * each + 1, each)
        links = sparse.csr_array(
            (likeness.clamp_min(0).flatten().numpy() / each, self.nearest.flatten().numpy(), starts), (count, count)
        )
        self._links = links + links.T

    def votes(self, beliefs: Tensor) -> Tensor:
        """For each picture, what its neighbours believe, weighted by how alike they are."""
        return torch.from_numpy(self._links @ beliefs.numpy())

    def agreement(self, labels: Tensor) -> float:
        """How often neighbours share a label, beyond chance (Cohen's kappa). One label for all scores nothing."""
        chance = float((labels.bincount() / len(labels)).square().sum())
        shared = float((labels[self.nearest] == labels[:, None]).float().mean())
        return (shared - chance) / (1 - chance) if chance < 1 else 0.0

    def _search(self, each: int) -> tuple[Tensor, Tensor]:
        found = []
        for start in range(0, len(self.points), _ROWS_AT_ONCE):
            likeness = self.points[start : start + _ROWS_AT_ONCE] @ self.points.T
            likeness.diagonal(start).fill_(-2)
            found.append(likeness.topk(each))
        return torch.cat([some.values for some in found]), torch.cat([some.indices for some in found])


def principal_axes(covariance: Tensor) -> tuple[Tensor, Tensor]:
    """Variances, the smallest first and none of them zero, and their directions as columns."""
    variances, axes = torch.linalg.eigh(covariance.double())
    return variances.float().clamp_min(1e-12), axes.float()
