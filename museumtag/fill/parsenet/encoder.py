"""Tuning the picture encoder's last blocks, on the cached output of the frozen ones before them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from museumtag.catalog.collection import Collection
from museumtag.files import fingerprint
from museumtag.fill.data.dataset import FIT, record_vectors
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import Encode, Encoder, embed_pictures
from museumtag.models.tower import PictureTower

_MOST_BYTES = 3e9  # of frozen output in memory; a larger collection is tuned on a sample
Tuned = dict[str, Tensor]  # the weights of the tuned blocks; empty where tuning did not help


@dataclass(frozen=True)
class Frozen:
    """What the frozen blocks make of some records' first pictures."""

    records: np.ndarray
    tokens: np.ndarray  # float16 [record, token, width]
    blocks: int  # how many are left to tune

    def rows(self, wanted: np.ndarray) -> np.ndarray:
        """The rows of `tokens` whose records are `wanted`, a mask over all records."""
        return np.flatnonzero(wanted[self.records])


def freeze_pictures(collection: Collection, backbone: Backbone, wanted: np.ndarray, blocks: int, seed: int) -> Frozen:
    backbone.tower.require_blocks()
    blocks = min(blocks, len(backbone.tower.blocks))
    encode = _frozen_part(backbone, blocks)
    shape = encode(torch.zeros(1, backbone.side, backbone.side, 3, dtype=torch.uint8)).shape[1:]
    records = np.sort(
        np.random.default_rng(seed).permutation(np.flatnonzero(wanted))[: int(_MOST_BYTES / 2 / shape.numel())]
    )
    pictures = [collection.pictures[record][0] for record in records.tolist()]
    embedded = embed_pictures(backbone, pictures, FIT, Encoder(encode, f"-all-but-{blocks}", tuple(shape)))
    kept = slice(None) if embedded.readable.all() else embedded.readable
    return Frozen(records[kept], embedded.vectors[kept], blocks)


def new_tail(backbone: Backbone, blocks: int) -> PictureTower:
    """A tower cut down to its last blocks, which are the only part that trains. Call its `finish`."""
    tail = backbone.new_tower()
    tail.blocks = tail.blocks[-blocks:]
    tail.blocks.requires_grad_()
    return tail


def run_tail(tail: PictureTower, frozen: Frozen, rows: np.ndarray) -> Tensor:
    return tail.finish(torch.from_numpy(frozen.tokens[rows]).to(tail.mean.device).float())


def weights_of(tail: PictureTower) -> Tuned:
    return {name: weight.detach().half().cpu() for name, weight in tail.blocks.state_dict().items()}


def tuned_vectors(collection: Collection, backbone: Backbone, tuned: Sequence[Tuned], blocks: int) -> np.ndarray:
    """[record, encoder, width]. The frozen blocks run once for all the encoders."""
    tails: list[PictureTower] = []

    def encode(pixels: Tensor) -> Tensor:
        if not tails:  # nothing is loaded when every picture is in the cache
            for weights in tuned:
                tail = new_tail(backbone, blocks).requires_grad_(False)
                tail.blocks.load_state_dict(weights, strict=bool(weights))
                tails.append(tail.freeze(backbone.machine.dtype, False, backbone.side))
        tokens = _frozen_part(backbone, blocks)(pixels)
        return torch.stack([tail.finish(tokens) for tail in tails], dim=1)

    key = fingerprint(
        [len(weights) for weights in tuned], *(weights[name].numpy() for weights in tuned for name in sorted(weights))
    )
    return record_vectors(collection, backbone, Encoder(encode, f"-tuned-{key}", (len(tuned), backbone.width)))


def _frozen_part(backbone: Backbone, blocks: int) -> Encode:
    return lambda pixels: backbone.tower.through(backbone.tower.stem(pixels), 0, -blocks)
