"""Turning any picture into upright sRGB pixels, no larger than the job needs."""

import math
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import dataclass

from PIL import ExifTags, Image, Jpeg2KImagePlugin, UnidentifiedImageError
from pillow_heif import register_heif_opener

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.images.colour import to_eight_bits, to_srgb
from museumtag.images.picture import Picture
from museumtag.threads import DECODERS, work_ahead
lazy from museumtag.images.masters import shrink_master

MAX_PIXELS = 1_000_000_000
_STREAMED_PIXELS = 8_000_000
_HUGE_PIXELS = 50_000_000
_READ_AHEAD = 64  # about one batch for a model
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "JPEG2000", "GIF", "BMP", "AVIF", "HEIF")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_one_huge_picture = threading.Lock()

register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow refuses at twice this; its default would refuse a museum's masters
warnings.filterwarnings("ignore", module=r"PIL\.")  # about damaged metadata, which does not affect the pixels


class UnreadablePicture(MuseumtagError):
    """A picture that is damaged, too large or in a format that cannot be read."""


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    size: tuple[int, int]  # of the full picture as displayed


def decode(picture: Picture, at_least: int | None = None) -> Decoded:
    """The first page of `picture`, as small as is cheap while its short side stays `at_least` pixels."""
    try:
        with picture.open() as file:
            image = Image.open(file, formats=_FORMATS)
            with _one_huge_picture if image.width * image.height > _HUGE_PIXELS else nullcontext():
                return _decoded(picture, image, at_least)
    except Image.DecompressionBombError:
        problem = f"has more than {MAX_PIXELS // 10**6:,} megapixels. Save a smaller copy of it"
    except UnidentifiedImageError:
        problem = "is empty, damaged or not a picture. Save it again as JPEG, PNG or TIFF"
    except Exception as error:  # each decoder has its own errors for a damaged file
        cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
        problem = f"cannot be read ({cause}). Replace it with a sound copy"
    raise UnreadablePicture(f"{picture.name} {problem}.")


def decode_all[T](
    pictures: Iterable[Picture], prepare: Callable[[Decoded], T], at_least: int | None = None
) -> Iterator[T | None]:
    """Decode and `prepare` on other threads, ahead of the caller. A broken picture is named and gives None."""
    # What is prepared from large pictures is large too, so fewer of those wait.
    ahead = _READ_AHEAD if at_least and at_least <= 512 else DECODERS
    return map(_result, work_ahead(lambda picture: prepare(decode(picture, at_least)), pictures, DECODERS, ahead))


def _result[T](future: Future[T]) -> T | None:
    try:
        return future.result()
    except UnreadablePicture as error:
        progress.note(f"Skipped: {error}")
        return None


def _decoded(picture: Picture, image: Image.Image, at_least: int | None) -> Decoded:
    profile = image.info.get("icc_profile")
    width, height = image.size
    factor = min(width, height) // at_least if at_least else 1
    if factor > 1 and image.format in ("TIFF", "PNG") and width * height > _STREAMED_PIXELS:
        # Asking a PNG for its orientation would load it, unless that stands before the pixels.
        if image.format == "PNG" and "exif" in image.info and _orientation(image) > 4:
            width, height = height, width
        small = (math.ceil(width / factor) + 1, math.ceil(height / factor) + 1)
        return Decoded(shrink_master(picture, image, small), (width, height))
    if factor > 1 and at_least:
        image = _loaded_small(picture, image, factor, at_least)
    image.load()
    orientation = _orientation(image)  # loading has already turned a TIFF or HEIC, and reset this
    image = to_eight_bits(image)
    if at_least and (remaining := min(image.size) // at_least) > 1:
        image = Image.Image.reduce(image, remaining)  # JPEG 2000 gives this name another meaning
    image = to_srgb(image, profile)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return Decoded(image, (height, width) if orientation > 4 else (width, height))


def _loaded_small(picture: Picture, image: Image.Image, factor: int, at_least: int) -> Image.Image:
    """Let the decoder leave out detail that is not wanted."""
    if not isinstance(image, Jpeg2KImagePlugin.Jpeg2KImageFile):
        image.draft(None, (at_least, at_least))
        return image
    # A file need not have as many levels as would suit us, and does not say so until it is decoded.
    for levels in range(min(factor.bit_length() - 1, 5), 0, -1):
        with picture.open() as file, suppress(OSError, ValueError):
            small = Jpeg2KImagePlugin.Jpeg2KImageFile(file)
            small.reduce = levels
            # Pillow rounds the reduced size to the nearest pixel, where the decoder rounds it up.
            small._size = (math.ceil(image.width / 2**levels) << levels, math.ceil(image.height / 2**levels) << levels)
            small.load()
            return small.copy()
    return image


def _orientation(image: Image.Image) -> int:
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    return orientation if orientation in _UPRIGHT else 1
