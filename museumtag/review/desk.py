"""A review in progress: where each suggestion stands, and deciding or undoing."""

import getpass
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from museumtag import progress
from museumtag.catalog.decisions import Decision, DecisionLog, Outcome, Subject
from museumtag.catalog.write import unwritable
from museumtag.errors import MuseumtagError
from museumtag.review.finished import FinishedRun
from museumtag.review.verdicts import Verdict, gist, weigh
from museumtag.review.workbooks import Workbooks

Standing = tuple[str, str]  # a state, with the value chosen or what the dispute is
UNREVIEWED: Standing = ("unreviewed", "")


@dataclass(frozen=True)
class Choice:
    """What a person asks for. An item is a position in `FinishedRun.items`."""

    item: int
    state: Outcome
    shown: Standing  # as their page had it, which another tab may have changed since
    value: str = ""


class Desk:
    def __init__(self, run: FinishedRun) -> None:
        self.run = run
        self.log, self.workbooks = DecisionLog(run.folder, lambda d: [d] * run.recognises(d)), Workbooks(run)
        self.standings = [UNREVIEWED] * len(run.items)
        self.counts = Counter(unreviewed=len(run.items))
        self._items: defaultdict[Subject, list[int]] = defaultdict(list)
        for position, item in enumerate(run.items):
            self._items[item.subject].append(position)
        # For each action: each decision it made, and those that stood before.
        self._actions: list[list[tuple[Decision, list[Decision]]]] = []
        self.refresh()
        if foreign := self.log.foreign - set(self.log.standing):
            progress.note(
                f"{len(foreign):,} decisions in {self.log.path} are not used: they were made on another catalogue, "
                "sheet or folder of pictures."
            )

    def refresh(self) -> None:
        """Take in what was decided elsewhere: by another `museumtag review`, or in a workbook saved meanwhile."""
        self._update(self.log.catch_up() | self.workbooks.catch_up())

    def subjects(self) -> list[Subject]:
        """Everything that a person has decided on, in this run or an earlier one in the same folder."""
        return list(self.log.standing | self.workbooks.typed)

    def verdict(self, subject: Subject) -> Verdict:
        return weigh(self.log.standing.get(subject, ()), self.workbooks.typed.get(subject, ()))

    def decide(self, choices: Sequence[Choice]) -> tuple[int | None, list[int]]:
        """Store the choices. Return a number for `undo`, and the items left alone because their page was stale."""
        date, reviewer = datetime.now().astimezone().isoformat(timespec="seconds"), _user_name()
        with self.log.held():
            self.refresh()
            stale = [choice.item for choice in choices if self.standings[choice.item] != choice.shown]
            fresh = [choice for choice in choices if self.standings[choice.item] == choice.shown]
            if not fresh:
                return None, stale
            decisions = [replace(self._decision(choice), date=date, reviewer=reviewer) for choice in fresh]
            action = [(decision, self.log.standing.get(decision.subject, [])) for decision in decisions]
            self._update(self.log.append(decisions))
        self._actions.append([(self.log.standing[decision.subject][-1], before) for decision, before in action])
        return len(self._actions) - 1, stale

    def undo(self, action: int) -> int:
        """Put back what stood before. Return how many decisions stay because another tab has changed them since."""
        with self.log.held():
            self.refresh()
            made = self._actions[action]
            ours = [(last, before) for last, before in made if self.log.standing[last.subject][-1] == last]
            restored = []
            for last, before in ours:
                restored += [replace(last, state="unreviewed", value="", overrules=()), *before]
            if restored:
                self._update(self.log.append(restored))
        return len(made) - len(ours)

    def _decision(self, choice: Choice) -> Decision:
        item, state, value = self.run.items[choice.item], choice.state, choice.value.strip()
        offer = self.run.offer(item)
        if state == "edited" and not self.run.is_editable(item):
            raise MuseumtagError("This can only be accepted or rejected.")
        if state == "edited" and not value:
            raise MuseumtagError("Type a value, or reject the suggestion.")
        if state == "accepted" and not offer.seen and self.run.is_editable(item):
            raise MuseumtagError(f"Nothing was suggested for {offer.id or 'this row'}. Type a value, or pass it by.")
        if state == "accepted" or (state == "edited" and value == offer.seen):
            state, value = "accepted", offer.seen
        elif state != "edited":
            value = ""
        if value and self.run.writes_catalog and (why := unwritable(self.run.catalog, value)):
            raise MuseumtagError(f"“{value}” cannot go in {self.run.catalog.path.name}: {why}.")
        return replace(
            offer,
            state=state,
            value=value,
            # The model's confidence says nothing about a person's own value.
            confidence=None if state == "edited" else offer.confidence,
            overrules=[gist(typed) for typed in self.workbooks.typed.get(item.subject, ())],
        )

    def _update(self, subjects: Iterable[Subject]) -> None:
        for subject in subjects:
            verdict = self.verdict(subject)
            for position in self._items.get(subject, ()):
                suggestion, standing = self.run.items[position].suggestion, UNREVIEWED
                if verdict.dispute:
                    standing = ("disputed", verdict.dispute)
                elif verdict.chosen and verdict.chosen.old == suggestion.old:
                    standing = (verdict.chosen.state, verdict.chosen.value)
                elif suggestion.value in verdict.rejected:
                    standing = ("rejected", "")
                self.counts[self.standings[position][0]] -= 1
                self.counts[standing[0]] += 1
                self.standings[position] = standing


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # an account without a name, as in a container
        return ""
