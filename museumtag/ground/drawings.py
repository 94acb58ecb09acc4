"""Boxes drawn on the pictures, or cut out of them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, product
from pathlib import PurePosixPath

from PIL import Image, ImageDraw, ImageFont

from museumtag import progress
from museumtag.ground.boxes import Box, Size
from museumtag.ground.listing import BoxLine
from museumtag.images.decode import UnreadablePicture, decode
from museumtag.images.picture import Picture
from museumtag.runs import Run

_DRAWN_SIDE = 1600
_LARGEST_CROP = 2000  # a master is decoded no larger than gives each crop this many pixels a side
_COLOURS = ("#ffd23f", "#4cc9f0", "#ff8fab", "#80ed99", "#ffa552", "#cdb4ff")
_LABEL_ROWS = 8  # how far a label may move from its box's edge, in its own heights
Rectangle = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


class FileNames:
    """Names made from the user's text that are safe on every system, and never the same twice."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, picture: str, suffix: str, phrase: str = "") -> str:
        parts = [str(PurePosixPath(picture).with_suffix(""))[-40:], phrase[:25] or "boxes"]
        stem = re.sub(r"[^\w-]+", "_", "-".join(parts))
        names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name


def write_drawings(run: Run, lines: Sequence[BoxLine], pictures: Mapping[str, Picture]) -> None:
    """`pictures` are by name."""
    names = FileNames()
    for name, size, boxes in _by_picture(lines, "Drawing the boxes"):
        if image := _opened(pictures[name], _DRAWN_SIDE):
            image.thumbnail((_DRAWN_SIDE, _DRAWN_SIDE))
            _draw(image, size, boxes)
            image.save(run.output(f"drawn/{names.new(name, '.jpg')}"), quality=90)


def write_crops(run: Run, lines: Sequence[BoxLine], pictures: Mapping[str, Picture]) -> None:
    names = FileNames()
    for name, size, boxes in _by_picture(lines, "Cutting out the boxes"):
        smallest = min(max(box.width, box.height, 1) for box in boxes)
        if image := _opened(pictures[name], math.ceil(min(size) * min(1, _LARGEST_CROP / smallest))):
            for box in boxes:
                left, top, right, bottom = _on(image, size, box)
                crop = image.crop(
                    (int(left), int(top), max(math.ceil(right), int(left) + 1), max(math.ceil(bottom), int(top) + 1))
                )
                crop.save(run.output(f"crops/{names.new(name, '.jpg', box.phrase)}"), quality=92)


def place_label(box: Rectangle, label: tuple[float, float], page: Size, taken: Sequence[Rectangle]) -> Rectangle:
    """The place at the box's edge, nearest its top left corner, that covers least of the labels already `taken`."""
    width, height = label
    tops = [box[1] - height, box[1], box[3], box[3] - height, *(box[1] + n * height for n in range(1, _LABEL_ROWS))]
    places = []
    for top, left in product(tops, (box[0], box[2] - width)):
        left, top = max(0, min(left, page[0] - width)), max(0, min(top, page[1] - height))
        places.append((left, top, left + width, top + height))
    return min(places, key=lambda place: sum(_shared_area(place, other) for other in taken))


def _shared_area(one: Rectangle, other: Rectangle) -> float:
    across, down = (min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis]) for axis in (0, 1))
    return max(across, 0) * max(down, 0)


def _by_picture(lines: Sequence[BoxLine], label: str) -> Iterator[tuple[str, Size, list[Box]]]:
    grouped: dict[tuple[str, Size], dict[Box, None]] = defaultdict(dict)
    for line in lines:
        grouped[line.image, line.size][line.box] = None
    with progress.stage(label, len(grouped)) as advance:
        for (name, size), boxes in grouped.items():
            yield name, size, list(boxes)
            advance(1)


def _opened(picture: Picture, at_least: int) -> Image.Image | None:
    try:
        image = decode(picture, at_least).image
    except UnreadablePicture as error:
        progress.note(f"{error} It was skipped.")
        return None
    image.info.clear()
    return image


def _on(image: Image.Image, size: Size, box: Box) -> Rectangle:
    left, top, right, bottom = box.corners(size)
    return left * image.width, top * image.height, right * image.width, bottom * image.height


def _draw(image: Image.Image, size: Size, boxes: Sequence[Box]) -> None:
    pen = ImageDraw.Draw(image)
    line = max(2, max(image.size) // 300)
    font = ImageFont.load_default(max(11, 7 * line))
    phrases = list(dict.fromkeys(box.phrase for box in boxes))
    colours = {phrase: _COLOURS[place % len(_COLOURS)] for place, phrase in enumerate(phrases)}
    for box in boxes:
        pen.rectangle(_on(image, size, box), outline=colours[box.phrase], width=line)
    # Labels come last, so that no line crosses one. A small box has the fewest places for its label, so it goes first.
    taken: list[Rectangle] = []
    for box in sorted(boxes, key=lambda box: box.width * box.height):
        _, _, width, height = pen.textbbox((line, line), box.phrase, font)
        place = place_label(_on(image, size, box), (width + line, height + line), image.size, taken)
        pen.rectangle(place, fill=colours[box.phrase])
        pen.text((place[0] + line, place[1] + line / 2), box.phrase, "black", font)
        taken.append(place)
