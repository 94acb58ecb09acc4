"""A shortlist of values for each case, with what every source has to say about each."""

import math
from dataclasses import dataclass

import numpy as np

from museumtag.fill.data.sparse_rows import Rows, best_columns
from museumtag.fill.sources.base import SHORTLIST, Source, Task
from museumtag.fill.sources.counts import Frequency, Siblings
from museumtag.fill.sources.lookalikes import NearestRecords, RidgeRegression
from museumtag.fill.sources.neighbours import IdentifierNeighbours, RowNeighbours
from museumtag.fill.sources.parsenet import Network
from museumtag.fill.sources.pictured import PicturedSubjects, PicturedThings
from museumtag.fill.sources.situation import Situation
from museumtag.fill.sources.statements import OwnWords
from museumtag.fill.sources.weak_labels import WeakLabels
from museumtag.fill.sources.wording import Wording
from museumtag.fill.sources.zero_shot import ZeroShot

SOURCES: tuple[type[Source], ...] = (
    RidgeRegression,
    Network,
    NearestRecords,
    Siblings,
    Wording,
    ZeroShot,
    Frequency,
    Situation,
    RowNeighbours,
    IdentifierNeighbours,
    OwnWords,
    WeakLabels,
    PicturedThings,
    PicturedSubjects,
)


@dataclass(frozen=True)
class Evidence:
    candidates: np.ndarray  # [case, SHORTLIST]: values, then -1
    features: np.ndarray  # [case, SHORTLIST, feature]
    priors: dict[str, float]  # each feature's name and starting weight, in order
    truth: np.ndarray  # [case, SHORTLIST]; all False for blanks
    untried: np.ndarray  # [case, SHORTLIST]: rough chances, for blanks that no trial is like


def gather_evidence(task: Task) -> Evidence:
    target, sources = task.target, [source(task) for source in SOURCES]
    votes = [each for source in sources if (each := source.candidates()) is not None]
    total = Rows(sum(votes) * np.array(target.values.allowed))
    total.eliminate_zeros()
    candidates = best_columns(total, SHORTLIST)

    named = {name: each for source in sources for name, each in source.features(candidates).items()}
    names = list(named)
    features = np.empty((*candidates.shape, len(names)), np.float16)
    for place, name in enumerate(names):
        features[:, :, place] = named[name].reshape(len(candidates), -1)
    priors = {name: weight for source in sources for name, weight in source.priors.items()}
    untried = np.asarray(1 - math.prod(1 - source.untried(candidates) for source in sources))
    # A blank could not have been given a spelling that only its own cell has.
    is_within_reach = (task.other_uses(candidates) > 0) | target.needs_no_example[candidates]
    truth = target.holds(task.cases.record, candidates) & is_within_reach
    return Evidence(candidates, features, {name: priors.get(name, 0) for name in names}, truth, untried)
