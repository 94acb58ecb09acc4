"""Reviewing what `audit` suspects. Only a person may replace a known cell, so nothing here is ever confident."""

from collections.abc import Iterator
from dataclasses import replace

from museumtag.catalog.decisions import Decision, Outcome, Subject
from museumtag.files import write_listing
from museumtag.fill.listings import SUSPICIONS, SuspectLine, read_lines
from museumtag.review.items import OWN, Conflict, Evidence, Fractions, Item, Stage
from museumtag.review.kinds.base import NOT_FOUND, ReviewKind, RowReview, Verbs
from museumtag.runs import Run
lazy from museumtag.review.applied import Applied

PICTURES_TO_FIX = "pictures_to_fix.csv"
_ABOUT_PICTURES = ("picture", "duplicate")
_KEEP: Verbs = {"edited": ("Edit", "Corrected"), "rejected": ("Keep", "Kept")}
_CONFIRM: Verbs = {"accepted": ("Confirm", "Confirmed"), "rejected": ("Dismiss", "Dismissed")}


class AuditReview(RowReview):
    stages = (
        Stage("values", "Doubtful values", "The most doubtful come first. A cell changes only if you say so."),
        Stage("pictures", "Doubtful pictures", "Those that you confirm are listed for you to put right."),
        OWN,
    )
    words = {**ReviewKind.words, "figure": "likely to be a mistake"}  # noqa: RUF012
    states = {**ReviewKind.states, "accepted": "changed", "rejected": "kept"}  # noqa: RUF012

    def read_items(self) -> Iterator[Item]:
        run = self.run
        for line in read_lines(run.folder / SuspectLine.FILE, SuspectLine):
            record, status = run.record_of(line.row, line.id), SUSPICIONS.get(line.kind, line.kind)
            if record is None:
                if not run.is_excluded(line.id):
                    self.lost.append(Conflict(line.id, 0, line.column, "", "", NOT_FOUND))
            elif line.kind in _ABOUT_PICTURES:
                subject = Subject(*run.index.key(record), part=line.kind)
                yield Item(subject, record, "", line.confidence, "pictures", status, heading=status, line=line)
            else:
                subject, what = Subject(*run.index.key(record), line.column), (line.value, line.confidence)
                yield Item(subject, record, *what, "values", status, False, line.column, line.current, line=line)

    def adopt(self, stored: Decision) -> list[Decision]:
        if stored.column in (f"({kind})" for kind in _ABOUT_PICTURES):  # as 0.1.0 stored it
            stored = replace(stored, column="", part=stored.column.strip("()"))
        return super().adopt(stored)

    def unlisted(self, decision: Decision) -> Item | None:
        if not decision.part:
            return self._unlisted_cell(decision)
        if (record := self.run.index.find((decision.id, decision.mark))) is None:
            return None
        return Item(decision.subject, record, "", None, OWN.name, "Earlier run", heading=SUSPICIONS[decision.part])

    def evidence(self, item: Item) -> Evidence:
        if (line := item.line) is None:
            return Evidence()
        # The card's one figure is the chance of a mistake. The cell's own value is what Keep is for.
        others = [] if item.subject.part else [each for each in line.alternatives if each[0] != line.current]
        twin = line.lookalikes[0] if line.kind == "duplicate" and line.lookalikes else None
        return Evidence(line.reason, alternatives=others, lookalikes=line.lookalikes, twin=twin)

    def verbs(self, item: Item) -> Verbs:
        if item.subject.part:
            return _CONFIRM
        return {"accepted": ("Change", "Changed"), **_KEEP} if item.value else _KEEP

    def decision(self, item: Item, state: Outcome, value: str = "", box: Fractions | None = None) -> Decision:
        keeps = state == "edited" and value == item.old
        return super().decision(item, "rejected" if keeps else state, value)

    def export(self, out: Run, applied: Applied) -> dict[str, str]:
        confirmed = [(each.id, each.row, each.part, each.picture) for each in applied.chosen if each.part]
        write_listing(out.output(PICTURES_TO_FIX), ("id", "row", "kind", "picture"), confirmed)
        return {PICTURES_TO_FIX: "misplaced and duplicate pictures that you confirmed"}

    def _is_about(self, chosen: Decision, item: Item) -> bool:
        return chosen.old == item.old
