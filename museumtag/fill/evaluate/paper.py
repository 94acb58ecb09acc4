"""The MUZE paper's seven systems, for comparison. They are settings of the same encoder tuning and parseNet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.values import read_values, words
from museumtag.files import fingerprint
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.sparse_rows import Rows, from_lists
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.encoder import (
    Frozen,
    Tuned,
    freeze_pictures,
    new_tail,
    run_tail,
    tuned_vectors,
    weights_of,
)
from museumtag.fill.parsenet.network import PAPER_SHAPE, ParseNet
from museumtag.fill.study import CATALOGUED, Cells
from museumtag.models.embedding import batched, embed_texts, unit
from museumtag.models.machine import Machine
from museumtag.models.training import Batch, Schedule, train

_TUNED_BLOCKS = 4
_EPOCHS = 100
_EXAMPLES_ON_A_CPU = 30_000  # for parseNet, which with far fewer gives every record the same answer
_KEYWORDS = 10
_TEXTS_AT_ONCE = 100_000
_MOST_ATTRIBUTES = 37  # two tokens each, in 77 positions


@dataclass(frozen=True)
class _Attribute:
    name: str
    values: list[str]
    cells: Rows  # [record, value]

    def of(self, record: int) -> list[str]:
        return [
            self.values[each] for each in self.cells.indices[self.cells.indptr[record] : self.cells.indptr[record + 1]]
        ]


@dataclass(frozen=True)
class _Bench:
    dataset: Dataset
    schedule: Schedule
    machine: Machine
    work: Path | None
    least_examples: int

    def checkpoint(self, label: str) -> Path | None:
        return self.work and self.work / fingerprint(self.dataset.key, self.schedule, label)


def zero_shot_scores(dataset: Dataset, target: Target, pictures: np.ndarray) -> np.ndarray:
    return np.asarray(pictures @ unit(embed_texts(dataset.require_backbone(), target.own_spellings)).T)


def paper_scores(
    collection: Collection,
    dataset: Dataset,
    cells: Cells,
    asked: dict[str, np.ndarray],
    epochs: int | None,
    machine: Machine,
    seed: int,
    work: Path | None,
) -> dict[str, dict[str, np.ndarray]]:
    """For each column and system, [asked record, value] scores."""
    records, attributes = dataset.records, _attributes(dataset, cells)
    # The paper's batch of 1,024 was for 210,000 records; a small collection would get a step or two an epoch.
    size = int(np.clip(len(records) // 50, 16, 1024))
    schedule = Schedule(
        epochs or (_EPOCHS if machine.is_gpu else 2), size, 1e-4, 0.1, betas=(0.9, 0.98), epsilon=1e-6, seed=seed
    )
    bench = _Bench(dataset, schedule, machine, work, 0 if epochs else _EXAMPLES_ON_A_CPU)
    targets = [target for target in dataset.targets if target.name in asked]
    learned = records.pictured & np.any([target.known for target in targets], axis=0)
    frozen = freeze_pictures(collection, dataset.require_backbone(), learned, _TUNED_BLOCKS, seed)

    tuned = [_tune_on_captions(bench, frozen, attributes, "CLIP-FC")]
    tuned += [
        _tune_on_captions(
            bench, frozen, [each for each in attributes if each.name == target.name], f"CLIP-FA, {target.name}"
        )
        for target in targets
    ]
    vectors = tuned_vectors(collection, dataset.require_backbone(), tuned, frozen.blocks)
    scores = {}
    for place, target in enumerate(targets, 1):
        rows, context = asked[target.name], [each for each in attributes if each.name != target.name]
        encoders = {"C": records.pictures, "CFC": vectors[:, 0], "CFA": vectors[:, place]}
        found = {
            f"CLIP{name}": zero_shot_scores(dataset, target, each[rows])
            for name, each in zip(("", "-FC", "-FA"), encoders.values())
        }
        found["CLIP-CTX"] = _with_context(dataset, target, context, rows)
        for name, pictures in encoders.items():
            found[f"MUZE-{name}"] = zero_shot_scores(
                dataset, target, _parse(bench, target, context, pictures, rows, f"MUZE-{name}, {target.name}")
            )
        scores[target.name] = found
    return scores


def _attributes(dataset: Dataset, cells: Cells) -> list[_Attribute]:
    """The descriptive columns' values, and the first few keywords of free text."""
    targets, attributes = {target.name: target for target in dataset.targets}, []
    for name, role in dataset.records.roles.items():
        if name in targets:
            attributes.append(_Attribute(name, targets[name].own_spellings, targets[name].own_labels))
        elif role in CATALOGUED:
            values = read_values(cells[name])
            attributes.append(_Attribute(name, values.spellings, from_lists(values.cells, len(values.spellings))))
        elif role is Role.TEXT:
            ids: dict[str, int] = {}
            held = [
                [ids.setdefault(word, len(ids)) for word in list(dict.fromkeys(words(cell)))[:_KEYWORDS]]
                for cell in cells[name]
            ]
            attributes.append(_Attribute(name, list(ids), from_lists(held, len(ids))))
    return attributes


def _with_context(dataset: Dataset, target: Target, context: Sequence[_Attribute], records: np.ndarray) -> np.ndarray:
    """[record, value]. Every value is worded anew for every record."""
    spellings, scores = target.own_spellings, []
    for some in batched(records.tolist(), max(1, _TEXTS_AT_ONCE // len(spellings))):
        others = [[value for attribute in context for value in attribute.of(record)] for record in some]
        texts = [", ".join([spelling, *values]) for values in others for spelling in spellings]
        vectors = unit(embed_texts(dataset.require_backbone(), texts)).reshape(len(some), len(spellings), -1)
        scores.append(np.einsum("rvw,rw->rv", vectors, dataset.records.pictures[some]))
    return np.concatenate(scores)


def _tune_on_captions(bench: _Bench, frozen: Frozen, attributes: Sequence[_Attribute], label: str) -> Tuned:
    """CLIP's contrastive loss between pictures and captions made of these attributes' values."""
    backbone, ordered = bench.dataset.require_backbone(), sorted(attributes, key=lambda attribute: attribute.name)
    captions = [
        "; ".join(value for attribute in ordered for value in attribute.of(record)) for record in frozen.records
    ]
    rows = np.flatnonzero([bool(caption) for caption in captions])
    texts = torch.from_numpy(unit(embed_texts(backbone, [captions[row] for row in rows]))).to(bench.machine.device)
    tail = new_tail(backbone, frozen.blocks)

    def contrastive(pictures: Tensor, examples: Tensor) -> Tensor:
        logits = backbone.logit_scale * F.normalize(pictures, dim=-1) @ texts[examples].T
        own = torch.arange(len(examples), device=logits.device)
        return (F.cross_entropy(logits, own) + F.cross_entropy(logits.T, own)) / 2

    def forward(batch: Batch) -> Tensor:
        return run_tail(tail, frozen, rows[batch.examples.numpy()])

    steps = bench.schedule.epochs * len(rows) // bench.schedule.batch_size
    schedule = replace(bench.schedule, warmup_steps=min(100, steps // 5))
    train(
        tail,
        forward,
        len(rows),
        schedule,
        bench.machine,
        f"Training {label}",
        contrastive,
        checkpoint=bench.checkpoint(label),
    )
    return weights_of(tail)


def _parse(
    bench: _Bench, target: Target, context: Sequence[_Attribute], pictures: np.ndarray, asked: np.ndarray, label: str
) -> np.ndarray:
    """Train parseNet as published for one attribute, and return its predicted embeddings for the asked records."""
    backbone, device, context = bench.dataset.require_backbone(), bench.machine.device, context[:_MOST_ATTRIBUTES]
    unknown, mask = embed_texts(backbone, ["unknown", "[MASK]"])
    names = torch.from_numpy(embed_texts(backbone, [*(each.name for each in context), target.name])).to(device)
    meanings = [embed_texts(backbone, each.values) for each in context]
    answers = embed_texts(backbone, target.own_spellings)
    # The paper's embeddings are not normalised. Ours are, as a record may have several, so they take the texts' length.
    pictures = pictures * np.linalg.norm(answers, axis=1).mean()
    torch.manual_seed(bench.schedule.seed)
    net = ParseNet(replace(PAPER_SHAPE, width=backbone.width))

    def predicted(records: np.ndarray) -> Tensor:
        sums = [each.cells[records] @ vectors for each, vectors in zip(context, meanings)]
        values = [
            *(np.where(each.any(axis=1, keepdims=True), each, unknown) for each in sums),
            np.tile(mask, (len(records), 1)),
        ]
        return net(
            torch.from_numpy(pictures[records]).to(device), names, torch.from_numpy(np.stack(values, 1)).to(device)
        )[:, -1]

    known = np.flatnonzero(target.known)

    def forward(batch: Batch) -> Tensor:
        records = known[batch.examples.numpy()]
        return (
            1
            - F.cosine_similarity(
                predicted(records).float(), torch.from_numpy(target.own_labels[records] @ answers).to(device)
            ).mean()
        )

    epochs = max(bench.schedule.epochs, min(_EPOCHS, bench.least_examples // max(1, len(known))))
    train(
        net,
        forward,
        len(known),
        replace(bench.schedule, epochs=epochs, weight_decay=0),
        bench.machine,
        f"Training {label}",
        checkpoint=bench.checkpoint(label),
    )
    with torch.no_grad():
        return unit(predicted(asked).cpu().numpy())
