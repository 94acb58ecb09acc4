"""The files that are made to be published: COCO, IIIF annotations, drawings and crops. No torch is needed."""

from collections.abc import Mapping, Sequence

from museumtag.ground.boxes import Box, Size
from museumtag.ground.coco import COCO_FILE, write_coco
from museumtag.ground.drawings import write_crops, write_drawings
from museumtag.ground.iiif import write_annotations
from museumtag.ground.listing import BoxLine
from museumtag.images.picture import Picture
from museumtag.runs import Run


def write_exports(
    run: Run,
    lines: Sequence[BoxLine],
    sizes: Mapping[str, Size],
    pictures: Mapping[str, Picture],
    *,
    on_canvases: bool = False,
    draw: bool = False,
    crops: bool = False,
) -> None:
    """Export every one of `lines`. `sizes` and `pictures` are by name; a picture without a box is listed too."""
    boxes: dict[str, list[Box]] = {name: [] for name in sizes}
    for line in lines:
        boxes[line.image].append(line.box)
    write_coco(run.output(COCO_FILE), ((name, sizes[name], own) for name, own in boxes.items()))
    write_annotations(run, lines, on_canvases)
    if draw:
        write_drawings(run, lines, pictures)
    if crops:
        write_crops(run, lines, pictures)
