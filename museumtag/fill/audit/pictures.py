"""Pictures that look wrong: on a row that describes something else, or the same under two identifiers."""

from collections.abc import Iterator

import numpy as np
import torch

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.fill.audit.suspects import WORTH_A_LOOK, Suspect, chance_of_mistake
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.lots import identifier_stem, near_duplicates
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.study import CATALOGUED

_SAME = 0.995  # cosine; resaving or resizing a picture stays above this
_ALIKE_ROWS = 8
_MOST_DECOYS = 10_000
_MOST_MISPLACED = 0.003  # beyond this share, odd pictures are more likely just odd objects
# One file named on several rows, or one picture within a lot, is usually a group photograph, and meant.
_COPY, _GROUP_PHOTOGRAPH = 0.4, 0.03


def misplaced_pictures(collection: Collection, dataset: Dataset, seed: int) -> Iterator[Suspect]:
    """A picture is suspect when the rows described most like its row have pictures like each other, but not like it."""
    records, random = dataset.records, np.random.default_rng(seed)
    # Coming with the same gift, or standing on the same shelf, says nothing about how an object looks.
    hidden = ~records.columns_where(roles=[*CATALOGUED, Role.TEXT, Role.IDENTIFIER])
    alike = Lookalikes(records, dataset.lots.of, torch.device("cpu")).closest(
        records.pictured, hidden, _ALIKE_ROWS, blind=True
    )
    checked = np.flatnonzero(records.pictured & (alike >= 0).all(axis=1))
    if not len(checked):
        return

    def cosines(rows: np.ndarray, pictures: np.ndarray) -> np.ndarray:
        return np.stack(
            [np.einsum("ij,ij->i", records.centred[pictures], records.centred[each]) for each in alike[rows].T], 1
        )

    own = np.zeros((len(records), _ALIKE_ROWS))
    own[checked] = cosines(checked, checked)

    def features(rows: np.ndarray, found: np.ndarray) -> np.ndarray:
        usual = [np.median(each[alike[rows]], axis=1) for each in (own.max(axis=1), own.mean(axis=1))]
        return np.stack([found.max(axis=1), found.mean(axis=1), found[:, :2].mean(axis=1), *usual], axis=1)

    takers, donors = random.choice(checked, (2, min(4 * len(checked), _MOST_DECOYS)))
    chance = chance_of_mistake(
        features(checked, own[checked]), features(takers, cosines(takers, donors)), _MOST_MISPLACED
    )
    reason = "objects described like this one look quite different"
    for record, each in zip(checked.tolist(), chance):
        if each >= WORTH_A_LOOK:
            name = collection.pictures[record][0].name
            yield Suspect(
                record, "", name, "", round(each, 4), "picture", reason, lookalikes=alike[record, :3].tolist()
            )


def duplicate_pictures(collection: Collection, dataset: Dataset) -> Iterator[Suspect]:
    ids = collection.ids
    for record, other in near_duplicates(dataset.records, _SAME).tolist():
        if not ids[record] or ids[record] != ids[other]:
            shared = collection.pictures[record] == collection.pictures[other]
            reason = f"{'the same file' if shared else 'the same picture'} as row {collection.catalog.rows[other]}"
            stems = {identifier_stem(ids[each]) for each in (record, other)}
            weight = _GROUP_PHOTOGRAPH if shared or (len(stems) == 1 and () not in stems) else _COPY
            name = collection.pictures[record][0].name
            yield Suspect(record, "", name, "", weight, "duplicate", reason, lookalikes=[other])
