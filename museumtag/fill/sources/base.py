"""What a source of evidence is, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from museumtag.fill.data.cases import Cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.similarity import Resemblance
from museumtag.fill.data.sparse_rows import Rows, look_up
from museumtag.fill.data.statements import Statements
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.models.machine import Machine

SHORTLIST = 10  # values that are weighed for each case
CASES_AT_ONCE = 2048
_ODD_FEW = 0.05
Features = dict[str, np.ndarray]  # by name: [case, candidate], or [case] where it is the same for every candidate


@dataclass(frozen=True)
class Task:
    """One column's cases, with what several sources need."""

    dataset: Dataset
    target: Target
    cases: Cases
    alike: Resemblance
    like: np.ndarray  # [case]: whether it lies where blanks are like the known cells
    ensemble: Ensemble | None
    machine: Machine

    @cached_property
    def stated(self) -> Statements:
        """What each case's words say, without the cells that it hides."""
        return self.target.statements.of(self.cases.record, self.cases.hidden)

    @cached_property
    def untried_cases(self) -> np.ndarray:
        """The blanks that no trial is like, unless they are only the odd few that any column has."""
        blanks = ~self.cases.is_trial
        unlike = np.flatnonzero(blanks & ~self.like)
        return unlike if len(unlike) > _ODD_FEW * blanks.sum() else unlike[:0]

    @cached_property
    def uses_by_lot(self) -> Rows:
        lots = self.dataset.lots.of
        return Rows((np.ones(len(lots), np.float32), (lots, np.arange(len(lots))))) @ self.target.labels

    def other_uses(self, candidates: np.ndarray) -> np.ndarray:
        """[case, candidate]: the known cells that hold each, without a trial's own answer or its hidden lot's."""
        labels, cases = self.target.labels, self.cases
        own = look_up(labels, candidates, cases.record)
        in_lot = look_up(self.uses_by_lot, candidates, self.dataset.lots.of[cases.record])
        return np.asarray(
            labels.sum(axis=0)[candidates] - np.where((cases.is_trial & cases.lone)[:, None], in_lot, own)
        )

    def among_cases(self, scores: Rows, some: np.ndarray) -> Rows:
        """[case, value], from the scores of `some` cases."""
        return (
            Rows((np.ones(len(some), np.float32), (some, np.arange(len(some)))), (len(self.cases), len(some))) @ scores
        )


class Source(ABC):
    """One kind of evidence about a column. For a trial it must not use the trial's own cell, or what the case hides."""

    # The weight from which each named feature starts in the stacker. The others start from 0.
    priors: ClassVar[dict[str, float]] = {}

    def __init__(self, task: Task) -> None:
        self.task = task

    def candidates(self) -> Rows | None:
        """[case, value]: votes for the shortlist. 1 is a sure vote from a source that is usually right."""
        return None

    @abstractmethod
    def features(self, candidates: np.ndarray) -> Features:
        """What it says of the shortlist [case, candidate], in numbers of about the size of 1."""

    def untried(self, candidates: np.ndarray) -> np.ndarray | float:
        """[case, candidate]: the chance that this source alone gives each, for blanks that no trial is like."""
        return 0
