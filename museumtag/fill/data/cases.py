"""The cells to predict for one column: its blanks, and trials on known cells hidden the way those blanks are."""

from dataclasses import dataclass

import numpy as np

from museumtag.catalog.roles import Role
from museumtag.fill.data.records import Records
from museumtag.fill.data.targets import Target
from museumtag.fill.study import CATALOGUED

_MOST_TRIALS = 2500  # for each way of being blank
_MOST_PER_LOT = 60
_RARE = 0.1  # a column that fewer known records have is not worth a view of its own
_BLANK_LOT = 0.25  # a lot with a smaller share of known cells counts as blank


@dataclass(frozen=True)
class Cases:
    """One entry a case. A known record may be on trial several times, hidden in different ways."""

    record: np.ndarray
    is_trial: np.ndarray
    view: np.ndarray  # which row of `views` applies
    blind: np.ndarray  # there is no picture
    lone: np.ndarray  # next to nothing is known of the column in the record's lot
    model: np.ndarray  # the case that a trial imitates; a blank is its own
    views: np.ndarray  # [view, column]: the columns that may not be looked at. The first hides only the target.

    def __len__(self) -> int:
        return len(self.record)

    @property
    def situation(self) -> np.ndarray:
        return _situation(self.view, self.blind, self.lone)

    @property
    def hidden(self) -> np.ndarray:
        """[case, column]"""
        return self.views[self.view]


def plan_cases(records: Records, target: Target, lots: np.ndarray, blanks: np.ndarray, seed: int) -> Cases:
    known = np.flatnonzero(records.on_trial(target.known))
    known_in_lot, lot_size = np.bincount(lots, target.known), np.bincount(lots)
    lone = (known_in_lot < _BLANK_LOT * lot_size)[lots[blanks]]
    # New accessions have little but a number and a picture, however few they are among the blanks.
    bare = ~records.present[blanks][:, records.columns_where(roles=[Role.TEXT, *CATALOGUED])].any(axis=1)
    views = _views(records, target, [blanks[lone], blanks[~lone], blanks[bare]])
    # Each blank takes the view that hides the most, of those that hide nothing it has.
    fits = ~(records.present[blanks] @ (views & ~views[0]).T)
    view, blind = (fits * views.sum(axis=1)).argmax(axis=1), ~records.pictured[blanks]

    random = np.random.default_rng(seed)
    situations = _situation(view, blind, lone)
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
    return Cases(record, is_trial, view[model], blind[model], lone[model], model, views)


def every_known_cell(records: Records, target: Target) -> Cases:
    """Each known cell on trial by itself, with the rest of its record and its lot in view."""
    known, own = np.flatnonzero(target.known), records.columns_where([target.name])
    no = np.zeros(len(known), bool)
    return Cases(known, ~no, no.astype(int), ~records.pictured[known], no, np.arange(len(known)), own[None])


def _situation(view: np.ndarray, blind: np.ndarray, lone: np.ndarray) -> np.ndarray:
    return np.asarray(4 * view + 2 * blind + lone)


def _views(records: Records, target: Target, kinds_of_blank: list[np.ndarray]) -> np.ndarray:
    """The target alone, and for each kind of blank the columns that tend to be missing along with it."""
    own = records.columns_where([target.name])
    usual = records.present[target.known].sum(0) / max(1, target.known.sum())
    missing = [records.present[blanks].mean(0) < usual / 2 for blanks in kinds_of_blank if len(blanks)]
    return np.stack([own, *(own | (columns & (usual > _RARE)) for columns in missing)])


def _rank_in_group(groups: np.ndarray) -> np.ndarray:
    order = np.argsort(groups, kind="stable")
    rank = np.empty(len(groups), int)
    rank[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return rank
