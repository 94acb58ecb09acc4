"""Reviewing and mending the boxes that `ground` drew."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from museumtag.catalog.decisions import Decision, Outcome, Subject
from museumtag.catalog.verdicts import Verdict
from museumtag.errors import MuseumtagError
from museumtag.files import write_listing
from museumtag.ground.boxes import Box, Size
from museumtag.ground.coco import COCO_FILE, read_boxes, write_coco
from museumtag.ground.drawings import write_crops, write_drawings
from museumtag.ground.iiif import write_annotations
from museumtag.ground.listing import LISTING, BoxLine, read_box_lines
from museumtag.review.items import OWN, Fractions, Item, Stage, Standing
from museumtag.review.kinds.base import VERBS, PictureReview, ReviewKind, Verbs
from museumtag.review.pictures import picture_size
from museumtag.review.spelling import ColumnTerms
from museumtag.runs import Run
lazy from museumtag.review.applied import Applied

_SAME_BOX = 0.7  # the share of their joint area that two boxes have in common
_COLUMNS = ("image", "phrase", "x", "y", "width", "height", "score", "state", "model", "date", "confidence")


class BoxReview(PictureReview):
    """A subject names a box as it first was, by its phrase and place. Its decision says where it is now."""

    stages = (
        Stage("sure", "Sure boxes", "These are exported unless you reject them. Look them over by phrase.", "grid"),
        Stage("unsure", "Other boxes", "These wait for you. Accept, move or reject them, or draw your own."),
        Stage("bare", "Pictures without a box", "Nothing was found on these. You can draw your own."),
        OWN,
    )
    words = {**ReviewKind.words, "value": "Phrase", "add": "Add a box"}  # noqa: RUF012
    states = {**ReviewKind.states, "none": "done without a box"}  # noqa: RUF012
    has_boxes = True
    writes_catalog = False

    def read_items(self) -> Iterator[Item]:
        # A picture that several rows share has its boxes listed for each.
        for subject, line in {_subject(line.image, line.box): line for line in self._lines}.items():
            box = line.box
            if line.image not in self.run.pictures:
                self._lose(line.image, box.phrase * box.sure)
                continue
            stage = "sure" if box.sure else "unsure"
            status = "Sure" if box.sure and box.confidence is not None else box.status.capitalize()
            place = _fractions(_place(box), self._size(line.image))
            what = box.phrase, box.confidence, stage, status, box.sure
            yield Item(subject, self.run.owners.get(line.image), *what, image=line.image, box=place, line=line)
        boxed = {line.image for line in self._lines}
        exported = self.run.folder / COCO_FILE  # it names every picture that was looked at
        for image, _, _ in read_boxes(exported) if exported.exists() else ():
            if image not in boxed and image in self.run.pictures:
                record = self.run.owners.get(image)
                yield Item(Subject(image), record, "", None, "bare", "No box", image=image, heading="No box was found")

    def verbs(self, item: Item) -> Verbs:
        return {**VERBS, "edited": ("Rename", "Corrected")} if item.box else {"none": ("Done", "Done")}

    def unlisted(self, decision: Decision) -> Item | None:
        if decision.id not in self.run.pictures or not decision.box:
            return None
        what = decision.value, None, OWN.name, "Earlier run" if decision.seen else "Added"
        box = _fractions(decision.box, decision.size)
        return Item(decision.subject, self.run.owners.get(decision.id), *what, image=decision.id, box=box)

    def offer(self, item: Item) -> Decision:
        size = self._size(item.image)
        return replace(super().offer(item), box=_pixels(item.box, size) if item.box else (), size=size)

    def decision(self, item: Item, state: Outcome, value: str = "", box: Fractions | None = None) -> Decision:
        decision = super().decision(item, state, value)
        if state == "edited" and box and (moved := _pixels(box, decision.size)) != decision.box:
            return replace(decision, state="edited", value=value, box=moved, confidence=None)
        return decision

    def addition(self, beside: Item, value: str, box: Fractions | None) -> Decision:
        if box is None:
            raise MuseumtagError("Draw the box first.")
        offer = self.offer(beside)
        drawn = Box(value, *_pixels(box, offer.size))
        added = replace(offer, column=value, part=_subject(offer.id, drawn).part, box=_place(drawn))
        return replace(added, state="edited", seen="", value=value, confidence=None)

    def standing(self, item: Item, verdict: Verdict) -> Standing:
        standing = super().standing(item, verdict)
        if (chosen := verdict.chosen) and item.box and _pixels(item.box, chosen.size) != tuple(chosen.box):
            return standing._replace(box=_fractions(chosen.box, chosen.size))
        return standing

    def goes_out_unreviewed(self, item: Item, include_unreviewed: bool) -> bool:
        """A sure box is exported by the run itself. Runs of 0.1.0 did not measure how sure they were."""
        return item.confident and (include_unreviewed or item.confidence is not None)

    def apply(self, applied: Applied) -> None:
        applied.chosen = self.distinct(applied.chosen, applied.rejected)

    def distinct(self, chosen: Iterable[Decision], rejected: Iterable[Decision]) -> list[Decision]:
        """Of boxes that are nearly the same, as those of two runs are, the one last decided on counts."""
        refused, kept = self._by_picture(each for each in rejected if each.box), defaultdict[str, list[Box]](list)
        distinct = []
        for decision in sorted(chosen, key=lambda each: (each.chooses, each.date))[::-1]:
            box = self.present(decision).box
            rivals = kept[decision.id] + ([] if decision.chooses else refused[decision.id])
            if not any(_is_same(box, other) for other in rivals):
                kept[decision.id].append(box)
                distinct.append(decision)
        return sorted(distinct, key=lambda each: each.id)

    def export(self, out: Run, applied: Applied) -> dict[str, str]:
        run, lines = self.run, [self.present(decision) for decision in applied.chosen]
        listed = (
            (line.image, box.phrase, *_place(box), box.score, each.state, each.model, each.date[:10], box.confidence)
            for line, each in zip(lines, applied.chosen)
            for box in [line.box]
        )
        write_listing(out.output(LISTING), _COLUMNS, listed)
        # This file is made to be learned from, so an unreviewed box never enters it.
        accepted = self._by_picture(each for each in applied.chosen if each.chooses)
        write_coco(out.output(COCO_FILE), ((name, self._present_size(name), boxes) for name, boxes in accepted.items()))
        canvases = defaultdict[str, dict[str, None]](dict)
        for line in self._lines:
            canvases[line.image][line.canvas] = None
        on_canvases = any(line.canvas for line in self._lines)
        placed = [replace(line, canvas=canvas) for line in lines for canvas in canvases[line.image] or [""]]
        write_annotations(out, placed, on_canvases)
        files = {
            COCO_FILE: "the accepted boxes, which `finetune ground --boxes` learns from",
            LISTING: "one line a box",
            "annotations.json": "the boxes as IIIF annotations",
        }
        for option, folder, write in (("draw", "drawn", write_drawings), ("crops", "crops", write_crops)):
            if run.options.get(option) and lines:
                write(out, lines, run.pictures)
                files[folder] = "the boxes, drawn on their pictures" if option == "draw" else "the boxes, cut out"
        return files

    def _upgraded(self, stored: Decision) -> Iterator[Decision]:
        if stored.mark:  # 0.1.0 kept the box there, and not the picture's size
            box = [float(edge) for edge in stored.mark.split()]
            stored = replace(stored, mark="", part=stored.mark, box=box, size=self._size(stored.id))
        if stored.size:  # or else it is about a tag
            yield stored

    def _read_terms(self, column: str) -> ColumnTerms:
        return ColumnTerms(self.run, "", (item.value for item in self.items), is_list=False)

    def present(self, decision: Decision) -> BoxLine:
        """The box on the picture as that is today."""
        line = self._listed.get(decision.subject)
        size = self._present_size(decision.id, (decision.size[0], decision.size[1]))
        place = _pixels(_fractions(decision.box, decision.size), size)
        box = Box(decision.value or decision.seen, *place, decision.confidence or 1, sure=True)
        if line and decision.state != "edited":
            box = replace(box, score=line.box.score, confidence=line.box.confidence)
        return BoxLine(decision.id, size, box)

    def _by_picture(self, decisions: Iterable[Decision]) -> defaultdict[str, list[Box]]:
        boxes = defaultdict(list)
        for decision in decisions:
            boxes[decision.id].append(self.present(decision).box)
        return boxes

    def _size(self, image: str) -> Size:
        """As it was in the run."""
        return self._sizes.get(image) or self._present_size(image)

    def _present_size(self, image: str, last_known: Size = (1, 1)) -> Size:
        picture = self.run.pictures.get(image)
        return (picture_size(picture) if picture else None) or self._sizes.get(image) or last_known

    @cached_property
    def _lines(self) -> list[BoxLine]:
        try:
            return list(read_box_lines(self.run.folder / LISTING))
        except KeyError, ValueError:
            raise MuseumtagError(
                f"{self.run.folder / LISTING} is no longer as the run wrote it. "
                "Run the command again with --overwrite, which keeps your review decisions."
            ) from None

    @cached_property
    def _listed(self) -> dict[Subject, BoxLine]:
        return {item.subject: item.line for item in self.items if item.line}

    @cached_property
    def _sizes(self) -> dict[str, Size]:
        return {line.image: line.size for line in self._lines if all(line.size)}


def _subject(image: str, box: Box) -> Subject:
    return Subject(image, "", box.phrase, " ".join(f"{edge:g}" for edge in _place(box)))


def _place(box: Box) -> tuple[float, float, float, float]:
    return box.x, box.y, box.width, box.height


def _fractions(pixels: Iterable[float], size: Iterable[int]) -> Fractions:
    return tuple(edge / side for edge, side in zip(pixels, tuple(size) * 2))


def _pixels(fractions: Fractions, size: Iterable[int]) -> tuple[float, float, float, float]:
    x, y, width, height = (round(edge * side, 1) for edge, side in zip(fractions, tuple(size) * 2))
    return x, y, width, height


def _is_same(one: Box, other: Box) -> bool:
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    common = max(across, 0) * max(down, 0)
    joint = one.width * one.height + other.width * other.height - common
    return one.phrase == other.phrase and common > _SAME_BOX * joint
