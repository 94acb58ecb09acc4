"""From cases to a probability for each shortlisted value: every source is asked, then the evidence is weighed."""

from dataclasses import dataclass

import numpy as np

from museumtag import progress
from museumtag.fill.calibration.shift import Likeness, less_sure_than_trials, measure_likeness
from museumtag.fill.calibration.stacking import weigh
from museumtag.fill.data.cases import Cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.data.statements import Statements
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.sources.base import Task
from museumtag.fill.sources.evidence import Evidence, gather_evidence
from museumtag.models.machine import Machine

_STRANGEST = 0.99  # of the trials
# The trust in the stacker for unlike blanks, which falls as they look less like the known records.
_RANKS, _TRUSTS = (0.6, 0.97), (0.9, 0.35)
_FIRM = 0.8  # a statement of this strength is more than a hint


@dataclass(frozen=True)
class Prediction:
    target: Target
    cases: Cases
    candidates: np.ndarray  # [case, k]: values, the likeliest first, then -1
    chances: np.ndarray  # [case, k]
    truth: np.ndarray  # [case, k], for trials
    like: np.ndarray  # [case]: whether it lies where trials speak for blanks. Other blanks' chances are rough.
    is_shifted: bool  # whether the column has a group of blanks that differ from its known cells
    nearest: np.ndarray  # [case, j]: look-alike records, then -1
    stated: Statements  # by case


def predict_cases(
    dataset: Dataset, ensemble: Ensemble | None, asked: list[tuple[Target, Cases]], machine: Machine, seed: int
) -> list[Prediction]:
    lots = dataset.lots.of
    lookalikes = Lookalikes(dataset.records, lots, machine.device)
    tasks, likeness, evidence = [], [], []
    with progress.stage("Comparing with catalogued objects", len(asked)) as advance:
        for target, cases in asked:
            alike = lookalikes.compare(target, cases)
            likeness.append(found := measure_likeness(dataset, target, cases, seed))
            like = found.alike & ~_is_strange(cases, alike.doubt, found.alike)
            tasks.append(Task(dataset, target, cases, alike, like, ensemble, machine))
            evidence.append(gather_evidence(tasks[-1]))
            advance(1)

    tried = [place for place, task in enumerate(tasks) if task.cases.is_trial.any()]
    stacked: dict[int, np.ndarray] = {}
    if tried:
        is_trial = np.concatenate([tasks[place].cases.is_trial for place in tried])
        case_lots = np.concatenate([lots[tasks[place].cases.record] for place in tried])
        several = [tasks[place].target.holds_several for place in tried]
        stacked = dict(
            zip(tried, weigh([evidence[place] for place in tried], is_trial, case_lots, several, machine, seed))
        )
    return [_predict(task, likeness[place], evidence[place], stacked.get(place)) for place, task in enumerate(tasks)]


def _predict(task: Task, likeness: Likeness, evidence: Evidence, stacked: np.ndarray | None) -> Prediction:
    cases, candidates, stated = task.cases, evidence.candidates, task.stated
    stacked = np.zeros(candidates.shape, np.float32) if stacked is None else stacked
    like = task.like & ~less_sure_than_trials(cases, stacked.max(axis=1), task.like, task.dataset.lots.of)
    if likeness.is_shifted and not task.target.is_date:
        # Among unlike blanks, one that states another value than the known cells suggest is one of them.
        best = np.take_along_axis(candidates, stacked.argmax(axis=1)[:, None], 1)
        like &= (stated.strength[:, 0] < _FIRM) | stated.matching(best).any(axis=(1, 2))
    # Each source is an independent reason to believe a value. Where a cell holds one, the values then compete.
    trust = np.interp(np.where(likeness.is_shifted, likeness.rank, 1), _RANKS, _TRUSTS)[:, None]
    odds = 1 / ((1 - evidence.untried) * (1 - trust * stacked)).clip(1e-3) - 1
    rivals = odds if task.target.holds_several else odds.sum(axis=1, keepdims=True)
    chances = np.where((like | cases.is_trial)[:, None], stacked, odds / (1 + rivals)) * (candidates >= 0)

    order = np.argsort(-chances + (candidates < 0), axis=1, kind="stable")
    values, chances, truth = (np.take_along_axis(each, order, 1) for each in (candidates, chances, evidence.truth))
    return Prediction(task.target, cases, values, chances, truth, like, likeness.is_shifted, task.alike.nearest, stated)


def _is_strange(cases: Cases, doubt: np.ndarray, among: np.ndarray) -> np.ndarray:
    """[case]: whether known records explain less of it than of nearly any trial."""
    strange = np.zeros(len(cases), bool)
    for situation in np.unique(cases.situation[among & ~cases.is_trial]):
        some = among & (cases.situation == situation)
        trials, blanks = doubt[some & cases.is_trial], doubt[some & ~cases.is_trial]
        limit = np.quantile(trials, _STRANGEST) + 1e-4 if len(trials) else -np.inf
        # If hardly more blanks than trials pass that limit, the trials speak for them as well.
        if (blanks > limit).mean() <= 2 * (1 - _STRANGEST):
            limit = trials.max() + 1e-4
        strange |= some & (doubt > limit)
    return strange
