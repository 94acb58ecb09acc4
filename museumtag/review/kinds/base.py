"""What each kind of run has to provide in order to be reviewed and applied."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from museumtag.catalog.decisions import Decision, Outcome, Subject
from museumtag.catalog.verdicts import Verdict
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture
from museumtag.review.items import Conflict, Evidence, Fractions, Item, Offer, Stage, Standing
from museumtag.review.sources import RunSources, byte_count
from museumtag.review.spelling import ColumnTerms
lazy from museumtag.review.applied import Applied
lazy from museumtag.runs import Run

Verbs = Mapping[str, tuple[str, str]]  # for each state that may be chosen, its button and its past tense
VERBS: Verbs = {"accepted": ("Accept", "Accepted"), "edited": ("Edit", "Corrected"), "rejected": ("Reject", "Rejected")}
NOT_FOUND = "Its row has gone, or cannot be told from the others since the catalogue changed."


class ReviewKind(ABC):
    """A finished run, opened again. To add a kind, subclass this and name it in `review.opening.KINDS`."""

    stages: ClassVar[Sequence[Stage]]
    words: Mapping[str, str] = {"value": "Value", "figure": "likely to be right", "add": ""}
    states: ClassVar[Mapping[str, str]] = {
        "accepted": "accepted",
        "edited": "corrected",
        "rejected": "rejected",
        "disputed": "disputed",
    }
    needs_pictures: ClassVar = False
    has_boxes: ClassVar = False
    reads_copies = False  # whether the run writes a copy of the catalogue that people can type in
    writes_catalog: ClassVar = True

    def __init__(self, run: RunSources) -> None:
        self.run = run
        self.lost: list[Conflict] = []  # what the run wrote, but whose row or picture cannot be found any more
        self.source = next((str(run.options[name]) for name in self._source_options() if run.options.get(name)), "")
        self.sheet: str = run.options.get("sheet") or ""
        self._terms: dict[str, ColumnTerms] = {}

    @staticmethod
    def stand_in(run_folder: Path) -> Path | None:
        """A file to review in place of the run's own catalogue, unless another is named."""
        return None

    @cached_property
    def items(self) -> list[Item]:
        return list(self.read_items())

    @abstractmethod
    def read_items(self) -> Iterable[Item]:
        """From the run's listing."""

    @abstractmethod
    def adopt(self, stored: Decision) -> list[Decision]:
        """What a stored decision means today: nothing, if it is about another collection."""

    @abstractmethod
    def unlisted(self, decision: Decision) -> Item | None:
        """An item for a decision that the listing has no line for, so that it can be seen and withdrawn."""

    @abstractmethod
    def views(self, item: Item) -> Sequence[Picture]: ...

    @abstractmethod
    def is_hidden(self, subject: Subject) -> bool:
        """Whether it may be about an excluded row."""

    @abstractmethod
    def apply(self, applied: Applied) -> None:
        """Work out what `applied.chosen` changes in the catalogue."""

    def export(self, out: Run, applied: Applied) -> dict[str, str]:
        """Write the kind's own files, and say what each is for."""
        return {}

    def evidence(self, item: Item) -> Evidence:
        return Evidence()

    def verbs(self, item: Item) -> Verbs:
        return VERBS if item.value else {"edited": ("Type a value", "Typed")}

    def goes_out_unreviewed(self, item: Item, include_unreviewed: bool) -> bool:
        return include_unreviewed and item.confident

    @cached_property
    def offers(self) -> Mapping[tuple[int, str], Offer]:
        """By record and column, the cells of the run's copy in which what a person types is a decision."""
        return {}

    def from_cell(self, record: int | None, decision: Decision) -> Iterable[Decision]:
        """What a decision typed into a cell of the copy means."""
        return ()

    def terms(self, column: str) -> ColumnTerms:
        if column not in self._terms:
            self._terms[column] = self._read_terms(column)
        return self._terms[column]

    def offer(self, item: Item) -> Decision:
        """The item as it stands before anyone has looked at it."""
        subject, run = item.subject, self.run
        return Decision(
            *(subject.id, subject.mark, subject.column, "unreviewed", item.value, item.value, item.old),
            confidence=item.confidence,
            model=run.model,
            date=run.date,
            source=self.source,
            sheet=self.sheet,
            part=subject.part,
            asked=bool(item.question),
        )

    def witnessed(self, decision: Decision, item: Item) -> Decision:
        """The decision as it is stored."""
        return self.run.witnessed(decision, item.record, next(iter(self.views(item)), None))

    def decision(self, item: Item, state: Outcome, value: str = "", box: Fractions | None = None) -> Decision:
        """What to store when a person chooses `state`."""
        offer = self.offer(item)
        if state == "accepted" or (state == "edited" and value == item.value):
            return replace(offer, state="accepted")
        if state == "edited":  # the run's confidence says nothing about a person's own value
            return replace(offer, state=state, value=value, confidence=None)
        return replace(offer, state=state, value="")

    def addition(self, beside: Item, value: str, box: Fractions | None) -> Decision:
        """What to store when a person adds a tag or a box to the picture of `beside`."""
        raise MuseumtagError("Nothing can be added in this kind of run.")

    def standing(self, item: Item, verdict: Verdict) -> Standing:
        if verdict.dispute:
            return Standing("disputed", verdict.dispute.value)
        if verdict.chosen and self._is_about(verdict.chosen, item):
            return Standing(verdict.chosen.state, verdict.chosen.value)
        if verdict.rejects(item.value):
            return Standing("rejected")
        return Standing("skipped") if item.question and verdict.skipped is not None else Standing()

    def _is_about(self, chosen: Decision, item: Item) -> bool:
        return True

    def _read_terms(self, column: str) -> ColumnTerms:
        return ColumnTerms(self.run, column)

    def _source_options(self) -> Sequence[str]:
        return ("catalog",)

    def _is_from_here(self, stored: Decision, record: int | None, views: Sequence[Picture]) -> bool:
        """The folder may have served another sheet or catalogue whose identifiers are also 1, 2, 3. But the same one
        may have been moved or exported under a new name, and then its picture or caption shows that it is the same.
        """
        if (stored.source, stored.sheet) == (self.source, self.sheet):
            return True
        if not stored.picture and not stored.landmark:
            return (Path(stored.source).name, stored.sheet) == (Path(self.source).name, self.sheet)
        if any((picture.name, byte_count(picture)) == (stored.picture, stored.picture_bytes) for picture in views):
            return True
        return record is not None and self.run.index.has_landmark(record, stored.landmark)


class RowReview(ReviewKind):
    """A run whose suggestions are about rows of the catalogue."""

    def adopt(self, stored: Decision) -> list[Decision]:
        record = self.run.index.find((stored.id, stored.mark))
        if not self._is_from_here(stored, record, self._pictures(record)):
            return []
        if record is None or not stored.mark:
            return [stored]
        return [replace(stored, mark=self.run.index.key(record).mark)]  # its best mark may have changed

    def views(self, item: Item) -> Sequence[Picture]:
        return self._pictures(item.record)

    def is_hidden(self, subject: Subject) -> bool:
        return self.run.index.find(subject[:2]) is None and self.run.is_excluded(subject.id)

    def apply(self, applied: Applied) -> None:
        index = self.run.index
        for decision in applied.chosen:
            if decision.part:
                continue  # it is about the row's picture
            if (record := index.find((decision.id, decision.mark))) is not None:
                applied.put(record, decision)
            else:
                is_shared = not decision.mark and len(index.with_id(decision.id)) > 1
                reason = "Several rows now have this identifier." if is_shared else NOT_FOUND
                applied.conflicts.append(Conflict(decision.id, 0, decision.column, decision.value, "", reason))

    def _pictures(self, record: int | None) -> Sequence[Picture]:
        return () if record is None or self.run.collection is None else self.run.collection.pictures[record]

    def _unlisted_cell(self, decision: Decision) -> Item | None:
        record, column = self.run.index.find((decision.id, decision.mark)), self.run.catalog.find(decision.column)
        if record is None or column is None or column.cells[record].strip() != decision.old.strip():
            return None
        what = decision.seen or decision.value, decision.confidence, "own", "Earlier run"
        return Item(decision.subject, record, *what, column=decision.column, old=decision.old)


class PictureReview(ReviewKind):
    """A run whose suggestions are about pictures, with or without a catalogue."""

    needs_pictures = True

    def adopt(self, stored: Decision) -> list[Decision]:
        picture = self.run.pictures.get(stored.id)
        return list(self._upgraded(stored)) if self._is_from_here(stored, None, [picture] if picture else []) else []

    def views(self, item: Item) -> Sequence[Picture]:
        return (self.run.pictures[item.image],)

    def is_hidden(self, subject: Subject) -> bool:
        return subject.id not in self.run.pictures and self.run.is_excluded("")

    @abstractmethod
    def _upgraded(self, stored: Decision) -> Iterator[Decision]:
        """The decision in the form that this run uses."""

    def _source_options(self) -> Sequence[str]:
        return "images", "image", "catalog"

    def _lose(self, image: str, value: str) -> None:
        if not self.is_hidden(Subject(image)):
            self.lost.append(Conflict(image, 0, "", value, "", "Its picture has gone."))
