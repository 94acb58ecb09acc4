"""Finding each object's pictures by its identifier in their names, without ever guessing.

Names are compared as runs of letters and of digits, so 75.4 is found in IMG_75_004_back but not in 75.40.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from museumtag.images.matches import Doubt, Matches
from museumtag.images.named import fold, preference, stem
from museumtag.images.picture import Picture

_TOKEN = re.compile(r"(\d+|[^\W\d_]+)")
_MOST_VIEWS = 20
_MAIN_VIEWS = {"front", "recto", "obverse", "obv", "main", "primary", "overall"}
# Cameras and scanners number their files, and those numbers have nothing to do with a catalogue's.
_COUNTERS = {"img", "imgp", "dsc", "dscn", "dscf", "p", "pict", "pic", "picture", "image", "photo", "foto", "scan"}
Key = tuple[str, ...]


@dataclass(frozen=True)
class _Name:
    text: str
    tokens: Key  # as written
    key: Key  # without leading zeros
    gaps: Key  # what stands before each token, and after the last

    @classmethod
    def of(cls, text: str) -> _Name:
        text = fold(text).strip()
        pieces = _TOKEN.split(text)
        key = tuple(token.lstrip("0") or "0" for token in pieces[1::2])
        return cls(text, tuple(pieces[1::2]), key, tuple(pieces[::2]))

    def between(self, start: int, end: int) -> str:
        return "".join(gap + token for gap, token in zip(("", *self.gaps[start + 1 : end]), self.tokens[start:end]))


@dataclass(frozen=True)
class _Found:
    ids: list[_Name]
    doubt: str = ""
    rest: Key = ()  # what follows the identifier, such as a view
    exact: bool = False


def match_identifiers(ids: Sequence[str], pictures: Sequence[Picture]) -> Matches:
    """Give each record the files, or the folder of files, named after its identifier."""
    records = defaultdict(list)
    for record, text in enumerate(ids):
        records[fold(text).strip()].append(record)
    index = _Index([_Name.of(text) for text in records])
    matches = Matches()
    views = defaultdict(list)
    # One photograph kept in several formats counts once.
    photographs = {stem(picture.name): picture for picture in sorted(pictures, key=preference, reverse=True)}
    for path, picture in sorted(photographs.items()):
        if (found := index.find_file(path.split("/"))) is None:
            continue
        owners = tuple(record for name in found.ids for record in records[name.text])
        if found.doubt:
            listed = " or ".join(dict.fromkeys(ids[record].strip() for record in owners[:3]))
            matches.doubts.append(Doubt((picture,), owners, f"{picture.name} may belong to {listed}{found.doubt}"))
            continue
        matches.exact += found.exact
        rank = (bool(found.rest), not _MAIN_VIEWS.intersection(found.rest), [token.zfill(9) for token in found.rest])
        for record in owners:
            views[record].append((rank, picture.name, picture))
    matches.pictures = {record: [picture for *_, picture in sorted(ranked)] for record, ranked in views.items()}
    return matches


class _Index:
    def __init__(self, ids: Sequence[_Name]) -> None:
        ids = [name for name in ids if name.key]
        self.by_key = defaultdict(list)
        for name in ids:
            self.by_key[name.key].append(name)
        self.patterns = {_pattern(key) for key in self.by_key}
        self.series = {(key[0], _pattern(key)) for key in self.by_key if not key[0].isdigit()}
        self.run_together = defaultdict(list)
        common = Counter(name.key[0] for name in ids if len(name.key) > 1 and not name.key[0].isdigit())
        other_spellings = defaultdict(list)
        for name in ids:
            first, *rest = name.key
            if len(joined := "".join(name.tokens)) >= 6:
                self.run_together[joined].append(name)
            if len(rest) > 1 and common[first] >= 0.9 * len(ids):  # the museum's initials, which files often lack
                other_spellings[tuple(rest)].append(name)
            if len(rest) > 1 and first.isdigit() and len(name.tokens[0]) == 2:  # 69-98-325 as 1969-0098-00325
                for century in ("19", "20"):
                    other_spellings[(century + name.tokens[0], *rest)].append(name)
        self.by_key = other_spellings | self.by_key

    def find_file(self, parts: Sequence[str]) -> _Found | None:
        name = _Name.of(parts[-1])
        found = self._find(name)
        folders = (folder for part in reversed(parts[:-1]) if (folder := self._find(_Name.of(part))) and folder.exact)
        if (folder := next(folders, None)) is None or (found and found.ids == folder.ids and not found.doubt):
            return found
        if found is None or found.doubt:
            # A file with a number of its own, in a folder such as "2019", is probably some other object's.
            numbers = [int(token[:9]) for token in name.key if token.isdigit()]
            if (
                len(folder.ids[0].key) == 1
                and not _COUNTERS.intersection(name.key)
                and max(numbers, default=0) > _MOST_VIEWS
            ):
                return found
            return _Found(folder.ids, rest=name.key)
        if _is_view_number(name.key[0]) and len(name.key) == 1:
            return _Found(folder.ids + found.ids, ": its folder names one and the file the other")
        return found

    def _find(self, name: _Name) -> _Found | None:
        key = name.key
        # Only words may come before an identifier: after a number, it would be the tail of another one.
        last_start = next((start for start, token in enumerate(key) if token.isdigit()), 0)
        spans = [
            (start, end)
            for start in range(last_start + 1)
            for end in range(len(key), start, -1)
            if key[start:end] in self.by_key
        ]
        if not spans:
            # 19794861 for 1979.486.1. A name that has punctuation of its own must agree with the identifier's.
            ids = [] if any(name.gaps) else self.run_together.get(name.text, [])
            return _Found(ids, "" if len(ids) == 1 else ", which differ only in punctuation") if ids else None
        start, end = max(spans, key=lambda span: span[1] - span[0])
        ids = self.by_key[key[start:end]]
        literal = [other for other in ids if other.between(0, len(other.key)) == name.between(start, end)]
        same_zeros = [other for other in ids if other.tokens == name.tokens[start:end]]
        ids = [other for other in ids if other.text == name.text] or literal or same_zeros or ids
        if len(ids) > 1:
            return _Found(ids, ", which differ only in punctuation or zeros")
        if not literal and len(set(name.gaps[start + 1 : end])) > 1:
            # 75.4_1 is the first view of 75.4, or else the object 75.4.1.
            for last in range(end - 1, start + 1, -1):
                for whole in self.by_key.get(key[start:last], []):
                    if whole.text == name.between(start, last):
                        return _Found([*ids, whole], ": its ending could be a view or a part")
        if self._is_another_number(name, start, end):
            return _Found(ids, ", or to an object whose number contains that one")
        if end - start == 1 and key[start].isdigit() and _COUNTERS.intersection(key[:start]):
            return _Found(ids, ", or the number may be a camera's own")
        return _Found(ids + self._other_parts(key, start, end), rest=key[end:], exact=end - start == len(key))

    def _is_another_number(self, name: _Name, start: int, end: int) -> bool:
        """Whether what stands round the identifier would make it a different one."""
        key = name.key
        if start and (key[start - 1], _pattern(key[start - 1 : end])) in self.series:
            return True
        if (
            not any(token.isdigit() for token in key[start:end])
            and (start or end < len(key))
            and len(name.between(start, end)) < 4
        ):
            return True  # a few letters turn up in any name
        # A word such as "detail" ends the number.
        stop = next((at for at in range(end, len(key)) if len(key[at]) > 2 and not key[at].isdigit()), len(key))
        if end == stop:
            return False
        gap, inner = name.gaps[end], set(name.gaps[start + 1 : end]) - {""}
        if key[end].isdigit() and (gap in (".", ",") or not _is_view_number(key[end])):
            return True
        if "(" in gap or (inner and gap and gap not in inner):
            return False
        return any(
            _pattern(key[start:last]) in self.patterns for last in range(end + 1, stop + 1) if key[last - 1].isdigit()
        )

    def _other_parts(self, key: Key, start: int, end: int) -> list[_Name]:
        """93_1_101_a_b shows both 93.1.101.a and 93.1.101.b."""
        if not all(len(token) == 1 and token.isalpha() for token in key[end - 1 :]):
            return []
        siblings = (
            self.by_key.get((*key[start : end - 1], letter), []) for letter in key[end:] if letter > key[end - 1]
        )
        return [ids[0] for ids in siblings if len(ids) == 1]


def _pattern(key: Key) -> tuple[bool, ...]:
    return tuple(token.isdigit() for token in key)


def _is_view_number(token: str) -> bool:
    return token.isdigit() and len(token) < 3 and int(token) <= _MOST_VIEWS
