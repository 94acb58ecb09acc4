"""A review in progress: where each item stands, and deciding, adding or undoing."""

import getpass
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from museumtag.catalog.decisions import Decision, Outcome, Subject
from museumtag.catalog.verdicts import as_answer
from museumtag.catalog.write import unwritable
from museumtag.errors import MuseumtagError
from museumtag.review.items import Fractions, Item, Standing
from museumtag.review.kinds.base import ReviewKind
from museumtag.review.ledger import Ledger


@dataclass(frozen=True)
class Choice:
    """What a person asks for. An item is a position in `ReviewSession.items`."""

    item: int
    state: Outcome
    shown: Standing  # as their page had it, which another tab may have changed since
    value: str = ""
    box: Fractions | None = None
    exact: bool = False  # whether their spelling stays, and not the column's


class ReviewSession:
    """A batch is the decisions of one action, named by its place in the log."""

    def __init__(self, kind: ReviewKind) -> None:
        self.kind, self.run = kind, kind.run
        self.items: list[Item] = []  # the listing's, then those that only a decision tells of
        self.standings: list[Standing] = []
        self.positions: defaultdict[Subject, list[int]] = defaultdict(list)
        self.objects: defaultdict[int | str | None, list[int]] = defaultdict(list)  # the items on each row or picture
        self._tally: Counter[tuple[str, str, str]] = Counter()  # by stage, column and state
        for item in kind.items:
            self._list(item)
        self.ledger = Ledger(kind)
        self.log = self.ledger.log
        self._update(self.ledger.subjects())

    def refresh(self) -> None:
        """Take in what was decided elsewhere: by another `museumtag review`, or in a file saved meanwhile."""
        self._update(self.ledger.catch_up())

    def counts(self, stage: str = "", column: str = "") -> Counter[str]:
        """How many items are in each state. The page and `apply` both show these."""
        counts: Counter[str] = Counter()
        for (its_stage, its_column, state), count in self._tally.items():
            if count and stage in ("", its_stage) and column in ("", its_column):
                counts[state] += count
        return counts

    def columns(self) -> list[str]:
        """Those that have items, in the catalogue's order."""
        named = dict.fromkeys(column for _, column, _ in self._tally)
        places = {column.name: column.index for column in self.run.catalog.columns} if self.run.collection else {}
        return sorted(named, key=lambda name: places.get(name, -1))

    def key(self, position: int) -> str:
        """A name for an item that outlasts the session."""
        return json.dumps(self.items[position].subject)

    def named(self, key: str) -> Sequence[int]:
        return self.positions.get(Subject(*json.loads(key)), ()) if key else ()

    def decide(self, choices: Sequence[Choice]) -> tuple[int | None, int]:
        """Store the choices. Return their batch, and how many were left alone because their page was out of date."""
        with self.log.held():
            self.refresh()
            fresh = [choice for choice in choices if self.standings[choice.item] == choice.shown]
            return self._store([self._decision(choice) for choice in fresh]), len(choices) - len(fresh)

    def add(self, beside: int, value: str, box: Fractions | None, exact: bool) -> tuple[int | None, str]:
        """One more tag or box on an item's picture. Return the batch, and the value as it was spelt."""
        with self.log.held():
            self.refresh()
            item = self.items[beside]
            decision = self.kind.witnessed(self.kind.addition(item, self._checked(item, value, exact), box), item)
            if listed := self.positions.get(decision.subject):
                decision = self._decision(Choice(listed[0], "edited", Standing(), decision.value, box, exact=True))
            return self._store([decision]), decision.value

    def undo(self, batch: int) -> int:
        """Put back what stood before. Return how many decisions stay because they have been changed since."""
        with self.log.held():
            self.refresh()
            steps, restored = self.standing_steps(batch), []
            for last, before in steps:
                restored += [replace(last, state="unreviewed", value="", overrules=()), *before]
            if restored:
                self._update(self.log.append(restored, undoing=True))
        return len(self.log.actions[batch].steps) - len(steps)

    def standing_steps(self, batch: int) -> list[tuple[Decision, list[Decision]]]:
        """Those of a batch's decisions that nothing has replaced, each with what stood before it."""
        steps = self.log.actions[batch].steps
        return [(last, before) for last, before in steps if self.log.standing[last.subject][-1] == last]

    def _store(self, decisions: Sequence[Decision]) -> int | None:
        if not decisions:
            return None
        date, reviewer = datetime.now().astimezone().isoformat(timespec="seconds"), _user_name()
        self._update(self.log.append(replace(each, date=date, reviewer=reviewer) for each in decisions))
        return len(self.log.actions) - 1

    def _decision(self, choice: Choice) -> Decision:
        item, state = self.items[choice.item], choice.state
        if state != "unreviewed" and state not in (verbs := self.kind.verbs(item)):
            raise MuseumtagError(f"Choose from: {', '.join(button for button, _ in verbs.values())}.")
        value = self._checked(item, choice.value, choice.exact) if state == "edited" else ""
        decision = self.kind.decision(item, state, value, choice.box)
        is_written = decision.value and self.kind.writes_catalog and self.run.collection
        if is_written and (why := unwritable(self.run.catalog, decision.value)):
            raise MuseumtagError(f"“{decision.value}” cannot go in {self.run.name}: {why}.")
        if earlier := self.ledger.verdict(item.subject).chosen:
            if decision.chooses and (earlier.value, tuple(earlier.box)) == (decision.value, tuple(decision.box)):
                # A rerun lists her own value as the suggestion, which must not turn it into the machine's.
                decision = replace(decision, state=earlier.state, seen=earlier.seen, confidence=earlier.confidence)
            if earlier.asked and (state != "rejected" or earlier.seen == decision.seen) and state != "unreviewed":
                decision = as_answer(decision, [earlier])
        overrules = [typed.gist for typed in self.ledger.typed.decisions.get(item.subject, ())]
        return self.kind.witnessed(replace(decision, overrules=overrules), item)

    def _checked(self, item: Item, typed: str, exact: bool) -> str:
        if not (value := typed.strip()):
            raise MuseumtagError("Type a value, or reject the suggestion.")
        return value if exact or value in (item.value, item.old) else self.kind.terms(item.column).spell(value)

    def _list(self, item: Item) -> None:
        self.positions[item.subject].append(len(self.items))
        self.objects[item.image or item.record].append(len(self.items))
        self.items.append(item)
        self.standings.append(Standing())
        self._tally[item.stage, item.column, "unreviewed"] += 1

    def _update(self, subjects: Iterable[Subject]) -> None:
        for subject in subjects:
            verdict = self.ledger.verdict(subject)
            said = verdict.chosen or (verdict.dispute and replace(verdict.dispute, value=verdict.dispute.seen))
            if subject not in self.positions and said and (unlisted := self.kind.unlisted(said)):
                self._list(unlisted)
            for position in self.positions.get(subject, ()):
                item = self.items[position]
                self._tally[item.stage, item.column, self.standings[position].state] -= 1
                self.standings[position] = self.kind.standing(item, verdict)
                self._tally[item.stage, item.column, self.standings[position].state] += 1


def _user_name() -> str:
    try:
        return getpass.getuser()
    except OSError, KeyError:  # an account without a name, as in a container
        return ""
