"""What an engine does."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from PIL import Image
from torch import Tensor
from torchvision.ops import box_area, box_iou

from museumtag.ground.boxes import Corners, Phrase
from museumtag.ground.engines.presence import Likeness

HIT = 0.5  # the overlap (IoU) from which two boxes are on the same thing
_PART_OF = 0.8  # the share of a box that must lie in another to be a part of it
_THINNEST = 1e-3


class Candidate(NamedTuple):
    corners: Corners
    score: float  # ranks the boxes of one phrase
    confidence: float  # the probability that the thing is there and the box sits well on it


@dataclass(frozen=True)
class Request:
    image: Image.Image
    description: str
    phrases: Sequence[Phrase]
    likeness: Likeness


Answer = list[list[Candidate]]  # for each phrase, boxes on different things, the best first


class Engine(Protocol):
    name: str
    classes: tuple[str, ...]  # the fixed list that it was trained on, if any
    vocabulary: tuple[str, ...]  # words of its own, which `Likeness.meanings` relates to each phrase
    side: int  # the least short side at which a picture should be decoded
    facts: dict[str, str]  # what it is made of: these change whenever its boxes would

    def propose(self, requests: Sequence[Request]) -> list[Answer]:
        """Absent phrases get boxes too."""


def has_area(corners: Tensor) -> Tensor:
    return (corners[:, 2:] - corners[:, :2]).amin(1) > _THINNEST


def shared_area(corners: Tensor, box: Tensor) -> Tensor:
    return (corners[:, 2:].minimum(box[2:]) - corners[:, :2].maximum(box[:2])).clamp(min=0).prod(1)


def on_another_thing(corners: Tensor, box: Tensor) -> Tensor:
    """Which of the boxes neither repeat `box`, nor lie inside it, nor hold it."""
    smaller = box_area(corners).minimum(box_area(box[None]))
    return (box_iou(corners, box[None])[:, 0] < HIT) & (shared_area(corners, box) < _PART_OF * smaller)


def by_shape[T](pixels: Sequence[Tensor], work: Callable[[list[int]], Sequence[T]]) -> list[T]:
    """Call `work` with the places of pictures of one shape. Padding would make a result depend on its companions."""
    groups = defaultdict(list)
    for place, each in enumerate(pixels):
        groups[each.shape].append(place)
    results = {place: result for places in groups.values() for place, result in zip(places, work(places))}
    return [results[place] for place in range(len(pixels))]
