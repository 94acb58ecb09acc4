"""The pictures that the review page may ask for."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import ImageDraw

from museumtag.images.decode import UnreadablePicture, decode
from museumtag.images.picture import Picture
from museumtag.report.thumbnails import small_jpeg, stored_thumbnail
from museumtag.review.items import Fractions

SMALL, LARGE = 400, 1600  # pixels; the first is that of a fill run's own thumbnails, which are reused
_SURROUNDINGS = 0.15  # of a box's longer side
_OUTLINE = "#ffc83d"


class OfferedPictures:
    """The page asks for pictures by their place in a list, so it can never name a file."""

    def __init__(self, run_folder: Path, edition: str) -> None:
        self._folder, self._edition = run_folder, edition
        self._offered: list[tuple[Picture, int, Fractions | None]] = []
        self._places: dict[tuple[Picture, int, Fractions | None], int] = {}

    def address(self, picture: Picture, side: int = SMALL, box: Fractions | None = None) -> str:
        place = self._places.setdefault((picture, side, box), len(self._offered))
        if place == len(self._offered):
            self._offered.append((picture, side, box))
        return f"pictures/{self._edition}/{place}"

    def jpeg(self, place: int) -> bytes:
        picture, side, box = self._offered[place]
        if box:
            return _crop(picture, side, box)
        return stored_thumbnail(self._folder, picture, side) or small_jpeg(picture, side)


def picture_size(picture: Picture) -> tuple[int, int] | None:
    """As displayed, which is the frame that boxes are given in."""
    return _size(picture, picture.path.stat().st_mtime_ns) if picture.path.exists() else None


@lru_cache(maxsize=100_000)
def _size(picture: Picture, saved: int) -> tuple[int, int] | None:
    try:
        return decode(picture, at_least=1).size
    except UnreadablePicture:
        return None


def _crop(picture: Picture, side: int, box: Fractions) -> bytes:
    """The box, outlined, with a little of its surroundings."""
    image = decode(picture, at_least=2 * side).image.copy()
    x, y, width, height = (edge * length for edge, length in zip(box, image.size * 2))
    margin = _SURROUNDINGS * max(width, height) + 4
    ImageDraw.Draw(image).rectangle((x, y, x + width, y + height), outline=_OUTLINE, width=max(1, round(margin / 10)))
    right, bottom = min(x + width + margin, image.width), min(y + height + margin, image.height)
    crop = image.crop((min(max(x - margin, 0), right - 1), min(max(y - margin, 0), bottom - 1), right, bottom))
    crop.thumbnail((side, side))
    buffer = BytesIO()
    crop.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
