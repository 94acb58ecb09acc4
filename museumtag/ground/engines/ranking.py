"""From each phrase's possible boxes to its few best, chosen jointly, each with a confidence.

A softmax over a linear merit gives each possible box a chance. The box given is the one that most of that chance
agrees with, averaged with those that agree (minimum Bayes risk; box voting, Gidaris and Komodakis, 2015). Confidence
is a logistic regression on how firm that vote was. It assumes pictures like those that its weights were fitted on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import torch
from torch import Tensor
from torchvision.ops import box_area, box_iou

from museumtag.ground.boxes import MOST_BOXES, Phrase
from museumtag.ground.engines.base import HIT, Candidate, on_another_thing, shared_area
from museumtag.ground.engines.features import Choices, Kind
from museumtag.ground.engines.weights import CONFIDENCE, MERIT, Weights

_VOTERS = 60  # the likeliest boxes, which hold nearly all of the chance
_AGREEMENT_SHARPNESS = 10
_AVERAGED = 0.4  # the overlap from which a box is averaged with the chosen one
_SHARING = 0.8  # how much of its chance a box loses if another phrase is sure to take it
_USUAL_COUNT = 2  # of a plural without a number
_COUNT_ALLOWANCE = 0.5  # a power of the count: one box often spans several things, so it is not allowed for in full
_LEAST_CHANCE = 0.05  # of the best box's, for a further box that the text does not ask for
_WITHIN, _STICKS_OUT = 0.85, 0.06  # this share of a part lies in its object's box, widened by this much of the picture
_LARGEST_PART = 0.4  # its overlap with that box
_BREACH = 10.0  # the merit that a box loses by breaking either rule
_LIKENESS_POWER = 8  # of the overlap, by which an averaged box takes the features of the possible ones
_PRESENCE_FLOOR = 1e-4


@dataclass(frozen=True)
class Vote:
    corners: Tensor
    score: float
    evidence: Tensor  # in the order of `CONFIDENCE`

    def confidence(self, weights: Tensor) -> float:
        return float((self.evidence @ weights).sigmoid())

    def candidate(self, weights: Weights) -> Candidate:
        left, top, right, bottom = self.corners.tolist()
        return Candidate((left, top, right, bottom), self.score, self.confidence(weights.confidence))


def feature_matrix(choices: Choices) -> Tensor:
    return torch.stack([choices.features[name] for name in MERIT], 1)


def choose_boxes(phrases: Sequence[Phrase], choices: Sequence[Choices], weights: Weights) -> list[list[Vote]]:
    merits = [feature_matrix(each) @ weights.merit[each.kind] for each in choices]
    merits = _kept_apart(choices, _parts_within(choices, merits))
    return [list(_votes(*each)) for each in zip(phrases, choices, merits)]


def _parts_within(choices: Sequence[Choices], merits: list[Tensor]) -> list[Tensor]:
    """A part is smaller than the things it could belong to, and lies within the object that was photographed."""
    merits = list(merits)
    for part, whole in permutations(range(len(choices)), 2):
        is_subject = choices[whole].kind is Kind.SUBJECT
        if not choices[part].is_part or choices[whole].is_part or not (is_subject or whole < part):
            continue
        corners, box = choices[part].corners, choices[whole].corners[merits[whole].argmax()]
        breaks = box_iou(corners, box[None])[:, 0] > _LARGEST_PART
        if is_subject:
            breaks |= shared_area(corners, box + torch.tensor([-1, -1, 1, 1]) * _STICKS_OUT) < _WITHIN * box_area(
                corners
            )
        merits[part] = merits[part] - _BREACH * choices[whole].presence * breaks
    return merits


def _kept_apart(choices: Sequence[Choices], merits: list[Tensor]) -> list[Tensor]:
    """Two phrases seldom mean one box. Each in turn gives way to the others, twice over (mean field)."""
    settled = list(merits)
    for place, own in [*enumerate(choices)] * 2:
        merit = merits[place]
        for other, rival in enumerate(choices):
            if other != place and rival.kind is own.kind:
                chances, corners = _likeliest(rival.corners, settled[other].softmax(0))
                taken = _agreement(box_iou(own.corners, corners)) @ chances
                merit = merit + (1 - _SHARING * rival.presence * taken).log()
        settled[place] = merit
    return settled


def _votes(phrase: Phrase, choices: Choices, merit: Tensor) -> Iterator[Vote]:
    everything, best = merit.softmax(0), 1.0
    is_open = torch.ones(len(merit), dtype=torch.bool)
    for number in range(phrase.count or MOST_BOXES):
        if not is_open.any():
            return
        chances, corners = _likeliest(choices.corners[is_open], everything[is_open] + 1e-12)
        overlaps = box_iou(corners, corners)
        nearness = overlaps[(_agreement(overlaps) @ chances).argmax()]
        say = chances * nearness * (nearness >= _AVERAGED)
        box = say @ corners / say.sum()
        overlaps = box_iou(corners, box[None])[:, 0]
        # Each of two women has half the vote.
        against, count = 1 - min(float(_agreement(overlaps) @ chances), 1), phrase.count or _USUAL_COUNT
        score = min(best, 1 - against**count)
        if number and not phrase.count and score < _LEAST_CHANCE * best:
            return
        touching = chances * (overlaps > 0)
        is_person = float(choices.kind is Kind.PERSON)
        like_it = box_iou(choices.corners, box[None])[:, 0] ** _LIKENESS_POWER
        like_it /= like_it.sum()
        votes = float(torch.tensor(1 - against ** (count**_COUNT_ALLOWANCE)).logit(0.01))
        evidence = {
            "always": 1.0,
            "votes": votes,
            "tightness": float(touching @ overlaps / touching.sum()),
            "mask_cut_off": float(like_it @ choices.features["mask_cut_off"]),
            "presence": float(torch.tensor(choices.presence + _PRESENCE_FLOOR).log()),
            "is_person": is_person,
            "person_votes": is_person * votes,
            "person_likeness": is_person * float(like_it @ choices.features["like_person"]),
        }
        yield Vote(box, score, torch.tensor([evidence[name] for name in CONFIDENCE]))
        best = score
        is_open &= on_another_thing(choices.corners, box)


def _likeliest(corners: Tensor, chances: Tensor) -> tuple[Tensor, Tensor]:
    chances, places = chances.topk(min(_VOTERS, len(chances)))
    return chances, corners[places]


def _agreement(overlaps: Tensor) -> Tensor:
    return (_AGREEMENT_SHARPNESS * (overlaps - HIT)).sigmoid()
