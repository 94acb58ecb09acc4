"""Reviewing the cells that `fill` suggested, and answering its questions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from museumtag.catalog.decisions import Decision, Subject
from museumtag.catalog.table import loosely
from museumtag.fill.drafts import DRAFT
from museumtag.fill.listings import ANSWERS, KNOWN_CELLS, QuestionLine, SuggestionLine, read_lines
from museumtag.review.items import OWN, Conflict, Evidence, Item, Offer, Stage
from museumtag.review.kinds.base import NOT_FOUND, VERBS, ReviewKind, RowReview, Verbs
from museumtag.review.typed.answers import question_lines, row_number

_BASES = {
    KNOWN_CELLS: "Vouched for by known cells that are like this one.",
    ANSWERS: "Vouched for by your answers on a random sample of such blanks.",
}
_STAGES = {"filled": "written", "suggested": "suggested", "answered": "answered"}
_NONE: Verbs = {"none": ("Does not apply", "Does not apply")}


class CellReview(RowReview):
    stages: ClassVar[Sequence[Stage]] = (
        Stage("questions", "Questions", "Start here. These answers teach museumtag most, and let it fill more cells."),
        Stage("written", "Written cells", "Look them over value by value, and untick what is wrong.", "grid"),
        Stage("suggested", "Suggestions", "Nothing vouches for these, so they go in only if you accept them."),
        Stage("answered", "Your earlier answers", "These are in the filled copy. You can still change them."),
        OWN,
    )
    states = {**ReviewKind.states, "none": "do not apply", "skipped": "skipped"}  # noqa: RUF012
    reads_copies = True

    def read_listing(self) -> list[SuggestionLine]:
        return read_lines(self.run.folder / SuggestionLine.FILE, SuggestionLine)

    def read_items(self) -> Iterator[Item]:
        run, lines = self.run, self.read_listing()
        records = [run.record_of(line.row, line.id) for line in lines]
        claims = Counter(zip(records, (line.column for line in lines)))
        questions = self._questions
        ranks = {cell: rank for rank, cell in enumerate(questions)}
        names = {name: loosely(name) for name in {line.column for line in lines}}
        # The questions lead, most useful first.
        placed = sorted(
            zip(lines, records), key=lambda pair: ranks.get((pair[0].row, names[pair[0].column]), len(ranks))
        )
        for line, record in placed:
            is_written = line.status == "filled"
            if record is None or claims[record, line.column] > 1:  # rows that shared an identifier are now one
                if not run.is_excluded(line.id):
                    self.lost.append(Conflict(line.id, 0, line.column, line.value * is_written, "", NOT_FOUND))
                continue
            why = questions.get((line.row, names[line.column]), "")
            yield Item(
                Subject(*run.index.key(record), line.column),
                record,
                line.value,
                line.confidence if line.value and line.status != "answered" else None,
                "questions" if why else _STAGES[line.status],
                _STAGES[line.status].capitalize(),
                is_written,
                line.column,
                line.old,
                question=why,
                line=line,
            )

    def unlisted(self, decision: Decision) -> Item | None:
        return None if decision.part else self._unlisted_cell(decision)

    def evidence(self, item: Item) -> Evidence:
        if (line := item.line) is None:
            return Evidence()
        basis = _BASES.get(line.basis, "") if item.confident else ""
        return Evidence(line.reason, basis, line.quote, line.support, line.alternatives, line.lookalikes)

    def verbs(self, item: Item) -> Verbs:
        if not item.question:
            return {**super().verbs(item), **_NONE}
        judging = {**VERBS, "rejected": ("Wrong", "Wrong")} if item.value else super().verbs(item)
        return {**judging, **_NONE, "skipped": ("Skip", "Skipped")}

    @cached_property
    def offers(self) -> Mapping[tuple[int, str], Offer]:
        return {
            (item.record, item.column): Offer(item.value, item.old, _is_in_copy(item.line), item.confidence)
            for item in self.items
            if item.line and item.record is not None
        }

    def from_cell(self, record: int | None, decision: Decision) -> Iterable[Decision]:
        decision = replace(decision, source=self.source, sheet=self.sheet)
        if record is not None:
            identifier, mark = self.run.index.key(record)
            return [self.run.witnessed(replace(decision, id=identifier, mark=mark), record)]
        # It is kept for the day when its row comes back, and must not fall to another row meanwhile.
        is_free = decision.id and self.run.index.find((decision.id, "")) is None
        return [decision if is_free else replace(decision, mark=f"row {decision.row} of {decision.reviewer}")]

    def _is_about(self, chosen: Decision, item: Item) -> bool:
        return chosen.old.strip() in ("", item.old.strip())

    @cached_property
    def _questions(self) -> dict[tuple[int, str], str]:
        path = self.run.folder / QuestionLine.FILE
        lines = question_lines(path) if path.exists() else ()
        return {(row_number(line["row"]), loosely(line["column"])): line.get("why") or "A question." for line in lines}


def _is_in_copy(line: SuggestionLine) -> bool:
    return (line.status != "suggested" or line.reason == DRAFT) and bool(line.value)
