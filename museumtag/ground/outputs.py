"""The folder that `ground` writes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from museumtag.ground.boxes import Boxed
from museumtag.ground.exports import write_exports
from museumtag.ground.iiif import Canvases
from museumtag.ground.job import Grounding
from museumtag.ground.listing import LISTING, BoxLine, write_box_lines
from museumtag.report.page import write_page
from museumtag.report.thumbnails import write_thumbnails
from museumtag.runs import Run


def write_ground_run(
    run: Run,
    source: Path,
    grounding: Grounding,
    canvases: Canvases | None,
    model: Mapping[str, str],
    options: Mapping[str, Any],
) -> None:
    pictures = grounding.pictures
    lines = list(_lines(pictures, canvases or {}))
    write_box_lines(run.output(LISTING), lines)
    sure = [line for line in lines if line.box.sure]
    by_name = {each.described.picture.name: each.described.picture for each in pictures}
    sizes = {each.described.picture.name: each.size for each in pictures}
    write_exports(
        run, sure, sizes, by_name, on_canvases=canvases is not None, draw=options["draw"], crops=options["crops"]
    )
    counts = {
        "pictures": len(pictures),
        "pictures_without_phrases": grounding.without_phrases,
        "phrases_found": grounding.phrases(found=True),
        "phrases_unsure": grounding.phrases(found=False),
    }
    facts = {
        "Engine": f"{model['engine']}, because {model['reason']}",
        "Presence checked by": f"{model['name']} on {model['device']}",
        "Date": f"{run.started:%Y-%m-%d %H:%M}",
    }
    write_boxes_page(run, "ground.html", source.resolve().name, pictures, counts=counts, facts=facts)
    inputs = [path for path in (source, options["classes"], options["media"]) if path and path.is_file()]
    run.finish(options, inputs, model=dict(model), engine=model["engine"], quality=counts)


def write_boxes_page(run: Run, template: str, title: str, pictures: Sequence[Boxed], **context: Any) -> None:
    addresses = write_thumbnails(run.folder, (each.described.picture for each in pictures), side=640)
    cards = [_card(each, addresses.get(each.described.picture)) for each in pictures]
    write_page(run.output("report.html"), template, title, data=cards, **context)


def _lines(pictures: Sequence[Boxed], canvases: Canvases) -> Iterator[BoxLine]:
    for each in pictures:
        name, row = each.described.picture.name, each.described.row
        for box in each.boxes:
            yield BoxLine(name, each.size, box, row, each.described.id, canvases.get((row, name), ""))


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
        "boxes": [
            [names.index(box.phrase), box.x, box.y, box.width, box.height, box.score, box.found] for box in boxed.boxes
        ],
    }
