"""Learning from answers in a second: how far to trust each suggestion, and what to say instead.

Both are Gaussian process regressions on top of the forecast. An answered blank is predicted without its own answer, in
closed form (Rasmussen and Williams, 2006, section 5.4.2), so that it can still serve as a check.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from museumtag.catalog.dates import parse_period
from museumtag.catalog.values import value_key
from museumtag.fill.calibration.platt import recalibrated
from museumtag.fill.data.profiles import Profiles
from museumtag.fill.data.sparse_rows import Rows, best_columns, from_pairs, look_up
from museumtag.fill.forecast import ColumnForecast
from museumtag.fill.questions.answers import Answers

_MOST_ANSWERS = 1000  # questions first. More are better learned as known cells, from the next export.
_BLANKS_AT_ONCE = 4096
# What an answer says about trust in all suggestions, in those of its kind, of its value, and for like objects.
_ANY, _KIND, _VALUE, _ALIKE, _TRUST_NOISE = 0.05, 0.1, 0.25, 1.0, 1.2
_LEAST_DOUBT = 0.45
# What it says about the right value for any blank, and for one with the same suggestion.
_ANY_VALUE, _SAME_SUGGESTION, _VALUE_NOISE = 0.05, 0.3, 0.3
_LEAST_SHARE = 0.02
_STIFFNESS = 6.0, 1.5
_MOST_RAISED = 1.4  # times its own score
_SHORTEST_PERIOD = 10  # years. An exact date says nothing of any other object.


@dataclass(frozen=True)
class Beliefs:
    """By blank."""

    value: list[str]
    confidence: np.ndarray
    changed: np.ndarray  # the value is not the forecast's
    inapplicable: np.ndarray  # she said of such objects that the column does not apply


def learn(forecast: ColumnForecast, profiles: Profiles, answers: Answers, is_closed: bool) -> Beliefs:
    """`is_closed` says that only the forecast's values may be written."""
    texts, hope = [each.value for each in forecast.suggestions], forecast.chances[:, 0].astype(float)
    # People reject what is wrong sooner than they accept what is right, so an unasked rejection teaches nothing.
    taught = np.array(
        list(dict.fromkeys([*np.flatnonzero(answers.answered).tolist(), *answers.settled]))[:_MOST_ANSWERS]
    )
    if not len(taught):
        return Beliefs(texts, hope, *np.zeros((2, len(texts)), bool))
    records, guess = np.array([each.record for each in forecast.suggestions]), forecast.candidates[:, 0]
    right = np.array([answers.bears_out(blank, texts[blank]) for blank in taught.tolist()])
    doubt = (2 * np.sqrt(hope * (1 - hope))).clip(_LEAST_DOUBT)
    values, given = _given_values(forecast, answers, taught, is_closed)
    used = np.unique(given.indices)

    def kernels(some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        alike = profiles.similarity(records[some], records[taught])
        same_value, same_kind = guess[some, None] == guess[taught], forecast.kind[some, None] == forecast.kind[taught]
        # Only questions say anything about blanks at large.
        at_large = ~answers.chosen[some, None] & answers.answered[taught]
        broad = at_large * (_ANY + _KIND * same_kind + _VALUE * same_value)
        return broad + _ALIKE * alike * (1 + same_value) / 2, alike + at_large * (
            _ANY_VALUE + _SAME_SUGGESTION * same_value
        )

    for_trust, for_values = kernels(taught)
    trust_of = _regression(for_trust, _TRUST_NOISE, ((right - hope[taught]) / doubt[taught])[:, None], taught)
    shares_of = _regression(for_values, _VALUE_NOISE, given[:, used].toarray(), taught)
    trust, parts = hope.copy(), []
    for some in np.array_split(np.arange(len(texts)), len(texts) // _BLANKS_AT_ONCE + 1):
        for_trust, for_values = kernels(some)
        trust[some] += doubt[some] * trust_of(for_trust, some)[:, 0]
        found = shares_of(for_values, some)
        found[found < _LEAST_SHARE] = 0
        parts.append(Rows(found / found.sum(axis=1, keepdims=True).clip(1)))
    trust, taught_shares = trust.clip(0.01, 0.99) * (guess >= 0), sparse.vstack(parts, "csr")
    shares = Rows(
        (taught_shares.data, used[taught_shares.indices], taught_shares.indptr), (len(texts), len(values) + 1)
    )

    # Where the suggestion is wrong, the answers say what is right; and where they are silent, its rivals do.
    rivals = forecast.chances[:, 1:] / np.maximum(forecast.chances[:, 1:].sum(axis=1), 1 - hope).clip(1e-3)[:, None]
    instead = shares + from_pairs(
        forecast.candidates[:, 1:], rivals * (1 - shares.sum(axis=1))[:, None], shares.shape[1]
    )
    scores = Rows(from_pairs(guess[:, None], trust[:, None], shares.shape[1]) + instead * (1 - trust)[:, None])
    best = best_columns(scores[:, :-1], 1)
    raw, changed = look_up(scores, best)[:, 0], best[:, 0] != guess
    texts = [values[value] if is_new else text for text, value, is_new in zip(texts, best[:, 0].tolist(), changed)]
    checks = np.flatnonzero(answers.answered)
    fared = np.array([answers.bears_out(blank, texts[blank]) for blank in checks.tolist()], bool)
    confidence = recalibrated(raw, raw[checks], fared, _STIFFNESS) * (raw > 0)
    # Checks of sure blanks cannot show that doubtful ones are right.
    confidence = np.minimum(confidence, _MOST_RAISED * raw)
    return Beliefs(texts, confidence, changed, scores[:, [-1]].toarray()[:, 0] > raw)


def _regression(
    kernel: np.ndarray, noise: float, targets: np.ndarray, taught: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function from some blanks' kernel rows, and their numbers, to their predictions."""
    inverse = np.linalg.inv(kernel + noise * np.eye(len(kernel)))
    weights = inverse @ targets
    left_out = targets - weights / inverse.diagonal()[:, None]

    def predict(rows: np.ndarray, some: np.ndarray) -> np.ndarray:
        predicted = rows @ weights
        _, here, there = np.intersect1d(some, taught, return_indices=True)
        predicted[here] = left_out[there]
        return np.asarray(predicted)

    return predict


def _given_values(
    forecast: ColumnForecast, answers: Answers, taught: np.ndarray, is_closed: bool
) -> tuple[list[str], Rows]:
    """The forecast's values and her new ones; and [answer, value], with a last column for "it does not apply"."""
    values = list(forecast.values)
    ids = {value_key(text): value for value, text in reversed(list(enumerate(values))) if text}
    rows, columns = [], []
    for row, blank in enumerate(taught.tolist()):
        decision = answers.settled.get(blank)
        if decision and decision.state == "none":
            rows.append(row)
            columns.append(-1)
        for text in answers.parts(decision.value) if decision and decision.value else ():
            period = parse_period(text) if forecast.is_date else None
            if (period and period.years < _SHORTEST_PERIOD) or (is_closed and value_key(text) not in ids):
                continue
            if ids.setdefault(value_key(text), len(values)) == len(values):
                values.append(text)
            rows.append(row)
            columns.append(ids[value_key(text)])
    at = np.array(rows, int), np.array(columns, int) % (len(values) + 1)
    return values, Rows((np.ones(len(rows)), at), (len(taught), len(values) + 1))
