"""Fitting the `regions` engine to boxes that a person vouches for. Every fit is drawn towards where it started."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torchvision.ops import box_iou

from museumtag.ground.boxes import Phrase
from museumtag.ground.engines.base import HIT
from museumtag.ground.engines.features import Choices, Kind, Learned, cell_inputs, outlines, shapes
from museumtag.ground.engines.presence import Likeness
from museumtag.ground.engines.proposals import Scene, cover
from museumtag.ground.engines.ranking import Vote, choose_boxes, feature_matrix
from museumtag.ground.engines.weights import Weights

_FEWEST_PICTURES = 2  # for a phrase to get a probe
_MOST_SAMPLES = 6000  # for one ridge regression
_CELLS_A_PICTURE, _BOXES_A_PICTURE = 200, 48
_JITTER = 1.0  # the most, in a box's own sides, by which it is typically moved
_PROBE_GAP = 0.1  # how far, in cosines, a probe is asked to lift the cells in a box above the others
_PROBE_PENALTY, _OUTLINE_PENALTY = 20.0, 3.0
_NEAR_ENOUGH = 0.4  # a phrase teaches the ranking only if a possible box overlaps a true one this much
_TARGET_SOFTNESS = 0.1  # of overlap: a box this much worse than the best is a third as good a target
_KINDS_ALIKE = 1.0  # the penalty on changing people's and things' weights differently
_STEPS = 60


@dataclass(frozen=True)
class Example:
    """One picture. For each phrase, `right` and `wrong` hold the corners of its accepted and rejected boxes."""

    scene: Scene
    likeness: Likeness
    phrases: Sequence[Phrase]
    right: Sequence[Tensor]
    wrong: Sequence[Tensor]


def fit_probes(examples: Sequence[Example], seed: int) -> dict[str, Learned]:
    """For each noun, its usual shape and two ridge regressions: one corrects its heat map, and one scores boxes.

    They see only pictures with a box of it, and assume that most of the rest of each is something else.
    """
    showing = defaultdict(list)
    for example in examples:
        for place, phrase in enumerate(example.phrases):
            if len(example.right[place]):
                showing[phrase.noun].append((example, place))
    luck = torch.Generator().manual_seed(seed)
    return {noun: _learn(own, luck) for noun, own in showing.items() if len(own) >= _FEWEST_PICTURES}


def _learn(showing: list[tuple[Example, int]], luck: torch.Generator) -> Learned:
    shape = torch.stack([shapes(example.right[place]).mean(0) for example, place in showing]).mean(0)
    return Learned(_probe(showing, luck), _outline(showing, luck), shape)


def _probe(showing: list[tuple[Example, int]], luck: torch.Generator) -> Tensor:
    inputs, targets = [], []
    for example, place in showing:
        inside = cover(example.right[place]).amax(0)
        own = example.likeness.cells[:, place]
        # A small thing has few cells, so they are drawn more often; and so are those that the heat map is wrong about.
        appeal = sum(F.normalize(each, p=1, dim=0) for each in (inside, 1 - inside, (own - own.median()).clamp(min=0)))
        count = max(2, min(_CELLS_A_PICTURE, _MOST_SAMPLES // len(showing)))
        drawn = torch.multinomial(torch.as_tensor(appeal), count, replacement=True, generator=luck)
        inputs.append(cell_inputs(example.scene, example.likeness)[drawn])
        targets.append((_PROBE_GAP * (inside - inside.mean()) - (own - own.mean()))[drawn])
    return _ridge(inputs, targets, _PROBE_PENALTY)


def _outline(showing: list[tuple[Example, int]], luck: torch.Generator) -> Tensor:
    """Predicts the overlap with a true box, from DETR's boxes and from true ones that are moved and stretched."""
    inputs, targets = [], []
    count = max(2, min(_BOXES_A_PICTURE, _MOST_SAMPLES // len(showing)) // 3)
    for example, place in showing:
        right, objects = example.right[place], example.scene.objects
        near = right[torch.randint(len(right), (2 * count,), generator=luck)]
        noise = torch.randn(len(near), 4, generator=luck) * _JITTER * torch.rand(len(near), 1, generator=luck)
        sides = near[:, 2:] - near[:, :2]
        middles, halves = (near[:, :2] + near[:, 2:] + noise[:, :2] * sides) / 2, sides * noise[:, 2:].exp() / 2
        moved = torch.cat([middles - halves, middles + halves], 1).clamp(0, 1)
        corners = torch.cat([moved, objects[torch.randperm(len(objects), generator=luck)[:count]]])
        seen, overlaps = outlines(example.scene, corners), box_iou(corners, right).amax(1)
        inputs.append(seen - seen.mean(0))
        targets.append(overlaps - overlaps.mean())
    return _ridge(inputs, targets, _OUTLINE_PENALTY)


def _ridge(inputs: list[Tensor], targets: list[Tensor], penalty: float) -> Tensor:
    x, y = torch.cat(inputs), torch.cat(targets)
    if len(x) < x.shape[1]:  # the same weights, from a smaller system
        return x.T @ torch.linalg.solve(x @ x.T + penalty * torch.eye(len(x)), y)
    return torch.linalg.solve(x.T @ x + penalty * torch.eye(x.shape[1]), x.T @ y)


def fit_merit(examples: Sequence[Example], choices: Sequence[list[Choices]], start: Tensor, penalty: float) -> Tensor:
    """A conditional logit (McFadden, 1974) in which each phrase should pick the boxes nearest its true ones."""
    cases = [
        (each, box_iou(each.corners, right).amax(1))
        for example, own in zip(examples, choices)
        for each, right in zip(own, example.right)
        if len(right)
    ]
    cases = [(each, overlaps) for each, overlaps in cases if overlaps.max() >= _NEAR_ENOUGH]
    if not cases:
        return start
    features = pad_sequence([feature_matrix(each) for each, _ in cases], batch_first=True)
    targets = pad_sequence([(overlaps / _TARGET_SOFTNESS).softmax(0) for _, overlaps in cases], batch_first=True)
    is_padding, kinds = targets == 0, torch.tensor([each.kind for each, _ in cases])
    spread = features[~is_padding].std(0).nan_to_num().clamp(min=0.05)

    def loss(change: Tensor) -> Tensor:
        merits = (features @ (start + change / spread)[kinds][..., None])[..., 0].masked_fill(is_padding, -1e4)
        unlike = (change[Kind.PERSON] - change[Kind.THING]).square().sum()
        cost = penalty * change.square().sum() + _KINDS_ALIKE * unlike - (targets * merits.log_softmax(1)).sum()
        return cost / len(cases)

    return start + _minimise(loss, start) / spread


def judged_votes(example: Example, choices: list[Choices], weights: Weights) -> Iterator[tuple[Vote, bool]]:
    """Each phrase's best box and whether it is right, where the person's decisions tell."""
    for votes, right, wrong in zip(choose_boxes(example.phrases, choices, weights), example.right, example.wrong):
        hits, repeats = (bool((box_iou(votes[0].corners[None], each) >= HIT).any()) for each in (right, wrong))
        if len(right) or repeats:
            yield votes[0], hits


def fit_confidence(judged: Sequence[tuple[Vote, bool]], start: Tensor, penalty: float) -> Tensor:
    """A logistic regression. The boxes must come from weights that were not fitted on their pictures."""
    if not judged:
        return start
    evidence = torch.stack([vote.evidence for vote, _ in judged])
    outcomes = torch.tensor([float(is_right) for _, is_right in judged])

    def loss(change: Tensor) -> Tensor:
        misfit = F.binary_cross_entropy_with_logits(evidence @ (start + change), outcomes, reduction="sum")
        return (misfit + penalty * change.square().sum()) / len(judged)

    return start + _minimise(loss, start)


@torch.enable_grad()
def _minimise(loss: Callable[[Tensor], Tensor], like: Tensor) -> Tensor:
    change = torch.zeros(like.shape, requires_grad=True)
    optimiser = torch.optim.LBFGS([change], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss(change)
        value.backward()
        return value

    optimiser.step(step)
    return change.detach()
