"""Tagging pictures: the best class, how sure that is, and silence where none of the classes fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.adapt.classes import TextEmbeddings
from museumtag.adapt.tagger import Embeddings, Tagger
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture

THRESHOLD = 0.7
CHOICES = 5
UNREADABLE, NO_CLASS, DOUBTFUL = "the picture cannot be read", "none of the classes fits", "too doubtful"
# A class fits if it beats all but a few everyday words, since some of those will also be true of the picture.
_EVERYDAY_RANK = 3
_FIT_SLOPE, _FIT_BIAS = 2.0, 1.0  # from that lead, in logits, to the log-odds that any class fits
_PICTURES_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class Tag:
    picture: Picture
    choices: tuple[tuple[int, float], ...]  # classes with their confidence, the best first; none if unreadable
    reason: str  # why it is unsure; "" if it is tagged
    given: tuple[int, ...]  # the classes that it is tagged with: the first one or more of the choices

    @property
    def best(self) -> int | None:
        return self.choices[0][0] if self.choices else None

    @property
    def confidence(self) -> float:
        return self.choices[0][1] if self.choices else 0.0

    @property
    def status(self) -> str:
        return "tagged" if self.given else "unsure"


def tag_pictures(tagger: Tagger, pictures: Sequence[Picture], threshold: float = THRESHOLD) -> list[Tag]:
    """A tag for each picture. None depends on which other pictures are given."""
    return decide_tags(tagger, pictures, tagger.look(pictures), threshold)


def require_readable(readable: Tensor | np.ndarray) -> None:
    if not readable.any():
        raise MuseumtagError("None of the pictures can be read. Check that they open in a picture viewer.")


def decide_tags(
    tagger: Tagger, pictures: Sequence[Picture], embeddings: Embeddings, threshold: float = THRESHOLD
) -> list[Tag]:
    require_readable(embeddings.readable)

    def tag(picture: Picture, readable: bool, fit: float, best: list[int], sure: list[float]) -> Tag:
        if not readable:
            return Tag(picture, (), UNREADABLE, ())
        choices = tuple(zip(best, (round(each, 4) for each in sure)))
        if choices[0][1] < threshold:
            return Tag(picture, choices, NO_CLASS if fit < 0.5 else DOUBTFUL, ())
        return Tag(picture, choices, "", (best[0],))

    tags: list[Tag] = []
    for start in range(0, len(pictures), _PICTURES_AT_ONCE):
        rows = slice(start, start + _PICTURES_AT_ONCE)
        some = embeddings[rows]
        fits = _any_class_fits(some.plain, tagger.wording, tagger.backbone.logit_scale)
        sure, best = tagger.probabilities(some).topk(min(CHOICES, len(tagger.classes)))
        # A calibrated confidence is already low where no name fits well, so that doubt is not counted twice.
        factor = fits if tagger.reliability is None else (fits / sure[:, 0]).clamp_max(1)
        tags += map(
            tag, pictures[rows], *(each.tolist() for each in (some.readable, fits, best, sure * factor[:, None]))
        )
    return tags


def _any_class_fits(plain: Tensor, wording: TextEmbeddings, scale: float) -> Tensor:
    """A probability, from how far the best of the classes' names beats the everyday words."""
    plain = F.normalize(plain, dim=1)
    lead = (plain @ wording.names.T).amax(1) - (plain @ wording.everyday.T).topk(_EVERYDAY_RANK).values[:, -1]
    return torch.sigmoid(_FIT_SLOPE * scale * lead + _FIT_BIAS)
