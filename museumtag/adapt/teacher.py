"""Improving the zero-shot teacher with the unlabelled pictures, without assuming anything of the classes' shares.

Three sources vote on each picture, round after round: the class names, the other pictures of each class, and the
picture's nearest neighbours. This is transductive inference in the manner of TransCLIP (Zanella, Gérin and Ben Ayed,
2024), and it assumes that look-alikes mostly share a class. The result then becomes a linear head, which needs no
other picture to tag one.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag import progress
from museumtag.adapt.neighbours import NeighbourGraph, principal_axes
from museumtag.adapt.student import Head

_ROUNDS, _ROUNDS_PER_METRIC = 30, 5
_NAMES, _CLASSMATES, _NEIGHBOURS = 0.8, 12.0, 5.0  # each source's weight
_HUBNESS = 0.7  # how much of a name's general popularity is taken off its score
_PRIOR_PICTURES = 2.0  # a class with fewer pictures than this says little about its looks
_AMPLE_PICTURES = 20.0
# How hard the shares are drawn towards equal, from not at all to all the way.
_EVENINGS = (0.0, 0.5, 0.8, 1.0)
# The part of the neighbours' agreement that evening may cost: for each picture that it moves, and in all.
_MOST_LOST_PER_MOVE, _MOST_LOST = 0.15, 0.05
_SIZE_FLOOR, _SIZE_FLOOR_PICTURES = 1.5, 20  # times the mean size of a class, and pictures on top
_WITHIN_SHRINKAGE, _HEAD_SHRINKAGE = 0.5, 3.0  # of the mean variance, added to each before whitening
_HEAD_PENALTY, _HEAD_ITERATIONS = 3.0, 40


@dataclass(frozen=True)
class PseudoLabels:
    beliefs: Tensor  # [pictures, classes]
    evening: float


def pseudo_label(scores: Tensor, neighbours: NeighbourGraph, points: Tensor) -> PseudoLabels:
    """Refine zero-shot logits, evening out the classes only as far as the pictures bear it out.

    A class can be small because it is rare, or because the backbone undervalues its name. In the second case
    evening moves whole groups of look-alikes to it. In the first it tears groups apart, which shows as neighbours
    that no longer agree. `points` are where classmates are compared.
    """
    with progress.stage("Improving the teacher", len(_EVENINGS)) as advance:
        tried = []
        for evening in _EVENINGS:
            tried.append(PseudoLabels(_propagate(scores, neighbours, points, evening), evening))
            advance(1)
    free = tried[0].beliefs.argmax(1)
    agreement = neighbours.agreement(free)

    def is_borne_out(labelling: PseudoLabels) -> bool:
        labels = labelling.beliefs.argmax(1)
        moved = float((labels != free).float().mean())
        return agreement - neighbours.agreement(labels) < agreement * min(_MOST_LOST_PER_MOVE * moved, _MOST_LOST)

    return next(filter(is_borne_out, reversed(tried)), tried[0])


def fit_head(embeddings: Tensor, start: Head, beliefs: Tensor) -> Head:
    """The head nearest to `start` that agrees with `beliefs`: a logistic regression on what `start` gets wrong."""
    mean = embeddings.mean(0)
    centred = embeddings - mean
    variances, axes = principal_axes(centred.T @ centred / len(centred))
    whiten = axes * (variances + _HEAD_SHRINKAGE * variances.mean()).rsqrt()
    inputs, offsets = F.pad(centred @ whiten, (0, 1), value=1), start(embeddings).detach()
    change = torch.zeros(inputs.shape[1], beliefs.shape[1], requires_grad=True)
    solver = torch.optim.LBFGS([change], max_iter=_HEAD_ITERATIONS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        total = F.cross_entropy(offsets + inputs @ change, beliefs, reduction="sum")
        total = total + _HEAD_PENALTY * change.square().sum()
        total.backward()
        return total

    solver.step(loss)
    turn = (whiten @ change[:-1]).T
    bias = change[-1] - turn @ mean
    return Head(start.weight + turn, bias if start.bias is None else start.bias + bias)


def _propagate(scores: Tensor, neighbours: NeighbourGraph, points: Tensor, evening: float) -> Tensor:
    scores = scores - scores.mean(1, keepdim=True)
    beliefs, projected = scores.softmax(1), points
    lift, trust = torch.zeros(scores.shape[1]), _trust_in_classmates(scores.argmax(1))
    for turn in range(1, _ROUNDS + 1):
        if turn % _ROUNDS_PER_METRIC == 0:
            projected = _between_classes(points, beliefs)
        logits = (
            _NAMES * (scores - _HUBNESS * popularity(scores, beliefs))
            + _CLASSMATES * trust * _likeness_to_classmates(projected, beliefs)
            + _NEIGHBOURS * neighbours.votes(beliefs)
            + (1 - evening) * _prevalence(beliefs)
        )
        for _ in range(2 if evening else 0):  # a relaxed Sinkhorn step
            sizes = (logits + lift).softmax(1).sum(0) + 1e-3
            lift = evening * (lift + (sizes.mean() / sizes).log())
        verdict = (logits + lift).softmax(1)
        beliefs = (beliefs + verdict) / 2
    return verdict


def _trust_in_classmates(labels: Tensor) -> float:
    """The centre of a handful of pictures is so noisy that it favours whichever class happens to have more."""
    typical = float(labels.bincount()[labels].median())
    return min(1, max(0, typical - _PRIOR_PICTURES) / (_AMPLE_PICTURES - _PRIOR_PICTURES))


def popularity(scores: Tensor, beliefs: Tensor) -> Tensor:
    """Each name's mean score on pictures of other classes. Classes count alike, so their shares do not enter."""
    weights = (beliefs / (beliefs.sum(0) + 1)).sum(1, keepdim=True) * (1 - beliefs)
    return (weights * scores).sum(0) / weights.sum(0).clamp_min(1e-6)


def _prevalence(beliefs: Tensor) -> Tensor:
    """The log of each class's estimated size, which keeps small classes from breaking pieces off a dominant one.

    Below a floor all sizes count as equal: a small count is mostly noise, and trusting it would empty rare classes.
    """
    sizes = beliefs.sum(0)
    return sizes.clamp_min(_SIZE_FLOOR * sizes.mean() + _SIZE_FLOOR_PICTURES).log()


def _likeness_to_classmates(points: Tensor, beliefs: Tensor) -> Tensor:
    """The cosine to each class's centre, worked out without the picture itself so that it cannot vouch for itself."""
    sums = beliefs.T @ points
    products = points @ sums.T
    squared_lengths = sums.square().sum(1) - 2 * beliefs * products + beliefs.square()
    others = beliefs.sum(0) - beliefs
    return (products - beliefs) * (squared_lengths + _PRIOR_PICTURES * (others + _PRIOR_PICTURES)).rsqrt()


def _between_classes(points: Tensor, beliefs: Tensor) -> Tensor:
    """Shrink the directions in which pictures of one class differ, as discriminant analysis does."""
    sizes = beliefs.sum(0) + _PRIOR_PICTURES
    centres = beliefs.T @ points / sizes[:, None]
    within = points.T @ points - (centres.T * (sizes + _PRIOR_PICTURES)) @ centres
    variances, axes = principal_axes(within / len(points))
    return F.normalize(points @ axes * (variances + _WITHIN_SHRINKAGE * variances.mean()).rsqrt(), dim=1)
