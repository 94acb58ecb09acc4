"""The strong views that the student learns from: altered pictures, or random parts of their cached tokens."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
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
from museumtag.models.training import Batch

Views = Callable[[Batch], Tensor]
DRAWS = 16  # random numbers for one strong view


def cached_tokens(backbone: Backbone, pictures: Sequence[Picture], first_block: int) -> tuple[Tensor, Tensor]:
    """The tokens that enter `first_block`, and the backbone's embeddings, from one pass over the pictures."""
    tower = backbone.tower
    shape = token_shape(tower, backbone.side)

    def encode(pixels: Tensor) -> Tensor:
        tokens = tower.through(tower.stem(pixels), 0, first_block)
        return torch.cat([tokens.flatten(1), tower.finish(tokens, first_block)], 1)[:, None]

    encoder = Encoder(encode, f"-tokens-{first_block}", (1, shape.numel() + backbone.width))
    both = torch.from_numpy(embed_pictures(backbone, pictures, encoder=encoder).vectors)[:, 0]
    return both[:, : shape.numel()].unflatten(1, shape), both[:, shape.numel() :].float()


def token_views(tokens: Tensor, rows: Tensor, share: float) -> Views:
    """Example `n` is a random `share` of `tokens[rows[n]]`, which is also that much cheaper to train on."""

    def views(batch: Batch) -> Tensor:
        draws = batch.random(tokens.shape[1])
        draws[:, 0] = -1  # a class token stays, and stays first
        kept = draws.argsort(1)[:, : math.ceil(share * tokens.shape[1])]
        return tokens[rows[batch.examples, None], kept]

    return views


def picture_views(backbone: Backbone, pictures: Sequence[Picture]) -> Views:
    """Small copies wait in memory, so that no master is decoded more than once."""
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
        with ThreadPoolExecutor() as threads:
            return torch.from_numpy(
                np.stack(list(threads.map(view, batch.examples.tolist(), batch.random(DRAWS).tolist())))
            )

    return views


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
