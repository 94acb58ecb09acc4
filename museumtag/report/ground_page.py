"""The pages of `ground` and `finetune ground`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from museumtag.ground.boxes import Box, Boxed
from museumtag.report.page import write_page
from museumtag.report.thumbnails import write_thumbnails
from museumtag.runs import Run

_SIDE = 640


def write_boxes_page(run: Run, template: str, title: str, pictures: Sequence[Boxed], **context: Any) -> None:
    addresses = write_thumbnails(run.folder, (each.described.picture for each in pictures), side=_SIDE)
    cards = [_card(each, addresses.get(each.described.picture)) for each in pictures]
    context["facts"] = {**context["facts"], "Date": f"{run.started:%Y-%m-%d %H:%M}"}
    write_page(run.output("report.html"), template, title, data=cards, **context)


def _card(boxed: Boxed, address: str | None) -> dict[str, Any]:
    described = boxed.described
    names = list(dict.fromkeys(box.phrase for box in boxed.boxes))
    # The text in pieces, each with its phrase's number if it has one: a browser counts characters differently.
    marks = {span: names.index(each.text) for each in described.phrases if each.text in names for span in each.spans}
    cuts = sorted({0, len(described.text), *(edge for span in marks for edge in span)})
    return {
        "url": address,
        "name": described.picture.name,
        "row": described.row,
        "id": described.id,
        "size": boxed.size,
        "phrases": names,
        "text": [[described.text[start:end], marks.get((start, end))] for start, end in pairwise(cuts)],
        "boxes": [_box(box, names.index(box.phrase)) for box in boxed.boxes],
    }


def _box(box: Box, phrase: int) -> dict[str, Any]:
    # A box that was given, to learn from, has no confidence and waits for nobody.
    state = "unsure" if not box.found else "sure" if box.sure or box.confidence is None else "waiting"
    place = box.x, box.y, box.width, box.height
    return {"phrase": phrase, "place": place, "confidence": box.confidence, "state": state}
