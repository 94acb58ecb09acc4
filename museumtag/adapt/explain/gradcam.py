"""Grad-CAM for a vision transformer."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.adapt.explain.score import LabelScore
from museumtag.adapt.student import Student, token_shape
from museumtag.models.tower import PictureTower


def grad_cam(target: LabelScore) -> np.ndarray:
    """Heat for each pixel: every patch's channels, weighted by the score's mean gradient along each."""
    tagger, backbone = target.tagger, target.tagger.backbone
    student = Student(backbone, tagger.first_block, len(tagger.learned.get("prompts", ())))
    student.load_state_dict(tagger.learned, strict=False)
    tower, taken = student.requires_grad_(False).tower, []

    def take(layer: nn.Module, inputs: object, output: Tensor) -> Tensor:
        taken.append(output.requires_grad_())
        return output

    _last_norm_over_patches(tower).register_forward_hook(take)
    pixels = torch.from_numpy(target.pixels[None].copy())
    embedding = student(tower.through(tower.stem(pixels), 0, tagger.first_block) if tagger.first_block else pixels)
    (gradient,) = torch.autograd.grad(target.of(embedding).sum(), taken)
    side = math.isqrt(token_shape(tower, backbone.side)[0])
    patches, weights = taken[0].detach()[0, -(side**2) :], gradient[0, -(side**2) :].mean(0)
    # What all patches share says nothing about where the object is.
    heat = ((patches - patches.mean(0)) @ weights).relu().view(1, 1, side, side)
    return F.interpolate(heat, backbone.side, mode="bilinear")[0, 0].cpu().numpy()


def _last_norm_over_patches(tower: PictureTower) -> nn.Module:
    """Where only a class token is pooled, no gradient reaches the patches after the last attention."""
    if tower.trunk_is_timm and tower.visual.trunk.global_pool == "map":
        return tower.visual.trunk.norm
    return tower.blocks[-1].get_submodule("norm1")
