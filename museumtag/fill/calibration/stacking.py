"""Weighing the sources: a small network, fitted on the trials, gives each candidate's probability.

This is stacked generalisation (Wolpert, 1992). It assumes that every source predicted each trial without its answer.
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.fill.sources.evidence import Evidence
from museumtag.models.machine import Machine
from museumtag.models.training import Batch, Schedule, train

_FOLDS = 3  # each is fitted without a third of the lots, and scores the trials there
_HIDDEN = 32
_STEPS = 300
_STIFFNESS = 5
_CASES_AT_ONCE = 8192


class _Stackers(nn.Module):
    def __init__(self, priors: list[float], several: list[bool]) -> None:
        super().__init__()
        features = len(priors)
        self.several = torch.tensor(several)

        def weights(*shape: int, spread: float) -> nn.Parameter:
            return nn.Parameter(spread * torch.randn(_FOLDS, *shape))

        self.first = weights(features, _HIDDEN, spread=features**-0.5)
        self.rivals = weights(_HIDDEN, _HIDDEN, spread=0.1)
        self.second = weights(_HIDDEN, _HIDDEN, spread=_HIDDEN**-0.5)
        self.column = weights(len(several), _HIDDEN, spread=0)
        self.rivalry = weights(len(several), 1, spread=0)
        self.last = weights(_HIDDEN, 1, spread=0.05)
        # The blend of the sources: one that all columns share, and each column's departure from it.
        self.blend = weights(1, features + 1, spread=0)
        self.own_blend = weights(len(several), features + 1, spread=0)
        self.blend.data[..., :-1] = torch.tensor(priors)
        self.start = [parameter.detach().clone() for parameter in self.parameters()]

    def departure(self) -> Tensor:
        """A prior that holds the weights near their start, or a small catalogue's few oddities would be learned."""
        moves = [(now - start.to(now.device)).square().sum() for now, start in zip(self.parameters(), self.start)]
        return _STIFFNESS * torch.stack(moves).sum()

    def forward(self, features: Tensor, listed: Tensor, column: Tensor) -> Tensor:
        """Logits [fold, case, candidate]."""
        shape = (_FOLDS, *listed.shape, -1)
        hidden = F.relu((features.flatten(0, 1) @ self.first).view(shape) + self.column[:, column, None])
        rivals = (hidden * listed[..., None]).amax(dim=2) @ self.rivals
        hidden = F.relu((hidden.flatten(1, 2) @ self.second).view(shape) + rivals[:, :, None])
        blend = 3 * self.blend + self.own_blend[:, column]
        scores = (hidden.flatten(1, 2) @ self.last).view(shape[:-1]).float() + blend[..., -1:]
        scores = scores + (features * blend[:, :, None, :-1]).sum(-1)
        scores = scores.clamp(-30, 30).masked_fill(~listed, -30)
        # Where a cell holds one value, the candidates and "none of them" share one probability: a softmax.
        # Where it holds several, how far they compete is learned.
        rivals = (scores.exp()[..., None, :] * (1 - torch.eye(scores.shape[-1], device=scores.device))).sum(-1)
        rivalry = torch.where(self.several.to(column.device)[column, None], self.rivalry[:, column] + 0.5, 1)
        return scores - rivalry * rivals.log1p()


def weigh(
    evidence: list[Evidence], is_trial: np.ndarray, lots: np.ndarray, several: list[bool], machine: Machine, seed: int
) -> list[np.ndarray]:
    """For each column's evidence, [case, candidate]: the probability that the candidate is a true value.

    `is_trial` and `lots` run over all the columns' cases in turn.
    """
    sizes = [len(each.candidates) for each in evidence]
    features = torch.from_numpy(np.concatenate([each.features for each in evidence]))
    listed = torch.from_numpy(np.concatenate([each.candidates for each in evidence]) >= 0)
    truth = torch.from_numpy(np.concatenate([each.truth for each in evidence]))
    column = torch.from_numpy(np.repeat(np.arange(len(evidence)), sizes))
    fold = torch.from_numpy(np.random.default_rng(seed).permutation(lots.max() + 1)[lots] % _FOLDS)
    unseen = fold == torch.arange(_FOLDS)[:, None]
    trials = torch.from_numpy(np.flatnonzero(is_trial))
    torch.manual_seed(seed)
    stackers = _Stackers(list(evidence[0].priors.values()), several)

    def logits_of(cases: Tensor) -> Tensor:
        return stackers(*(each.to(machine.device) for each in (features[cases].float(), listed[cases], column[cases])))

    def forward(batch: Batch) -> Tensor:
        cases = trials[batch.examples]
        wanted, weight = truth[cases].float().expand(_FOLDS, -1, -1), ~unseen[:, cases, None] & listed[cases]
        losses = F.binary_cross_entropy_with_logits(logits_of(cases), wanted.to(machine.device), reduction="none")
        return (losses * weight.to(machine.device)).sum() / len(cases) + stackers.departure() / len(trials)

    size = int(np.clip(len(trials) // 20, 32, 256))
    epochs = int(np.clip(math.ceil(_STEPS * size / max(1, len(trials))), 2, 6))
    schedule = Schedule(epochs, size, 0.015, 0, warmup_steps=10, seed=seed)
    train(stackers, forward, len(trials), schedule, machine, "Weighing the evidence")
    with torch.no_grad():
        each = torch.cat([logits_of(some).sigmoid().cpu() for some in torch.arange(len(fold)).split(_CASES_AT_ONCE)], 1)
    chances = torch.where(torch.from_numpy(is_trial)[:, None], (each * unseen[..., None]).sum(0), each.mean(0))
    return [part.numpy() for part in (chances * listed).split(sizes)]
