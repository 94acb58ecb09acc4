"""Fitting a column's look-alike kernel to its known cells.

Gradient descent lowers the squared error of ridge regression on known cells that are left out in closed form, singly or
by lots (Rasmussen and Williams, 2006, section 5.4.2). The same cells later serve as trials, which assumes that a few
weights, held near their defaults, cannot learn much of any one among hundreds.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from museumtag.fill.data.cases import plan_cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.kernel import CELL_WEIGHT, RIDGE, SHARPNESS, Kernel, Kernels
from museumtag.fill.data.similarity import Lookalikes, cell_likeness
from museumtag.fill.data.targets import Target
from museumtag.fill.study import CATALOGUED

FEWEST_TO_FIT = 300  # known cells
_AT_ONCE = 1200  # records
_BATCHES = 3
_MOST_PER_LOT = 60
_STEPS = 18
_RATE = 0.4  # on the logarithms of the weights
_STIFFNESS = 0.05  # the squared error that a weight must save to move by a factor of e
_LEAST_RIDGE = 0.01
_LOT_WEIGHT = 0.5  # to start from


@dataclass(frozen=True)
class _Batch:
    distances: Tensor  # [view, record, record]: 1 - cosine
    cells: Tensor  # [group of columns, record, record]
    lots: Tensor  # [record, record]: the likeness of their lots
    together: Tensor  # [record, record]: whether they are left out together
    truth: Tensor  # [record, value]


def can_fit(target: Target) -> bool:
    return bool(target.known.sum() >= FEWEST_TO_FIT)


def fit_kernels(dataset: Dataset, target: Target, blanks: np.ndarray, nameable: Container[str], seed: int) -> Kernels:
    """Each is fitted with the columns in view that most of its `blanks` have, or that such blanks usually have."""
    records = dataset.records
    alike = Lookalikes(records, dataset.lots.of, torch.device("cpu"))
    cases, own = plan_cases(records, target, dataset.lots.of, blanks, seed), records.columns_where([target.name])

    def fit(lone: bool, usually_hidden: np.ndarray) -> Kernel:
        views = cases.view[~cases.is_trial & (cases.lone == lone)]
        hidden = cases.views[np.bincount(views).argmax()] if len(views) else usually_hidden
        groups = defaultdict(list)
        for column, (name, role) in enumerate(records.roles.items()):
            if not hidden[column]:
                groups[(True, name) if name in nameable else (False, role.value)].append(column)
        batches = [_batch(alike, target, some, list(groups.values()), lone) for some in _deal(dataset, target, seed)]
        sharpness, weights, ridge, lot_weight = _descend(batches, int(target.known.sum()))
        by_name, by_role = (
            {key: pair for (is_name, key), pair in zip(groups, weights) if is_name == wanted}
            for wanted in (True, False)
        )
        return Kernel(sharpness, ridge, lot_weight, by_name, by_role)

    return Kernels(fit(True, own | records.columns_where(roles=CATALOGUED)), fit(False, own))


def _deal(dataset: Dataset, target: Target, seed: int) -> list[np.ndarray]:
    """A few batches of known records, with each lot's together."""
    random, lots = np.random.default_rng(seed), dataset.lots.of
    known = random.permutation(np.flatnonzero(target.known))
    known = known[np.argsort(random.permutation(lots.max() + 1)[lots[known]], kind="stable")]
    is_spare = np.zeros(len(known), bool)
    is_spare[_MOST_PER_LOT:] = lots[known[_MOST_PER_LOT:]] == lots[known[:-_MOST_PER_LOT]]
    known = known[~is_spare]
    starts = np.linspace(0, max(0, min(len(known), _BATCHES * _AT_ONCE) - _AT_ONCE), _BATCHES).astype(int)
    return [known[start : start + _AT_ONCE] for start in np.unique(starts)]


def _batch(alike: Lookalikes, target: Target, some: np.ndarray, groups: Sequence[list[int]], lone: bool) -> _Batch:
    records, count = alike.records, len(some)
    vectors = [torch.from_numpy(view[some]) for view in records.views]
    distances = torch.stack([(1 - each @ each.T).fill_diagonal_(0) for each in vectors])
    cells = torch.zeros(len(groups), count, count)
    for likeness, columns in zip(cells, groups):
        weights = np.isin(np.arange(len(records.roles)), columns).astype(np.float32)
        likeness.copy_(cell_likeness(records, some, count, weights, alike.device))
        likeness.diagonal().copy_(torch.from_numpy(records.present[some] @ weights))
    left_out = alike.lots[some] if lone else some
    labels = target.labels[some]
    truth = labels[:, np.unique(labels.indices)].toarray()
    truth /= np.sqrt(truth.sum(axis=1, keepdims=True))  # a cell counts once, however many values it holds
    together = torch.from_numpy(left_out[:, None] == left_out)
    return _Batch(distances, cells, alike.lot_likeness(some, count), together, torch.from_numpy(truth))


def _descend(batches: Sequence[_Batch], known: int) -> tuple[list[float], list[list[float]], float, float]:
    views, groups = len(batches[0].distances), len(batches[0].cells)
    start = torch.tensor([SHARPNESS / views] * views + [CELL_WEIGHT] * 2 * groups + [RIDGE, _LOT_WEIGHT])
    moves = torch.zeros_like(start, requires_grad=True)

    def weights() -> tuple[Tensor, Tensor, Tensor, Tensor]:
        sharpness, cells, ridge, lots = (start * moves.exp()).split([views, 2 * groups, 1, 1])
        return sharpness, cells.view(2, groups), ridge + _LEAST_RIDGE * (1 + cells.sum() + lots), lots

    optimiser = torch.optim.Adam([moves], _RATE, betas=(0.7, 0.95))
    slowing = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.2, _STEPS)
    for step in range(_STEPS):
        optimiser.zero_grad()
        (_error(batches[step % len(batches)], *weights()) + _STIFFNESS * moves.square().sum() / known).backward()
        optimiser.step()
        slowing.step()
    sharpness, cells, ridge, lots = weights()
    return sharpness.tolist(), cells.T.tolist(), ridge.item(), lots.item()


def _error(batch: _Batch, sharpness: Tensor, cells: Tensor, ridge: Tensor, lots: Tensor) -> Tensor:
    pictures = torch.tensordot(-sharpness, batch.distances, 1).exp()
    alone, with_pictures = torch.tensordot(cells, batch.cells, 1)
    kernel = alone + pictures * (1 + with_pictures) + lots * batch.lots + ridge * torch.eye(len(pictures))
    inverse = torch.linalg.inv(kernel)
    misses = torch.linalg.solve(inverse * batch.together, inverse @ batch.truth)
    return misses.square().sum(1).mean()
