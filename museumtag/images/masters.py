"""Large TIFF and PNG files, shrunk while they are read so that they are never in memory whole."""

import logging

import pyvips
from PIL import ExifTags, Image, TiffImagePlugin

from museumtag.images.picture import Picture

logging.getLogger("pyvips").setLevel(logging.ERROR)  # scanners write tags that libtiff warns about
pyvips.cache_set_max(0)  # its cache would keep files open, and their pixels


def shrink_master(picture: Picture, opened: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Upright sRGB pixels that fit `size`, taken from the nearest level if the file is a pyramid."""
    options = {"height": size[1], "intent": "perceptual"} | (
        {"output_profile": "srgb"} if opened.info.get("icc_profile") else {}
    )
    if picture.member:
        with picture.open() as file:
            source = pyvips.Source.new_from_memory(file.read())
    else:
        source = pyvips.Source.new_from_file(str(picture.path))
    if _has_other_pages(opened):
        first_page = pyvips.Image.new_from_source(source, "fail_on=truncated", access="sequential")
        small = first_page.thumbnail_image(size[0], **options)
    else:
        small = pyvips.Image.thumbnail_source(source, size[0], option_string="fail_on=truncated", **options)
    small = small.colourspace("srgb")
    if small.hasalpha():
        small = small.flatten(background=255)
    return Image.frombytes("RGB", (small.width, small.height), bytes(small[:3].cast("uchar").write_to_memory()))


def _has_other_pages(opened: Image.Image) -> bool:
    """libvips takes any page of half the size for a pyramid's level, even one that the file does not mark as such."""
    if not isinstance(opened, TiffImagePlugin.TiffImageFile) or not opened.is_animated:
        return False
    opened.seek(1)
    return not opened.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1
