"""A tagger that judges each keyword by itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.adapt.student import Head
from museumtag.adapt.subjects.keywords import Keyword
from museumtag.adapt.tagger import describe_model
from museumtag.adapt.tagging import CHOICES, DOUBTFUL, NO_CLASS, UNREADABLE, Tag, require_readable
from museumtag.catalog.vocabulary import Term
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.subjects import score_subjects

Reviewed = Mapping[str, Mapping[str, bool]]  # by picture's name and label: whether a person said that it is there
Mentioned = Mapping[Picture, Collection[int]]
_MENTION = 3.0  # log-odds for a word of the title or description. It tips a doubtful term, and never an unseen one.
_NEVER = -30.0  # log-odds of a keyword that has no name to match
_MOST_UNREVIEWED = 0.99
_PICTURES_AT_ONCE = 1024


@dataclass(frozen=True)
class SubjectEvidence:
    """One row a picture."""

    log_odds: Tensor  # of each keyword, from the picture and the row's words, before any correction
    whole: Tensor  # the embedding, at unit length
    readable: Tensor


@dataclass(frozen=True)
class SubjectTagger:
    backbone: Backbone
    keywords: tuple[Keyword, ...]
    built_in: bool = False
    kind: str = "zero-shot"  # or "adapted" or "reviewed"
    scale: float = 1.0  # of the log-odds
    correction: Head | None = None  # added to them, from the whole picture

    @property
    def classes(self) -> tuple[Term, ...]:
        return tuple(keyword.term for keyword in self.keywords)

    @property
    def labels(self) -> list[str]:
        return [keyword.term.label for keyword in self.keywords]

    def describe(self) -> dict[str, str]:
        return describe_model(self.backbone, self.kind, self.correction.parameters() if self.correction else ())

    def look(self, pictures: Sequence[Picture], mentioned: Mentioned) -> SubjectEvidence:
        named = [place for place, keyword in enumerate(self.keywords) if keyword.names]
        terms = [self.keywords[place].names for place in named]
        scores = score_subjects(self.backbone, pictures, terms, rivals=self.built_in)
        require_readable(scores.readable)
        log_odds = torch.full((len(pictures), len(self.keywords)), _NEVER)
        log_odds[:, named] = torch.from_numpy(scores.log_odds).clamp_min_(_NEVER)
        for row, picture in enumerate(pictures):
            if places := mentioned.get(picture):
                log_odds[row, list(places)] += _MENTION
        whole = F.normalize(torch.from_numpy(scores.whole), dim=1)
        return SubjectEvidence(log_odds, whole, torch.from_numpy(scores.readable))

    def log_odds(self, evidence: SubjectEvidence, rows: Tensor | slice) -> Tensor:
        scaled = self.scale * evidence.log_odds[rows]
        return scaled + self.correction(evidence.whole[rows]).detach() if self.correction else scaled


def decide_subjects(
    tagger: SubjectTagger, pictures: Sequence[Picture], evidence: SubjectEvidence, threshold: float, reviewed: Reviewed
) -> list[Tag]:
    """A broader keyword is at least as likely as any kind of it, and a person's word stands."""
    places = {label: place for place, label in enumerate(tagger.labels)}
    pairs = [(place, places[label]) for place, each in enumerate(tagger.keywords) for label in each.broader]
    narrower, broader = torch.tensor(pairs, dtype=torch.long).view(-1, 2).T
    # Among equals the narrowest comes first.
    order = torch.tensor([-len(keyword.broader) for keyword in tagger.keywords]).argsort(stable=True)

    def tag(picture: Picture, readable: bool, best: Tensor, sure: Tensor) -> Tag:
        if not readable:
            return Tag(picture, (), UNREADABLE, ())
        count = int(((sure >= threshold) & (sure > 0)).sum())
        shown = max(count, 1) + CHOICES - 1
        choices = tuple(zip(best[:shown].tolist(), (round(each, 4) for each in sure[:shown].tolist())))
        reason = "" if count else DOUBTFUL if choices[0][1] >= threshold / 2 else NO_CLASS
        return Tag(picture, choices, reason, tuple(place for place, _ in choices[:count]))

    tags: list[Tag] = []
    for start in range(0, len(pictures), _PICTURES_AT_ONCE):
        rows = slice(start, start + _PICTURES_AT_ONCE)
        known = decided(tagger, pictures[rows], reviewed)
        sure = tagger.log_odds(evidence, rows).sigmoid().clamp_max(_MOST_UNREVIEWED)
        sure = sure.where(known.isnan(), known)
        sure = sure.scatter_reduce(
            1, broader.expand(len(sure), -1), sure[:, narrower].clamp_max(_MOST_UNREVIEWED), "amax"
        )
        sure, best = sure.where(known.isnan(), known)[:, order].sort(dim=1, descending=True, stable=True)
        tags += map(tag, pictures[rows], evidence.readable[rows].tolist(), order[best], sure)
    return tags


def decided(tagger: SubjectTagger, pictures: Sequence[Picture], reviewed: Reviewed) -> Tensor:
    """[pictures, keywords]: 1 where a person accepted or added the keyword, 0 where she rejected it, else NaN."""
    places = {label: place for place, label in enumerate(tagger.labels)}
    known = torch.full((len(pictures), len(places)), torch.nan)
    for row, picture in enumerate(pictures):
        for label, is_there in reviewed.get(picture.name, {}).items():
            if label in places:
                known[row, places[label]] = float(is_there)
    return known
