"""Reviewing what `tag` or `adapt` gave each picture: its one class, or with `--multi` each term by itself."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

from museumtag.adapt.cells import GivenTag, joint_state, least_confidence, tag_cells
from museumtag.adapt.listing import FILE, JOINER, TagLine, read_tags
from museumtag.adapt.xmp import Naming, write_sidecars
from museumtag.catalog.changes import State
from museumtag.catalog.decisions import Decision, Outcome, Subject
from museumtag.catalog.values import is_placeholder, value_key
from museumtag.catalog.values.lists import split
from museumtag.files import write_listing
from museumtag.review.items import OWN, Conflict, Evidence, Fractions, Item, Offer, Stage
from museumtag.review.kinds.base import PictureReview, ReviewKind
from museumtag.review.sources import RunSources
from museumtag.review.spelling import ColumnTerms
from museumtag.runs import Run
lazy from museumtag.review.applied import Applied

_NEAR_MISS = 0.15  # the least confidence at which a term that was not given is put up for review


class TagReview(PictureReview):
    """With `--multi`, a subject's `part` is its term."""

    stages = (
        Stage("tagged", "Tagged pictures", "Look them over term by term, and untick what is wrong.", "grid"),
        Stage("unsure", "Unsure", "These go in only if you tick and accept them.", "grid"),
        OWN,
    )
    reads_copies = True

    def __init__(self, run: RunSources) -> None:
        super().__init__(run)
        self.multi = bool(run.options.get("multi"))
        self.column = str(run.options.get("column") or "Tags")
        self.words = {**ReviewKind.words, "value": "Tag", "add": "Add a tag" if self.multi else ""}
        self._split: dict[str, Sequence[str]] = {}  # the terms that a picture's last whole decision stood for

    def read_items(self) -> Iterator[Item]:
        for line in read_tags(self.run.folder / FILE):
            if line.image not in self.run.pictures:
                self._lose(line.image, JOINER.join(term for term, _ in line.tags))
                continue
            given, record = dict(line.tags), self.run.owners.get(line.image)
            terms = {line.label: line.confidence}
            if self.multi:
                near = {term: sure for term, sure in line.alternatives if sure >= _NEAR_MISS}
                terms = (given or terms) | {term: sure for term, sure in near.items() if term not in given}
            for term, sure in terms.items():
                stage = "tagged" if term in given else "unsure"
                subject, what = Subject(line.image, part=term * self.multi), (term, sure if term else None)
                yield Item(
                    subject, record, *what, stage, stage.capitalize(), term in given, image=line.image, line=line
                )

    def unlisted(self, decision: Decision) -> Item | None:
        if decision.id not in self.run.pictures:
            return None
        what = decision.part or decision.value, None, OWN.name, "Earlier run" if decision.seen else "Added"
        return Item(decision.subject, self.run.owners.get(decision.id), *what, image=decision.id)

    def evidence(self, item: Item) -> Evidence:
        line: TagLine | None = item.line
        if line is None:
            return Evidence()
        return Evidence(line.reason * (not item.confident), alternatives=() if self.multi else line.alternatives)

    def addition(self, beside: Item, value: str, box: Fractions | None) -> Decision:
        if not self.multi:
            return super().addition(beside, value, box)
        return replace(self.offer(beside), part=value, state="edited", seen="", value=value, confidence=None)

    @cached_property
    def offers(self) -> Mapping[tuple[int, str], Offer]:
        collection = self.run.collection
        if collection is None or not self.run.unchanged:
            return {}  # what the cells held at the time is not known
        column = collection.catalog.find(self.column)
        name, cells = (column.name, column.cells) if column else (self.column, [""] * len(collection.catalog))
        open_rows = (record for record in self._on_row if self.multi or not cells[record])
        offers = {(record, name): Offer("", cells[record], False) for record in open_rows}
        given = _by_picture(self.offer(item) for item in self.items if item.confident)
        for cell in tag_cells(collection, name, given, self.multi):
            if cell.value:
                offers[cell.record, name] = Offer(cell.value, cell.old, True, least_confidence(cell.tags))
        return offers

    def from_cell(self, record: int | None, decision: Decision) -> Iterator[Decision]:
        """A cell stands for those of its row's pictures whose tags it holds."""
        items = self._on_row.get(record, []) if record is not None else []

        def on(item: Item, part: str, state: Outcome, seen: str, value: str = "") -> Decision:
            confidence = None if state == "edited" else item.confidence
            moved = replace(decision, id=item.image, mark="", column="", old="", source=self.source, sheet=self.sheet)
            return self.witnessed(
                replace(moved, part=part, state=state, seen=seen, value=value, confidence=confidence), item
            )

        if not self.multi:
            held = [item for item in items if item.confident and item.value == decision.seen]
            yield from (on(item, "", decision.state, decision.seen, decision.value) for item in held or items[:1])
            return
        before, written, after = (self._listed(text) for text in (decision.old, decision.seen, decision.value))
        for item in items:
            term, key = item.value, value_key(item.value)
            if not item.confident or key not in written or key in before:
                continue
            if decision.state == "unclear":
                yield on(item, term, "unclear", term, decision.value)
            else:
                yield on(item, term, "accepted", term, term) if key in after else on(item, term, "rejected", term)
        for key, term in (before | after).items() if items and decision.chooses else ():
            if key not in after and not is_placeholder(term):
                yield on(items[0], term, "unclear", term, f"removes “{term}”, which only the catalogue itself can lose")
            elif key not in written and key not in before:
                yield on(items[0], term, "edited", "", term)

    def apply(self, applied: Applied) -> None:
        if (collection := self.run.collection) is None:
            return
        latest = {self.run.owners.get(each.id): each for each in sorted(applied.chosen, key=lambda each: each.date)}
        for cell in tag_cells(collection, self.column, _by_picture(applied.chosen), self.multi):
            record, state, confidence = cell.record, joint_state(cell.tags), least_confidence(cell.tags)
            if not cell.dispute:
                source = latest.get(record, applied.chosen[0])
                whole = replace(source, column=cell.column, state=state, value=cell.value, old=cell.old)
                applied.put(record, replace(whole, confidence=confidence), may_add_column=True)
            elif any(tag.state != "unreviewed" for tag in cell.tags):
                where = collection.ids[record], collection.catalog.rows[record], cell.column
                rivals = JOINER.join(tag.term for tag in cell.tags)
                applied.conflicts.append(Conflict(*where, rivals, cell.old, cell.dispute))

    def export(self, out: Run, applied: Applied) -> dict[str, str]:
        given, latest = _by_picture(applied.chosen), {each.id: each for each in applied.chosen}
        lines = []
        for name, tags in sorted(given.items()):
            label, last = JOINER.join(dict.fromkeys(tag.term for tag in tags)), latest[name]
            lines.append((name, label, least_confidence(tags), joint_state(tags), last.model, last.date[:10]))
        write_listing(out.output(FILE), ("image", "label", "confidence", "state", "model", "date"), lines)
        files = {FILE: "one line a picture"}
        tagged = {self.run.pictures[name]: tags for name, tags in given.items()}
        naming: Naming = self.run.options.get("xmp_names") or "full"
        if self.run.options.get("xmp") and write_sidecars(out.output, tagged, self.run.model, naming):
            files["xmp"] = "the tags as XMP sidecars"
        return files

    def _upgraded(self, stored: Decision) -> Iterator[Decision]:
        if bool(stored.part) == self.multi:
            yield stored
        elif self.multi:  # 0.1.0, like a run without --multi, decided on a picture's tags together
            seen, kept = ([term for term in text.split(JOINER) if term] for text in (stored.seen, stored.value))
            for term in dict.fromkeys((*self._split.get(stored.id, ()), *seen, *kept)):
                one = replace(stored, part=term, seen=term, value="")
                if stored.chooses and term in kept:
                    yield (
                        replace(one, state="accepted", value=term)
                        if term in seen
                        else replace(one, seen="", value=term)
                    )
                else:
                    is_refused = term in seen and stored.state != "unreviewed"
                    yield replace(one, state="rejected" if is_refused else "unreviewed")
            self._split[stored.id] = [*seen, *kept] if stored.chooses else ()

    def _read_terms(self, column: str) -> ColumnTerms:
        known = (*self.run.facts.get("classes", ()), *(item.value for item in self.items))
        return ColumnTerms(self.run, self.column, known, is_list=False)

    def _listed(self, cell: str) -> dict[str, str]:
        """A cell's terms by their keys."""
        parts = (term for part in split(cell, JOINER.strip()) for term in split(part, self._separator))
        return {value_key(term): term for term in parts}

    @cached_property
    def _separator(self) -> str:
        return ColumnTerms(self.run, self.column).separator or JOINER.strip()

    @cached_property
    def _on_row(self) -> dict[int, list[Item]]:
        on_picture = defaultdict(list)
        for item in self.items:
            on_picture[item.image].append(item)
        views = enumerate(self.run.collection.pictures if self.run.collection else ())
        rows = {
            record: [item for picture in pictures for item in on_picture[picture.name]] for record, pictures in views
        }
        return {record: items for record, items in rows.items() if items}


def _by_picture(decisions: Iterable[Decision]) -> dict[str, list[GivenTag]]:
    given = defaultdict(list)
    for decision in decisions:
        given[decision.id].append(GivenTag(decision.value, decision.confidence, cast(State, decision.state)))
    return given
