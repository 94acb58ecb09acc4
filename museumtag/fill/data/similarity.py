"""Look-alike records: kernel ridge regression from the catalogued objects that resemble each one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from museumtag.fill.data.blocks import split_into_blocks
from museumtag.fill.data.cases import Cases
from museumtag.fill.data.kernel import LOT_SHARPNESS, Kernel
from museumtag.fill.data.records import Records
from museumtag.fill.data.sparse_rows import Rows, best_of_dense
from museumtag.fill.data.targets import Target
from museumtag.fill.study import CATALOGUED
from museumtag.models.embedding import unit

_ROUNDING = 2e-7  # keeps the kernel of a very wide, repetitive catalogue solvable in float32
_NEAREST = 12
_PEERS = 30
_KEPT_SCORES = 20


@dataclass(frozen=True)
class Resemblance:
    """What the look-alikes say of each case."""

    scores: Rows  # [case, value]
    lot_scores: Rows  # the same, averaged over the cases of a blank lot
    doubt: np.ndarray  # the share of the record that no known record explains
    nearest: np.ndarray  # [case, k]: known records, the most alike first, then -1
    cosine: np.ndarray  # [case, k]: of their pictures


class Lookalikes:
    def __init__(self, records: Records, lots: np.ndarray, device: torch.device) -> None:
        self.records, self.lots = records, lots
        self.device = device if device.type == "cuda" else torch.device("cpu")  # MPS lacks these solvers
        self.blocks = split_into_blocks(records.centred, lots)

    def compare(self, target: Target, cases: Cases) -> Resemblance:
        width, count = target.labels.shape[1], len(cases)
        doubt = np.ones(count, np.float32)
        nearest, cosine = np.full((count, _NEAREST), -1), np.zeros((count, _NEAREST), np.float32)
        done, scores = [np.zeros(0, int)], [Rows((0, width), dtype=np.float32)]
        views = cases.situation // (2 if target.kernels.lone == target.kernels.among_siblings else 1)
        for block in self.blocks:
            known, inside = block[target.known[block]], np.isin(cases.record, block)
            for view in np.unique(views[inside]) if len(known) else ():
                some = np.flatnonzero(inside & (views == view))
                found, doubt[some], closest = self._regress(target, cases, some, known)
                done.append(some)
                scores.append(found)
                nearest[some, : closest.shape[1]] = closest
        for place in range(_NEAREST):
            pairs = self.records.centred[cases.record], self.records.centred[nearest[:, place]]
            cosine[:, place] = np.einsum("ij,ij->i", *pairs) * (nearest[:, place] >= 0) * ~cases.blind
        order = np.concatenate(done)
        spread = Rows((np.ones(len(order), np.float32), (order, np.arange(len(order)))), (count, len(order)))
        ridge = spread @ sparse.vstack(scores, "csr")
        return Resemblance(ridge, self._lot_means(ridge, cases), doubt, nearest, cosine)

    def peers(self, target_names: list[str]) -> np.ndarray:
        """[record, k]: the catalogued records most like each one, whichever columns they have; then -1."""
        descriptive = self.records.columns_where(target_names, CATALOGUED)
        return self.closest(~self.records.uncatalogued(target_names), descriptive, _PEERS)

    def closest(self, among: np.ndarray, hidden: np.ndarray, count: int, blind: bool = False) -> np.ndarray:
        """[record, count]: the other records, of those marked in `among`, that are most like each one; then -1."""
        found = np.full((len(self.records), count), -1)
        for block in self.blocks:
            members = np.concatenate([block[among[block]], block[~among[block]]])
            kernel, _ = self._kernel(members, among[block].sum(), hidden, blind, Kernel())
            kernel.diagonal().fill_(-1)
            closest = _closest(kernel, members, count)
            found[members, : closest.shape[1]] = closest
        return found

    def _regress(
        self, target: Target, cases: Cases, some: np.ndarray, known: np.ndarray
    ) -> tuple[Rows, np.ndarray, np.ndarray]:
        """Predict the cases `some`, which share a view, from `known`. Trials are left out in closed form."""
        record, is_trial = cases.record[some], cases.is_trial[some]
        members = np.concatenate([known, record[~is_trial]])
        chosen = target.kernels.lone if cases.lone[some[0]] else target.kernels.among_siblings
        kernel, own = self._kernel(members, len(known), cases.views[cases.view[some[0]]], cases.blind[some[0]], chosen)
        square = kernel[: len(known)]
        own += chosen.ridge + _ROUNDING * own[: len(known)].sum()
        square.diagonal().copy_(own[: len(known)])
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(square))
        values = np.unique(target.labels[known].indices)
        truth = torch.from_numpy(target.labels[known][:, values].toarray()).to(self.device)
        weights = inverse @ truth

        at = np.where(is_trial, np.searchsorted(known, record), len(known) + np.cumsum(~is_trial) - 1)
        alike = kernel[at]
        scores, variance = truth.new_empty(len(some), len(values)), truth.new_empty(len(some))
        blank = alike[~is_trial]
        scores[~is_trial] = blank @ weights
        variance[~is_trial] = own[len(known) :] - (blank @ inverse * blank).sum(1)
        trial = at[is_trial]
        variance[is_trial] = 1 / inverse.diagonal()[trial]
        scores[is_trial] = truth[trial] - weights[trial] * variance[is_trial, None]
        alike[is_trial, trial] = -1
        lots, whole_lot = self.lots[known], is_trial & cases.lone[some]
        for lot in np.intersect1d(self.lots[record[whole_lot]], np.flatnonzero(np.bincount(lots) > 1)):
            members, cases_of_lot = np.flatnonzero(lots == lot), np.flatnonzero(whole_lot & (self.lots[record] == lot))
            places = members, cases_of_lot, at[cases_of_lot], np.searchsorted(members, at[cases_of_lot])
            left_out, asked, among_known, within = (torch.from_numpy(each).to(inverse.device) for each in places)
            spread = torch.linalg.inv(inverse[left_out[:, None], left_out])
            scores[asked] = truth[among_known] - spread[within] @ weights[left_out]
            variance[asked] = spread.diagonal()[within]
            alike[asked[:, None], left_out] = -1

        best = best_of_dense(scores, _KEPT_SCORES)
        found = Rows((best.data, values[best.indices], best.indptr), (len(some), target.labels.shape[1]))
        return found, (variance / own[at]).cpu().numpy(), _closest(alike, known, _NEAREST)

    def _kernel(
        self, members: np.ndarray, first: int, hidden: np.ndarray, blind: bool, kernel: Kernel
    ) -> tuple[Tensor, Tensor]:
        """The likeness of `members` to the first few of them, and of each to itself."""
        records = self.records
        alone, with_pictures = kernel.cell_weights(records.roles) * ~hidden
        views = [view[members] * each**0.5 for view, each in zip(records.views, kernel.sharpness)]
        vectors = torch.from_numpy(np.hstack(views)[:, : 0 if blind else None]).to(self.device)
        pictures = (vectors @ vectors[:first].T).sub_(sum(kernel.sharpness)).exp_()
        cells = cell_likeness(records, members, first, alone, self.device)
        is_same = np.array_equal(alone, with_pictures)
        cells.addcmul_(
            cells if is_same else cell_likeness(records, members, first, with_pictures, self.device), pictures
        )
        own = 1 + torch.from_numpy(records.present[members] @ (alone + with_pictures)).to(cells)
        if kernel.lot_weight and not blind:
            cells.add_(self.lot_likeness(members, first), alpha=kernel.lot_weight)
            own += kernel.lot_weight
        return cells.add_(pictures), own

    def lot_likeness(self, members: np.ndarray, first: int) -> Tensor:
        lots, place = np.unique(self.lots[members], return_inverse=True)
        vectors, of = (torch.from_numpy(each).to(self.device) for each in (self._lot_pictures[lots], place))
        return (vectors @ vectors.T).fill_diagonal_(1).sub_(1).mul_(LOT_SHARPNESS).exp_()[:, of[:first]][of]

    @cached_property
    def _lot_pictures(self) -> np.ndarray:
        members = Rows((np.ones(len(self.lots), np.float32), (self.lots, np.arange(len(self.lots)))))
        return unit(np.hstack([members @ view for view in self.records.views]))

    def _lot_means(self, scores: Rows, cases: Cases) -> Rows:
        """The objects of a lot tend to share a value, so each hears what the others look like."""
        lots = (self.lots[cases.record] * 2 + cases.is_trial) * 4 * len(cases.views) + cases.situation
        group = np.unique(np.where(cases.lone, lots, -1 - np.arange(len(cases))), return_inverse=True)[1]
        sizes = np.bincount(group)
        means = Rows((1 / sizes[group].astype(np.float32), (group, np.arange(len(cases))))) @ scores
        means.data[means.data < 0.01] = 0
        means.eliminate_zeros()
        return means[group]


def cell_likeness(
    records: Records, members: np.ndarray, first: int, weights: np.ndarray, device: torch.device
) -> Tensor:
    """Of `members` to the first few of them: the cosines of their cells, summed with a weight for each column."""
    shown = [records.weighted[column][members] * weights[column] ** 0.5 for column in np.flatnonzero(weights)]
    tokens = sparse.hstack([Rows((len(members), 1), dtype=np.float32), *shown], "csr")
    # Common tokens multiply fastest as a dense matrix, and rare ones as a sparse one.
    common = np.bincount(tokens.indices, minlength=tokens.shape[1]) > len(members) / 50
    dense, rare = torch.from_numpy(tokens[:, common].toarray()).to(device), tokens[:, ~common]
    return torch.from_numpy((rare @ rare[:first].T).toarray()).to(device).addmm_(dense, dense[:first].T)


def _closest(likeness: Tensor, records: np.ndarray, count: int) -> np.ndarray:
    best, places = likeness.topk(min(count, likeness.shape[1]))
    return np.where(best.cpu().numpy() >= 0, records[places.cpu().numpy()], -1)
