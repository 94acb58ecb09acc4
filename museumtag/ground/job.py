"""Boxing the phrases of descriptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.boxes import Box, Boxed, Described, Phrase, Size
from museumtag.ground.engines.base import Candidate, Engine, Request
from museumtag.ground.pipeline import box_pictures
from museumtag.models.backbone import Backbone

PRESENT = 0.5
_NEARLY_AS_GOOD = 0.4  # of the best box's score
_MOST_ABSENT_CLASSES = 20


@dataclass(frozen=True)
class Grounding:
    pictures: list[Boxed]
    without_phrases: int  # pictures whose text names nothing that could be seen

    def phrases(self, found: bool) -> int:
        """How many phrases have a box that is `found`, or else how many have none."""
        every = sum(len({box.phrase for box in each.boxes}) for each in self.pictures)
        sure = sum(len({box.phrase for box in each.found}) for each in self.pictures)
        return sure if found else every - sure


def ground(described: Sequence[Described], engine: Engine, backbone: Backbone) -> Grounding:
    """Box every phrase. The engine says where; the backbone says whether it is there at all."""
    silent = sum(not each.phrases for each in described)
    if silent:
        progress.note(f"The text of {silent:,} of {len(described):,} pictures names nothing that could be boxed.")
    if backbone.name != "siglip2":
        progress.note("What counts as found was set and measured with the siglip2 backbone only.")
    pictures = box_pictures(described, engine, backbone, partial(box_phrases, engine), "Boxing the phrases")
    if not pictures and silent < len(described):
        raise MuseumtagError("No picture could be read. Check that the files open in a picture viewer.")
    return Grounding(pictures, silent)


def box_phrases(engine: Engine, described: Described, request: Request, size: Size) -> list[Box]:
    presence = request.likeness.presence()
    places = list(range(len(request.phrases)))
    if not described.text:
        # Most of a long list of classes is absent from any one picture, and not worth a line each.
        most = int((presence > PRESENT).sum()) + _MOST_ABSENT_CLASSES
        places = sorted(presence.argsort(descending=True, stable=True)[:most].tolist())
        request = replace(
            request,
            phrases=[request.phrases[place] for place in places],
            are_people=[request.are_people[place] for place in places],
            likeness=request.likeness.only(places),
        )
    answers = zip(request.phrases, engine.propose(request), presence[places].tolist())
    return [box for phrase, candidates, chance in answers for box in _boxes(phrase, candidates, chance, size)]


def _boxes(phrase: Phrase, candidates: list[Candidate], presence: float, size: Size) -> Iterator[Box]:
    """As many as the text says; where it gives no number, those nearly as good as the best."""
    is_present = presence > PRESENT
    for corners, score in candidates[: phrase.count or (None if is_present else 1)]:
        is_good = score >= _NEARLY_AS_GOOD * candidates[0][1]
        if is_good or phrase.count:
            box = Box.from_corners(phrase.text, corners, size, score * presence, is_present and is_good)
            yield replace(box, sure=box.found)
