"""The found boxes drawn on the pictures, or cut out of them."""

import math
import re
from collections.abc import Sequence
from itertools import count
from pathlib import PurePosixPath

from PIL import Image, ImageDraw, ImageFont

from museumtag import progress
from museumtag.ground.boxes import Boxed
from museumtag.images.decode import UnreadablePicture, decode
from museumtag.runs import Run

_DRAWN_SIDE = 1600
_LARGEST_CROP = 2000  # a master is decoded no larger than gives each crop this many pixels a side
_COLOURS = ("#ffd23f", "#4cc9f0", "#ff8fab", "#80ed99", "#ffa552", "#cdb4ff")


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


def write_drawings(run: Run, pictures: Sequence[Boxed]) -> None:
    names = FileNames()
    with progress.stage("Drawing the boxes", len(pictures)) as advance:
        for each in pictures:
            if image := _opened(each, _DRAWN_SIDE):
                image.thumbnail((_DRAWN_SIDE, _DRAWN_SIDE))
                _draw(image, each)
                image.save(run.output(f"drawn/{names.new(each.described.picture.name, '.jpg')}"), quality=90)
            advance(1)


def write_crops(run: Run, pictures: Sequence[Boxed]) -> None:
    names = FileNames()
    pictures = [each for each in pictures if each.found]
    with progress.stage("Cutting out the boxes", len(pictures)) as advance:
        for each in pictures:
            smallest = min(max(box.width, box.height, 1) for box in each.found)
            if image := _opened(each, math.ceil(min(each.size) * min(1, _LARGEST_CROP / smallest))):
                for box in each.found:
                    left, top, right, bottom = (
                        edge * side for edge, side in zip(box.corners(each.size), image.size * 2)
                    )
                    crop = image.crop((int(left), int(top), math.ceil(right), math.ceil(bottom)))
                    crop.save(
                        run.output(f"crops/{names.new(each.described.picture.name, '.jpg', box.phrase)}"), quality=92
                    )
            advance(1)


def _opened(boxed: Boxed, at_least: int) -> Image.Image | None:
    try:
        image = decode(boxed.described.picture, at_least).image
    except UnreadablePicture as error:
        progress.note(f"{error} It was skipped.")
        return None
    image.info.clear()
    return image


def _draw(image: Image.Image, boxed: Boxed) -> None:
    pen = ImageDraw.Draw(image)
    line = max(2, max(image.size) // 300)
    font = ImageFont.load_default(max(11, 7 * line))
    phrases = list(dict.fromkeys(box.phrase for box in boxed.found))
    for box in boxed.found:
        colour = _COLOURS[phrases.index(box.phrase) % len(_COLOURS)]
        corners = [edge * side for edge, side in zip(box.corners(boxed.size), image.size * 2)]
        pen.rectangle(corners, outline=colour, width=line)
        _, _, width, height = pen.textbbox((line, line), box.phrase, font)
        left, top = max(0, min(corners[0], image.width - width - line)), max(0, corners[1] - height - line)
        pen.rectangle((left, top, left + width + line, top + height + line), fill=colour)
        pen.text((left + line, top + line / 2), box.phrase, "black", font)
