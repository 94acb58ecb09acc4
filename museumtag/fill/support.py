"""What a person is shown beside a value: its rivals, the look-alikes that hold it, and the cells that speak for it."""

from collections.abc import Iterator, Sequence

import numpy as np

from museumtag.fill.calibration.guesses import Guesses
from museumtag.fill.calibration.predictions import Prediction
from museumtag.fill.data.records import Records
from museumtag.fill.data.sparse_rows import look_up
from museumtag.fill.sources.wording import value_words
from museumtag.fill.suggestions import ALTERNATIVES

_LOOKALIKES = 3
_LEAST_ALTERNATIVE = 0.005
_SPEAKS_FOR = 0.6  # the share of a value's words that a cell has, or its cosine to a look-alike's cell


def alternatives(prediction: Prediction, guesses: Guesses, case: int) -> list[tuple[str, float]]:
    others = zip(prediction.candidates[case].tolist(), guesses.chances[case].tolist(), guesses.chosen[case].tolist())
    listed = [
        (value, chance)
        for value, chance, is_chosen in others
        if not is_chosen and value >= 0 and chance >= _LEAST_ALTERNATIVE
    ]
    return [(prediction.target.values.join([value]), round(chance, 3)) for value, chance in listed[:ALTERNATIVES]]


def lookalikes_holding(prediction: Prediction, cases: np.ndarray, values: np.ndarray, placed: int) -> list[list[int]]:
    """For each case, the most alike records of this catalogue that have its value."""
    nearest, labels = prediction.nearest[cases], prediction.target.labels
    holds = np.stack([look_up(labels, values[:, None], each.clip(0))[:, 0] for each in nearest.T], axis=1)
    holds = (holds > 0) & (nearest >= 0) & (nearest < placed)
    return [records[kept][:_LOOKALIKES].tolist() for records, kept in zip(nearest, holds)]


def supporting_columns(
    records: Records, prediction: Prediction, cases: np.ndarray, values: np.ndarray, lookalikes: Sequence[list[int]]
) -> list[list[str]]:
    """The record's cells that state or name the value, or that it shares with its closest look-alike and few others."""
    own, stated = prediction.cases.record[cases], prediction.stated
    closest = np.array([each[0] if each else -1 for each in lookalikes], int)
    spelled = value_words(prediction.target)[values]
    stating = np.where((stated.value[cases] == values[:, None]) & (values >= 0)[:, None], stated.column[cases], -1)

    def supporting() -> Iterator[np.ndarray]:
        for column, ((name, tokens), weighted) in enumerate(zip(records.tokens.items(), records.weighted)):
            names_it = ((tokens[own] * spelled).sum(axis=1) > _SPEAKS_FOR) | (stating == column).any(axis=1)
            shared = (weighted[own] * weighted[closest]).sum(axis=1) * (closest >= 0)
            by_chance = weighted[own] @ (weighted.sum(axis=0) / len(records))
            yield (name != prediction.target.name) & (values >= 0) & (names_it | (shared - by_chance > _SPEAKS_FOR))

    names = np.array(list(records.tokens), object)
    return [names[row].tolist() for row in np.stack(list(supporting()), axis=1)]
