"""Questions that teach: unsure blanks that stand for many other unsure ones, and for kinds not asked about yet.

This is greedy facility location, weighted by doubt, as in filtered active submodular selection (Wei, Iyer and Bilmes,
2015).
"""

from collections.abc import Iterator

import numpy as np

from museumtag.fill.data.profiles import Profiles

_CANDIDATES, _REPRESENTED, _MOST_ASKED = 400, 1000, 400  # samples, which keep it quick on any catalogue
_STRANGERS = 0.1  # records that are less alike teach nothing about each other


def teaching_questions(
    profiles: Profiles, records: np.ndarray, doubt: np.ndarray, asked: np.ndarray, ticket: np.ndarray
) -> Iterator[tuple[float, int]]:
    """Blanks, the best first, each with the number of doubtful blanks that it stands for."""
    unsure = np.flatnonzero((doubt > 0) & ~asked)
    unsure = unsure[np.argsort(-ticket[unsure])]  # the checks start from the other end
    others, candidates = unsure[:_REPRESENTED], unsure[:_CANDIDATES]
    if not len(others):
        return
    weights = (doubt[others] * len(unsure) / len(others)).astype(np.float32)

    def closeness(blanks: np.ndarray) -> np.ndarray:
        alike = profiles.similarity(records[blanks], records[others])
        return np.asarray((alike - _STRANGERS).clip(0) / (1 - _STRANGERS), np.float32)

    close = closeness(candidates)
    np.fill_diagonal(close, 1)
    covered = closeness(np.flatnonzero(asked)[:_MOST_ASKED]).max(axis=0, initial=0)
    waiting = np.ones(len(candidates), bool)
    while waiting.any():
        gains = (close - covered).clip(0) @ weights
        best = int(np.where(waiting, gains * np.sqrt(doubt[candidates]), -1).argmax())
        yield float(gains[best]), int(candidates[best])
        waiting[best], covered = False, np.maximum(covered, close[best])
