"""Choosing and ordering the suggestions that the page shows."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from museumtag.review.desk import Desk

MOST_CHOICES = 500


def select(desk: Desk, wanted: Mapping[str, str]) -> dict[str, Any]:
    """The items that pass the page's filters, and each drop-down's choices with their counts."""
    suggestions = [item.suggestion for item in desk.run.items]
    least, most = float(wanted.get("least") or 0) / 100, float(wanted.get("most") or 100) / 100
    # The page rounds down, so "at most 80%" reaches up to 81%.
    chosen = [at for at, s in enumerate(suggestions) if least - 1e-9 <= s.confidence < most + 0.01 - 1e-9]
    if state := wanted.get("state"):
        states = {"unreviewed", "disputed"} if state == "unreviewed" else {state}
        chosen = [at for at in chosen if desk.standings[at][0] in states]
    if words := wanted.get("search", "").strip().casefold():
        chosen = [
            at for at in chosen if words in f"{(s := suggestions[at]).id}\n{s.image}\n{s.value}\n{s.old}".casefold()
        ]
    choices = {}
    for name in ("status", "column", "value"):
        held = [getattr(suggestions[at], name) for at in chosen]
        counts = Counter(held)
        choices[name] = {text: count for text, count in counts.most_common(MOST_CHOICES) if text}
        if text := wanted.get(name):
            choices[name][text] = counts[text]
            chosen = [at for at, other in zip(chosen, held) if other == text]
    if (order := wanted.get("order")) in ("most", "least"):
        # A withheld value is less sure than any filled one, whatever its confidence.
        chosen.sort(key=lambda at: suggestions[at].confidence + suggestions[at].confident, reverse=order == "most")
    return {"items": chosen, "choices": {name: list(counted.items()) for name, counted in choices.items()}}
