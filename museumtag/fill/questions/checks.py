"""Random checks: whether a person's answers vouch for a set of blanks, and how many more answers would.

Every blank has a fixed random ticket, and checks are asked in ticket order among the blanks that would be written. So
those asked are a uniform sample of any part of that pool. The test bets against the claim that the cells are less
precise than promised (Waudby-Smith and Ramdas, 2024); by Ville's inequality it stays valid however often it is looked
at. Cut-offs are tried in a sequence that the confidences alone decide, and the first failure ends it, which is Learn
then Test (Angelopoulos and others, 2021).

It assumes that she skips a question whether or not its suggestion is right. It is exact for a model that stands still.
Ours learns from the answers, so each check is judged by the model without it, as in cross-validation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_RISK = 0.1  # of vouching for cells that are less precise than promised
_ENOUGH = -np.log(_RISK)
_BETS = np.array([0.5, 0.8])  # that this share of the allowed errors is not made
_CUTS = 12
_SHORTFALL = 3.0  # times the allowed errors, for the bet that the known cells vouched wrongly
_SPARE = 1.15  # more checks than are needed on average
_BENEFIT, _FADING = 0.6, 40  # the share of the doubt that is waived, and the answers that halve it
_LEAST_GAIN = 10
_SPOT_CHECKS = 20  # of a column's cells that known cells vouch for
_PATIENCE, _MOST_PATIENCE = 60, 160  # checks that a larger pool is worth, and that any is


@dataclass(frozen=True)
class Pool:
    """One column's blanks, for checking."""

    ranked: np.ndarray  # those that could be written: first the ones that known cells vouch for, then the surest
    known: int  # how many of them known cells vouch for
    confidence: np.ndarray  # the rest are by blank
    is_rough: np.ndarray  # no trial has calibrated its confidence
    ticket: np.ndarray  # from 0 to 1
    drawn_to: np.ndarray  # it would have been asked with any ticket below this
    asked: np.ndarray
    answered: np.ndarray
    right: np.ndarray

    def tops(self) -> list[np.ndarray]:
        """Nested sets of the surest blanks, each larger than what known cells vouch for."""
        ends = np.linspace(self.known, len(self.ranked), _CUTS + 1).round().astype(int)
        return [self.ranked[:end] for end in np.unique(ends) if end > self.known]

    def waiting(self, blanks: np.ndarray) -> np.ndarray:
        """Those that have not been asked, in the order in which they would be."""
        blanks = blanks[~self.asked[blanks]]
        return blanks[np.argsort(self.ticket[blanks])]

    def sample(self, blanks: np.ndarray, depth: float) -> np.ndarray:
        """Whether each check among these blanks was right."""
        return self.right[blanks[self.answered[blanks] & (self.ticket[blanks] < depth)]]


@dataclass(frozen=True)
class Checked:
    blanks: np.ndarray
    sample: np.ndarray


@dataclass(frozen=True)
class Draw:
    pool: np.ndarray
    blanks: np.ndarray  # to ask, in order
    gain: int  # cells that they would vouch for


def evidence(sample: np.ndarray, precision: float) -> float:
    """The logarithm of the bettor's wealth."""
    if_right, if_wrong = _payoffs(precision)
    return float(np.logaddexp.reduce(sample.sum() * if_right + (~sample).sum() * if_wrong) - np.log(len(_BETS)))


def vouch(pool: Pool, precision: float) -> Checked | None:
    """The largest set that the checks vouch for."""
    options = [
        (
            blanks := top[pool.drawn_to[top] >= depth],
            sample := pool.sample(blanks, depth),
            len(sample) * _growth(pool, blanks, precision),
        )
        for depth in _depths(pool, pool.ranked)
        for top in pool.tops()
    ]
    best = None
    for blanks, sample, _ in sorted(options, key=lambda option: (-option[2], -len(option[0]))):
        if best and len(blanks) <= len(best.blanks):
            continue
        if evidence(sample, precision) < _ENOUGH:
            break
        best = Checked(blanks, sample)
    return best


def check_of_known(pool: Pool) -> np.ndarray:
    """The largest random sample there is of the blanks that known cells vouch for."""
    known = pool.ranked[: pool.known]
    samples = (pool.sample(known[pool.drawn_to[known] >= depth], depth) for depth in _depths(pool, known))
    return max(samples, key=len, default=np.zeros(0, bool))


def refutes(sample: np.ndarray, precision: float) -> bool:
    """Whether the checks show that cells are less precise than promised: the same bet, the other way round."""
    errors = min(_SHORTFALL * (1 - precision), 1 - precision / 2)
    wealth = sample.sum() * np.log((1 - errors) / precision) + (~sample).sum() * np.log(errors / (1 - precision))
    return bool(wealth >= _ENOUGH)


def plan(pool: Pool, written: int, precision: float) -> Draw | None:
    """The checks that should vouch for the most cells, if they are worth asking."""
    depth, draws = pool.drawn_to.max(initial=0), []
    for top in pool.tops():
        waiting = pool.waiting(top)
        if (growth := _growth(pool, top, precision)) > 0:
            missing = _SPARE * (_ENOUGH + np.log(len(_BETS)) / 2 - evidence(pool.sample(top, depth), precision))
            needed = max(int(np.ceil(missing / growth)), int((pool.ticket[waiting] < depth).sum()), 1)
            gain = int((~pool.answered[top]).sum()) - needed - written
            if gain >= max(needed, _LEAST_GAIN) and needed <= _MOST_PATIENCE:
                draws.append(Draw(top, waiting[:needed], gain))
    patient = [draw for draw in draws if len(draw.blanks) <= _PATIENCE]
    return patient[-1] if patient else max(draws, key=lambda draw: draw.gain / len(draw.blanks), default=None)


def plan_spot_checks(pool: Pool) -> Draw | None:
    """A few checks of cells that are written already. They fill nothing, but would show a mistake in the vouching."""
    known, needed = pool.ranked[: pool.known], _SPOT_CHECKS - len(check_of_known(pool))
    if needed <= 0 or len(known) < 3 * _SPOT_CHECKS:
        return None
    return Draw(known, pool.waiting(known)[:needed], 0)


def drawn_to(pools: Sequence[np.ndarray], ticket: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """[blank]: how far the draws went in the earlier `pools`, which are masks, that it was in."""
    depth = np.zeros(len(ticket))
    for pool in pools:
        depth[pool] = np.maximum(depth[pool], ticket[pool & ~asked].min(initial=1))
    return depth


def _depths(pool: Pool, blanks: np.ndarray) -> list[float]:
    return [depth for depth in np.unique(pool.drawn_to[blanks]).tolist() if depth > 0]


def _payoffs(precision: float) -> tuple[np.ndarray, np.ndarray]:
    return np.log1p(_BETS * (1 - precision) / precision), np.log1p(-_BETS)


def _growth(pool: Pool, blanks: np.ndarray, precision: float) -> float:
    """The evidence that a check among these blanks should bring, by their confidence."""
    # Until there are answers, rough confidences get the benefit of the doubt, or nothing would ever be checked.
    benefit = _BENEFIT * _FADING / (_FADING + pool.answered[blanks].sum()) * pool.is_rough[blanks]
    share = 1 - ((1 - pool.confidence[blanks]) * (1 - benefit)).mean() if len(blanks) else 0
    if_right, if_wrong = _payoffs(precision)
    return float((share * if_right + (1 - share) * if_wrong).max())
