"""What there is to do in a review, and what has been done."""

from collections import Counter, defaultdict
from typing import Any

from museumtag.review.session import ReviewSession

MOST_VALUES = 8  # shown for each column
MOST_BATCHES = 30  # listed at a time
_MOST_NAMED = 3


def stages(session: ReviewSession) -> list[dict[str, Any]]:
    """Each stage that has items, by column, with the commonest values that are left."""
    left: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for item, standing in zip(session.items, session.standings):
        if item.value and standing.is_open:
            left[item.stage, item.column][item.value] += 1

    def column(stage: str, name: str) -> dict[str, Any]:
        values = left[stage, name]
        return {
            "column": name,
            "counts": session.counts(stage, name),
            "values": [{"column": name, "value": value, "left": n} for value, n in values.most_common(MOST_VALUES)],
            "more": max(len(values) - MOST_VALUES, 0),
        }

    return [
        {
            **stage._asdict(),
            "counts": counts,
            "columns": [column(stage.name, name) for name in session.columns() if session.counts(stage.name, name)],
        }
        for stage in session.kind.stages
        if (counts := session.counts(stage.name))
    ]


def answers(session: ReviewSession) -> int:
    """How many of the run's questions have been answered."""
    counts = session.counts("questions")
    return counts.total() - counts["unreviewed"] - counts["disputed"] - counts["skipped"]


def written(session: ReviewSession) -> Counter[str]:
    """How many cells the run wrote in each column, answers aside."""
    return Counter(item.column for item in session.items if item.confident)


def batches(session: ReviewSession, singles: bool, below: int | None) -> dict[str, Any]:
    """The newest batches before `below`. Without `singles`, only those of several decisions."""
    actions = session.log.actions
    listed: list[dict[str, Any]] = []
    for number in reversed(range(len(actions))[:below]):
        shown = [last for last, _ in actions[number].steps if not session.kind.is_hidden(last.subject)]
        if actions[number].is_undoing or len(shown) < (1 if singles else 2):
            continue
        if len(listed) == MOST_BATCHES:
            return {"batches": listed, "more": True}
        words = {**session.kind.states, "unreviewed": "cleared", "unclear": "disputed"}
        states = Counter(words.get(decision.state, decision.state) for decision in shown)
        about = [shown[0].id] if len(shown) == 1 else []
        if not session.kind.has_boxes:
            about += _few([decision.column for decision in shown])
        about += _few([decision.value or decision.seen for decision in shown if decision.state != "unclear"])
        what = ", ".join(f"{count:,} {word}" for word, count in states.items())
        listed.append(
            {
                "batch": number,
                "date": shown[0].saved or shown[0].date,
                "reviewer": shown[0].reviewer,
                "what": ": ".join(filter(None, (what, ", ".join(filter(None, about))))),
                "stands": bool(session.standing_steps(number)),
            }
        )
    return {"batches": listed, "more": False}


def _few(texts: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return distinct if len(distinct) <= _MOST_NAMED else []
