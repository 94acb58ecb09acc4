"""From cases to a probability for each shortlisted value: every source is asked, then the answers are weighed."""

from dataclasses import dataclass

import numpy as np

from museumtag import progress
from museumtag.fill.calibration.stacking import weigh
from museumtag.fill.data.cases import Cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.sources.base import Task
from museumtag.fill.sources.evidence import gather_evidence
from museumtag.models.machine import Machine


@dataclass(frozen=True)
class Prediction:
    target: Target
    cases: Cases
    candidates: np.ndarray  # [case, k]: values, the likeliest first, then -1
    chances: np.ndarray  # [case, k]
    truth: np.ndarray  # [case, k], for trials
    nearest: np.ndarray  # [case, j]: look-alike records, then -1
    doubt: np.ndarray  # [case]: high when no known record is like it


def predict_cases(
    dataset: Dataset, ensemble: Ensemble | None, asked: list[tuple[Target, Cases]], machine: Machine, seed: int
) -> list[Prediction]:
    records, lots = dataset.records, dataset.lots.of
    lookalikes = Lookalikes(records, lots, machine.device)
    evidence, resemblances = [], []
    with progress.stage("Comparing with catalogued objects", len(asked)) as advance:
        for target, cases in asked:
            alike = lookalikes.compare(target, cases)
            evidence.append(gather_evidence(Task(dataset, target, cases, alike, ensemble, machine)))
            resemblances.append((alike.nearest, alike.doubt))
            advance(1)

    tried = [place for place, (_, cases) in enumerate(asked) if cases.is_trial.any()]
    chances = {place: each.untried for place, each in enumerate(evidence)}
    if tried:
        is_trial = np.concatenate([asked[place][1].is_trial for place in tried])
        case_lots = np.concatenate([lots[asked[place][1].record] for place in tried])
        several = [asked[place][0].holds_several for place in tried]
        chances |= zip(tried, weigh([evidence[place] for place in tried], is_trial, case_lots, several, machine, seed))

    predictions = []
    for place, (target, cases) in enumerate(asked):
        found = evidence[place]
        order = np.argsort(-chances[place] + (found.candidates < 0), axis=1, kind="stable")
        values, likelihoods, truth = (
            np.take_along_axis(each, order, 1) for each in (found.candidates, chances[place], found.truth)
        )
        predictions.append(Prediction(target, cases, values, likelihoods, truth, *resemblances[place]))
    return predictions
