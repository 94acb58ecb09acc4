"""The cells to predict for one column: its blanks, and trials on known cells hidden the way those blanks are."""

from dataclasses import dataclass

import numpy as np

from museumtag.fill.records import CATALOGUED, Records
from museumtag.fill.targets import Target

_MOST_TRIALS = 2500  # for each way of being blank
_MOST_PER_LOT = 60
_BLANK_LOT = 0.25  # a lot with a smaller share of known cells counts as blank


@dataclass(frozen=True)
class Cases:
    """One entry a case. A known record may be on trial several times, hidden in different ways."""

    record: np.ndarray
    is_trial: np.ndarray
    bare: np.ndarray  # the columns in `bare_columns` are hidden
    blind: np.ndarray  # there is no picture
    lone: np.ndarray  # nothing is known of the column in the record's lot
    model: np.ndarray  # the case that a trial imitates; a blank is its own
    own_column: np.ndarray  # [column]: the target
    bare_columns: np.ndarray  # [column]: those that tend to be missing along with the target

    def __len__(self) -> int:
        return len(self.record)

    @property
    def situation(self) -> np.ndarray:
        return np.asarray(self.bare + 2 * self.blind + 4 * self.lone)

    def hidden(self, bare: bool | np.ndarray) -> np.ndarray:
        """The columns that may not be looked at: [column], or [case, column] for an array."""
        return np.asarray(self.own_column | (self.bare_columns & np.asarray(bare)[..., None]))


def plan_cases(records: Records, target: Target, lots: np.ndarray, blanks: np.ndarray, seed: int) -> Cases:
    own = records.columns_where([target.name])
    known = np.flatnonzero(target.known)
    known_in_lot, lot_size = np.bincount(lots, target.known), np.bincount(lots)
    lone = (known_in_lot < _BLANK_LOT * lot_size)[lots[blanks]]
    bare_columns = _missing_together(records, known, blanks[lone] if lone.sum() >= 5 else blanks) & ~own
    bare = bare_columns.any() & ~records.present[blanks][:, bare_columns].any(axis=1)
    blind = ~records.pictured[blanks]

    random = np.random.default_rng(seed)
    situations = bare + 2 * blind + 4 * lone
    trials, models = [np.zeros(0, int)], [np.zeros(0, int)]
    for situation, count in zip(*np.unique(situations, return_counts=True)) if target.is_learnable else ():
        alike = np.flatnonzero(situations == situation)
        able = random.permutation(known[records.pictured[known] | blind[alike[0]]])
        if lone[alike[0]]:
            able = able[_rank_in_group(lots[able]) < _MOST_PER_LOT]
        elif (has_siblings := known_in_lot[lots[able]] > 1).any():
            able = able[has_siblings]
        trials.append(able[: max(400, int(_MOST_TRIALS * min(1, 3 * count / len(blanks))))])
        models.append(random.choice(alike, len(trials[-1])))
    model = np.concatenate([np.arange(len(blanks)), *models])
    record = np.concatenate([blanks, *trials])
    is_trial = np.arange(len(record)) >= len(blanks)
    return Cases(record, is_trial, bare[model], blind[model], lone[model], model, own, bare_columns)


def every_known_cell(records: Records, target: Target) -> Cases:
    """Each known cell on trial by itself, with the rest of its record and its lot in view."""
    known, own = np.flatnonzero(target.known), records.columns_where([target.name])
    no = np.zeros(len(known), bool)
    return Cases(known, ~no, no, ~records.pictured[known], no, np.arange(len(known)), own, np.zeros_like(own))


def _missing_together(records: Records, known: np.ndarray, blanks: np.ndarray) -> np.ndarray:
    if not len(known) or not len(blanks):
        return records.columns_where(roles=CATALOGUED)
    return np.asarray(records.present[blanks].mean(0) < 0.5 * records.present[known].mean(0))


def _rank_in_group(groups: np.ndarray) -> np.ndarray:
    order = np.argsort(groups, kind="stable")
    rank = np.empty(len(groups), int)
    rank[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return rank
