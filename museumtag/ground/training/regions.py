"""Teaching the `regions` engine from reviewed boxes: minutes on a CPU, as no network is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint
from museumtag.ground.boxes import SURE, Boxed, Phrase
from museumtag.ground.engines.features import Choices, Learned, find_choices
from museumtag.ground.engines.ranking import Vote
from museumtag.ground.engines.regions import Regions
from museumtag.ground.engines.weights import Weights
from museumtag.ground.phrases.finder import query_for
from museumtag.ground.pipeline import Case, each_picture, presence_check
from museumtag.ground.training.fitting import Example, fit_confidence, fit_merit, fit_probes, judged_votes
from museumtag.models.backbone import Backbone
from museumtag.models.cache import content_keys

FOLDS = 5
_MOST_PICTURES = 600  # each is held in memory, at about 2 MB
_MERIT_PENALTY, _CONFIDENCE_PENALTY = 5.0, 3.0
Judged = list[tuple[Vote, bool]]


@dataclass(frozen=True)
class Accuracy:
    """Percentages of the phrases that were reviewed."""

    hit: float  # whose best box is right
    sure: float  # whose best box is sure
    sure_right: float | None  # the share of those that is right


@dataclass(frozen=True)
class RegionsTraining:
    pictures: list[Boxed]
    phrases: int  # that the scores rest on
    before: Accuracy
    after: Accuracy  # each picture scored by a fit that left it out


def finetune_regions(engine: Regions, backbone: Backbone, reviewed: Sequence[Boxed], seed: int) -> RegionsTraining:
    """Teach the engine in place. In `reviewed`, a box that is not `found` was rejected."""
    keys = content_keys([each.described.picture for each in reviewed])
    # Copies of one picture must not be both learned from and tested on.
    by_key = dict(zip(keys, reviewed))
    pictures = [by_key[key] for key in sorted(by_key, key=lambda key: fingerprint(seed, key))]
    if len(pictures) > _MOST_PICTURES:
        progress.note(f"Learning from {_MOST_PICTURES} of the {len(pictures):,} pictures, drawn at random.")
    pictures = pictures[:_MOST_PICTURES]
    if (shown := sum(bool(each.found) for each in pictures)) < FOLDS:
        raise MuseumtagError(
            f"Only {shown} pictures have accepted boxes. Learning needs at least {FOLDS}, and about 50 to do good. "
            "Accept or mend more with `museumtag review`."
        )
    return RegionsTraining(pictures, *teach(engine, read_examples(pictures, engine, backbone), seed))


def teach(engine: Regions, examples: Sequence[Example], seed: int) -> tuple[int, Accuracy, Accuracy]:
    """The number of phrases judged, and the accuracy before and after, by cross-validation over the pictures."""
    start = engine.weights
    with progress.stage("Learning from the boxes", FOLDS + 1) as advance:
        before: list[Judged] = []
        choices: list[list[Choices]] = [[] for _ in examples]
        for fold in range(FOLDS):
            held_out, learned = examples[fold::FOLDS], engine.learned | fit_probes(_without(examples, fold), seed)
            before.append(
                [each for one in held_out for each in judged_votes(one, _choices(one, engine.learned), start)]
            )
            choices[fold::FOLDS] = [_choices(one, learned) for one in held_out]
            advance(1)
        after, merit = _held_out_votes(examples, choices, start.merit), start.merit
        if _hits(after) > _hits(before):
            engine.learned |= fit_probes(examples, seed)
            merit = fit_merit(examples, choices, merit, _MERIT_PENALTY)
        else:
            progress.note("The boxes on held-out pictures got no better, so only the confidence was fitted to yours.")
            after = before
        refit = partial(fit_confidence, start=start.confidence, penalty=_CONFIDENCE_PENALTY)
        engine.weights = Weights(merit, refit(_joined(after)))
        confidences = [refit(_joined(_without(after, fold))) for fold in range(FOLDS)]
        advance(1)
    return len(_joined(before)), _accuracy(before, [start.confidence] * FOLDS), _accuracy(after, confidences)


def _held_out_votes(examples: Sequence[Example], choices: Sequence[list[Choices]], start: torch.Tensor) -> list[Judged]:
    """Each fold's boxes, ranked by weights from the other folds."""
    folds = []
    for fold in range(FOLDS):
        weights = Weights(fit_merit(_without(examples, fold), _without(choices, fold), start, _MERIT_PENALTY))
        held_out = zip(examples[fold::FOLDS], choices[fold::FOLDS])
        folds.append([each for example, own in held_out for each in judged_votes(example, own, weights)])
    return folds


def read_examples(pictures: Sequence[Boxed], engine: Regions, backbone: Backbone) -> list[Example]:
    described = [replace(each.described, phrases=_phrases(each)) for each in pictures]

    def seen(cases: list[Case]) -> list[Example]:
        scenes = engine.proposer.scenes([case.request.image for case in cases])
        return [
            Example(scene, case.request.likeness, case.request.phrases, (), ()) for case, scene in zip(cases, scenes)
        ]

    def corners(picture: Boxed, phrase: Phrase, found: bool) -> torch.Tensor:
        own = (box for box in picture.boxes if box.found == found and box.phrase == query_for(phrase.text))
        return torch.tensor([box.corners(picture.size) for box in own]).view(-1, 4)

    check, examples = presence_check(described, engine, backbone), []
    for place, each in each_picture(described, check, engine.side, seen, "Looking at the pictures"):
        right, wrong = ([corners(pictures[place], one, found) for one in each.phrases] for found in (True, False))
        examples.append(replace(each, right=right, wrong=wrong))
    return examples


def _phrases(picture: Boxed) -> tuple[Phrase, ...]:
    """The description's, as they compete with each other in `ground`, and those that only the boxes have."""
    phrases = {query_for(each.text): each for each in picture.described.phrases}
    for box in picture.boxes:
        phrases.setdefault(box.phrase, Phrase(box.phrase, box.phrase))
    return tuple(phrases.values())


def _choices(example: Example, learned: dict[str, Learned]) -> list[Choices]:
    return list(find_choices(example.scene, example.likeness, example.phrases, learned))


def _without[T](things: Sequence[T], fold: int) -> list[T]:
    return [each for place, each in enumerate(things) if place % FOLDS != fold]


def _joined(folds: Sequence[Judged]) -> Judged:
    return [each for fold in folds for each in fold]


def _hits(folds: Sequence[Judged]) -> int:
    return sum(is_right for _, is_right in _joined(folds))


def _accuracy(folds: Sequence[Judged], confidences: Sequence[torch.Tensor]) -> Accuracy:
    """Each fold has its own weights for confidence."""

    def percent(part: int, whole: int) -> float:
        return round(100 * part / max(whole, 1), 1)

    count = len(_joined(folds))
    sure = [right for fold, own in zip(folds, confidences) for vote, right in fold if vote.confidence(own) >= SURE]
    return Accuracy(
        percent(_hits(folds), count), percent(len(sure), count), percent(sum(sure), len(sure)) if sure else None
    )
