"""Lots: objects that came in, and were catalogued or left uncatalogued, together."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import betaln

from museumtag.fill.data.blocks import split_into_blocks
from museumtag.fill.data.records import Records, identifier_parts
from museumtag.fill.data.sparse_rows import Rows
from museumtag.fill.study import CATALOGUED

_NEAR_DUPLICATE = 0.97  # cosine of centred picture vectors
_LARGEST_SHARE = 0.5  # a grouping that puts more records than this together leaves nothing to learn from


@dataclass(frozen=True)
class Lots:
    of: np.ndarray  # each record's lot, numbered from 0
    basis: str  # how they were found, in words


def find_lots(records: Records, target_names: Sequence[str], group_cells: Sequence[str] | None) -> Lots:
    """Group by `group_cells` if given, or else by whatever best explains which records are blank."""
    if group_cells is not None:
        basis, groups = "the group column", numbered([cell or record for record, cell in enumerate(group_cells)])
    else:
        gaps = _gaps(records, target_names)
        usable = (
            each for each in _groupings(records, gaps) if np.bincount(each[1]).max() <= _LARGEST_SHARE * len(records)
        )
        alone = "single records", np.arange(len(records))
        basis, groups = max([*usable, alone], key=lambda each: _fit(each[1], gaps))
    joined = _join_duplicates(records, groups)
    return Lots(joined if np.bincount(joined).max() <= _LARGEST_SHARE * len(records) else groups, basis)


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def identifier_stem(identifier: str) -> tuple[str, ...]:
    """The parts before the last number, which objects that came in together tend to share."""
    parts = identifier_parts(identifier)
    return tuple(parts[: max((place for place, part in enumerate(parts) if part.isdigit()), default=0)])


def identifier_order(records: Records) -> np.ndarray:
    """The records that have an identifier, sorted so that 9 comes before 10."""
    keys = {record: identifier_parts(text) for record, text in enumerate(records.ids) if text}
    padded = {record: [part.zfill(12) if part.isdigit() else part for part in keys[record]] for record in keys}
    return np.array(sorted(padded, key=padded.__getitem__), int)


def near_duplicates(records: Records, least: float = _NEAR_DUPLICATE) -> np.ndarray:
    """[pair, 2]: each record with its most alike, where the pictures are all but the same."""
    pairs = []
    for block in split_into_blocks(records.centred, np.arange(len(records))):
        vectors = torch.from_numpy(records.centred[block])
        # The first of several copies is everyone's match, which links them all.
        cosine, nearest = (vectors @ vectors.T).fill_diagonal_(0).round_(decimals=4).max(1)
        close = (cosine >= least).numpy()
        pairs.append(np.stack([block[close], block[nearest.numpy()[close]]], axis=1))
    return np.concatenate(pairs)


def _join_duplicates(records: Records, groups: np.ndarray) -> np.ndarray:
    first, second = groups[near_duplicates(records)].T
    links = sparse.coo_array((np.ones(len(first)), (first, second)), (groups.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][groups])


def _gaps(records: Records, target_names: Sequence[str]) -> np.ndarray:
    """[record, kind of gap]: the wholly uncatalogued records if there are any, or else each target's blanks."""
    bare = records.uncatalogued(target_names)[:, None]
    return bare if bare.mean() >= 0.02 else ~records.present[:, records.columns_where(target_names)]


def _groupings(records: Records, gaps: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The likeliest comes first, and wins when the blanks say nothing."""
    stems = list(map(identifier_stem, records.ids))
    yield "identifiers without their last number", numbered([stem or each for each, stem in enumerate(stems)])
    prefixes = [numbered([stem[:depth] for stem in stems]) for depth in range(5)]
    for depth, prefix in enumerate(prefixes[1:], 1):
        yield f"the first {depth} parts of identifiers", prefix
    # A column that is blank along with the gaps would explain them perfectly, and say nothing about lots.
    others = ~records.columns_where(roles=CATALOGUED) & (
        records.present[gaps.any(axis=1)].sum(0) > gaps.any(axis=1).sum() / 2
    )
    for name in np.array(list(records.roles))[others]:
        cells = _same_cells(records.tokens[name])
        if cells.max() < 0.7 * len(records):
            yield name, cells
            yield (
                f"{name} and the start of identifiers",
                np.unique(cells + len(cells) * prefixes[1], return_inverse=True)[1],
            )
    order = identifier_order(records)
    rank = np.argsort(order) if len(order) == len(records) else np.arange(len(records))
    for length in (10, 30, 100):
        yield f"runs of {length} records", rank // length


def _same_cells(tokens: Rows) -> np.ndarray:
    return numbered([tokens.indices[start:end].tobytes() for start, end in zip(tokens.indptr, tokens.indptr[1:])])


def _fit(groups: np.ndarray, gaps: np.ndarray) -> float:
    """The beta-binomial likelihood of the gaps: highest for the largest groups that are all blank or all known."""
    sizes, total = np.bincount(groups), 0.0
    for gap in gaps.T:
        blank, rate = np.bincount(groups, gap), (gap.sum() + 0.5) / (len(gap) + 1)
        total += max(
            (betaln(blank + a, sizes - blank + b) - betaln(a, b)).sum()
            for a, b in ((spread * rate, spread * (1 - rate)) for spread in (0.02, 0.1, 0.5, 3, 30, 1e6))
        )
    # In coarse steps, so that chance does not decide between groupings that explain nothing.
    return round(total / 8)
