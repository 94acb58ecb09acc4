"""Which blanks are like the known cells, so that trials on known cells can speak for them.

This is a classifier two-sample test (Lopez-Paz and Oquab, 2017). A linear model learns to tell a column's blank
records from its known ones, cross-validated by lot. If it cannot, they are alike. If it can, the blanks may still be a
mixture of like and unlike ones (Blanchard, Lee and Scott, 2010), and the like ones are sought among the records that
it takes for known. It assumes that whatever makes blanks different shows in their pictures or descriptions.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role
from museumtag.fill.data.cases import Cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.sparse_rows import look_up
from museumtag.fill.data.targets import Target

_FOLDS = 4
_MOST_LEARNED = 4000  # blank records, and known ones
_DAMPING = 2.0
_STEPS = 15
_ROUNDING = 1e-3  # a spread of scores below this is no spread
_HARMLESS = 0.56  # an area under the ROC curve that like blanks reach by chance, or through lots that were not found
_STANDARD_ERRORS = 2.3
# Once any group has failed the test, a part is called alike only if it is large enough to have failed as well.
_FEWEST_ALIKE, _FLAT = 40, 0.54
_SURE = 0.05  # differences among smaller doubts are of no account
_RARE = 0.03  # of the known cells, those that hold a value of their own
_MARGIN = 0.1  # of that part's known records, given up because unlike blanks gather at its edge


@dataclass(frozen=True)
class Likeness:
    alike: np.ndarray  # [case]: whether it lies where blanks and known cells are alike
    rank: np.ndarray  # [case]: the share of known records that look less blank than it does
    is_shifted: bool  # whether any group of the column's blanks failed the test


def measure_likeness(dataset: Dataset, target: Target, cases: Cases, seed: int) -> Likeness:
    if not target.is_learnable:
        return Likeness(np.zeros(len(cases), bool), np.ones(len(cases)), True)
    groups = [] if cases.is_trial.all() else list(_groups(dataset, target, cases, seed))
    found = Likeness(np.ones(len(cases), bool), np.zeros(len(cases)), any(group.differs for group in groups))
    for group in groups if found.is_shifted else ():
        found.alike[group.cases] = group.scores <= (_alike_up_to(group) if _may_be_a_mixture(target) else -np.inf)
        found.rank[group.cases] = np.searchsorted(np.sort(group.known), group.scores) / len(group.known)
    return found


def _may_be_a_mixture(target: Target) -> bool:
    """False where the blanks may be blank for their very values, which can look just like the known ones.

    That is so when known cells lack the rare values that any column has, and for names of types, which a museum
    divides as finely as it likes.
    """
    return (
        target.facet is not Facet.OBJECT_TYPE and (target.labels.sum(axis=0) == 1).sum() >= _RARE * target.known.sum()
    )


@dataclass(frozen=True)
class _Group:
    """The cases of one way of being blank, with how blank they look."""

    cases: np.ndarray
    scores: np.ndarray  # by case
    blanks: np.ndarray  # the scores of its blanks,
    known: np.ndarray  # and of the known records
    lots: np.ndarray  # of its blanks

    @property
    def area(self) -> float:
        return _area_under_curve(self.blanks, self.known)

    @property
    def differs(self) -> bool:
        return _is_higher(self.blanks, self.lots, self.known)


def less_sure_than_trials(cases: Cases, confidence: np.ndarray, among: np.ndarray, lots: np.ndarray) -> np.ndarray:
    """[case]: whether the blanks of its group are harder than the trials, as values that no known cell has are."""
    failed = np.zeros(len(cases), bool)
    for lone in np.unique(cases.lone[among & ~cases.is_trial]):
        some = among & (cases.lone == lone)
        blanks, trials = some & ~cases.is_trial, some & cases.is_trial
        doubt = (1 - confidence).clip(_SURE)
        if trials.any() and _is_higher(doubt[blanks], lots[cases.record[blanks]], doubt[trials]):
            failed |= some
    return failed


def _is_higher(blanks: np.ndarray, lots: np.ndarray, known: np.ndarray) -> bool:
    """Mann and Whitney's test. Objects of one lot are alike, so a few large lots say little."""
    count = 1 / (1 / np.sqrt(np.bincount(lots)).sum() + 1 / len(known))
    return bool(_area_under_curve(blanks, known) > max(_HARMLESS, 0.5 + _STANDARD_ERRORS / np.sqrt(12 * count)))


def _groups(dataset: Dataset, target: Target, cases: Cases, seed: int) -> Iterator[_Group]:
    """Blank lots and scattered blanks, with and without a picture or a description."""
    random, lots, records = np.random.default_rng(seed), dataset.lots.of, dataset.records
    fold = random.permutation(lots.max() + 1)[lots] % _FOLDS
    texts = records.columns_where(roles=[Role.TEXT])
    is_bare = ~(texts & ~cases.views).any(axis=1)[cases.view]
    for blind, bare in sorted(set(zip(cases.blind.tolist(), is_bare.tolist()))):
        alike = (cases.blind == blind) & (is_bare == bare)
        known = np.flatnonzero(target.known & (records.pictured | blind))
        known = known if len(known) else np.flatnonzero(target.known)
        features = _features(dataset, target, texts & ~cases.hidden[alike].any(axis=0), blind)
        together = _blankness(features, cases.record[alike & ~cases.is_trial], known, fold, random)
        for lone in np.unique(cases.lone[alike]):
            some = np.flatnonzero(alike & (cases.lone == lone))
            blanks = cases.record[some[~cases.is_trial[some]]]
            # A small group may differ as the others do, or in a way of its own.
            own = (
                [_blankness(features, blanks, known, fold, random)]
                if len(blanks) >= _FEWEST_ALIKE and len(some) < alike.sum()
                else []
            )
            found = (
                _Group(some, each[cases.record[some]], each[blanks], each[known], lots[blanks])
                for each in [together, *own]
            )
            yield max(found, key=lambda group: group.area)


def _alike_up_to(group: _Group) -> float:
    """The score up to which blanks are spread as the known records are."""
    blanks, known = group.blanks, group.known
    if len(blanks) >= _FEWEST_ALIKE and group.area <= _FLAT:
        return np.inf
    for share in np.arange(0.95, 2 * _MARGIN, -0.05):
        edge = np.quantile(known, share)
        if (blanks <= edge).sum() < _FEWEST_ALIKE:
            break
        if _area_under_curve(blanks[blanks <= edge], known[known <= edge]) <= _FLAT:
            return float(np.quantile(known, share - _MARGIN))
    return -np.inf


def _area_under_curve(blanks: np.ndarray, known: np.ndarray) -> float:
    known = np.sort(known)
    return float((np.searchsorted(known, blanks) + np.searchsorted(known, blanks, "right")).mean() / 2 / len(known))


def _blankness(
    features: sparse.csr_array, blanks: np.ndarray, known: np.ndarray, fold: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """[record]: higher for those that look blank, by a ridge classifier that has not seen the record's lot."""
    learned = np.concatenate([random.permutation(each)[:_MOST_LEARNED] for each in (blanks, known)])
    is_blank, scores = np.isin(learned, blanks), np.zeros(len(fold))
    for number in range(_FOLDS):
        rows = fold[learned] != number
        share = is_blank[rows].mean() if rows.any() else 0
        if 0 < share < 1:
            weights = lsqr(_operator(features[learned[rows]]), is_blank[rows] - share, damp=_DAMPING, iter_lim=_STEPS)[
                0
            ]
            found = features @ weights
            # On one scale, or the folds' differences would pass for a difference between records.
            scores[fold == number] = (found[fold == number] - found[known].mean()) / max(found[known].std(), _ROUNDING)
    # Where nothing tells the records apart, they must tie. Rounding error would rank them.
    return scores.round(3)


def _features(dataset: Dataset, target: Target, texts: np.ndarray, blind: bool) -> sparse.csr_array:
    """The picture, the description, and whether that names a value which no other known cell has.

    Other catalogued cells are left out, as blanks come together even where the objects are alike.
    """
    stated = target.statements.of(np.arange(len(target.known)), np.tile(~texts, (len(target.known), 1))).value[:, :1]
    others = target.labels.sum(axis=0)[stated] - look_up(target.labels, stated)
    is_new = (stated >= 0) & (others == 0) & (not target.is_date)
    parts = [dataset.profiles.pictures.astype(np.float32) * (not blind), is_new.astype(np.float32)]
    words = [dataset.records.weighted[column] for column in np.flatnonzero(texts)]
    return sparse.hstack([*map(sparse.csr_array, parts), *words], "csr")


def _operator(features: sparse.csr_array) -> LinearOperator:
    """The features less their means, which stay sparse."""
    means, turned = features.mean(axis=0), features.T.tocsr()
    return LinearOperator(
        features.shape,
        lambda weights: features @ weights - means @ weights,
        lambda left: turned @ left - means * left.sum(),
    )
