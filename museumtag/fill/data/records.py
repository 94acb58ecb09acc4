"""The catalogue as the models see it: hashed words for each cell and one vector for each record's pictures."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from scipy import sparse

from museumtag.catalog.collection import Collection
from museumtag.catalog.dates import Period, calendar_periods, read_periods
from museumtag.catalog.roles import Role
from museumtag.catalog.values import is_placeholder, value_key, words
from museumtag.fill.data.sparse_rows import Rows, from_lists
from museumtag.fill.study import CATALOGUED
from museumtag.models.embedding import unit

BUCKETS = 2**22
_MOST_WORDS = 48
_PART = re.compile(r"\d+|[^\W\d_]+")
_YEAR = re.compile(r"1\d{3}|20\d\d")


@dataclass(frozen=True)
class Records:
    """The first `placed` records are the catalogue's, in its order. Any others come from a saved model."""

    ids: Sequence[str]
    roles: dict[str, Role]
    tokens: dict[str, Rows]  # by column; empty where a cell is blank or says nothing
    pictures: np.ndarray  # unit vectors; zeros without a picture
    placed: int
    is_uneven: bool = False  # the catalogue's records show columns that the model's lack
    second_view: np.ndarray | None = None  # the pictures again, as DINOv2 sees them

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def present(self) -> np.ndarray:
        """[record, column]: whether the cell says something."""
        return np.stack([np.diff(tokens.indptr) > 0 for tokens in self.tokens.values()], axis=1)

    @cached_property
    def pictured(self) -> np.ndarray:
        return np.asarray(self.pictures.any(axis=1))

    @property
    def mean_picture(self) -> np.ndarray:
        return np.asarray(self.pictures.sum(0) / max(1, self.pictured.sum()), np.float32)

    @cached_property
    def centred(self) -> np.ndarray:
        """What sets each picture apart from the collection's usual backdrop and lighting."""
        return unit(self.pictures - self.mean_picture) * self.pictured[:, None]

    @cached_property
    def views(self) -> list[np.ndarray]:
        """The centred pictures, and the second view likewise."""
        if self.second_view is None:
            return [self.centred]
        mean = self.second_view.sum(0) / max(1, int(self.pictured.sum()))
        return [self.centred, unit(self.second_view - mean) * self.pictured[:, None]]

    @cached_property
    def weighted(self) -> list[Rows]:
        """TF-IDF rows of unit length, by column, over the tokens that at least two records share."""
        return [_tf_idf(tokens) for tokens in self.tokens.values()]

    def on_trial(self, known: np.ndarray) -> np.ndarray:
        """[record]: those of the `known` that show as much of themselves as the catalogue's blanks do."""
        return known & (np.arange(len(self)) < self.placed) if self.is_uneven else known

    def columns_where(self, names: Iterable[str] = (), roles: Iterable[Role] = ()) -> np.ndarray:
        names, roles = set(names), set(roles)
        return np.array([name in names or role in roles for name, role in self.roles.items()])

    def uncatalogued(self, target_names: Iterable[str]) -> np.ndarray:
        """[record]: whether it lacks every one of the descriptive columns that records usually have."""
        descriptive = self.present[:, self.columns_where(target_names, CATALOGUED)]
        return np.asarray(~descriptive[:, descriptive.mean(0) >= 0.6 * descriptive.mean(0).max()].any(axis=1))


def read_records(collection: Collection, cells: Mapping[str, Sequence[str]], pictures: np.ndarray) -> Records:
    roles = {name: collection.roles[name].role for name in cells}
    tokens = {name: column_tokens(cells[name], roles[name]) for name in cells}
    return Records(collection.ids, roles, tokens, pictures, len(collection.ids))


def identifier_parts(identifier: str) -> list[str]:
    """`1988,0423.1a` has the parts 1988, 423, 1 and a."""
    return [part.lstrip("0") or "0" for part in _PART.findall(identifier.casefold())]


def bucket(token: str) -> int:
    return zlib.crc32(token.encode("utf-8", "replace")) % BUCKETS


def column_tokens(cells: Sequence[str], role: Role) -> Rows:
    distinct = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    periods = read_periods(distinct) if role is Role.DATE else {}
    tokens = from_lists(
        [{bucket(token) for token in _cell_tokens(cell, role, periods.get(cell))} for cell in distinct], BUCKETS
    )
    return tokens[[distinct[cell] for cell in cells]]


def _cell_tokens(cell: str, role: Role, period: Period | None) -> list[str]:
    if is_placeholder(cell):
        return []
    if role in (Role.IDENTIFIER, Role.PICTURE):
        return list(accumulate(f"/{part}" for part in identifier_parts(cell)[:12]))
    found = list(dict.fromkeys(words(cell)))[:_MOST_WORDS]
    tokens = [f"={value_key(cell)}", *found, *(" ".join(pair) for pair in pairwise(found[:16]))]
    if period:
        tokens += [f"@{each.start}-{each.end}" for each in calendar_periods(period)]
        tokens += [f"@{period.start // 100}", f"@{period.end // 100}", f"@@{period.start // 500}"]
    elif role in (Role.TEXT, Role.ATTRIBUTION):  # a year in a title or a maker's life dates the object
        tokens += [f"@{word[:digits]}" for word in found if _YEAR.fullmatch(word) for digits in (2, 3)]
    return tokens


def _tf_idf(tokens: Rows) -> Rows:
    _, column, counts = np.unique(tokens.indices, return_inverse=True, return_counts=True)
    weights = (1 + np.log((1 + tokens.shape[0]) / (1 + counts)))[column].astype(np.float32)
    rows = sparse.csr_array((weights, column, tokens.indptr), (tokens.shape[0], len(counts)))
    lengths = np.sqrt((rows * rows).sum(axis=1))
    return sparse.csr_array(rows / np.maximum(lengths, 1e-9)[:, None])[:, counts > 1]
