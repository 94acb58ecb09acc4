"""Which blanks are like the known cells, so that trials on known cells can speak for them.

This is a classifier two-sample test (Lopez-Paz and Oquab, 2017). A linear model learns to tell a column's blank
records from its known ones, cross-validated by lot. If it cannot, they are alike. If it can, the blanks may still be a
mixture of like and unlike ones (Blanchard, Lee and Scott, 2010), and the like ones are sought among the records that
it takes for known. It assumes that whatever makes blanks different shows in their pictures or their other cells.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from museumtag.catalog.roles import Role
from museumtag.fill.data.cases import Cases
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.targets import Target

_FOLDS = 4
_MOST_LEARNED = 4000  # blank records, and known ones
_DAMPING = 2.0
_STEPS = 15
_HARMLESS = 0.56  # an area under the ROC curve that like blanks reach by chance, or through lots that were not found
_STANDARD_ERRORS = 2.0
_FEWEST_TESTED = 10
# In a column that failed the test, a part is called alike only if it is large enough to have failed as well.
_FEWEST_ALIKE, _FLAT = 40, 0.54
_MARGIN = 0.1  # of that part's known records, given up because unlike blanks gather at its edge


def like_cases(dataset: Dataset, target: Target, cases: Cases, seed: int) -> np.ndarray:
    """[case]: whether it lies where blanks and known cells are alike. Each way of being blank is tested by itself."""
    alike = np.zeros(len(cases), bool)
    if not target.is_learnable:
        return alike
    random, lots = np.random.default_rng(seed), dataset.lots.of
    fold = random.permutation(lots.max() + 1)[lots] % _FOLDS
    for situation in np.unique(cases.situation):
        some = np.flatnonzero(cases.situation == situation)
        blanks = cases.record[some[~cases.is_trial[some]]]
        if len(blanks) < _FEWEST_TESTED:
            alike[some] = True
            continue
        blind = bool(cases.blind[some[0]])
        known = np.flatnonzero(target.known & (dataset.records.pictured | blind))
        scores = _blankness(dataset, cases.hidden[some[0]], blind, blanks, known, fold, random)
        alike[some] = scores[cases.record[some]] <= _alike_up_to(scores[blanks], scores[known], lots[blanks])
    return alike


def _alike_up_to(blanks: np.ndarray, known: np.ndarray, lots: np.ndarray) -> float:
    """The score up to which blanks are spread as the known records are."""
    if not len(known):
        return -np.inf
    sizes = np.bincount(lots)
    # Objects of one lot look alike, so a few large lots say little.
    count = 1 / (1 / (sizes / np.sqrt(sizes.clip(1))).sum() + 1 / len(known))
    if _area_under_curve(blanks, known) <= max(_HARMLESS, 0.5 + _STANDARD_ERRORS / np.sqrt(12 * count)):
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
    dataset: Dataset,
    hidden: np.ndarray,
    blind: bool,
    blanks: np.ndarray,
    known: np.ndarray,
    fold: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """[record]: higher for those that look blank, by a ridge classifier that has not seen the record's lot."""
    members = np.concatenate([blanks, known])
    is_blank = np.arange(len(members)) < len(blanks)
    features = _features(dataset, members, hidden, blind)
    learned = random.random(len(members)) < _MOST_LEARNED / np.where(is_blank, len(blanks), max(1, len(known)))
    scores = np.zeros(len(fold))
    for number in range(_FOLDS):
        held = fold[members] == number
        rows = np.flatnonzero(learned & ~held)
        share = is_blank[rows].mean() if len(rows) else 0
        if 0 < share < 1 and held.any():
            weights = lsqr(_operator(features[rows]), is_blank[rows] - share, damp=_DAMPING, iter_lim=_STEPS)[0]
            found = features @ weights
            # On one scale, or the folds' differences would pass for a difference between records.
            scores[members[held]] = (found[held] - found[~is_blank].mean()) / (found[~is_blank].std() + 1e-9)
    return scores


def _features(dataset: Dataset, members: np.ndarray, hidden: np.ndarray, blind: bool) -> sparse.csr_array:
    records = dataset.records
    parts = [sparse.csr_array(dataset.profiles.pictures[members].astype(np.float32) * (not blind))]
    parts += [
        records.weighted[each][members] for each in np.flatnonzero(records.columns_where(roles=[Role.TEXT]) & ~hidden)
    ]
    return sparse.hstack(parts, "csr")


def _operator(features: sparse.csr_array) -> LinearOperator:
    """The features less their means, which stay sparse."""
    means, turned = features.mean(axis=0), features.T.tocsr()
    return LinearOperator(
        features.shape,
        lambda weights: features @ weights - means @ weights,
        lambda left: turned @ left - means * left.sum(),
    )
