"""Small copies of the pictures, kept beside a report so that the folder can be sent to a colleague."""

import re
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from PIL import Image

from museumtag import progress
from museumtag.files import fingerprint
from museumtag.images.decode import UnreadablePicture, decode
from museumtag.images.picture import Picture
from museumtag.threads import DECODERS, work_ahead

FOLDER = "report_pictures"
_OURS = re.compile(r"[0-9a-f]{16}\.(jpg|part)")
_SMALL_FILE = 96_000  # bytes
_BATCH = 64


def write_thumbnails(run_folder: Path, pictures: Iterable[Picture], side: int = 320) -> dict[Picture, str]:
    """The address, relative to the run folder, of a thumbnail of each picture that can be read.

    Call it once a run: it deletes all other thumbnails, so that those of rows excluded since do not linger.
    """
    folder = run_folder / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    names = {picture: name for picture in dict.fromkeys(pictures) if (name := _name(picture, side))}
    present = {path.name for path in folder.iterdir()}
    for name in present - set(names.values()):
        if _OURS.fullmatch(name):
            (folder / name).unlink()
    missing = [(picture, folder / name) for picture, name in names.items() if name not in present]
    if missing:
        batches = [missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)]
        with progress.stage("Making thumbnails", len(missing)) as advance:
            for batch, broken in zip(batches, work_ahead(lambda each: _write(each, side), batches, DECODERS, DECODERS)):
                for picture in broken.result():
                    del names[picture]
                advance(len(batch))
    return {picture: f"{FOLDER}/{name}" for picture, name in names.items()}


def stored_thumbnail(run_folder: Path, picture: Picture, side: int) -> bytes | None:
    """The thumbnail that `write_thumbnails` made of the picture as it is now, if there is one."""
    path = run_folder / FOLDER / (_name(picture, side) or "")
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None


def small_jpeg(picture: Picture, side: int) -> bytes:
    """The picture as a JPEG that is about `side` pixels on its longer side, or smaller."""
    if ready := _as_it_is(picture):
        return ready
    # The short side of most photographs is at least two thirds of the long one.
    image = decode(picture, at_least=side * 2 // 3).image
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    image.info.clear()
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=82)
    return buffer.getvalue()


def _as_it_is(picture: Picture) -> bytes | None:
    """A JPEG that is small already needs no decoding, unless it holds notes (such as where it was taken)."""
    try:
        if picture.member or picture.path.stat().st_size > _SMALL_FILE:
            return None
        content = picture.path.read_bytes()
        with Image.open(BytesIO(content), formats=["JPEG"]) as image:
            plain = image.mode != "CMYK" and all(marker == "APP0" for marker, _ in image.applist)  # type: ignore[attr-defined]
            return content if plain and max(image.size) <= 1600 and content.endswith(b"\xff\xd9") else None
    except OSError, Image.DecompressionBombError:
        return None


def _name(picture: Picture, side: int) -> str | None:
    try:
        stat = picture.path.stat()
    except OSError:
        return None
    return f"{fingerprint(picture.name, picture.member, stat.st_size, stat.st_mtime_ns, side)[:16]}.jpg"


def _write(batch: list[tuple[Picture, Path]], side: int) -> list[Picture]:
    """Return the pictures that cannot be read, which the job has named already."""
    broken = []
    for picture, path in batch:
        try:
            content = small_jpeg(picture, side)
        except UnreadablePicture:
            broken.append(picture)
            continue
        # Not `files.atomic`: waiting for the disk would take longer than the decoding.
        partial = path.with_suffix(".part")
        partial.write_bytes(content)
        partial.replace(path)
    return broken
