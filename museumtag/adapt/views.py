"""The strong views that the student learns from: altered pictures, or random parts of their cached tokens."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from io import BytesIO

import numpy as np
import torch
from PIL import Image, ImageFilter, ImageOps
from torch import Tensor
from torchvision.transforms import functional as colour

from museumtag import progress
from museumtag.adapt.student import token_shape
from museumtag.images.decode import Decoded, decode_all
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import Encoder, embed_pictures
from museumtag.models.machine import Machine
from museumtag.models.training import Batch, Schedule, batches
from museumtag.threads import DECODERS, work_ahead

Views = Callable[[Batch], Tensor]
DRAWS = 16  # random numbers for one strong view


def cached_tokens(backbone: Backbone, pictures: Sequence[Picture], first_block: int) -> Tensor:
    """The tokens that enter `first_block`."""
    tower = backbone.tower

    def encode(pixels: Tensor) -> Tensor:
        return tower.through(tower.stem(pixels), 0, first_block)

    encoder = Encoder(encode, f"-tokens-before-{first_block}", token_shape(tower, backbone.side))
    return torch.from_numpy(embed_pictures(backbone, pictures, encoder=encoder).vectors)


def token_views(tokens: Tensor, share: float) -> Views:
    """Example `n` is a random `share` of `tokens[n]`, which is also that much cheaper to train on."""

    def views(batch: Batch) -> Tensor:
        draws = batch.random(tokens.shape[1])
        draws[:, 0] = -1  # a class token stays, and stays first
        kept = draws.argsort(1)[:, : math.ceil(share * tokens.shape[1])]
        return tokens[batch.examples[:, None], kept]

    return views


def picture_views(backbone: Backbone, pictures: Sequence[Picture], schedule: Schedule) -> Views:
    """Small copies wait in memory, so that no master is decoded twice, and threads alter them ahead of each step."""
    longest = 2 * backbone.side

    def shrink(decoded: Decoded) -> bytes:
        image, buffer = decoded.image, BytesIO()
        image.thumbnail((longest, longest))
        image.save(buffer, "JPEG", quality=95, subsampling=0)
        return buffer.getvalue()

    copies = []
    with progress.stage("Preparing the pictures", len(pictures)) as advance:
        for copy in decode_all(pictures, shrink, at_least=backbone.side):
            copies.append(copy)
            advance(1)

    def view(example: int, draws: list[float]) -> np.ndarray:
        copy = copies[example]  # None if the file has gone since it was embedded
        image = Image.open(BytesIO(copy)) if copy else Image.new("RGB", (1, 1))
        return np.asarray(strong_view(image, backbone.side, draws))

    def views(batch: Batch) -> Tensor:
        pixels = list(map(view, batch.examples.tolist(), batch.random(DRAWS).tolist()))
        return torch.from_numpy(np.array(pixels, np.uint8))

    return _Prefetched(views, len(pictures), schedule, backbone.machine)


class _Prefetched:
    """Views that are ready when their step comes. A step may ask for its share in pieces, and more than once."""

    def __init__(self, views: Views, count: int, schedule: Schedule, machine: Machine) -> None:
        workers = DECODERS if machine.is_gpu else 1

        def prepare(batch: Batch) -> tuple[Batch, Tensor]:
            return batch, views(batch)

        self._start = lambda step: work_ahead(prepare, batches(count, schedule, machine, step), workers, workers)
        self._coming: Iterator[Future[tuple[Batch, Tensor]]] | None = None
        self._ready: tuple[Batch, Tensor] | None = None

    def __call__(self, piece: Batch) -> Tensor:
        self._coming = self._coming or self._start(piece.step)
        while self._ready is None or self._ready[0].step < piece.step:
            self._ready = next(self._coming).result()
        share, pixels = self._ready
        return pixels[piece.part.start - share.part.start : piece.part.stop - share.part.start]


def strong_view(image: Image.Image, side: int, draws: Sequence[float]) -> Image.Image:
    """The paper's augmentation, driven by `DRAWS` uniform numbers: crop, flip, colour jitter, grey and blur."""
    area, shape, left, top, flip, jitter, grey, blur, *rest = draws
    area = (0.2 + 0.8 * area) * image.width * image.height
    aspect = (4 / 3) ** (2 * shape - 1)
    width, height = min(image.width, math.sqrt(area * aspect)), min(image.height, math.sqrt(area / aspect))
    left, top = left * (image.width - width), top * (image.height - height)
    box = left, top, min(image.width, left + width), min(image.height, top + height)
    image = image.resize((side, side), Image.Resampling.BICUBIC, box)
    if flip < 0.5:
        image = ImageOps.mirror(image)
    if jitter < 0.8:
        changes = [
            (colour.adjust_brightness, 0.6 + 0.8 * rest[0]),
            (colour.adjust_contrast, 0.6 + 0.8 * rest[1]),
            (colour.adjust_saturation, 0.6 + 0.8 * rest[2]),
            (colour.adjust_hue, 0.2 * rest[3] - 0.1),
        ]
        for adjust, amount in (changes[place] for place in np.argsort(rest[4:])):
            image = adjust(image, amount)
    if grey < 0.2:
        image = image.convert("L").convert("RGB")
    return image.filter(ImageFilter.GaussianBlur(0.1 + 1.9 * blur))
