"""Where things may be, whatever they are called: DETR's boxes, and DINOv2's sense of what belongs together."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torchvision.ops import box_convert

from museumtag.errors import MuseumtagError
from museumtag.ground.engines.base import by_shape, has_area
from museumtag.ground.engines.pixels import imagenet_pixels
from museumtag.ground.engines.presence import GRID
from museumtag.ground.engines.pretrained import load_network
from museumtag.models.dinov2 import Dinov2
from museumtag.models.machine import Machine
from museumtag.models.weights import locate

SIDE = 640  # of the square whose area DETR is given
_LONGEST_SHAPE = 3  # a longer picture is squeezed
_AFFINITY_SHARPNESS = 15
_HEAT_LEVELS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_USUAL_SCALES, _USUAL_PLACES = (0.45, 0.65, 1, 1.5, 2.2), 3


@dataclass(frozen=True)
class Scene:
    objects: Tensor  # [boxes, 4]: DETR's corners
    chances: Tensor  # [boxes, words]: that the box holds each of DETR's classes
    is_person: Tensor  # [boxes]
    textures: Tensor  # [GRID * GRID, width]: DINOv2's features, of unit length
    salience: Tensor  # [GRID * GRID]: how like the picture as a whole each cell is

    def affinity(self) -> Tensor:
        """[cells, cells], each row adding up to 1: which cells DINOv2 takes for the same stuff."""
        textures = self.textures.float()
        return (_AFFINITY_SHARPNESS * textures @ textures.T).softmax(1)


class Proposer:
    """Nothing is loaded until a picture needs it."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self._weights, self._dino = machine, locate("detr"), Dinov2(machine, GRID)
        self.revisions = {"detr": self._weights.revision, "dinov2": self._dino.revision}
        try:
            labels = json.loads((self._weights.folder / "config.json").read_bytes())["id2label"]
        except (ValueError, KeyError) as error:
            raise MuseumtagError("DETR's download is damaged. `museumtag weights remove detr` clears it.") from error
        self._classes = {name: int(number) for number, name in labels.items() if name != "N/A"}
        self.vocabulary = tuple(self._classes)

    @cached_property
    def _detr(self) -> Any:
        network = load_network("DetrForObjectDetection", self._weights.folder)
        return network.to(self.machine.device, self.machine.dtype, memory_format=torch.channels_last)

    @torch.no_grad()
    def scenes(self, images: Sequence[Image.Image]) -> list[Scene]:
        pixels = [imagenet_pixels(image, _detr_size(image)) for image in images]
        detected = by_shape(pixels, lambda places: self._detect(torch.cat([pixels[place] for place in places])))
        tokens = self._dino.tower.tokens(torch.from_numpy(np.stack([self._dino.pixels(image) for image in images])))
        return [self.scene(*found, own) for found, own in zip(detected, tokens.cpu())]

    def scene(self, boxes: Tensor, logits: Tensor, tokens: Tensor) -> Scene:
        """From the two networks' outputs for one picture."""
        corners = box_convert(boxes.float(), "cxcywh", "xyxy").clamp(0, 1)
        real = has_area(corners)
        chances, tokens = logits[real].float().softmax(-1), F.normalize(tokens.float())
        named, is_person = chances[:, list(self._classes.values())], chances[:, self._classes["person"]]
        return Scene(corners[real], named, is_person, tokens[1:].half(), tokens[1:] @ tokens[0])

    def _detect(self, pixels: Tensor) -> list[tuple[Tensor, Tensor]]:
        found = self._detr(pixel_values=pixels.to(self.machine.device, self.machine.dtype))
        return list(zip(found.pred_boxes.cpu(), found.logits.cpu()))


def _detr_size(image: Image.Image) -> tuple[int, int]:
    stretch = min(max(image.width / image.height, 1 / _LONGEST_SHAPE), _LONGEST_SHAPE) ** 0.5
    # Whole multiples of 32 let more pictures share a batch, and keep down the kernels that are prepared.
    width, height = (32 * round(SIDE * factor / 32) for factor in (stretch, 1 / stretch))
    return width, height


def hot_patches(heat: Tensor, patches_a_level: int) -> Tensor:
    """Boxes round the warmest connected patches, at several levels. They catch what DETR has no class for."""
    fine = F.interpolate(heat.view(1, 1, GRID, GRID), scale_factor=2, mode="bilinear")[0, 0].numpy()
    corners = []
    for level in _HEAT_LEVELS:
        patches, _ = ndimage.label(fine > level)
        extents = ndimage.find_objects(patches)
        warmth = np.bincount(patches.ravel(), fine.ravel() ** 2)[1:]
        for patch in np.argsort(-warmth, kind="stable")[:patches_a_level]:
            rows, columns = extents[patch]
            corners.append([columns.start, rows.start, columns.stop, rows.stop])
    return torch.tensor(corners).view(-1, 4) / len(fine)


def usual_boxes(heat: Tensor, shape: Tensor) -> Tensor:
    """Boxes of a thing's usual shape, at a few sizes, wherever they hold most heat. `shape` is in logarithms."""
    corners = []
    for scale in _USUAL_SCALES:
        width, height = (scale * (torch.stack([shape[0] - shape[1], shape.sum()]) / 2).exp()).clamp(max=1).tolist()
        across, down = (max(1, round(GRID * side)) for side in (width, height))
        held = F.avg_pool2d(heat.view(1, GRID, GRID) ** 2, (down, across), 1)
        peaks = (held * (held == F.max_pool2d(held, 3, 1, 1))).flatten()
        for place in peaks.topk(min(_USUAL_PLACES, int(peaks.count_nonzero()))).indices.tolist():
            top, left = divmod(place, held.shape[2])
            corners.append([left, top, left + across, top + down])
    return torch.tensor(corners).view(-1, 4) / GRID


def cover(corners: Tensor) -> Tensor:
    """[boxes, cells]: the share of each cell that lies in the box."""
    edges, cells = GRID * corners[..., None], torch.arange(GRID)
    across, down = (edges[:, 2:].minimum(cells + 1) - edges[:, :2].maximum(cells)).clamp(min=0).unbind(1)
    return (down[:, :, None] * across[:, None]).flatten(1)
