"""Training the ensemble on the catalogue's own known cells."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.files import fingerprint
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.parsenet.ensemble import MEMBERS, Ensemble, bags_of, new_ensemble, on_device
from museumtag.fill.parsenet.model import CellModel
from museumtag.fill.study import CATALOGUED
from museumtag.models.machine import Machine
from museumtag.models.training import Batch, Schedule, train

_EXAMPLES = 16_000  # shown to each member; more gains little on a small catalogue
MOST_EPOCHS = 25


class MaskedCellLoss:
    """The masked-cell loss on the catalogue's known cells."""

    def __init__(self, dataset: Dataset, ensemble: Ensemble) -> None:
        records, targets, layout = dataset.records, dataset.learnable, ensemble.layout
        self.records, self.targets, self.layout, self.meanings = records, targets, layout, ensemble.meanings
        self.bags = layout.bags(records)
        self.known = np.stack([target.known for target in targets], axis=1)
        self.columns = [layout.columns.index(target.name) for target in targets]
        self.maskable = torch.from_numpy(records.columns_where(layout.values, CATALOGUED))

    def loss(self, member: CellModel, rows: np.ndarray, vectors: np.ndarray, batch: Batch) -> Tensor:
        record = rows[batch.examples.numpy()]
        draws = batch.random(len(self.layout.columns) + 2)
        # Cells go missing one by one, or all together as in an uncatalogued lot; now and then so does the picture.
        hidden = torch.where(self.maskable, (draws[:, 2:] < 0.4) | (draws[:, :1] < 0.4), draws[:, 2:] < 0.15)
        pictures = torch.from_numpy(vectors[record]) * (draws[:, 1:2] > 0.1)
        dropout = (batch.random(pictures.shape[1], stream=1) > 0.15) / 0.85
        states, centred = member(pictures, bags_of(self.bags, record, self.layout), ~hidden, dropout)
        total = states.sum() * 0
        for slot, target in enumerate(self.targets):
            asked = np.flatnonzero(hidden[:, self.columns[slot]].numpy() & self.known[record, slot])
            if len(asked):
                logits = member.logits(
                    slot, states[asked, slot], centred[asked], on_device(self.meanings[target.name], member)
                )
                truth = on_device(target.own_labels[record[asked]].toarray(), member)
                truth /= truth.sum(1, keepdim=True)
                total = total + F.cross_entropy(logits.float(), truth, reduction="sum", label_smoothing=0.05)
        return total / len(record)


def train_ensemble(dataset: Dataset, machine: Machine, seed: int, work: Path | None) -> Ensemble | None:
    if not dataset.learnable:
        return None
    ensemble = new_ensemble(dataset, seed)
    fit_ensemble(dataset, ensemble, machine, seed, work)
    return ensemble


def fit_ensemble(
    dataset: Dataset, ensemble: Ensemble, machine: Machine, seed: int, work: Path | None, patience: int = 1
) -> None:
    """`patience` multiplies the time spent."""
    objective = MaskedCellLoss(dataset, ensemble)
    for number, member in enumerate(ensemble.members):
        rows = np.flatnonzero(ensemble.trained_on(number) & objective.known.any(axis=1))
        pictures = ensemble.pictures_for(number, dataset.records, slice(None))
        epochs = int(np.clip(patience * _EXAMPLES / max(1, len(rows)), 2, MOST_EPOCHS))
        size = int(np.clip(len(rows) // 4, 16, 256 if len(rows) > 20_000 else 128))
        schedule = Schedule(epochs, size, 5e-3, 0.1, warmup_steps=15, betas=(0.9, 0.98), seed=seed + number)
        label = f"Learning from known cells ({number + 1} of {MEMBERS})"
        checkpoint = work and work / fingerprint(dataset.key, pictures, schedule)
        forward = partial(objective.loss, member, rows, pictures)
        train(member, forward, len(rows), schedule, machine, label, checkpoint=checkpoint)
