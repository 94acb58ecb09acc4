"""Small copies of the pictures, so that a training decodes each original once and not at every step."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import atomic
from museumtag.ground.boxes import Boxed
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.images.decode import Decoded, decode_all
from museumtag.images.picture import Picture

_QUALITY = 95


def small_copies(engine: GroundingDino, examples: Sequence[Boxed], keys: Sequence[str], folder: Path) -> list[Boxed]:
    """The same examples on copies in `folder`, at the size that the detector takes. `keys` name their contents."""
    detector, machine = engine.detector, engine.machine
    paths = [folder / f"{key}-{detector.side}.jpg" for key in keys]
    originals = {path: each.described.picture for path, each in zip(paths, examples)}
    mine = [path for path in list(originals)[machine.share(len(originals))] if not path.exists()]

    def shrunk(picture: Decoded) -> Image.Image:
        size = detector.size_for(picture.size)
        image = picture.image.resize(size, Image.Resampling.BILINEAR) if size < picture.image.size else picture.image
        image.info.clear()  # it is upright and in sRGB already
        return image

    folder.mkdir(parents=True, exist_ok=True)
    with progress.stage("Making small copies of the pictures", len(mine)) as advance:
        for path, image in zip(mine, decode_all([originals[path] for path in mine], shrunk, detector.side)):
            if image is None:
                raise MuseumtagError(f"{originals[path].name} can no longer be read. Restore it and run again.")
            with atomic(path) as temporary:
                image.save(temporary, "JPEG", quality=_QUALITY, subsampling=0)
            advance(1)
    machine.collect([])  # wait for the other processes' copies
    pictures = [Picture(path, each.described.picture.name) for path, each in zip(paths, examples)]
    return [replace(each, described=replace(each.described, picture=own)) for each, own in zip(examples, pictures)]
