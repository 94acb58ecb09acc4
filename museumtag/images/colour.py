"""From a picture's own colours to 8-bit sRGB on white."""

from functools import lru_cache
from io import BytesIO
from typing import cast

from PIL import Image, ImageCms


def to_eight_bits(image: Image.Image) -> Image.Image:
    """The same picture in a mode that can be shrunk: L, RGB, CMYK or LAB, perhaps with transparency."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        # Pillow's own conversion clips at 255, which turns a 16-bit scan white.
        values = image.convert("F")
        brightest = cast(float, values.getextrema()[1])
        white = (
            65535
            if image.mode.startswith("I;16")
            else next((top for top in (1, 255, 65535) if brightest <= top), brightest)
        )
        return values.point(lambda value: value * (255 / white) + 0.5).convert("L")
    if image.has_transparency_data:
        return image.convert("LA" if image.mode in ("L", "LA") else "RGBA")
    if image.mode in ("L", "RGB", "CMYK", "LAB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    opacity = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if opacity:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    elif type(image) is not Image.Image:  # a decoder's own class may rely on the `info` that is cleared below
        image = image.copy()
    if opacity:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), opacity)
    # Whatever saves these pixels must not turn or convert them a second time.
    image.info = {}
    return image


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to convert, or the profile is broken and viewers ignore it too."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB", ImageCms.Intent.PERCEPTUAL)
    except OSError, ImageCms.PyCMSError:
        return None
