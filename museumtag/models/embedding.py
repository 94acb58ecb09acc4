"""Pictures and texts to vectors: each distinct one once, cached, and shared out among the processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from museumtag import progress
from museumtag.images.decode import decode_all
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone, Fit
from museumtag.models.cache import content_keys, open_cache
from museumtag.models.machine import Machine, in_pieces

Encode = Callable[[Tensor], Tensor]


class PictureModel(Protocol):
    """What it takes to embed pictures. A `Backbone` has it."""

    machine: Machine
    fit: Fit
    side: int
    width: int

    @property
    def key(self) -> str: ...

    @property
    def batch_size(self) -> int: ...

    @property
    def tower(self) -> Encode: ...

    def pixels(self, image: Image.Image, fit: Fit | None = None) -> np.ndarray: ...


@dataclass(frozen=True)
class Encoder:
    """Something other than the backbone's own tower to put the pictures through."""

    encode: Encode
    key: str  # names its part of the cache, so it must change with its weights
    shape: tuple[int, ...]  # of one picture's result


@dataclass(frozen=True)
class Embedded:
    vectors: np.ndarray  # one row a picture, zeros if unreadable; float32, or float16 where each is a matrix
    readable: np.ndarray
    keys: list[str]  # equal for pictures with the same bytes


def batched[T](things: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def encode_pictures(
    backbone: PictureModel, pictures: Sequence[Picture], encoder: Encode, label: str, fit: Fit | None = None
) -> Iterator[tuple[list[int], Tensor]]:
    """Run `encoder` on batches of uint8 pixels, while threads decode the next. Yields positions and results."""
    machine, pieces = backbone.machine, 1

    def encode(batch: list[tuple[int, np.ndarray]]) -> tuple[list[int], Tensor]:
        nonlocal pieces
        results, pieces = _encode(encoder, np.stack([pixels for _, pixels in batch]), machine, pieces)
        return [position for position, _ in batch], results

    decoded = decode_all(pictures, lambda picture: backbone.pixels(picture.image, fit), at_least=backbone.side)
    readable = ((position, pixels) for position, pixels in enumerate(decoded) if pixels is not None)
    batches, done = batched(readable, backbone.batch_size), 0
    with progress.stage(label, len(pictures)) as advance:
        for positions, results in machine.map(encode, batches):
            yield positions, results
            advance(positions[-1] + 1 - done)
            done = positions[-1] + 1
        advance(len(pictures) - done)


def embed_pictures(
    backbone: PictureModel,
    pictures: Sequence[Picture],
    fit: Fit | None = None,
    encoder: Encoder | None = None,
) -> Embedded:
    """The backbone's embeddings, not of unit length."""
    keys = content_keys(pictures)
    by_key = dict(zip(keys, pictures))

    def compute(missing: list[str]) -> Iterator[tuple[list[str], Tensor]]:
        encode = encoder.encode if encoder else backbone.tower
        wanted = [by_key[key] for key in missing]
        for positions, vectors in encode_pictures(backbone, wanted, encode, "Looking at the pictures", fit):
            yield [missing[position] for position in positions], vectors

    name = cache_name(backbone, fit) + (encoder.key if encoder else "")
    return Embedded(
        *_cached(name, keys, compute, encoder.shape if encoder else (backbone.width,), backbone.machine), keys
    )


def cache_name(backbone: PictureModel, fit: Fit | None) -> str:
    return f"pictures-{backbone.key}-{fit or backbone.fit}"


def embed_texts(backbone: Backbone, texts: Sequence[str]) -> np.ndarray:
    """The backbone's embeddings, not of unit length."""

    def compute(missing: list[str]) -> Iterator[tuple[list[str], Tensor]]:
        # Texts of like length share a batch, so that little padding is computed.
        with progress.stage("Reading the terms", len(missing)) as advance:
            for batch in batched(sorted(missing, key=len), 64):
                yield batch, backbone.encode_texts(batch)
                advance(len(batch))

    return _cached(f"texts-{backbone.key}", texts, compute, (backbone.width,), backbone.machine)[0]


def _encode(encoder: Encode, pixels: np.ndarray, machine: Machine, pieces: int) -> tuple[Tensor, int]:
    batch = torch.from_numpy(pixels)
    batch = batch.pin_memory() if machine.device.type == "cuda" else batch
    with torch.no_grad():
        return in_pieces(lambda count: torch.cat([encoder(part) for part in batch.chunk(count)]), len(batch), pieces)


def _cached(
    name: str,
    keys: Sequence[str],
    compute: Callable[[list[str]], Iterator[tuple[list[str], Tensor]]],
    shape: tuple[int, ...],
    machine: Machine,
) -> tuple[np.ndarray, np.ndarray]:
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    vectors = np.zeros((len(places), *shape), np.float32 if len(shape) == 1 else np.float16)
    found = np.zeros(len(places), bool)

    def take(entries: Iterable[tuple[str, bytes]]) -> None:
        for key, value in entries:
            vectors[places[key]], found[places[key]] = np.frombuffer(value, np.float16).reshape(shape), True

    with open_cache(name) as cache:
        take(cache.get(list(places)))
        # Processes on different machines have different caches; all must agree on what is left to do.
        missing = list(dict.fromkeys(machine.collect([key for key in places if not found[places[key]]])))
        mine, computed = missing[machine.share(len(missing))], []
        for done, results in compute(mine) if mine else ():
            entries = [(key, row.tobytes()) for key, row in zip(done, results.half().cpu().numpy())]
            cache.put(entries)
            take(entries)
            if machine.processes > 1:
                computed += entries
        take(machine.collect(computed))
    order = [places[key] for key in keys]
    return (vectors, found) if len(places) == len(keys) else (vectors[order], found[order])
