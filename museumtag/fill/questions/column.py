"""One column's blanks as they stand after the answers so far: what is written, and what is worth asking."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from museumtag.catalog.values import value_key
from museumtag.fill import suggestions as why
from museumtag.fill.forecast import ColumnForecast
from museumtag.fill.listings import ANSWERS, KNOWN_CELLS
from museumtag.fill.questions import checks
from museumtag.fill.questions.answers import Answers
from museumtag.fill.questions.learning import Beliefs
from museumtag.fill.suggestions import MOST_UNVOUCHED, ColumnSummary, Suggestion, within_the_rest

_LEAST_CONFIDENCE = 0.6
_HOPELESS = 0.01  # a guess with less confidence is not even shown
_FEWEST_SKIPPED, _MOSTLY_SKIPPED = 5, 3.0  # a kind skipped this many times as often as the others leaves the pool
_MARGIN = 1.96  # standard errors
CellObjection = Callable[[int, str], str | None]  # why a value must not be written for a record


@dataclass(frozen=True)
class ColumnState:
    suggestions: list[Suggestion]
    summary: ColumnSummary
    pool: checks.Pool
    doubt: np.ndarray  # by blank: how much an answer could teach


def settle_column(
    forecast: ColumnForecast,
    answers: Answers,
    beliefs: Beliefs,
    objection: CellObjection,
    ticket: np.ndarray,
    pools: Sequence[np.ndarray],
    precision: float,
) -> ColumnState:
    """`pools` are masks of the blanks from which earlier checks were drawn."""
    suggestions, barred = list(forecast.suggestions), forecast.barred.copy()
    was_written = np.array([not each.reason for each in suggestions], bool)
    for blank in np.flatnonzero(beliefs.changed).tolist():
        old, value = suggestions[blank], beliefs.value[blank]
        reason = objection(old.record, value)
        rivals = [rival for rival in ((old.value, old.confidence), *old.alternatives) if rival[0] not in ("", value)]
        suggestions[blank] = Suggestion(old.record, old.column, value, 0, reason or why.UNSURE, rivals)
        barred[blank] = bool(reason)

    known = was_written & ~beliefs.changed & ~beliefs.inapplicable
    writable = known | ((beliefs.confidence >= _LEAST_CONFIDENCE) & ~barred & ~_mostly_skipped(forecast.kind, answers))
    eligible = np.flatnonzero(writable & ~answers.chosen)
    right = np.zeros(len(suggestions), bool)
    for blank in np.flatnonzero(answers.answered).tolist():
        right[blank] = answers.bears_out(blank, beliefs.value[blank])
    depth = checks.drawn_to([pool & ~answers.chosen for pool in pools], ticket, answers.asked)

    def pool_with(known: np.ndarray) -> checks.Pool:
        ranked = eligible[np.lexsort((-beliefs.confidence[eligible], ~known[eligible]))]
        count = int(known[eligible].sum())
        return checks.Pool(
            ranked, count, beliefs.confidence, ~forecast.like, ticket, depth, answers.asked, answers.answered, right
        )

    pool = pool_with(known)
    sample = checks.check_of_known(pool)
    if checks.refutes(sample, precision):
        known, sample = np.zeros_like(known), sample[:0]
        pool = pool_with(known)
    by_answers = np.zeros_like(known)
    if checked := checks.vouch(pool, precision):
        by_answers[checked.blanks], sample = ~known[checked.blanks], checked.sample

    for blank in range(len(suggestions)) if answers.answered.any() or answers.settled else ():
        each, confidence = suggestions[blank], float(beliefs.confidence[blank])
        if known[blank]:
            continue
        if not by_answers[blank] and (beliefs.changed[blank] or not forecast.like[blank]):
            confidence *= MOST_UNVOUCHED
        reason = why.INAPPLICABLE if beliefs.inapplicable[blank] and not barred[blank] else each.reason or why.DISPUTED
        suggestions[blank] = replace(
            each,
            confidence=round(confidence, 4),
            alternatives=within_the_rest(each.alternatives, confidence),
            reason="" if by_answers[blank] else reason,
            basis=ANSWERS if by_answers[blank] else "",
        )
    _apply_decisions(suggestions, answers)
    suggestions = [_unless_hopeless(each, forecast.separator) for each in suggestions]
    is_open = np.array([bool(each.reason) for each in suggestions], bool) & ~answers.chosen & ~beliefs.inapplicable
    return ColumnState(
        suggestions, _summary(forecast, suggestions, answers, sample), pool, is_open * (1 - beliefs.confidence)
    )


def _mostly_skipped(kind: np.ndarray, answers: Answers) -> np.ndarray:
    """[blank]: whether she passes over its kind of question, so that her other answers cannot speak for it."""
    asked, answered = np.bincount(kind, answers.asked), np.bincount(kind, answers.answered)
    usual = (answered.sum() - answered + 1) / (asked.sum() - asked + 1)
    return np.asarray((asked - answered >= _FEWEST_SKIPPED) & (_MOSTLY_SKIPPED * answered < usual * asked))[kind]


def _apply_decisions(suggestions: list[Suggestion], answers: Answers) -> None:
    for blank, values in answers.rejected.items():
        # After `wrong` to a question the value is not known, so no other guess is written either.
        if answers.answered[blank] or suggestions[blank].value in values:
            suggestions[blank] = replace(suggestions[blank], reason=why.REJECTED, basis="")
    for blank, decision in answers.settled.items():
        each = suggestions[blank]
        if decision.value != each.value:
            each = Suggestion(each.record, each.column, decision.value, 1, "")
        suggestions[blank] = replace(each, confidence=1, reason="", basis="", decided=decision.state)


def _unless_hopeless(each: Suggestion, separator: str) -> Suggestion:
    """A list's confidence is that all of it is right, so a low one may still hold good values."""
    if each.confidence >= _HOPELESS or not each.reason or each.quote or (separator and separator in each.value):
        return each
    return Suggestion(each.record, each.column, "", 0, each.reason)


def _summary(
    forecast: ColumnForecast, suggestions: list[Suggestion], answers: Answers, sample: np.ndarray
) -> ColumnSummary:
    bases = Counter(each.basis for each in suggestions)
    withheld = Counter(each.reason.partition(":")[0] for each in suggestions if each.reason)
    used = set(map(value_key, forecast.values[: forecast.used]))
    written = {part for text in {each.value for each in suggestions if each.basis} for part in answers.parts(text)}
    # Agresti and Coull's interval, which has a margin even when every check was right.
    count = len(sample) + _MARGIN**2
    share = (sample.sum() + _MARGIN**2 / 2) / count
    found = {
        "asked": len(sample),
        "right": int(sample.sum()),
        "margin": round(_MARGIN * (share * (1 - share) / count) ** 0.5, 4),
    }
    filled = bases[KNOWN_CELLS] + bases[ANSWERS]
    return replace(
        forecast.summary,
        filled=filled,
        withheld=withheld.total(),
        precision=forecast.summary.precision if bases[KNOWN_CELLS] else None,
        checked=forecast.summary.checked if bases[KNOWN_CELLS] else 0,
        note=withheld.most_common(1)[0][0] if withheld else "",
        answered=len(answers.settled),
        filled_by_answers=bases[ANSWERS],
        checks=found if len(sample) and filled else None,
        new_terms=[] if forecast.is_date else sorted(text for text in written if value_key(text) not in used),
    )
