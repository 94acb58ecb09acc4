"""What did the person decide? The one answer, from the stored decisions and those typed into files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from museumtag.catalog.decisions import Decision, DecisionLog, Subject


@dataclass(frozen=True)
class Verdict:
    """Where one cell, tag or box stands."""

    chosen: Decision | None = None  # a value, or that none applies
    rejections: tuple[Decision, ...] = ()
    skipped: str | None = None  # the suggestion that was set aside
    dispute: Decision | None = None  # its value says why nothing can be done until a person decides again

    def rejects(self, value: str) -> bool:
        return any(rejection.seen == value for rejection in self.rejections)

    def decisions(self) -> list[Decision]:
        """What to store so that the log alone gives this verdict."""
        return [*self.rejections, *filter(None, (self.chosen, self.dispute))]


def weigh(log: DecisionLog, subject: Subject, typed: Sequence[Decision] = ()) -> Verdict:
    """A file does not say when a cell was typed. So where it disagrees with the page, neither wins unless it is
    known to be the later: a page decision made in sight of the typed one, or a typed one made after a new run.
    """
    stored = log.standing.get(subject, [])
    overruled = {tuple(gist) for decision in stored for gist in decision.overrules}
    typed = [decision for decision in typed if decision.gist not in overruled and not log.has_taken(decision)]
    skipped = next((decision.seen for decision in stored if decision.state == "skipped"), None)
    stored = [decision for decision in stored if decision.state not in ("unreviewed", "skipped")]
    answers = [decision for decision in (*stored, *typed) if decision.asked]
    if subject not in log.recent:
        stored = [earlier for earlier in stored if not any(_replaces(later, earlier) for later in typed)]
    said = [*stored, *typed]
    chosen = [decision for decision in said if decision.chooses or decision.state == "none"]
    values = {decision.value for decision in chosen}
    rejections = {decision.seen: decision for decision in said if decision.state == "rejected"}
    if any(decision.state == "unclear" for decision in said) or len(values) > 1 or values & (rejections.keys() - {""}):
        reasons = [_describe(decision, "") for decision in stored]
        reasons += [_describe(decision, decision.reviewer) for decision in typed]
        return Verdict(dispute=replace(said[-1], state="unclear", value="; ".join(reasons), asked=False))
    return Verdict(as_answer(chosen[0], answers) if chosen else None, tuple(rejections.values()), skipped)


def as_answer(decision: Decision, answers: Sequence[Decision]) -> Decision:
    """A value that corrects or repeats an answer still answers that question, about the suggestion shown then."""
    answer = next((each for each in answers if decision.seen in {each.seen, each.value or each.seen}), None)
    if answer is None:
        return decision
    if decision.chooses:
        decision = replace(decision, state="accepted" if decision.value == answer.seen else "edited")
    return replace(decision, seen=answer.seen, asked=True)


def _replaces(later: Decision, earlier: Decision) -> bool:
    if later.state == "unclear":
        return False
    if later.state == "rejected":
        return earlier.state == "unclear" or (earlier.chooses and earlier.value == later.seen)
    return earlier.state != "rejected" or earlier.seen == later.value


def _describe(decision: Decision, file: str) -> str:
    if decision.state == "unclear":
        return f"{file} {decision.value}".strip()
    place = file or "the review page"
    if decision.state == "edited":
        return f"{place} changes it to “{decision.value}”"
    if decision.state == "none":
        return f"{place} says that no value applies"
    return f"{place} {'accepts' if decision.chooses else 'rejects'} “{decision.seen}”"
