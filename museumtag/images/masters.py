"""Large TIFF and PNG files, shrunk while they are read so that they are never in memory whole."""

import logging

import pyvips
from PIL import Image

from museumtag.images.picture import Picture

logging.getLogger("pyvips").setLevel(logging.ERROR)  # scanners write tags that libtiff warns about
pyvips.cache_set_max(0)  # its cache would keep files open, and their pixels


def shrink_master(picture: Picture, size: tuple[int, int], has_profile: bool) -> Image.Image:
    """Upright sRGB pixels that fit `size`, taken from the nearest level if the file is a pyramid."""
    options = {"height": size[1], "fail_on": "truncated"} | ({"output_profile": "srgb"} if has_profile else {})
    if picture.member:
        with picture.open() as file:
            source = pyvips.Source.new_from_memory(file.read())
    else:
        source = pyvips.Source.new_from_file(str(picture.path))
    small = pyvips.Image.thumbnail_source(source, size[0], **options).colourspace("srgb")
    if small.hasalpha():
        small = small.flatten(background=255)
    return Image.frombytes("RGB", (small.width, small.height), bytes(small[:3].cast("uchar").write_to_memory()))
