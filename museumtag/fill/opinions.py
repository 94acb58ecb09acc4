"""From cases to a probability for each shortlisted value: every source is asked, then the answers are weighed."""

from dataclasses import dataclass

import numpy as np

from museumtag import progress
from museumtag.fill.cases import Cases
from museumtag.fill.committee import Committee
from museumtag.fill.evidence import gather_evidence
from museumtag.fill.judge import weigh
from museumtag.fill.lookalikes import Lookalikes
from museumtag.fill.lots import identifier_order
from museumtag.fill.neighbours import find_neighbours
from museumtag.fill.study import Study
from museumtag.fill.targets import Target
from museumtag.models.machine import Machine


@dataclass(frozen=True)
class Opinion:
    target: Target
    cases: Cases
    candidates: np.ndarray  # [case, k]: values, the likeliest first, then -1
    chances: np.ndarray  # [case, k]
    truth: np.ndarray  # [case, k], for trials
    nearest: np.ndarray  # [case, j]: look-alike records, then -1
    doubt: np.ndarray  # [case]: high when no known record is like it


def form_opinions(
    study: Study, committee: Committee | None, asked: list[tuple[Target, Cases]], machine: Machine, seed: int
) -> list[Opinion]:
    records, lots = study.records, study.lots.of
    lookalikes = Lookalikes(records, lots, machine.device)
    orders = np.arange(records.placed), identifier_order(records)
    bags = committee.layout.bags(records) if committee else None
    evidence, resemblances = [], []
    with progress.stage("Comparing with catalogued objects", len(asked)) as advance:
        for target, cases in asked:
            alike = lookalikes.compare(target, cases)
            with machine.autocast():
                network = committee.predict(records, bags, target, cases) if committee else 0 * alike.scores
            neighbours = [find_neighbours(order, target, lots, cases) for order in orders]
            meanings = study.meanings[target.name]
            evidence.append(gather_evidence(records, target, lots, cases, network, alike, neighbours, meanings))
            resemblances.append((alike.nearest, alike.doubt))
            advance(1)

    tried = [place for place, (_, cases) in enumerate(asked) if cases.is_trial.any()]
    chances = {place: each.untried_chances for place, each in enumerate(evidence)}
    if tried:
        is_trial = np.concatenate([asked[place][1].is_trial for place in tried])
        case_lots = np.concatenate([lots[asked[place][1].record] for place in tried])
        several = [asked[place][0].holds_several for place in tried]
        chances |= zip(tried, weigh([evidence[place] for place in tried], is_trial, case_lots, several, machine, seed))

    opinions = []
    for place, (target, cases) in enumerate(asked):
        found = evidence[place]
        order = np.argsort(-chances[place] + (found.candidates < 0), axis=1, kind="stable")
        values, likelihoods, truth = (
            np.take_along_axis(each, order, 1) for each in (found.candidates, chances[place], found.truth)
        )
        opinions.append(Opinion(target, cases, values, likelihoods, truth, *resemblances[place]))
    return opinions
