"""Phrases for pictures whose text names nothing: the subjects that they surely show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from museumtag import progress
from museumtag.catalog.headers import Facet
from museumtag.ground.boxes import Described, Phrase
from museumtag.ground.phrases.lexicon import LISTS
from museumtag.models.backbone import Backbone
from museumtag.models.subjects import score_subjects
from museumtag.terms.thesaurus import Concept, Thesaurus

_SURE_SUBJECT = 0.8
_MOST_SUBJECTS = 4  # for one picture


def with_subjects(described: Sequence[Described], backbone: Backbone, thesaurus: Thesaurus) -> list[Described]:
    silent = list(dict.fromkeys(each.picture for each in described if not each.phrases))
    if not silent:
        return list(described)
    subjects = [each for each in thesaurus.of(Facet.SUBJECT) if each.pictured and _has_outline(each, thesaurus)]
    phrases = {}
    if subjects:
        scores = score_subjects(backbone, silent, [each.pictured for each in subjects]).probabilities
        phrases = {picture: _sure(subjects, own, thesaurus) for picture, own in zip(silent, scores)}
    progress.note(
        f"The text of {len(silent):,} pictures names nothing that could be boxed. "
        f"In {sum(map(bool, phrases.values())):,} of them, what the picture surely shows is boxed instead."
    )
    return [each if each.phrases else replace(each, phrases=phrases.get(each.picture, ())) for each in described]


def _has_outline(concept: Concept, thesaurus: Thesaurus) -> bool:
    """A horse has one; a storm or a wedding has none."""
    return any(each.label in LISTS["outlined"] for each in (concept, *thesaurus.ancestors(concept)))


def _sure(subjects: Sequence[Concept], chances: np.ndarray, thesaurus: Thesaurus) -> tuple[Phrase, ...]:
    """The likeliest first. A "ship" is not boxed again as a "boat"."""
    kept: list[Concept] = []
    for place in np.argsort(-chances, kind="stable"):
        if chances[place] < _SURE_SUBJECT or len(kept) == _MOST_SUBJECTS:
            break
        if not any(thesaurus.in_line(subjects[place], other) for other in kept):
            kept.append(subjects[place])
    return tuple(Phrase(each.label, each.pictured[0].casefold()) for each in kept)
