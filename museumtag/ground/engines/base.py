"""What an engine does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL import Image
from torch import Tensor
from torchvision.ops import box_area, box_iou

from museumtag.ground.boxes import Corners, Phrase
from museumtag.ground.engines.presence import Likeness
from museumtag.ground.phrases.finder import MOST_BOXES

Candidate = tuple[Corners, float]  # a box and its score
_SAME_THING = 0.5
_PART_OF = 0.8


@dataclass(frozen=True)
class Request:
    image: Image.Image
    description: str
    phrases: Sequence[Phrase]
    are_people: Sequence[bool]
    likeness: Likeness


class Engine(Protocol):
    name: str
    classes: tuple[str, ...]  # the fixed list that it was trained on, if any
    side: int  # the least short side at which a picture should be decoded
    facts: dict[str, str]  # what it is made of: these change whenever its boxes would

    def propose(self, request: Request) -> list[list[Candidate]]:
        """For each phrase, boxes on different things, the best first. Absent phrases get boxes too."""


def distinct(corners: Tensor, merit: Tensor) -> list[int]:
    """The best boxes in order, without those that repeat a better one, lie inside it or hold it."""
    areas = box_area(corners)
    is_open = (corners[:, 2:] - corners[:, :2]).amin(1) > 1e-3
    chosen: list[int] = []
    while is_open.any() and len(chosen) < MOST_BOXES:
        best = int(merit.masked_fill(~is_open, -float("inf")).argmax())
        overlap = box_iou(corners[best, None], corners)[0]
        shared = overlap * (areas + areas[best]) / (1 + overlap)
        is_open &= (overlap < _SAME_THING) & (shared < _PART_OF * areas.minimum(areas[best]))
        chosen.append(best)
    return chosen
