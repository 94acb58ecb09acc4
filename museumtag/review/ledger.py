"""What did the person decide? A rerun, the review page and `apply` all ask here."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from museumtag import progress
from museumtag.catalog.decisions import Decision, DecisionLog, Subject
from museumtag.catalog.verdicts import Verdict, weigh
from museumtag.review.items import Conflict
from museumtag.review.kinds.base import ReviewKind
from museumtag.review.typed.files import TypedFiles


class Ledger:
    """The decisions that are stored in a run folder, together with those typed into its files."""

    def __init__(self, kind: ReviewKind) -> None:
        self.kind = kind
        self.log = DecisionLog(kind.run.folder, kind.adopt)
        self.typed = TypedFiles(kind, self.log.files_taken)
        self.catch_up()
        if foreign := self.log.foreign - set(self.log.standing):
            progress.note(
                f"{len(foreign):,} decisions in {self.log.path} are not used: they were made on another catalogue, "
                "sheet or folder of pictures."
            )

    def catch_up(self) -> set[Subject]:
        """Take in what was decided meanwhile, by another program or in a file. Return the subjects concerned."""
        return self.log.catch_up() | self.typed.catch_up()

    def subjects(self) -> list[Subject]:
        """Everything that a person has decided on, in this run or an earlier one in the same folder."""
        return list(self.log.standing | self.typed.decisions)

    def verdict(self, subject: Subject) -> Verdict:
        return weigh(self.log, subject, self.typed.decisions.get(subject, ()))

    def verdicts(self) -> Iterator[tuple[Subject, Verdict]]:
        return ((subject, self.verdict(subject)) for subject in self.subjects())

    def left_out(self) -> list[Conflict]:
        """What was typed but cannot be used, and each dispute."""
        conflicts = self.typed.left_out()
        for subject, verdict in self.verdicts():
            if (dispute := verdict.dispute) and not self.kind.is_hidden(subject):
                reason = f"{dispute.value[:1].upper()}{dispute.value[1:]}. Settle it there or in `museumtag review`."
                conflicts.append(Conflict(subject.id, dispute.row, subject.column, "", "", reason))
        return conflicts

    def store_typed(self) -> None:
        """Make lasting what was typed into files, before a rerun replaces them."""
        with self.log.held():
            self.catch_up()
            typed = [each for held in self.typed.decisions.values() for each in held if not self.log.has_taken(each)]
            subjects = dict.fromkeys(each.subject for each in typed)
            outcome = [each for subject in subjects for each in self.verdict(subject).decisions()]
            skipped = self._passed_over() if typed or self.log.recent else []
            if self.typed.hashes or self.log.recent:
                self.log.append_taken([*outcome, *skipped], typed, self.typed.hashes)

    def _passed_over(self) -> list[Decision]:
        """The questions that she left blank in a round in which she answered others."""
        kind = self.kind
        questions = [item for item in kind.items if item.question]
        blank = [item for item in questions if kind.standing(item, self.verdict(item.subject)).state == "unreviewed"]
        if len(blank) == len(questions):
            return []
        date = datetime.now().astimezone().isoformat(timespec="seconds")
        return [replace(kind.witnessed(kind.decision(item, "skipped"), item), date=date) for item in blank]
