"""Turning any picture into upright sRGB pixels, no larger than the job needs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from PIL import Image, ImageOps

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.images.picture import Picture

T = TypeVar("T")


class UnreadablePicture(MuseumtagError):
    """A picture that is damaged, too large or in a format that cannot be read."""


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    size: tuple[int, int]  # of the full picture as displayed


def decode(picture: Picture, at_least: int | None = None) -> Decoded:
    try:
        with picture.open() as file, Image.open(file) as image:
            size = image.size[::-1] if image.getexif().get(274, 1) > 4 else image.size
            if at_least:
                image.draft("RGB", (at_least, at_least))
            return Decoded(ImageOps.exif_transpose(image).convert("RGB"), size)
    except OSError as error:
        raise UnreadablePicture(f"{picture.name} cannot be read: {error}.") from error


def decode_all(
    pictures: Iterable[Picture], prepare: Callable[[Decoded], T], at_least: int | None = None
) -> Iterator[T | None]:
    workers = min(os.cpu_count() or 1, 8)
    waiting: deque[Future[T]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for picture in pictures:
            waiting.append(pool.submit(lambda picture: prepare(decode(picture, at_least)), picture))
            if len(waiting) >= 64:
                yield _result(waiting.popleft())
        while waiting:
            yield _result(waiting.popleft())


def _result(future: Future[T]) -> T | None:
    try:
        return future.result()
    except UnreadablePicture as error:
        progress.note(f"{error} It was skipped.")
        return None
