"""Whether known cells vouch for a way of reading the records' words, such as "the material named first".

A reading does not learn from the column, so it can speak for blanks that are unlike the known cells. It assumes that
words are about as plain for one value as for another. So the cells of one value count as a cluster, with Kish's design
effect, and a column that holds only a few values vouches for nothing.

That is so for facts, such as a material or a date. What a new kind of object is called is the museum's own convention,
and only known cells whose value is itself new to the column can show that a reading follows it.
"""

from dataclasses import dataclass

import numpy as np

from museumtag.catalog.headers import Facet
from museumtag.fill.calibration.guesses import Guesses
from museumtag.fill.calibration.predictions import Prediction
from museumtag.fill.calibration.promise import Vouched, lower_bound
from museumtag.fill.data.lots import numbered

_FACTS = (Facet.MATERIAL, Facet.TECHNIQUE, Facet.PLACE, Facet.DATE)
_CORRELATION = 0.1  # between the readings of cells that hold the same value
_FEWEST_VALUES = 8
_LEAST_CHANCE = 0.75  # below this, the other sources speak against the reading
_SELDOM_BLANK = 0.5  # of the usual share


@dataclass(frozen=True)
class Readings:
    vouched: Vouched
    confidence: np.ndarray  # [case]: for those vouched for, how often their kind of reading is right


def vouch_readings(prediction: Prediction, guesses: Guesses, eligible: np.ndarray, precision: float) -> Readings:
    target, stated = prediction.target, prediction.stated
    every, gives = target.statements, stated.matching(prediction.candidates) & guesses.chosen[:, :, None]
    # Every value of the guess must come from the kind of reading that its first does.
    same_kind = (gives & (stated.kind == stated.kind[:, :1])[:, None]).any(axis=2)
    follows = eligible & gives[:, :, 0].any(axis=1) & (same_kind == guesses.chosen).all(axis=1)
    follows &= guesses.confidence >= _LEAST_CHANCE
    if not target.is_date:
        follows &= ~_seldom_blank(every.value[:, 0], target.known, len(target.keys))[stated.value[:, 0]]

    able, agrees = target.known & (every.value[:, 0] >= 0), every.agrees[:, 0]
    if not target.is_date and target.facet not in _FACTS:
        able &= target.labels @ (target.labels.sum(axis=0) > 1) == 0
        agrees = agrees & target.needs_no_example[every.value[:, 0]]
    confidence, checked = np.zeros(len(follows)), 0
    for kind in np.unique(stated.kind[follows, 0]):
        tried = np.flatnonzero(able & (every.kind[:, 0] == kind))
        # A date is worked out from its words, whatever its value.
        clusters = numbered(
            every.quote[tried, 0] if target.is_date else [target.values.cells[each][0] for each in tried]
        )
        if len(set(clusters)) < _FEWEST_VALUES:
            continue
        weights = 1 / (1 + _CORRELATION * (np.bincount(clusters)[clusters] - 1))
        right = weights @ agrees[tried]
        written = follows & (stated.kind[:, 0] == kind)
        # A few cells can fall short of their expected share by chance.
        if lower_bound(right / weights.sum(), 1 / (1 / weights.sum() + 1 / written.sum())) >= precision:
            confidence[written] = (right + 0.5) / (weights.sum() + 1)
            checked += len(tried)
    sure = confidence > 0
    return Readings(Vouched(sure, float(confidence[sure].mean()) if sure.any() else None, checked), confidence)


def _seldom_blank(read: np.ndarray, known: np.ndarray, values: int) -> np.ndarray:
    """[value]: whether records read so are seldom blank. Those few may be blank for being no such thing."""
    has = read >= 0
    blank = np.bincount(read[has], ~known[has], values) / np.bincount(read[has], minlength=values).clip(1)
    return np.asarray(blank < _SELDOM_BLANK * (~known[has]).sum() / max(1, has.sum()))
