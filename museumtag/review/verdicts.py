"""Weighing what was decided on the page against what was typed into workbooks."""

from collections.abc import Sequence
from dataclasses import dataclass

from museumtag.catalog.decisions import Decision


@dataclass(frozen=True)
class Verdict:
    """Where one cell, tag or box stands."""

    chosen: Decision | None = None
    rejected: frozenset[str] = frozenset()
    dispute: str = ""  # why nothing can be done until a person decides again


def gist(decision: Decision) -> list[str]:
    """How `Decision.overrules` refers to a workbook's decision."""
    return [decision.state, decision.seen, decision.value]


def weigh(on_page: Sequence[Decision], typed: Sequence[Decision]) -> Verdict:
    """A workbook does not say when a cell was typed, so only a page decision made in sight of it can replace it."""
    overruled = [list(known) for decision in on_page for known in decision.overrules]
    sources = [(decision, "the review page") for decision in on_page if decision.state != "unreviewed"]
    sources += [(decision, decision.reviewer) for decision in typed if gist(decision) not in overruled]
    chosen = [decision for decision, _ in sources if decision.chooses]
    values = {decision.value for decision in chosen}
    rejected = frozenset(decision.seen for decision, _ in sources if decision.state == "rejected")
    unclear = any(decision.state == "unclear" for decision, _ in sources)
    if unclear or len(values) > 1 or values & rejected:
        return Verdict(dispute="; ".join(_describe(decision, place) for decision, place in sources))
    return Verdict(chosen[0] if chosen else None, rejected)


def _describe(decision: Decision, place: str) -> str:
    if decision.state == "unclear":
        return f"{place} {decision.value}"
    if decision.state == "edited":
        return f"{place} changes it to “{decision.value}”"
    return f"{place} {'accepts' if decision.chooses else 'rejects'} “{decision.seen}”"
