"""CIGAr's matching and loss. Each picture is scored against its own prompt, which transformers' loss fails to do."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torchvision.ops import box_convert, generalized_box_iou, generalized_box_iou_loss, sigmoid_focal_loss

from museumtag.ground.engines.detector import Stage

_ALPHA, _GAMMA = 0.25, 2.0
_CLASS_COST, _FOCAL_WEIGHT, _L1_WEIGHT, _GIOU_WEIGHT = 1.0, 2.0, 5.0, 2.0


@dataclass(frozen=True)
class Target:
    corners: Tensor  # [boxes, 4]
    tokens: Tensor  # [boxes, the prompt's length]: 1 on each box's phrase


def detection_loss(stages: Sequence[Stage], targets: Sequence[Target]) -> Tensor:
    """Summed over pictures and stages, each matched afresh. Divide it by the number of boxes."""
    with torch.autocast(stages[0].boxes.device.type, enabled=False):
        losses = [
            _picture_loss(logits[:, : target.tokens.shape[1]], boxes, target)
            for stage in stages
            for logits, boxes, target in zip(stage.logits, stage.boxes, targets)
        ]
        return torch.stack(losses).sum()


@torch.no_grad()
def match(logits: Tensor, boxes: Tensor, target: Target) -> tuple[Tensor, Tensor]:
    """The cheapest one-to-one pairing, as the queries and the true boxes that they answer for."""
    chance = logits.sigmoid()
    if_present = _ALPHA * (1 - chance) ** _GAMMA * F.softplus(-logits)
    if_absent = (1 - _ALPHA) * chance**_GAMMA * F.softplus(logits)
    cost = (
        _CLASS_COST * (if_present - if_absent) @ F.normalize(target.tokens, p=1, dim=1).T
        + _L1_WEIGHT * torch.cdist(boxes, box_convert(target.corners, "xyxy", "cxcywh"), p=1)
        - _GIOU_WEIGHT * generalized_box_iou(box_convert(boxes, "cxcywh", "xyxy"), target.corners)
    )
    # A half-precision overflow must cost one skipped step, not the run.
    queries, truths = linear_sum_assignment(cost.nan_to_num(1e6, 1e6, -1e6).cpu().numpy())
    return torch.from_numpy(queries), torch.from_numpy(truths)


def _picture_loss(logits: Tensor, boxes: Tensor, target: Target) -> Tensor:
    queries, truths = match(logits, boxes, target)
    wanted = torch.zeros_like(logits)
    wanted[queries] = target.tokens[truths]
    boxes, corners = boxes[queries], target.corners[truths]
    return (
        _FOCAL_WEIGHT * sigmoid_focal_loss(logits, wanted, _ALPHA, _GAMMA, "sum")
        + _L1_WEIGHT * F.l1_loss(boxes, box_convert(corners, "xyxy", "cxcywh"), reduction="sum")
        + _GIOU_WEIGHT * generalized_box_iou_loss(box_convert(boxes, "cxcywh", "xyxy"), corners, "sum")
    )
