"""What to tell the owner about each blank: the value, whether it is written, why not, and what supports it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from museumtag.fill.calibration.predictions import Prediction
from museumtag.fill.calibration.promise import Guesses, choose_guesses, keep_promise
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.records import Records
from museumtag.fill.data.sparse_rows import look_up
from museumtag.fill.sources.wording import value_words

UNSURE = "not sure enough to keep the promised precision"
THIN = "too few comparable known cells to vouch for it"
UNLIKE = "unlike the objects for which this column is known"
INAPPLICABLE = "similar objects leave this column empty, so it may not apply"
_USUALLY_KNOWN = 0.25
_STRANGEST = 0.99  # of the trials
_SHOWN = 3
Objection = Callable[[str], str | None]  # why some text must not be written, however sure we are


@dataclass(frozen=True, slots=True)
class Suggestion:
    record: int
    column: str
    value: str
    confidence: float
    reason: str  # why it is withheld; "" when it is written
    alternatives: list[tuple[str, float]]
    lookalikes: list[int]  # records
    support: list[str]  # columns
    uri: str


@dataclass(frozen=True)
class ColumnSummary:
    column: str
    blanks: int
    filled: int
    withheld: int
    precision: float | None
    checked: int
    note: str


def suggest(
    dataset: Dataset, prediction: Prediction, peers: np.ndarray, precision: float, objection: Objection
) -> tuple[list[Suggestion], ColumnSummary]:
    cases, target = prediction.cases, prediction.target
    guesses = choose_guesses(prediction, precision)
    blanks = np.flatnonzero(~cases.is_trial)
    texts = [target.values.join(prediction.candidates[case, guesses.chosen[case]].tolist()) for case in blanks]
    objections = {text: objection(text) or "" for text in set(texts)}

    reasons = np.full(len(cases), "", object)
    if target.is_learnable:
        reasons[_is_strange(prediction)] = UNLIKE
        reasons[blanks[~_applies(target.known, peers)[cases.record[blanks]]]] = INAPPLICABLE
    reasons[blanks] = [objections[text] or reason for text, reason in zip(texts, reasons[blanks])]
    verdict = keep_promise(prediction, guesses, reasons == "", dataset.lots.of, precision)
    doubtful = (reasons == "") & ~verdict.sure
    reasons[doubtful] = np.where((guesses.confidence[doubtful] >= precision) | (not target.is_learnable), THIN, UNSURE)

    values = prediction.candidates[blanks, guesses.chosen[blanks].argmax(axis=1)]
    lookalikes = lookalikes_holding(prediction, blanks, values, dataset.records.placed)
    support = _support(dataset.records, prediction, blanks, values, lookalikes)
    suggestions = [
        Suggestion(
            int(cases.record[case]),
            target.name,
            texts[place],
            round(float(guesses.confidence[case]), 4),
            reasons[case],
            alternatives(prediction, guesses, case),
            lookalikes[place],
            support[place],
            " ".join(filter(None, map(target.values.uris.get, prediction.candidates[case, guesses.chosen[case]]))),
        )
        for place, case in enumerate(blanks.tolist())
    ]
    filled = int(verdict.sure[blanks].sum())
    withheld = [reason for reason in reasons[blanks] if reason]
    note = max(sorted(set(withheld)), key=withheld.count, default="")
    return suggestions, ColumnSummary(
        target.name, len(blanks), filled, len(withheld), verdict.precision, verdict.checked, note
    )


def alternatives(prediction: Prediction, guesses: Guesses, case: int) -> list[tuple[str, float]]:
    others = zip(prediction.candidates[case].tolist(), guesses.chances[case].tolist(), guesses.chosen[case].tolist())
    listed = [
        (value, chance) for value, chance, is_chosen in others if not is_chosen and value >= 0 and chance >= 0.005
    ][:_SHOWN]
    return [(prediction.target.values.join([value]), round(chance, 3)) for value, chance in listed]


def lookalikes_holding(prediction: Prediction, cases: np.ndarray, values: np.ndarray, placed: int) -> list[list[int]]:
    """For each case, the most alike records of this catalogue that have its value."""
    nearest = prediction.nearest[cases]
    holds = np.stack([look_up(prediction.target.labels[each], values[:, None])[:, 0] for each in nearest.T], axis=1)
    holds = (holds > 0) & (nearest >= 0) & (nearest < placed)
    return [records[kept][:_SHOWN].tolist() for records, kept in zip(nearest, holds)]


def _applies(known: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """[record]: whether enough of the catalogued objects most like it have the column."""
    share = (known[peers] & (peers >= 0)).sum(axis=1) / (peers >= 0).sum(axis=1).clip(1)
    # A column that is sparse everywhere is held to its own standard.
    return np.asarray(share >= min(_USUALLY_KNOWN, np.median(share[known]) / 2))


def _is_strange(prediction: Prediction) -> np.ndarray:
    cases, strange = prediction.cases, np.zeros(len(prediction.cases), bool)
    for situation in np.unique(cases.situation[cases.is_trial]):
        some = cases.situation == situation
        trials, blanks = prediction.doubt[some & cases.is_trial], prediction.doubt[some & ~cases.is_trial]
        limit = np.quantile(trials, _STRANGEST) + 1e-4
        # If hardly more blanks than trials pass that limit, the trials speak for them as well.
        if (blanks > limit).mean() <= 2 * (1 - _STRANGEST):
            limit = trials.max() + 1e-4
        strange |= some & (prediction.doubt > limit)
    return strange


def _support(
    records: Records, prediction: Prediction, cases: np.ndarray, values: np.ndarray, lookalikes: Sequence[list[int]]
) -> list[list[str]]:
    """The record's cells that name the value, or that it shares with its closest look-alike and few others."""
    own = prediction.cases.record[cases]
    closest = np.array([each[0] if each else -1 for each in lookalikes], int)
    spelled = value_words(prediction.target)[values]

    def supporting() -> Iterator[np.ndarray]:
        for (name, tokens), weighted in zip(records.tokens.items(), records.weighted):
            names_it = (tokens[own] * spelled).sum(axis=1) > 0.6
            shared = (weighted[own] * weighted[closest]).sum(axis=1) * (closest >= 0)
            by_chance = weighted[own] @ (weighted.sum(axis=0) / len(records))
            yield (name != prediction.target.name) & (names_it | (shared - by_chance > 0.6))

    names = np.array(list(records.tokens), object)
    return [names[row].tolist() for row in np.stack(list(supporting()), axis=1)]
