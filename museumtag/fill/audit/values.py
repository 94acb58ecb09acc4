"""Known cells that look wrong: a value that the evidence contradicts, or a stray spelling of a usual one."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from museumtag.catalog.dates import Period, parse_period, read_periods
from museumtag.catalog.values.lists import split
from museumtag.catalog.values.spelling import is_hedged
from museumtag.fill.audit.suspects import WORTH_A_LOOK, Suspect, chance_of_mistake
from museumtag.fill.calibration.guesses import choose_guesses
from museumtag.fill.calibration.predictions import Prediction
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.sparse_rows import Rows, look_up
from museumtag.fill.data.targets import Target
from museumtag.fill.support import alternatives, lookalikes_holding
from museumtag.models.embedding import unit

# A spelling changes no meaning, so these only place such lines below the likely mistakes.
_SLIP, _VARIANT = 0.2, 0.04
_CONTRADICTED = 0.5  # one of the two cells is wrong, and it may as well be either
_MOST_USUAL = 500
_MOST_DECOYS = 10_000


def doubtful_values(dataset: Dataset, prediction: Prediction, cells: Sequence[str], seed: int) -> Iterator[Suspect]:
    target, record = prediction.target, prediction.cases.record
    cases, random = np.arange(len(record)), np.random.default_rng(seed)
    first = np.array([target.values.cells[each][0] for each in record])

    def fit_of(takers: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """How well the cells of `donors` suit the cases `takers`, judged by their best supported value."""
        candidates = prediction.candidates[takers]
        held = look_up(target.labels[record[donors]], candidates) > 0
        values = np.where(held.any(axis=1), candidates[np.arange(len(takers)), held.argmax(axis=1)], first[donors])
        return _fit_of(dataset, prediction, takers, values, is_own=takers is donors)

    # A slip may land on a usual value or on any value at all.
    takers, usual = random.choice(cases, (2, min(4 * len(cases), _MOST_DECOYS)))
    anything = random.choice(np.unique(first, return_index=True)[1], len(takers))
    donors = np.where(random.random(len(takers)) < 0.5, usual, anything)
    wrong = first[donors] != first[takers]
    guesses = choose_guesses(prediction, 0.9)
    chance = chance_of_mistake(fit_of(cases, cases), fit_of(takers[wrong], donors[wrong]))
    # However odd a value looks, we are less sure that it is wrong when we cannot say what would be right.
    chance *= (1 + guesses.confidence) / 2
    listed = np.flatnonzero((chance >= WORTH_A_LOOK) & ~guesses.right & guesses.chosen.any(axis=1))
    values = prediction.candidates[listed, guesses.chosen[listed].argmax(axis=1)]
    periods = read_periods(cells) if target.is_date else {}
    for case, lookalikes in zip(
        listed.tolist(), lookalikes_holding(prediction, listed, values, dataset.records.placed)
    ):
        value = target.values.join(prediction.candidates[case, guesses.chosen[case]].tolist())
        if target.is_date and _overlap(periods[cells[record[case]]], parse_period(value)):
            continue
        reason = "the rest of the record points to another value"
        evidence = alternatives(prediction, guesses, case), lookalikes
        yield Suspect(
            int(record[case]),
            target.name,
            cells[record[case]],
            value,
            round(chance[case], 4),
            "value",
            reason,
            *evidence,
        )


def contradicted_values(target: Target, cells: Sequence[str]) -> Iterator[Suspect]:
    """Cells that their own row rules out, with the value that its words give instead, if they give one."""
    for record in np.flatnonzero(target.known).tolist():
        if target.reader and (clause := target.reader.contradiction(record, cells[record])):
            stated = target.statements.value[record, 0]
            value = target.values.join([stated]) if stated >= 0 and not target.statements.agrees[record, 0] else ""
            yield Suspect(record, target.name, cells[record], value, _CONTRADICTED, "contradiction", clause)


def _overlap(one: Period | None, other: Period | None) -> bool:
    """Two datings that share a year do not contradict each other."""
    return bool(one and other and one.start <= other.end and other.start <= one.end)


def _fit_of(
    dataset: Dataset, prediction: Prediction, cases: np.ndarray, values: np.ndarray, is_own: bool
) -> np.ndarray:
    """[entry, feature]: how well each value suits its case, never counting the case as one of the value's uses."""
    target, records, record = prediction.target, dataset.records, prediction.cases.record[cases]
    chances, candidates = prediction.chances[cases], prediction.candidates[cases]
    uses = target.labels.sum(axis=0)[values] - is_own
    chance = (chances * (candidates == values[:, None])).sum(axis=1)
    rest = (1 - chances.max(axis=1) if target.holds_several else 1 - chances.sum(axis=1)).clip(1e-4)

    pictures = records.centred[record]
    usual_picture = unit((target.labels.T @ records.centred)[values] - is_own * pictures)
    meanings = np.pad(dataset.meanings[target.name], ((0, target.new_values), (0, 0)))
    expected = unit(np.einsum("ck,ckw->cw", chances[:, :3], meanings[candidates[:, :3]]))
    shared = np.zeros(len(cases))
    for name, weighted in zip(records.tokens, records.weighted):
        if name != target.name:
            # A usual value has met most of the column's words, so only each record's own are looked up.
            own, met = weighted[record].tocoo(), Rows(target.labels.T @ weighted).sorted_indices()
            others = look_up(met, own.col[:, None], values[own.row])[:, 0] - is_own * own.data
            shared += np.bincount(own.row, own.data * others, len(cases))
    features = [
        np.log(chance + rest * (uses + 1) / target.known.sum()),
        np.log(rest),
        chances[:, 0],
        np.log1p(uses),
        uses == 0,
        (usual_picture * pictures).sum(axis=1) * (uses > 0),
        (meanings[values] * pictures).sum(axis=1),
        (meanings[values] * expected).sum(axis=1),
        np.sqrt(shared.clip(0) / uses.clip(1)),
    ]
    return np.stack(features, axis=1)


def variant_spellings(target: Target, cells: Sequence[str]) -> Iterator[Suspect]:
    """Doubt such as `oak?` is information, so it is left alone. So are dates, whose spellings carry precision."""
    if target.is_date:
        return
    values, slips = target.values, _slips(target)
    better: dict[str, tuple[str, float, str] | None] = {}
    holder = {
        held[0]: record for record, held in enumerate(values.cells) if held and cells[record] == values.join(held)
    }
    for record in np.flatnonzero(target.known).tolist():
        cell, held = cells[record], values.cells[record]
        if cell not in better:
            house = values.join(dict.fromkeys(slips.get(value, value) for value in held))
            whole = len(held) >= (len(split(cell, values.separator)) if values.separator else 1)
            if is_hedged(cell) or not whole or house == cell.strip():
                better[cell] = None
            elif any(value in slips for value in held):
                better[cell] = house, _SLIP, "a letter away from a much commoner term"
            else:
                better[cell] = house, _VARIANT, "another spelling of the term that the column mostly uses"
        if found := better[cell]:
            usual = [holder[value] for value in [slips.get(held[0], held[0])] if value in holder]
            yield Suspect(record, target.name, cell, found[0], found[1], "spelling", found[2], lookalikes=usual)


def _slips(target: Target) -> dict[int, int]:
    """Rare values that are all but a usual one: `earthenwre` for `earthenware`. Numbers must agree."""
    uses = Counter(target.labels.indices.tolist())
    usual = {target.keys[value]: value for value, count in uses.most_common(_MOST_USUAL) if count >= 5}
    slips = {}
    for value, count in uses.items():
        key = target.keys[value]
        for near in difflib.get_close_matches(key, usual, 2, 0.88) if count <= 2 and len(key) >= 5 else ():
            if uses[usual[near]] >= 5 * count and re.findall(r"\d+", near) == re.findall(r"\d+", key):
                slips[value] = usual[near]
    return slips
