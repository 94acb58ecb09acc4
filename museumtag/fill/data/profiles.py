"""A small description of each record, for the quick learners that need no torch."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from museumtag.catalog.roles import Role
from museumtag.fill.study import CATALOGUED
lazy from museumtag.fill.data.records import Records

_DIRECTIONS = 128  # of the pictures' embeddings that are kept
_SAMPLE = 5000  # pictures that choose them
_WEIGHTS = {Role.TEXT: 1.0, Role.IDENTIFIER: 0.6, **dict.fromkeys(CATALOGUED, 0.6)}
_PICTURE_SHARPNESS = 2.5


@dataclass(frozen=True)
class Profiles:
    pictures: np.ndarray  # float16 [record, direction]: unit vectors, or zeros
    words: sparse.csr_array  # [record, token]: TF-IDF rows of unit length

    def similarity(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """[some, others], from 0 to about 1: a kernel over the words, the pictures and both together."""
        words = (self.words[some] @ self.words[others].T).toarray()
        if self.pictures.shape[1] == 1:
            return np.asarray(words)
        ours, theirs = self.pictures[some].astype(np.float32), self.pictures[others].astype(np.float32)
        pictures = np.exp(_PICTURE_SHARPNESS * (ours @ theirs.T - 1)) * ours.any(axis=1)[:, None] * theirs.any(axis=1)
        return np.asarray(0.4 * words + 0.4 * pictures + 0.2 * words * pictures)


def make_profiles(records: Records) -> Profiles:
    sample = records.centred[:: len(records) // _SAMPLE + 1]
    pictures = records.centred @ np.linalg.eigh(sample.T @ sample)[1][:, -_DIRECTIONS:]
    pictures /= np.linalg.norm(pictures, axis=1, keepdims=True).clip(1e-9)
    parts = [_WEIGHTS[role] * rows for role, rows in zip(records.roles.values(), records.weighted) if role in _WEIGHTS]
    words = sparse.hstack([sparse.csr_array((len(records), 1), dtype=np.float32), *parts], "csr")
    words = sparse.csr_array(words / np.sqrt((words * words).sum(axis=1)).clip(1e-9)[:, None], dtype=np.float32)
    return Profiles(pictures.astype(np.float16), words)
