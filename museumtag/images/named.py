"""Finding the files that cells name, by file name, path or web address. Nothing is ever downloaded."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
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
    files = _Files(pictures)
    wanted = [(record, name, _parts(name)) for record, cell in cells for name in _split(cell, files.by_stem) if name]
    closest = {parts: files.closest(parts) for _, _, parts in wanted}
    claims = defaultdict(set)
    for parts, found in closest.items():
        if len(found) == 1 and len(parts) > 1:
            claims[found[0]].add(tuple(map(fold, parts[:-1])))
    rivals = {picture: _best_first(folders, picture) for picture, folders in claims.items() if len(folders) > 1}
    placed = {
        picture for picture, folders in claims.items() if any(_shared(each, _folders(picture)) for each in folders)
    }

    matches = Matches()
    undecided = defaultdict(list)  # thousands of rows may hesitate between the same thousands of files
    for record, name, parts in wanted:
        found = closest[parts]
        if len(found) > 1:
            undecided[id(found), len(parts) > 1].append((record, name, parts))
        elif not found:
            matches.missing.append((record, name))
        elif _is_contested(parts, found[0], rivals.get(found[0], [])):
            reason = f"{name} may not be {found[0].name}, since another row has that name in another folder"
            matches.doubts.append(Doubt(found, (record,), reason))
        elif found[0] not in matches.pictures.setdefault(record, []):
            matches.pictures[record].append(found[0])
    for (_, names_folder), group in undecided.items():
        _, first, parts = group[0]
        # 75.9/front.jpg is not 75.4/front.jpg, which another row names with its folder.
        found = tuple(picture for picture in closest[parts] if not (names_folder and picture in placed))
        if found:
            named = first if len(group) == 1 else f"{first} and {len(group) - 1:,} more like it"
            reason = f"{named} could be {' or '.join(picture.name for picture in found[:3])}"
            matches.doubts.append(Doubt(found, tuple(record for record, _, _ in group), reason))
        else:
            matches.missing += [(record, name) for record, name, _ in group]
    return matches


class _Files:
    """Files by name, and namesakes also by the folders above them: every object's folder may hold a front.jpg."""

    def __init__(self, pictures: Sequence[Picture]) -> None:
        self.by_stem = defaultdict(list)
        for picture in pictures:
            self.by_stem[fold(stem(picture.path.name))].append(picture)
        self._by_folders = defaultdict(list)
        for name, namesakes in self.by_stem.items():
            for picture in namesakes if len(namesakes) > 1 else ():
                folders = _folders(picture)
                for start in range(len(folders) + 1):
                    self._by_folders[name, folders[start:]].append(picture)
        self._best: dict[tuple[str, Parts, bool], tuple[Picture, ...]] = {}

    def closest(self, parts: Parts) -> tuple[Picture, ...]:
        """The files of the right name that share the most folders with `parts`, counting up from the file."""
        name = fold(stem(parts[-1]))
        if len(namesakes := self.by_stem.get(name, [])) < 2:
            return tuple(namesakes)
        folders = tuple(map(fold, parts[:-1]))
        shared = next(folders[at:] for at in range(len(folders) + 1) if (name, folders[at:]) in self._by_folders)
        key = (parts[-1], shared, shared == folders)
        if key not in self._best:
            self._best[key] = _best(parts[-1], folders, self._by_folders[name, shared])
        return self._best[key]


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


def _best(name: str, folders: Parts, candidates: list[Picture]) -> tuple[Picture, ...]:
    """The files whose name and folders are the most exact, and of those the best format."""
    if len(candidates) < 2:
        return tuple(candidates)

    def closeness(picture: Picture) -> tuple[bool, bool, bool]:
        own = picture.path.name
        return fold(own) == fold(name), folders == _folders(picture), stem(own) == stem(name)

    best = max(map(closeness, candidates))
    closest = [picture for picture in candidates if closeness(picture) == best]
    if len({stem(picture.name) for picture in closest}) == 1:
        return (min(closest, key=lambda picture: (picture.path.name != name, preference(picture))),)
    return tuple(closest)


def _best_first(claims: Iterable[Parts], picture: Picture) -> list[tuple[int, Parts]]:
    own = _folders(picture)
    return sorted(((_shared(folders, own), folders) for folders in claims), reverse=True)


def _is_contested(parts: Parts, picture: Picture, claims: list[tuple[int, Parts]]) -> bool:
    """Whether box1/001.jpg would be given the file that another row calls box2/001.jpg."""
    if not claims or len(parts) == 1:
        return False
    folders = tuple(map(fold, parts[:-1]))
    shared = _shared(folders, _folders(picture))
    as_good = takewhile(lambda claim: claim[0] > shared or not shared, claims)
    return any(_shared(folders, other) < min(len(folders), len(other)) for _, other in as_good)


def _folders(picture: Picture) -> Parts:
    return tuple(fold(picture.name).split("/")[:-1])


def _shared(first: Parts, second: Parts) -> int:
    """How many folders two paths have in common, counting up from the file."""
    pairs = list(zip(reversed(first), reversed(second)))
    return next((depth for depth, (one, other) in enumerate(pairs) if one != other), len(pairs))
