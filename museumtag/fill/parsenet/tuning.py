"""Giving each member of the ensemble a picture encoder tuned on its own lots."""

import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.files import fingerprint
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.parsenet.encoder import Frozen, Tuned, freeze_pictures, new_tail, run_tail, weights_of
from museumtag.fill.parsenet.ensemble import MEMBERS, Ensemble
from museumtag.models.embedding import unit
from museumtag.models.machine import Machine
from museumtag.models.training import Batch, Schedule, train

BLOCKS = 2
_WATCHED = 0.15  # the share of a member's lots that decides when its tuning stops
_AT_ONCE = 64
_RATE = 1e-4
_SHARPNESS = 120


def tune_encoders(
    collection: Collection, dataset: Dataset, ensemble: Ensemble, epochs: int, seed: int, work: Path | None
) -> list[Tuned]:
    """A member is tuned only on rows that it is never tried on, so calibration stays fair."""
    backbone = dataset.require_backbone()
    wanted = np.any([target.known for target in dataset.learnable], axis=0) & dataset.records.pictured
    _state_time(dataset, wanted, epochs)
    frozen = freeze_pictures(collection, backbone, wanted, BLOCKS, seed)
    tuned = [_tune(dataset, ensemble, each, frozen, epochs, backbone.machine, seed, work) for each in range(MEMBERS)]
    helped = sum(map(bool, tuned))
    progress.note(f"Tuning the picture encoder helped {helped} of the {MEMBERS} networks, and is kept for those.")
    return tuned


class _Heads(nn.Module):
    """A classifier for each target. It starts from the mean picture of each value, so tuning starts from sense."""

    origin: Tensor

    def __init__(self, dataset: Dataset, records: np.ndarray) -> None:
        super().__init__()
        self.targets = dataset.learnable
        self.register_buffer("origin", torch.from_numpy(dataset.records.mean_picture))
        means = (target.own_labels[records].T @ dataset.records.centred[records] for target in self.targets)
        self.values = nn.ParameterList(torch.from_numpy(unit(each) / 10) for each in means)

    def forward(self, embeddings: Tensor, records: np.ndarray) -> Tensor:
        """The summed loss."""
        centred = F.normalize(F.normalize(embeddings.float(), dim=-1) - self.origin, dim=-1)
        total = centred.sum() * 0
        for target, values in zip(self.targets, self.values):
            truth = torch.from_numpy(target.own_labels[records].toarray()).to(centred.device)
            logits = _SHARPNESS * centred @ values.T
            total = total - (truth / truth.sum(1, keepdim=True).clamp_min(1) * logits.float().log_softmax(1)).sum()
        return total


def _tune(
    dataset: Dataset,
    ensemble: Ensemble,
    member: int,
    frozen: Frozen,
    epochs: int,
    machine: Machine,
    seed: int,
    work: Path | None,
) -> Tuned:
    lots, seen = dataset.lots.of, ensemble.trained_on(member)
    is_watched = (np.random.default_rng(seed + member).random(lots.max() + 1) < _WATCHED)[lots]
    rows, watched = frozen.rows(seen & ~is_watched), frozen.rows(seen & is_watched)
    if not len(rows) or not len(watched):
        return {}
    tail, heads = new_tail(dataset.require_backbone(), frozen.blocks), _Heads(dataset, frozen.records[rows])

    def loss_of(some: np.ndarray) -> Tensor:
        return heads(run_tail(tail, frozen, some), frozen.records[some])

    def validate() -> float:
        mine = watched[machine.share(len(watched))]
        with machine.autocast():
            losses = [loss_of(mine[start : start + _AT_ONCE]).item() for start in range(0, len(mine), _AT_ONCE)]
        return -sum(machine.collect(losses)) / len(watched)

    def forward(batch: Batch) -> Tensor:
        return loss_of(rows[batch.examples.numpy()]) / len(batch.examples)

    schedule = Schedule(epochs, _AT_ONCE, _RATE, 0.1, warmup_steps=10, patience=1, seed=seed + member)
    label = f"Tuning the picture encoder ({member + 1} of {MEMBERS})"
    checkpoint = work and work / fingerprint(dataset.key, schedule, member)
    standing = train(
        nn.ModuleList([tail, heads]), forward, len(rows), schedule, machine, label, None, validate, checkpoint
    )
    return weights_of(tail) if standing.improved else {}


def _state_time(dataset: Dataset, wanted: np.ndarray, epochs: int) -> None:
    """Time a few pictures through the frozen tower; the rest of the job is multiples of that."""
    backbone = dataset.require_backbone()
    backbone.tower.require_blocks()
    pixels = torch.zeros(8, backbone.side, backbone.side, 3, dtype=torch.uint8)
    for _ in range(2):  # the first pass prepares the kernels
        started = time.perf_counter()
        backbone.tower(pixels).cpu()
    each = (time.perf_counter() - started) / len(pixels) / backbone.machine.processes
    # A training step costs about five frozen passes through the same blocks, and a member studies half the records.
    steps = 5 * BLOCKS / len(backbone.tower.blocks) * epochs * MEMBERS / 2
    minutes = each * (wanted.sum() * (1 + steps) + 2 * len(wanted)) / 60
    progress.note(f"This should take under {minutes + 2:.0f} minutes. If it is interrupted, run it again to go on.")
