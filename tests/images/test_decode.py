import numpy as np
import pytest
import pyvips
from PIL import Image, ImageOps

from museumtag import progress
from museumtag.images.decode import UnreadablePicture, decode, decode_all
from museumtag.images.picture import Picture


@pytest.fixture(params=["whole", "streamed"])
def either_way(request, monkeypatch):
    """Small files stand in for masters."""
    if request.param == "streamed":
        monkeypatch.setattr("museumtag.images.decode._STREAMED_PIXELS", 0)


def saved(path, image, **options):
    image.save(path, **options)
    return Picture(path, path.name)


def quarters(size=(161, 97)):
    colours = np.array([[(220, 30, 30), (30, 200, 30)], [(30, 30, 220), (230, 230, 30)]], np.uint8)
    return Image.fromarray(colours).resize(size, Image.Resampling.NEAREST)


def corners(image):
    return np.asarray(image.resize((4, 4), Image.Resampling.BOX), int)[::3, ::3]


def middle(picture):
    image = decode(picture, 8).image
    assert image.mode == "RGB"
    return image.getpixel((4, 4))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "jp2", "heic", "gif", "bmp"])
@pytest.mark.parametrize("at_least", [None, 20, 500])
def test_formats(tmp_path, suffix, at_least):
    decoded = decode(saved(tmp_path / f"a.{suffix}", quarters()), at_least)
    assert decoded.size == (161, 97)
    assert 20 <= decoded.image.height < 40 if at_least == 20 else decoded.image.size == (161, 97)
    assert abs(corners(decoded.image) - corners(quarters())).max() < 16


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png", "webp", "heic"])
def test_all_eight_orientations(tmp_path, suffix, either_way):
    for orientation in range(1, 9):
        stored = quarters((128, 64))
        stored.getexif()[0x0112] = orientation
        upright = ImageOps.exif_transpose(stored)
        decoded = decode(saved(tmp_path / f"{orientation}.{suffix}", stored, exif=stored.getexif().tobytes()), 16)
        assert decoded.size == upright.size, orientation
        assert min(decoded.image.size) >= 16
        assert abs(corners(decoded.image) - corners(upright)).max() < 24, orientation


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_sixteen_bits_and_transparency(tmp_path, suffix, either_way):
    grey = saved(tmp_path / f"grey.{suffix}", Image.fromarray(np.full((32, 32), 100 * 257, np.uint16)))
    assert middle(grey) == (100, 100, 100)
    deep = (pyvips.Image.black(32, 32) + [200 * 257, 100 * 257, 0]).cast("ushort").copy(interpretation="rgb16")  # noqa: RUF005
    deep.write_to_file(tmp_path / f"deep.{suffix}")
    assert middle(Picture(tmp_path / f"deep.{suffix}", "deep")) == (200, 100, 0)
    for mode in ("RGBA", "LA"):
        assert middle(saved(tmp_path / f"{mode}.{suffix}", Image.new(mode, (32, 32)))) == (255, 255, 255)


@pytest.mark.parametrize("suffix", ["tif", "jpg"])
@pytest.mark.parametrize("space", ["p3", "cmyk"])
def test_colour_profiles(tmp_path, suffix, space, either_way):
    original = pyvips.Image.black(32, 32).new_from_image([190, 80, 60]).copy(interpretation="srgb")
    stored = original.icc_transform(space, input_profile="srgb")
    stored.write_to_file(tmp_path / f"a.{suffix}")
    colour = stored.icc_transform("srgb", intent="perceptual")(4, 4)
    picture = Picture(tmp_path / f"a.{suffix}", "a")
    with Image.open(picture.path) as unmanaged:
        assert unmanaged.convert("RGB").getpixel((4, 4)) != pytest.approx(colour, abs=8)
    assert middle(picture) == pytest.approx(colour, abs=8)


def test_a_broken_profile_is_ignored(tmp_path, either_way):
    assert middle(saved(tmp_path / "a.tif", Image.new("RGB", (32, 32), "red"), icc_profile=b"broken")) == (255, 0, 0)


def test_pages_and_pyramids(tmp_path, either_way):
    second = Image.new("RGB", (32, 32), "blue")
    pages = saved(tmp_path / "pages.tif", Image.new("RGB", (64, 64), "red"), save_all=True, append_images=[second])
    assert middle(pages) == (255, 0, 0)
    pyvips.Image.new_from_array(quarters((1024, 600))).tiffsave(tmp_path / "a.tif", pyramid=True, tile=True)
    decoded = decode(Picture(tmp_path / "a.tif", "a"), 100)
    assert (decoded.size, decoded.image.height // 10) == ((1024, 600), 10)
    assert abs(corners(decoded.image) - corners(quarters())).max() < 16


def test_broken_pictures_are_named_and_skipped(tmp_path, either_way):
    pictures = [
        saved(tmp_path / name, quarters()) for name in ("good.jpg", "cut.jpg", "cut.png", "empty.tif", "gone.png")
    ]
    for picture in pictures[1:3]:
        picture.path.write_bytes(picture.path.read_bytes()[:-150])
    pictures[3].path.write_bytes(b"")
    pictures[4].path.unlink()
    with progress.listening(progress.Listener()):
        sizes = list(decode_all(pictures * 20, lambda decoded: decoded.size, 20))
        assert sizes == [(161, 97), None, None, None, None] * 20
        assert [note.split()[1] for note in progress.listener.notes[:4]] == [picture.name for picture in pictures[1:]]


def test_too_many_pixels_are_refused_unread(tmp_path):
    picture = saved(tmp_path / "a.bmp", quarters())
    content = picture.path.read_bytes()
    picture.path.write_bytes(content[:18] + (40_000).to_bytes(4, "little") * 2 + content[26:])
    with pytest.raises(UnreadablePicture, match="1,000 megapixels"):
        decode(picture, 224)
