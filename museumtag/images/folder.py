"""Finding the pictures in a folder."""

import os
from pathlib import Path

from museumtag.images.picture import Picture

# In order of preference: where one photograph is kept in several formats, the first is the cheapest to decode.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".png", ".gif", ".bmp", ".avif", ".heic", ".heif"),
    *(".tif", ".tiff", ".ptif", ".jp2", ".j2k", ".jpx", ".jpf"),
)
# Thumbnails and deleted files that macOS, Windows and network drives leave beside the pictures.
_SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "#recycle", "system volume information"}
# A run folder holds thumbnails and crops of the very pictures being looked for.
_RUN_MARKERS = {".written.json", ".staging", ".work", "run.json"}


def find_pictures(folder: Path) -> list[Picture]:
    """Every picture in `folder` and its subfolders, sorted by name."""
    pictures = []
    visited = set()
    for parent, subfolders, files in os.walk(folder, followlinks=True):
        here, real = Path(parent), os.path.realpath(parent)
        if real in visited or (here != folder and _RUN_MARKERS & {*files, *subfolders}):
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name.lower() not in _SYSTEM_FOLDERS)
        prefix = "" if here == folder else here.relative_to(folder).as_posix() + "/"
        names = (name for name in files if name[0] != "." and name.lower().endswith(SUFFIXES))
        pictures += [Picture(here / name, prefix + name) for name in names]
    return sorted(pictures, key=lambda picture: picture.name)
