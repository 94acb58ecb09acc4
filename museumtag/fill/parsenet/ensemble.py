"""A few parseNets, each trained without some lots and some rows, so that every known cell can be tried fairly."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from museumtag.fill.data.cases import Cases
from museumtag.fill.data.dataset import Dataset, Meanings
from museumtag.fill.data.records import Records
from museumtag.fill.data.sparse_rows import Rows, best_of_dense
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.model import CellModel, Layout, plan_layout
from museumtag.fill.parsenet.network import Shape
from museumtag.models.embedding import unit

MEMBERS = 4
_KEPT_SCORES = 20
_CASES_AT_ONCE = 2048


@dataclass(frozen=True)
class Ensemble:
    layout: Layout
    meanings: Meanings
    members: list[CellModel]
    # [record]: the member that saw nothing of the record's lot, and the one that only missed the record.
    # -1 marks a record that is new to every member.
    lot_fold: np.ndarray
    row_fold: np.ndarray
    pictures: np.ndarray | None = None  # [record, member, width], where the members have tuned encoders
    # False where the records' lots are not those that the folds kept apart. A lot cannot then be hidden from a member,
    # so the members say nothing of blank lots.
    keeps_lots: bool = True

    def pictures_for(self, member: int, records: Records, some: np.ndarray | slice) -> np.ndarray:
        if len(self.layout.mean_picture) == 1:  # it was trained without pictures
            return np.zeros_like(records.pictures[some, :1])
        # Half way between the tuned and the untuned embedding does better than either.
        untuned = records.pictures[some]
        first = untuned if self.pictures is None else unit(untuned + self.pictures[some, member])
        return first if records.second_view is None else np.hstack([first, records.second_view[some]])

    def trained_on(self, member: int) -> np.ndarray:
        return np.asarray((self.lot_fold != member) & (self.row_fold != member) & (self.lot_fold >= 0))

    @torch.no_grad()
    def predict(self, records: Records, target: Target, cases: Cases) -> Rows:
        """[case, value]: probabilities. A trial is only put to a member that has not seen its answer."""
        keys = self.layout.values.get(target.name, [])
        if not keys or not len(cases):
            return Rows((len(cases), len(target.keys)), dtype=np.float32)
        bags, lot_fold = self.layout.bags(records), self.lot_fold[cases.record]
        held_out = np.where(cases.lone, lot_fold, self.row_fold[cases.record])
        members = np.arange(MEMBERS)[:, None]
        # For a blank among known siblings, the member that never saw the lot knows least.
        votes = np.where(cases.is_trial & (held_out >= 0), members == held_out, cases.lone | (members != lot_fold))
        votes = votes / votes.sum(0, dtype=np.float32) * (self.keeps_lots | ~cases.lone)
        hides = dict(zip(records.tokens, cases.hidden.T))
        hidden = np.stack([hides.get(name, np.ones(len(cases), bool)) for name in self.layout.columns], axis=1)
        slot, parts = list(self.layout.values).index(target.name), []
        for some in np.array_split(np.arange(len(cases)), math.ceil(len(cases) / _CASES_AT_ONCE)):
            total = torch.zeros(len(some), len(keys))
            for number, member in enumerate(self.members):
                if len(asked := some[votes[number, some] > 0]):
                    record = cases.record[asked]
                    pictures = torch.from_numpy(self.pictures_for(number, records, record) * ~cases.blind[asked, None])
                    states, centred = member(
                        pictures, bags_of(bags, record, self.layout), torch.from_numpy(~hidden[asked])
                    )
                    logits = member.logits(
                        slot, states[:, slot], centred, on_device(self.meanings[target.name], member)
                    )
                    total[asked - some[0]] += logits.float().softmax(-1).cpu() * torch.from_numpy(
                        votes[number, asked, None]
                    )
            parts.append(best_of_dense(total, _KEPT_SCORES))
        return sparse.vstack(parts, "csr") @ _renumbering(keys, target.keys)


def bags_of(bags: Rows, records: np.ndarray, layout: Layout) -> Rows:
    columns = len(layout.columns)
    return bags[(records[:, None] * columns + np.arange(columns)).ravel()]


def new_ensemble(dataset: Dataset, seed: int) -> Ensemble:
    """Untrained members, with lots dealt out largest first so that the folds are of like size."""
    records, targets, lots = dataset.records, dataset.learnable, dataset.lots.of
    random = np.random.default_rng(seed)
    sizes = np.bincount(lots, np.any([target.known for target in targets], axis=0))
    fold_of_lot, loads = np.zeros(len(sizes), int), [0.0] * MEMBERS
    for lot in np.argsort(-sizes - random.random(len(sizes))):
        fold_of_lot[lot] = fold = loads.index(min(loads))
        loads[fold] += sizes[lot] + 1e-3
    lot_fold = fold_of_lot[lots]
    row_fold = np.where(sizes[lots] > 1, (lot_fold + random.integers(1, MEMBERS, len(lots))) % MEMBERS, lot_fold)
    layout = plan_layout(records, targets)
    torch.manual_seed(seed)
    members = [CellModel(layout, Shape()) for _ in range(MEMBERS)]
    beyond = len(layout.mean_picture) - records.pictures.shape[1]  # texts have no second view
    meanings = {name: np.pad(dataset.meanings[name], [(0, 0), (0, beyond)]) for name in layout.values}
    return Ensemble(layout, meanings, members, lot_fold, row_fold)


def on_device(array: np.ndarray, member: CellModel) -> Tensor:
    return torch.from_numpy(array).to(member.words.device)


def _renumbering(old: list[str], new: list[str]) -> Rows:
    """[old value, new value]: a later export may number the same values differently."""
    place = {key: number for number, key in enumerate(new)}
    kept = [number for number, key in enumerate(old) if key in place]
    return Rows((np.ones(len(kept), np.float32), (kept, [place[old[each]] for each in kept])), (len(old), len(new)))
