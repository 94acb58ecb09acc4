"""What each record's own words say about a column, as arrays."""

from dataclasses import dataclass, replace

import numpy as np

MOST_STATEMENTS = 4  # for a record


@dataclass(frozen=True)
class Statements:
    """Each array is [record, MOST_STATEMENTS], with a record's strongest statement first."""

    value: np.ndarray  # -1 where there is none
    strength: np.ndarray
    kind: np.ndarray  # a place in `kinds`
    column: np.ndarray  # where the words stand: a place among the records' columns
    agrees: np.ndarray  # with the record's own cell, where that is known
    quote: np.ndarray
    kinds: list[str]

    @classmethod
    def none(cls, count: int) -> Statements:
        value, kind, column = np.full((3, count, MOST_STATEMENTS), [[[-1]], [[0]], [[0]]], np.int32)
        strength, agrees = np.zeros(value.shape, np.float32), np.zeros(value.shape, bool)
        return cls(value, strength, kind, column, agrees, np.full(value.shape, "", object), [])

    def of(self, records: np.ndarray, hidden: np.ndarray) -> Statements:
        """Those of some records, less the ones that stand in their `hidden` [record, column] cells."""
        gone = np.take_along_axis(hidden, self.column[records], 1) | (self.value[records] < 0)
        at = records[:, None], np.argsort(gone, axis=1, kind="stable")
        kept = ~np.sort(gone, axis=1)
        return replace(
            self,
            value=np.where(kept, self.value[at], -1),
            strength=self.strength[at] * kept,
            kind=self.kind[at],
            column=self.column[at],
            agrees=self.agrees[at] & kept,
            quote=self.quote[at],
        )

    def matching(self, candidates: np.ndarray) -> np.ndarray:
        """[record, candidate, statement]: whether the statement gives that candidate."""
        return np.asarray((candidates[:, :, None] == self.value[:, None]) & (candidates >= 0)[:, :, None])
