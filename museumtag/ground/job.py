"""Boxing the phrases of descriptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.boxes import SURE, Box, Boxed, Described, Phrase, Size
from museumtag.ground.engines.base import Candidate, Engine, Request
from museumtag.ground.engines.presence import PRESENT
from museumtag.ground.engines.regions import Regions
from museumtag.ground.pipeline import Case, box_pictures
from museumtag.ground.subjects import with_subjects
from museumtag.models.backbone import Backbone
from museumtag.terms.thesaurus import Thesaurus, load_thesaurus

_NEARLY_AS_GOOD = 0.4  # of the best box's score
_MOST_ABSENT_CLASSES = 20
_MEASURED_BACKBONE = "siglip2"


@dataclass(frozen=True)
class Grounding:
    pictures: list[Boxed]
    without_phrases: int  # pictures whose text names nothing that could be seen, and that show no sure subject

    def phrases(self, found: bool) -> int:
        """How many phrases have a box that is `found`, or else how many have none."""
        every = sum(len({box.phrase for box in each.boxes}) for each in self.pictures)
        seen = sum(len({box.phrase for box in each.found}) for each in self.pictures)
        return seen if found else every - seen

    def counts(self) -> dict[str, int]:
        boxes = [box for each in self.pictures for box in each.boxes]
        return {
            "pictures": len(self.pictures),
            "pictures_without_phrases": self.without_phrases,
            "phrases_found": self.phrases(found=True),
            "phrases_unsure": self.phrases(found=False),
            "boxes_sure": sum(box.sure for box in boxes),
            "boxes_to_review": sum(not box.sure for box in boxes),
        }


def ground(
    described: Sequence[Described],
    engine: Engine,
    backbone: Backbone,
    min_confidence: float = SURE,
    thesaurus: Thesaurus | None = None,
) -> Grounding:
    """Box every phrase. The engine says where; the backbone says whether it is there at all."""
    if not is_measured(engine, backbone):
        progress.note(
            f"Confidence has been measured only for the regions engine with the {_MEASURED_BACKBONE} backbone. "
            "Here it is a guess, so look at the sure boxes too."
        )
    described = with_subjects(described, backbone, thesaurus or load_thesaurus())
    silent = sum(not each.phrases for each in described)
    pictures = box_pictures(described, engine, backbone, partial(box_phrases, engine), "Boxing the phrases")
    if not pictures and silent < len(described):
        raise MuseumtagError("No picture could be read. Check that the files open in a picture viewer.")

    def judged(box: Box) -> Box:
        return replace(box, sure=box.found and (box.confidence or 0) >= min_confidence)

    return Grounding([replace(each, boxes=tuple(map(judged, each.boxes))) for each in pictures], silent)


def is_measured(engine: Engine, backbone: Backbone) -> bool:
    """Whether the confidences have been compared with true boxes: ours, or those that the engine learned from."""
    return isinstance(engine, Regions) and (backbone.name == _MEASURED_BACKBONE or engine.saved is not None)


def box_phrases(engine: Engine, cases: list[Case]) -> list[list[Box]]:
    requests = [case.request if case.described.text else _likeliest_classes(case.request) for case in cases]
    boxes = []
    for case, request, answer in zip(cases, requests, engine.propose(requests)):
        phrases = zip(request.phrases, answer, request.likeness.presence().tolist())
        boxes.append([box for phrase in phrases for box in _boxes(*phrase, case.size)])
    return boxes


def _likeliest_classes(request: Request) -> Request:
    """Most of a long list of classes is absent from any one picture, and not worth a line each."""
    presence = request.likeness.presence()
    most = int((presence > PRESENT).sum()) + _MOST_ABSENT_CLASSES
    places = sorted(presence.argsort(descending=True, stable=True)[:most].tolist())
    return replace(request, phrases=[request.phrases[at] for at in places], likeness=request.likeness.only(places))


def _boxes(phrase: Phrase, candidates: list[Candidate], presence: float, size: Size) -> Iterator[Box]:
    """As many as the text says; where it gives no number, those nearly as good as the best."""
    # An engine that was taught a phrase may know it better than the backbone does.
    is_present = max([presence, *(each.confidence for each in candidates[:1])]) > PRESENT
    for corners, score, confidence in candidates[: phrase.count or (None if is_present else 1)]:
        is_good = score >= _NEARLY_AS_GOOD * candidates[0].score
        if is_good or phrase.count:
            box = Box.from_corners(phrase.text, corners, size, score * presence, is_present and is_good)
            yield replace(box, confidence=round(confidence, 3))
