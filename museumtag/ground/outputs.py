"""The listing and the exports that `ground` writes."""

from collections.abc import Iterator, Sequence

from museumtag.ground.boxes import Boxed
from museumtag.ground.coco import COCO_FILE, write_coco
from museumtag.ground.drawings import write_crops, write_drawings
from museumtag.ground.iiif import Canvases, write_annotations
from museumtag.ground.listing import LISTING, BoxLine, write_box_lines
from museumtag.runs import Run


def box_lines(pictures: Sequence[Boxed], canvases: Canvases | None) -> Iterator[BoxLine]:
    for each in pictures:
        name, row = each.described.picture.name, each.described.row
        for box in each.boxes:
            yield BoxLine(name, each.size, box, row, each.described.id, (canvases or {}).get((row, name), ""))


def write_boxes(run: Run, pictures: Sequence[Boxed], canvases: Canvases | None, draw: bool, crops: bool) -> None:
    """Every box is listed, and only the sure ones are exported."""
    lines = list(box_lines(pictures, canvases))
    write_box_lines(run.output(LISTING), lines)
    write_coco(run.output(COCO_FILE), ((each.described.picture.name, each.size, each.sure) for each in pictures))
    sure = [line for line in lines if line.box.sure]
    write_annotations(run, sure, canvases is not None)
    by_name = {each.described.picture.name: each.described.picture for each in pictures}
    if draw:
        write_drawings(run, sure, by_name)
    if crops:
        write_crops(run, sure, by_name)
