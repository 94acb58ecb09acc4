"""CIGAr's six stages, which turn a detector's token scores over a caption into clean labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import torch
from scipy.sparse.csgraph import connected_components
from torchvision.ops import box_iou

from museumtag.ground.boxes import Corners
from museumtag.ground.phrases.finder import parse_description
from museumtag.ground.phrases.grammar import NUMBERS

_DUPLICATE = 0.8
_INSIDE_TOLERANCE = 0.025


@dataclass(frozen=True)
class Caption:
    text: str
    tokens: Sequence[tuple[int, int]]  # where each token is in the text

    def span(self, run: range) -> tuple[int, int]:
        """Widened to whole words, so that no word piece is left as a phrase."""
        start, end = self.tokens[run[0]][0], self.tokens[run[-1]][1]
        while start and self.text[start - 1].isalnum():
            start -= 1
        while end < len(self.text) and self.text[end].isalnum():
            end += 1
        return start, end

    def words(self, run: range) -> str:
        return self.text[slice(*self.span(run))]


@dataclass(frozen=True)
class Proposal:
    corners: Corners
    scores: np.ndarray  # for each token of the caption


@dataclass(frozen=True)
class Label:
    corners: Corners
    run: range  # of tokens
    score: float  # their mean


def refine(caption: Caption, proposals: Sequence[Proposal], threshold: float, closed_set: bool = False) -> list[Label]:
    """A caption of class names has nothing generic to drop and nothing to merge, so it skips stages 1 and 3."""
    labels = []
    for proposal in proposals:
        runs = _runs(caption, proposal.scores > threshold)
        if runs and (closed_set or not _is_generic(caption, runs)):
            best = max(runs, key=lambda run: proposal.scores[run].mean())
            labels.append(Label(proposal.corners, best, float(proposal.scores[best].mean())))
    if not closed_set:
        labels = [label for group in _duplicates(labels) for label in _merged(caption, group)]
    labels = [max(group, key=lambda label: label.score) for group in _duplicates(labels)]
    labels = [trimmed for label in labels if (trimmed := _trimmed(caption, label)).run]
    return _without_nested(caption, labels)


def _runs(caption: Caption, is_above: np.ndarray) -> list[range]:
    tokens = [
        token for token in np.flatnonzero(is_above).tolist() if caption.text[caption.tokens[token][0]] not in ".?,"
    ]
    groups = (list(group) for _, group in groupby(enumerate(tokens), lambda pair: pair[1] - pair[0]))
    return [range(group[0][1], group[-1][1] + 1) for group in groups]


def _is_generic(caption: Caption, runs: list[range]) -> bool:
    """Stage 1, with the phrase finder's knowledge in place of the authors' thirty strings."""
    return not parse_description(" ".join(map(caption.words, runs))).phrases


def _duplicates(labels: list[Label]) -> list[list[Label]]:
    corners = torch.tensor([label.corners for label in labels]).view(-1, 4)
    count, groups = connected_components((box_iou(corners, corners) > _DUPLICATE).numpy())
    return [[label for label, own in zip(labels, groups) if own == group] for group in range(count)]


def _merged(caption: Caption, group: list[Label]) -> list[Label]:
    """Stage 3: one box called "actor" and "samurai" is the "actor as samurai". The word between scores 1."""
    merged: list[Label] = []
    for label in sorted(group, key=lambda label: (label.run.start, label.score)):
        between = range(merged[-1].run.stop, label.run.start) if merged else range(0)
        if len(between) == 1 and caption.words(between).lower() in ("as", "of"):
            first = merged.pop()
            run = range(first.run.start, label.run.stop)
            total = first.score * len(first.run) + 1 + label.score * len(label.run)
            label = Label(first.corners, run, total / len(run))
        merged.append(label)
    return merged


def _trimmed(caption: Caption, label: Label) -> Label:
    """Stage 5."""
    run = label.run
    for needless in ({"a", "an", "the"}, NUMBERS):
        if run and caption.words(run[:1]).lower() in needless:
            run = run[1:]
        if run and caption.words(run[-1:]).lower() in needless:
            run = run[:-1]
    return replace(label, run=run)


def _without_nested(caption: Caption, labels: list[Label]) -> list[Label]:
    """Stage 6: of two boxes for one phrase, one inside the other, the lower score goes."""
    kept: list[Label] = []
    for label in sorted(labels, key=lambda label: -label.score):
        same = (other for other in kept if caption.words(other.run).lower() == caption.words(label.run).lower())
        if not any(_holds(label, other) or _holds(other, label) for other in same):
            kept.append(label)
    return kept


def _holds(outer: Label, inner: Label) -> bool:
    overhang = (np.array(inner.corners) - outer.corners) * (-1, -1, 1, 1)
    return bool((overhang <= _INSIDE_TOLERANCE).all())


def word_tokens(text: str) -> Caption:
    return Caption(text, [found.span() for found in re.finditer(r"\w+|\S", text)])
