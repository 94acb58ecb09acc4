"""What the known rows just above and below a cell say. Exports are sorted, and objects numbered, for a reason."""

from dataclasses import dataclass

import numpy as np

from museumtag.fill.data.cases import Cases
from museumtag.fill.data.lots import identifier_order
from museumtag.fill.data.sparse_rows import Rows, best_columns, from_pairs, look_up
from museumtag.fill.data.targets import Target
from museumtag.fill.sources.base import Features, Source, Task

_EACH_SIDE = 5
_REACH = 100  # rows
_CLEAR = 0.4  # a ridge score that is usually right
_LEAST_FIT = 0.75  # of the trials' agreement
_AROUND_VOTE, _NEXT_VOTE = 0.3, 0.1


@dataclass(frozen=True)
class Neighbours:
    above: Rows  # [case, value]
    below: Rows
    around: Rows  # the nearest few on both sides, weighted by distance
    closeness: np.ndarray  # [case, side]: 1 for the very next row, 0 for none


class RowNeighbours(Source):
    along = "row"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.found = find_neighbours(self.order(), task)

    def order(self) -> np.ndarray:
        return np.arange(self.task.dataset.records.placed)

    def candidates(self) -> Rows:
        return _AROUND_VOTE * self.found.around + _NEXT_VOTE * (self.found.above + self.found.below)

    def features(self, candidates: np.ndarray) -> Features:
        found = self.found
        above, below = look_up(found.above, candidates), look_up(found.below, candidates)
        features = {
            "above": above * found.closeness[:, :1],
            "below": below * found.closeness[:, 1:],
            "on both sides": above * below,
            "around": look_up(found.around, candidates),
            "on either side": np.maximum(above, below),
            "farther side": found.closeness.min(axis=1),
            "nearer side": found.closeness.max(axis=1),
        }
        return {f"{name}, by {self.along}": each for name, each in features.items()}


class IdentifierNeighbours(RowNeighbours):
    along = "identifier"

    def order(self) -> np.ndarray:
        return identifier_order(self.task.dataset.records)


def find_neighbours(order: np.ndarray, task: Task) -> Neighbours:
    """Neighbours along `order`, a list of records. A trial is as far from its neighbours as the blank it imitates."""
    target, lots, cases = task.target, task.dataset.lots.of, task.cases
    position = np.full(len(lots), -1)
    position[order] = np.arange(len(order))
    marks = np.flatnonzero(target.known[order])
    at = position[cases.record]
    sides = [_side(marks, order, lots, cases, at, direction) for direction in (-1, 1)]
    # Rows added at either end of a file have no reason to resemble what happens to be next to them.
    inside = (at > marks.min(initial=len(order))) & (at < marks.max(initial=-1))
    usable = inside & inside[cases.model]
    found = _collect(sides, usable, target)
    return (
        found
        if _is_fair(found, cases) and _fits_blanks(found, task)
        else _collect(sides, np.zeros_like(usable), target)
    )


def _side(
    marks: np.ndarray, order: np.ndarray, lots: np.ndarray, cases: Cases, at: np.ndarray, direction: int
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest known records in one direction, then -1, and their distances."""
    records, distances = np.full((len(at), _EACH_SIDE), -1), np.full((len(at), _EACH_SIDE), np.inf)
    if not len(marks):
        return records, distances

    def first_beyond(gap: np.ndarray | int) -> np.ndarray:
        return np.searchsorted(marks, at + direction * gap, "left" if direction > 0 else "right") - (direction < 0)

    gaps = np.abs(marks[first_beyond(1).clip(0, len(marks) - 1)] - at).clip(1)
    mark = first_beyond(np.where(cases.is_trial[cases.model], 1, gaps[cases.model]))
    filled, waiting = np.zeros(len(at), int), np.arange(len(at))
    while len(waiting := waiting[(mark[waiting] >= 0) & (mark[waiting] < len(marks))]):
        record, distance = order[marks[mark[waiting]]], np.abs(marks[mark[waiting]] - at[waiting])
        hidden = cases.is_trial[waiting] & cases.lone[waiting] & (lots[record] == lots[cases.record[waiting]])
        seen = ~hidden & (distance <= _REACH)
        takers = waiting[seen]
        records[takers, filled[takers]], distances[takers, filled[takers]] = record[seen], distance[seen]
        filled[takers] += 1
        mark[waiting] += direction
        waiting = waiting[(filled[waiting] < _EACH_SIDE) & (distance < _REACH)]
    return records, distances


def _collect(sides: list[tuple[np.ndarray, np.ndarray]], usable: np.ndarray, target: Target) -> Neighbours:
    records = np.where(usable[:, None], np.concatenate([side[0] for side in sides], axis=1), -1)
    closeness = np.concatenate([side[1] for side in sides], axis=1) ** -0.5 * (records >= 0)

    def values(places: list[int] | slice, weights: np.ndarray) -> Rows:
        return from_pairs(records[:, places], weights[:, places], len(target.known)) @ target.labels

    shares = closeness / (closeness.sum(axis=1, keepdims=True) + 0.5)
    ones = np.ones_like(closeness)
    above, below = values([0], ones), values([_EACH_SIDE], ones)
    return Neighbours(above, below, values(slice(None), shares), closeness[:, [0, _EACH_SIDE]])


def _is_fair(found: Neighbours, cases: Cases) -> bool:
    """False when the file was sorted by this very column.

    Its blanks then gather between runs of equal values, where the neighbours say nothing, while trials lie inside
    the runs. That shows as neighbours that agree with each other much less often around blanks than around trials.
    """
    flanked = (found.closeness > 0).all(axis=1)
    agree = (found.above * found.below).sum(axis=1) > 0
    blanks, trials = agree[flanked & ~cases.is_trial], agree[flanked & cases.is_trial]
    return not len(blanks) or not len(trials) or bool(blanks.mean() >= 0.5 * trials.mean())


def _fits_blanks(found: Neighbours, task: Task) -> bool:
    """False when the order holds for the known rows alone.

    Where the look-alikes are clear about a record, its neighbours then agree with them for trials and not for blanks.
    """
    best = best_columns(task.alike.scores, 1)
    clear = (look_up(task.alike.scores, best)[:, 0] >= _CLEAR) & found.closeness.any(axis=1) & task.like
    agree = look_up(found.above + found.below, best)[:, 0] > 0
    blanks, trials = agree[clear & ~task.cases.is_trial], agree[clear & task.cases.is_trial]
    if not len(blanks) or not len(trials):
        return True
    return bool(
        blanks.mean() >= min(_LEAST_FIT * trials.mean(), trials.mean() - 2 * trials.std() / np.sqrt(len(blanks)))
    )
