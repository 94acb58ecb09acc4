"""Choosing and ordering the items that the page shows."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from museumtag.catalog.table import loosely
from museumtag.review.session import ReviewSession

MOST_CHOICES = 500  # in a drop-down


class Selector:
    def __init__(self, session: ReviewSession) -> None:
        self.session = session
        self._words: list[tuple[tuple[str, ...], str]] = []  # each item's names, and all of its text

    def select(self, wanted: Mapping[str, str]) -> dict[str, Any]:
        """The items that pass the page's filters, each drop-down's choices with their counts, and her place."""
        session, items = self.session, self.session.items
        since = int(wanted.get("since") or len(session.log.actions))
        chosen = self._in_range(self._in_state(wanted.get("state", ""), since), wanted)
        choices, neighbours = {}, {"next": None, "previous": None}
        for name in ("stage", "status", "column", "value"):
            if name == "column" and wanted.get("value"):
                neighbours = self._neighbours(chosen, wanted.get("column", ""), wanted["value"])
            held = [getattr(items[at], name) for at in chosen]
            counts = Counter(held)
            choices[name] = {text: count for text, count in counts.most_common(MOST_CHOICES) if text}
            if text := wanted.get(name):
                choices[name][text] = counts[text]
                chosen = [at for at, other in zip(chosen, held) if other == text]
        chosen = self._ordered(chosen, wanted.get("order", ""))
        if words := loosely(wanted.get("search", "")):
            chosen = self._found(chosen, words)
        listed = {name: list(counted.items()) for name, counted in choices.items()}
        at = self._place(chosen, wanted.get("key", ""))
        return {"items": chosen, "at": at, "since": since, "choices": listed, **neighbours}

    def _in_state(self, state: str, since: int) -> list[int]:
        """What was decided after the batch `since` stays in the list, so that nothing jumps under her hand."""
        session = self.session
        if not state:
            return list(range(len(session.items)))
        subjects = {decision.subject for action in session.log.actions[since:] for decision, _ in action.steps}
        touched = {at for subject in subjects for at in session.positions.get(subject, ())}
        states = ("unreviewed", "disputed") if state == "unreviewed" else (state,)
        return [at for at, standing in enumerate(session.standings) if standing.state in states or at in touched]

    def _in_range(self, chosen: list[int], wanted: Mapping[str, str]) -> list[int]:
        least, most = float(wanted.get("least") or 0), float(wanted.get("most") or 100)
        if (least, most) == (0, 100):
            return chosen
        # The page rounds down, so "at most 80%" reaches up to 81%.
        items = self.session.items
        return [at for at in chosen if least <= round(100 * (items[at].confidence or 0), 6) < most + 1]

    def _ordered(self, chosen: list[int], order: str) -> list[int]:
        items, objects = self.session.items, self.session.objects
        if order in ("most", "least"):
            # A withheld value is less sure than any written one, whatever its confidence.
            return sorted(
                chosen, key=lambda at: (items[at].confident, items[at].confidence or 0), reverse=order == "most"
            )
        if order == "value":
            ranks = {value: rank for rank, value in enumerate(self._values(chosen))}
            return sorted(chosen, key=lambda at: (ranks[items[at].column, items[at].value], items[at].confidence or 0))

        def together(at: int) -> tuple[bool, int]:
            item = items[at]
            return (False, at) if item.question else (True, objects[item.image or item.record][0])

        return sorted(chosen, key=together)

    def _values(self, chosen: list[int]) -> list[tuple[str, str]]:
        """Each column's values, the commonest first."""
        items = self.session.items
        counts = Counter((items[at].column, items[at].value) for at in chosen)
        columns = {name: rank for rank, name in enumerate(self.session.columns())}
        return sorted(counts, key=lambda pair: (columns[pair[0]], not pair[1], -counts[pair]))

    def _neighbours(self, chosen: list[int], column: str, value: str) -> dict[str, Any]:
        values = [pair for pair in self._values(chosen) if pair[1]]
        same = [at for at, pair in enumerate(values) if pair[1] == value and column in ("", pair[0])]
        places = {"previous": same[0] - 1, "next": same[-1] + 1} if same else {"previous": -1, "next": 0}
        return {
            side: dict(zip(("column", "value"), values[at])) if 0 <= at < len(values) else None
            for side, at in places.items()
        }

    def _found(self, chosen: list[int], words: str) -> list[int]:
        """The object with exactly this identifier first, then those whose identifiers start so, then the rest."""
        standings, known = self.session.standings, self._searchable()
        found = [
            at
            for at in chosen
            if words in known[at][1] or (standings[at].text and words in loosely(standings[at].text))
        ]
        return sorted(
            found, key=lambda at: (words not in known[at][0], not any(n.startswith(words) for n in known[at][0]))
        )

    def _searchable(self) -> list[tuple[tuple[str, ...], str]]:
        collection = self.session.run.collection
        for item in self.session.items[len(self._words) :]:
            identifier = caption = ""
            if collection and item.record is not None:
                identifier, caption = collection.ids[item.record], collection.captions[item.record]
            file = PurePosixPath(item.image) if item.image else None
            names = tuple(map(loosely, (identifier, item.image, file.name, file.stem) if file else (identifier,)))
            self._words.append((names, loosely(" | ".join((identifier, item.image, item.value, item.old, caption)))))
        return self._words

    def _place(self, chosen: list[int], key: str) -> int:
        """Where the item called `key` is or, failing that, the first one that is still open."""
        session = self.session
        if key == "end":
            return len(chosen)
        named = session.named(key)
        if found := [at for at, position in enumerate(chosen) if position in named]:
            return found[0]
        return next((at for at, position in enumerate(chosen) if session.standings[position].is_open), 0)
