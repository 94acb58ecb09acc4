"""Which pictures to tag: a folder's, a single file, or those of a catalogue's rows."""

from pathlib import Path

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.images.folder import find_pictures
from museumtag.images.picture import Picture


def pictures_in(images: Path) -> list[Picture]:
    pictures = find_pictures(images) if images.is_dir() else [Picture(images, images.name)]
    if not pictures:
        raise MuseumtagError(f"{images} holds no JPEG, PNG, TIFF, JPEG 2000, WebP or HEIC files. Check --images.")
    return pictures


def pictures_of(collection: Collection) -> list[Picture]:
    """The rows' pictures, and the rest of the folder too unless some of it may belong to an excluded row."""
    collection.require_pictures()
    pictures = {picture for views in collection.pictures for picture in views}
    if collection.excluded and (collection.matching.unused or collection.matching.ambiguous):
        progress.note("Pictures that match no row are left out, since they may show an excluded object.")
    elif collection.reading.images and not collection.excluded:
        pictures.update(find_pictures(collection.reading.images))
    return sorted(pictures, key=lambda picture: picture.name)
