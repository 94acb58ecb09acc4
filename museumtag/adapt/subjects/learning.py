"""Improving subject keywords: from the other pictures of the collection, and from what a person has reviewed.

Both end as a linear correction that reads the whole picture's embedding, so a saved model needs no other picture.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.adapt.student import Head
from museumtag.adapt.subjects.tagger import Reviewed, SubjectEvidence, SubjectTagger, decided
from museumtag.images.picture import Picture

_RIDGE = 2.0
_OWN_WEIGHT, _LOOK_ALIKE_WEIGHT, _BIAS = 0.8, 5.0, -0.9
# How far reviews may move a keyword's threshold, and its dependence on the picture: prior deviations, in log-odds.
_THRESHOLD_SPREAD, _PICTURE_SPREAD = 1.0, 2.0
_ITERATIONS = 50
_LEAST_SPREAD = 0.1  # or the differences among a few near-copies would be taken for all that pictures can differ in


def learn_from_pictures(tagger: SubjectTagger, evidence: SubjectEvidence, rows: Tensor) -> SubjectTagger:
    """Move each keyword's odds towards those that it has in pictures like this one, among these `rows`.

    A ridge regression predicts its probability from the whole picture. This assumes that the patches' mistakes in
    like pictures are partly independent, so that they average out (self-distillation: Mobahi and others, 2020).
    """
    inputs, mean, spread = _standardised(evidence.whole[rows])
    probabilities = evidence.log_odds[rows].sigmoid()
    gram = inputs.T @ inputs + _RIDGE * torch.eye(inputs.shape[1])
    weight = _LOOK_ALIKE_WEIGHT * torch.linalg.solve(gram, inputs.T @ probabilities).T / spread
    return replace(tagger, kind="adapted", scale=_OWN_WEIGHT, correction=Head(weight, _BIAS - weight @ mean))


def learn_from_review(
    tagger: SubjectTagger, pictures: Sequence[Picture], evidence: SubjectEvidence, reviewed: Reviewed
) -> SubjectTagger:
    """For each keyword, a logistic regression with a Gaussian prior on what the tagger gets wrong.

    It assumes that a picture was reviewed because of its confidence, and not because of what it shows.
    """
    rows = [row for row, picture in enumerate(pictures) if picture.name in reviewed and evidence.readable[row]]
    known = decided(tagger, [pictures[row] for row in rows], reviewed)
    is_known = ~known.isnan()
    if not is_known.any():
        return tagger
    _, mean, spread = _standardised(evidence.whole[evidence.readable])
    inputs = F.pad(_PICTURE_SPREAD * (evidence.whole[rows] - mean) / spread, (0, 1), value=_THRESHOLD_SPREAD)
    offsets = tagger.log_odds(evidence, torch.tensor(rows))
    change = torch.zeros(inputs.shape[1], known.shape[1], requires_grad=True)
    solver = torch.optim.LBFGS([change], max_iter=_ITERATIONS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        logits = (offsets + inputs @ change)[is_known]
        total = F.binary_cross_entropy_with_logits(logits, known[is_known], reduction="sum") + change.square().sum() / 2
        total.backward()
        return total

    solver.step(loss)
    weight = _PICTURE_SPREAD * change[:-1].T / spread
    bias = _THRESHOLD_SPREAD * change[-1] - weight @ mean
    if earlier := tagger.correction:
        weight, bias = weight + earlier.weight, bias + earlier.bias
    return replace(tagger, kind="reviewed", correction=Head(weight, bias))


def _standardised(embeddings: Tensor) -> tuple[Tensor, Tensor, float]:
    """Centred and of unit length on average, with the mean and the length that were taken out."""
    mean = embeddings.mean(0)
    spread = max(float((embeddings - mean).norm(dim=1).mean()), _LEAST_SPREAD)
    return (embeddings - mean) / spread, mean, spread
