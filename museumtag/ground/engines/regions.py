"""The `regions` engine: boxes from DETR and from the backbone's heat map, ranked by how well they fit that map."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torchvision.ops import box_convert, box_iou

from museumtag.ground.engines.base import Candidate, Request, distinct
from museumtag.ground.engines.pixels import imagenet_pixels
from museumtag.ground.engines.presence import GRID
from museumtag.ground.engines.pretrained import load_network
from museumtag.models.machine import Machine
from museumtag.models.weights import locate

_KINSHIP_SHARPNESS = 15
_HEAT_LEVELS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_PATCHES_A_LEVEL = 4
_PERSON, _DETAIL, _SUBJECT = range(3)
# What each sign adds to a box's merit, for each kind of phrase. DETR knows people, in paintings too, but few of the
# things they hold. The heat of a person's name gathers on the face, and that of a photographed jug on its rim.
_WEIGHTS = {
    #                  person, detail, subject
    "from_heat":       (-0.8,   2.0,    0.0),
    "is_object":       ( 2.7,  -0.2,    2.0),
    "is_person":       ( 1.9,  -0.2,   -1.0),
    "heat_held":       ( 1.5,   1.6,    3.0),
    "heat_around":     (-0.7,  -0.9,   -0.9),
    "size":            (-1.0,  -1.6,   -1.0),
    "size_squared":    (-0.1,  -0.13,  -0.2),
    "rivals":          (-2.5,   0.5,    0.0),
    "self_contained":  (-0.4,   2.1,    2.0),
}  # fmt: skip


class Regions:
    name = "regions"
    classes: tuple[str, ...] = ()
    side = 640

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._weights = {name: locate(name) for name in ("detr", "dinov2")}
        self.facts = {name: weights.revision for name, weights in self._weights.items()}

    @cached_property
    def _detr(self) -> Any:
        network = load_network("DetrForObjectDetection", self._weights["detr"].folder)
        return network.to(self.machine.device, self.machine.dtype, memory_format=torch.channels_last)

    @cached_property
    def _dino(self) -> Any:
        return load_network("Dinov2Model", self._weights["dinov2"].folder).to(self.machine.device, self.machine.dtype)

    @torch.inference_mode()
    def propose(self, request: Request) -> list[list[Candidate]]:
        objects, is_object, is_person = self._objects(request.image)
        kinship = self._kinship(request.image)
        # Averaging over kindred cells clears the speckle and spreads a phrase's heat over its whole object.
        likeness = kinship @ request.likeness.cells
        subject = request.likeness.subject(request.are_people)
        answers = []
        for place, (phrase, person) in enumerate(zip(request.phrases, request.are_people)):
            kind = _PERSON if person else _SUBJECT if place == subject else _DETAIL
            own = likeness[:, place]
            heat = ((own - own.median()) / (own.max() - own.median() + 1e-9)).clamp(min=0)
            patches = _hot_patches(heat)
            corners, blank = torch.cat([objects, patches]), torch.zeros(len(patches))
            signs = {
                "from_heat": torch.cat([torch.zeros(len(objects)), blank + 1]),
                "is_object": torch.cat([is_object, blank]),
                "is_person": torch.cat([is_person, blank]),
                **_fit(corners, heat, 30 * (likeness.amax(1) - own), kinship, phrase.count or 2),
            }
            merit = torch.stack([_WEIGHTS[name][kind] * sign for name, sign in signs.items()]).sum(0)
            chosen = distinct(corners, merit)
            # A box is as likely as all the candidates that agree with it, and each of two women has half the vote.
            votes = (box_iou(corners[chosen], corners) >= 0.5).float() @ merit.softmax(0)
            scores = (1 - (1 - votes.clamp(max=1)) ** (phrase.count or 2)).cummin(0).values
            answers.append([(tuple(box), score) for box, score in zip(corners[chosen].tolist(), scores.tolist())])
        return answers

    def _input(self, image: Image.Image, size: tuple[int, int]) -> Tensor:
        return imagenet_pixels(image, size).to(self.machine.device, self.machine.dtype)

    def _objects(self, image: Image.Image) -> tuple[Tensor, Tensor, Tensor]:
        """DETR's boxes, with the chance that each is an object at all, and a person."""
        stretch = min(max(image.width / image.height, 1 / 3), 3) ** 0.5
        # Whole multiples of 32 keep down the number of shapes for which kernels are prepared.
        width, height = (32 * round(self.side * factor / 32) for factor in (stretch, 1 / stretch))
        found = self._detr(pixel_values=self._input(image, (width, height)))
        chances = found.logits[0].float().softmax(-1).cpu()
        corners = box_convert(found.pred_boxes[0].float().cpu(), "cxcywh", "xyxy").clamp(0, 1)
        return corners, 1 - chances[:, -1], chances[:, self._detr.config.label2id["person"]]

    def _kinship(self, image: Image.Image) -> Tensor:
        """[cells, cells], each row adding up to 1: which cells DINOv2 takes for the same stuff."""
        side = GRID * self._dino.config.patch_size
        cells = F.normalize(self._dino(pixel_values=self._input(image, (side, side))).last_hidden_state[0, 1:].float())
        return (_KINSHIP_SHARPNESS * cells @ cells.T).softmax(1).cpu()


def _hot_patches(heat: Tensor) -> Tensor:
    """Boxes round the warmest connected patches, at several levels. They catch what DETR has no class for."""
    fine = F.interpolate(heat.view(1, 1, GRID, GRID), scale_factor=2, mode="bilinear")[0, 0].numpy()
    corners = []
    for level in _HEAT_LEVELS:
        patches, count = ndimage.label(fine > level)
        extents = ndimage.find_objects(patches)
        warmth = ndimage.sum_labels(fine**2, patches, range(1, count + 1))
        for patch in np.argsort(-warmth, kind="stable")[:_PATCHES_A_LEVEL]:
            rows, columns = extents[patch]
            corners.append([columns.start, rows.start, columns.stop, rows.stop])
    return torch.tensor(corners).view(-1, 4) / len(fine)


def _fit(corners: Tensor, heat: Tensor, rivals: Tensor, kinship: Tensor, count: int) -> dict[str, Tensor]:
    """Signs of how well each box holds one of `count` things. `rivals` is how far another phrase leads in a cell."""
    inside = _cover(corners)
    margin = 0.15 * (corners[:, 2:] - corners[:, :2]) + 0.02
    around = _cover(corners + torch.cat([-margin, margin], 1)) - inside
    area = inside.sum(1) + 1e-3
    size = (area / GRID**2).log()
    held = inside @ heat**3 / (heat.pow(3).sum() + 1e-9)
    return {
        "heat_held": ((count * held).clamp(max=1) + 0.02).log(),
        "heat_around": around @ heat / (around.sum(1) + 1),
        "size": size,
        "size_squared": size**2,
        "rivals": inside @ rivals / area,
        "self_contained": ((inside * heat) @ kinship * inside).sum(1) / (inside @ heat + 1e-3),
    }


def _cover(corners: Tensor) -> Tensor:
    """[boxes, cells]: the share of each cell that lies in the box."""
    edges, cells = GRID * corners[..., None], torch.arange(GRID)
    across, down = (edges[:, 2:].minimum(cells + 1) - edges[:, :2].maximum(cells)).clamp(min=0).unbind(1)
    return (down[:, :, None] * across[:, None]).flatten(1)
