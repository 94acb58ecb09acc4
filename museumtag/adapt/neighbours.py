"""Which pictures look alike. Without labels, this is the evidence that one tagging is better than another."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

_DIMENSIONS = 256
_WHITENING = 0.35  # 0.5 would give every direction the same weight, noise included
_SHRINKAGE = 0.1  # of the mean variance, added to each
# The weights of the backbone, of DINOv2's class token and of its mean patch.
_FOR_NEIGHBOURS, _FOR_CLASSMATES = (1.0, 1.0, 0.0), (0.0, 1.0, 0.7)
_NEIGHBOURS_PER_ROOT, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 0.7, 3, 20  # per square root of a class's mean size
_ROWS_AT_ONCE = 1024


def whitened(embeddings: Tensor) -> Tensor:
    """At unit length, with the strongest directions played down, since they are the medium and the backdrop."""
    centred = embeddings - embeddings.mean(0)
    variances, axes = principal_axes(centred.T @ centred / len(centred))
    variances, axes = variances[-_DIMENSIONS:], axes[:, -_DIMENSIONS:]
    return F.normalize(centred @ axes * (variances + _SHRINKAGE * variances.mean()) ** -_WHITENING, dim=1)


def look_alike_spaces(both: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Points in which to find neighbours, and points in which to find classmates, from two-view embeddings.

    Classmates are left to DINOv2, whose mistakes are not those of the class names. The backbone would confirm them.
    """
    centred = both - both.mean(0)
    parts = [centred[:, :width], *centred[:, width:].chunk(2, 1)]
    parts = [part / part.norm(dim=1).mean().clamp_min(1e-9) for part in parts]
    near, classmates = (
        whitened(torch.cat([weight * part for weight, part in zip(weights, parts) if weight], 1))
        for weights in (_FOR_NEIGHBOURS, _FOR_CLASSMATES)
    )
    return near, classmates


class NeighbourGraph:
    """Each picture linked to its nearest few. `points` are of unit length, and there are at least two."""

    def __init__(self, points: Tensor, classes: int) -> None:
        count = len(points)
        # Large classes can take more neighbours before these stray into other classes.
        each = round(_NEIGHBOURS_PER_ROOT * math.sqrt(count / classes))
        each = min(count - 1, _MOST_NEIGHBOURS, max(_FEWEST_NEIGHBOURS, each))
        likeness, self.nearest = _search(points, each)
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


def _search(points: Tensor, each: int) -> tuple[Tensor, Tensor]:
    found = []
    for start in range(0, len(points), _ROWS_AT_ONCE):
        likeness = points[start : start + _ROWS_AT_ONCE] @ points.T
        likeness.diagonal(start).fill_(-2)
        found.append(likeness.topk(each))
    return torch.cat([some.values for some in found]), torch.cat([some.indices for some in found])


def principal_axes(covariance: Tensor) -> tuple[Tensor, Tensor]:
    """Variances, the smallest first and none of them zero, and their directions as columns."""
    variances, axes = torch.linalg.eigh(covariance.double())
    return variances.float().clamp_min(1e-12), axes.float()
