"""Tagging pictures: the best class, how sure that is, and silence where none of the classes fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.adapt.classes import Wording
from museumtag.adapt.tagger import Seen, Tagger
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture

CHOICES = 5
UNREADABLE, NO_CLASS, DOUBTFUL = "the picture cannot be read", "none of the classes fits", "too doubtful"
# A class fits if it beats all but a few everyday words, since some of those will also be true of the picture.
_EVERYDAY_RANK = 3
_MOST_TAGS = 4
# A further tag must match the best everyday word, which may be its own name.
_SECOND_LEAD = -0.25
_PICTURES_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class Tag:
    picture: Picture
    choices: tuple[tuple[int, float], ...]  # classes with their confidence, the best first; none if unreadable
    reason: str  # why it is unsure; "" if it is tagged
    given: tuple[int, ...]  # the classes that it is tagged with: the best, and with `multi` any others

    @property
    def best(self) -> int | None:
        return self.choices[0][0] if self.choices else None

    @property
    def confidence(self) -> float:
        return self.choices[0][1] if self.choices else 0.0

    @property
    def status(self) -> str:
        return "tagged" if self.given else "unsure"


@dataclass(frozen=True)
class Policy:
    threshold: float = 0.7
    multi: bool = False


def tag_pictures(tagger: Tagger, pictures: Sequence[Picture], policy: Policy = Policy()) -> list[Tag]:
    """A tag for each picture. None depends on which other pictures are given."""
    return judge(tagger, pictures, tagger.look(pictures), policy)


def require_readable(seen: Seen) -> None:
    if not seen.readable.any():
        raise MuseumtagError("None of the pictures can be read. Check that they open in a picture viewer.")


def judge(tagger: Tagger, pictures: Sequence[Picture], seen: Seen, policy: Policy) -> list[Tag]:
    require_readable(seen)
    tags = []
    for start in range(0, len(pictures), _PICTURES_AT_ONCE):
        some = slice(start, start + _PICTURES_AT_ONCE)
        tags += _judge_some(tagger, pictures[some], seen[some], policy)
    return tags


def _judge_some(tagger: Tagger, pictures: Sequence[Picture], seen: Seen, policy: Policy) -> list[Tag]:
    plain, scale = F.normalize(seen.plain, dim=1), tagger.backbone.logit_scale
    leads = _leads(plain, tagger.wording, scale, _EVERYDAY_RANK)
    fits = torch.sigmoid(2 * leads.amax(1) + 1)
    logits = tagger.logits(seen)
    ranked = logits.topk(min(CHOICES, logits.shape[1])).indices
    probabilities = logits.softmax(1)
    chosen = _several(plain, ranked[:, :1], tagger.wording, scale) if policy.multi else ranked[:, :1]
    confidences = probabilities.gather(1, ranked) * fits[:, None]
    # Classes that are all in the picture are no rivals, so their probabilities add up.
    together = (probabilities.gather(1, chosen.clamp_min(0)) * (chosen >= 0)).sum(1)
    confidences[:, 0] = together * fits

    def tag(picture: Picture, readable: bool, fit: float, best: list[int], sure: list[float], given: list[int]) -> Tag:
        if not readable:
            return Tag(picture, (), UNREADABLE, ())
        choices = tuple(zip(best, (round(each, 4) for each in sure)))
        if choices[0][1] < policy.threshold:
            return Tag(picture, choices, NO_CLASS if fit < 0.5 else DOUBTFUL, ())
        return Tag(picture, choices, "", tuple(each for each in given if each >= 0))

    return list(map(tag, pictures, *(each.tolist() for each in (seen.readable, fits, ranked, confidences, chosen))))


def _leads(plain: Tensor, wording: Wording, scale: float, rank: int) -> Tensor:
    """By how many logits each class's best name beats the everyday word of this rank."""
    scores = plain @ wording.names.T
    best = scores.new_zeros(len(plain), len(wording.classes))
    best.scatter_reduce_(1, wording.owners.expand_as(scores), scores, "amax", include_self=False)
    return scale * (best - (plain @ wording.everyday.T).topk(rank).values[:, -1:])


def _several(plain: Tensor, chosen: Tensor, wording: Wording, scale: float) -> Tensor:
    """Add classes that still stand out once those found are taken out of the embedding. -1 marks no more.

    Taking them out is what tells a second thing in the picture from a second name for the first thing.
    """
    ordinary = wording.everyday.mean(0)
    going = torch.ones(len(plain), dtype=torch.bool)
    for _ in range(min(_MOST_TAGS, len(wording.classes)) - 1):
        found = wording.classes[chosen[:, -1]]
        direction = F.normalize(found - (found @ ordinary / (ordinary @ ordinary))[:, None] * ordinary, dim=1)
        plain = plain - (plain * direction).sum(1, keepdim=True) * direction
        leads = _leads(plain, wording, scale, 1)
        lead, best = leads.scatter(1, torch.where(chosen < 0, chosen[:, :1], chosen), -torch.inf).max(1)
        going &= lead > _SECOND_LEAD
        chosen = torch.cat([chosen, torch.where(going, best, -1)[:, None]], 1)
    return chosen
