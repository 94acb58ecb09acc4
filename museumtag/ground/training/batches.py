"""One training step's pictures, prompts and targets, augmented, and the loss over them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from PIL import Image, ImageOps
from torch import Tensor

from museumtag.errors import MuseumtagError
from museumtag.ground.boxes import Boxed
from museumtag.ground.engines.detector import Detector, Prompt
from museumtag.ground.engines.pixels import imagenet_pixels
from museumtag.ground.training.loss import Target, detection_loss
from museumtag.images.decode import decode_all
from museumtag.models.training import Batch

_MOST_NAMES = 50
_SMALLEST_SIDE = 480 / 800
_SMALLEST_CROP = 0.6
_SAYS_A_SIDE = re.compile(r"\b(left|right|dexter|sinister|l-r)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Sample:
    pixels: Tensor
    prompt: Prompt
    description: str
    target: Target


def batch_loss(detector: Detector, examples: Sequence[Boxed], classes: Sequence[str], batch: Batch) -> Tensor:
    """The loss for `training.train`. The parts of a step add up to its summed loss over its number of boxes."""
    mine = [examples[index] for index in batch.examples.tolist()]
    # One scale a step lets pictures of one shape run together.
    scale = float(torch.rand((), generator=torch.Generator().manual_seed(batch.seed + 3)))
    side = round(detector.side * (_SMALLEST_SIDE + (1 - _SMALLEST_SIDE) * scale))
    images = decode_all([each.described.picture for each in mine], lambda picture: picture.image, detector.side)
    samples = []
    for example, image, luck, order in zip(mine, images, batch.random(5), batch.random(len(classes), stream=1)):
        if image is None:
            raise MuseumtagError(f"The copy {example.described.picture.path} is damaged. Delete it and run again.")
        shuffled = [classes[index] for index in order.argsort().tolist()]
        samples.append(make_sample(detector, example, image, side, luck.tolist(), shuffled))
    boxes_a_picture = sum(len(examples[index].boxes) for index in batch.whole.tolist()) / len(batch.whole)
    return summed_loss(detector, samples) / len(samples) / boxes_a_picture


def summed_loss(detector: Detector, samples: Sequence[Sample]) -> Tensor:
    # Padding would leak into the network's group norms, and make a picture's loss depend on its companions.
    by_shape = defaultdict(list)
    for sample in samples:
        by_shape[sample.pixels.shape].append(sample)
    losses = []
    for alike in by_shape.values():
        pixels = torch.cat([sample.pixels for sample in alike])
        stages = detector(pixels, [sample.prompt for sample in alike], [sample.description for sample in alike])
        losses.append(detection_loss(stages, [sample.target for sample in alike]))
    return torch.stack(losses).sum()


def make_sample(
    detector: Detector, example: Boxed, image: Image.Image, side: int, luck: list[float], classes: Sequence[str] = ()
) -> Sample:
    """`luck` is five uniform numbers. With `classes`, shuffled, the absent ones join the prompt as negatives."""
    corners = torch.tensor([box.corners(example.size) for box in example.boxes]).clamp(0, 1)
    flip, crop, *where = luck
    if crop < 0.5:
        image, corners = _cropped(image, corners, *where)
    # "The woman on the left" would be a lie in the mirror.
    if flip < 0.5 and not _SAYS_A_SIDE.search(example.described.visible):
        image = ImageOps.mirror(image)
        corners = torch.stack([1 - corners[:, 2], corners[:, 1], 1 - corners[:, 0], corners[:, 3]], 1)
    width, height = (max(32, 32 * round(length / 32)) for length in detector.size_for(example.size, side))

    names = list(dict.fromkeys(box.phrase for box in example.boxes))
    if classes:
        absent = [name for name in classes if name not in names]
        # Only as many negatives as leave room for every positive.
        room = len(next(detector.prompts([*names, *absent][:_MOST_NAMES])).spans)
        names = sorted([*names, *absent][:room], key=classes.index)
    prompt = next(detector.prompts(names))
    names = names[: len(prompt.spans)]
    asked = [place for place, box in enumerate(example.boxes) if box.phrase in names]
    tokens = prompt.phrase_tokens(len(prompt.ids))[[names.index(example.boxes[place].phrase) for place in asked]]
    device = detector.network.device
    target = Target(corners[asked].to(device), tokens.to(device))
    return Sample(imagenet_pixels(image, (width, height)), prompt, example.described.visible, target)


def _cropped(image: Image.Image, corners: Tensor, zoom: float, *where: float) -> tuple[Image.Image, Tensor]:
    """A crop of the picture's own shape that keeps every box, so that the description stays true."""
    first, last = corners[:, :2].amin(0), corners[:, 2:].amax(0)
    share = max(_SMALLEST_CROP + (1 - _SMALLEST_CROP) * zoom, float((last - first).max()))
    lowest, highest = (last - share).clamp(min=0), first.clamp(max=1 - share)
    origin = lowest + (highest - lowest) * torch.tensor(where)
    window = torch.cat([origin, origin + share]) * torch.tensor(image.size * 2)
    left, top, right, bottom = window.round().tolist()
    return image.crop((left, top, right, bottom)), (corners - origin.repeat(2)) / share
