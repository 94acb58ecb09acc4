"""Finding the files that cells name, by file name, path or web address. Nothing is ever downloaded."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from museumtag.images.folder import SUFFIXES
from museumtag.images.matches import Doubt, Matches
from museumtag.images.picture import Picture

# Catalogues also name raw and layered masters, of which the folder may hold a JPEG.
_ENDINGS = "|".join([*(suffix[1:] for suffix in SUFFIXES), "dng", "cr2", "cr3", "nef", "arw", "psd"])
_ENDING = re.compile(rf"\.({_ENDINGS})$", re.IGNORECASE)
_NAMES_A_PICTURE = re.compile(rf"""[^\s.]\)?\.({_ENDINGS})\s*($|[;|,?&#\r\n"'\])])""", re.IGNORECASE)
# Commas and spaces occur within names, so they separate only after a file's ending.
_BETWEEN_NAMES = re.compile(rf"""[;|\r\n\t]|(?<=\w)(\.(?:{_ENDINGS}))["']?[, ]+""", re.IGNORECASE)
_IIIF = re.compile(r"(.*)/[^/]+/[^/]+/!?\d+/(?:default|native|color|gray)\.\w+$")
Parts = tuple[str, ...]


def names_a_picture(cell: str) -> bool:
    return _NAMES_A_PICTURE.search(cell) is not None


def stem(name: str) -> str:
    return _ENDING.sub("", name)


def fold(name: str) -> str:
    """Windows and macOS ignore case, and macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()


def preference(picture: Picture) -> int:
    suffix = picture.path.suffix.lower()
    return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)


def match_names(cells: Iterable[tuple[int, str]], pictures: Sequence[Picture]) -> Matches:
    """Give each record the files that its cells name."""
    by_stem = defaultdict(list)
    for picture in pictures:
        by_stem[fold(stem(picture.path.name))].append(picture)
    wanted: list[tuple[int, str, Parts, list[Picture]]] = []
    for record, cell in cells:
        for name in _split(cell, by_stem):
            parts = _parts(name)
            wanted.append((record, name, parts, _closest(parts, by_stem.get(fold(stem(parts[-1])), []))))
    claims = defaultdict(set)
    for _, _, parts, found in wanted:
        if len(found) == 1 and len(parts) > 1:
            claims[found[0]].add(tuple(map(fold, parts[:-1])))

    matches = Matches()
    for record, name, parts, found in wanted:
        if len(found) > 1:
            listed = " or ".join(picture.name for picture in found[:3])
            matches.doubts.append(Doubt(tuple(found), (record,), f"{name} could be {listed}"))
        elif not found:
            matches.missing.append((record, name))
        elif _is_contested(parts, found[0], claims[found[0]]):
            reason = f"{name} may not be {found[0].name}, since another row has that name in another folder"
            matches.doubts.append(Doubt(tuple(found), (record,), reason))
        elif found[0] not in matches.pictures.setdefault(record, []):
            matches.pictures[record].append(found[0])
    return matches


def _split(cell: str, by_stem: dict[str, list[Picture]]) -> list[str]:
    whole = cell.strip()
    if fold(stem(whole)) in by_stem:
        return [whole]
    names = _BETWEEN_NAMES.sub(lambda found: (found[1] or "") + "\n", whole).split("\n")
    if len(names) == 1 and all(fold(name.strip()) in by_stem for name in whole.split(",")):
        names = whole.split(",")
    if whole.startswith("[") and whole.endswith("]"):
        names = [name.strip("[] ") for name in names]
    return [bare for name in names if (bare := name.strip().strip("\"'"))]


def _parts(name: str) -> Parts:
    """The folders and the file name."""
    if re.match(r"\w+://|www\.", name):
        address, _, query = name.partition("#")[0].partition("?")
        in_query = [value for pair in query.split("&") if _ENDING.search(value := pair.partition("=")[2])]
        if iiif := _IIIF.match(address):
            address = iiif[1]
        name = unquote(in_query[0] if in_query else address)
    return tuple(part.strip() for part in re.split(r"[\\/]", name) if part not in ("", ".")) or ("",)


def _closest(parts: Parts, candidates: list[Picture]) -> list[Picture]:
    """The files of the right name that lie in the right folders, and of those the best format."""
    if len(candidates) < 2:
        return candidates
    folders = tuple(map(fold, parts[:-1]))

    def closeness(picture: Picture) -> tuple[int, bool, bool, bool]:
        own = _folders(picture)
        shared = _shared(folders, own)
        name = picture.path.name
        return shared, fold(name) == fold(parts[-1]), folders == own, stem(name) == stem(parts[-1])

    best = max(map(closeness, candidates))
    closest = [picture for picture in candidates if closeness(picture) == best]
    if len({stem(picture.name) for picture in closest}) == 1:
        return [min(closest, key=lambda picture: (picture.path.name != parts[-1], preference(picture)))]
    return closest


def _is_contested(parts: Parts, picture: Picture, claims: set[Parts]) -> bool:
    """Whether box1/001.jpg would be given the file that another row calls box2/001.jpg."""
    if len(claims) < 2:
        return False
    folders, own = tuple(map(fold, parts[:-1])), _folders(picture)
    rivals = [other for other in claims if _shared(folders, other) < min(len(folders), len(other))]
    shared = _shared(folders, own)
    return any(_shared(other, own) > shared or _shared(other, own) == shared == 0 for other in rivals)


def _folders(picture: Picture) -> Parts:
    return tuple(fold(picture.name).split("/")[:-1])


def _shared(first: Parts, second: Parts) -> int:
    """How many folders two paths have in common, counting up from the file."""
    pairs = list(zip(reversed(first), reversed(second)))
    return next((depth for depth, (one, other) in enumerate(pairs) if one != other), len(pairs))
