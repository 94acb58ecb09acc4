"""Finding rows again after they have been sorted, edited or exported anew. Every part of museumtag does it here.

A row is known by its identifier. Where that is missing or shared, other clues help: a mark made of its pictures or
cells (in stored decisions), a landmark made of one public cell (in lists of changes), or its cells themselves (in a
copy of the catalogue).
"""

import hashlib
import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from museumtag.catalog.table import Catalog, Column
from museumtag.files import write_json
from museumtag.images.picture import Picture
lazy from museumtag.catalog.collection import Collection

ROW_KEYS = ".rows.json"
_WITNESSES = 50  # rows that suffice to tell one catalogue from another
SAMPLE = 5000  # rows that suffice to tell which column is which
_TAIL_LENGTH = 80
_LANDMARK = re.compile(r"#[0-9a-f]{12}")


class RowKey(NamedTuple):
    """A lasting name for a row."""

    id: str
    mark: str = ""  # only where the identifier is missing or shared


class RowIndex:
    def __init__(self, catalog: Catalog, ids: Sequence[str], pictures: Sequence[tuple[Picture, ...]] = ()) -> None:
        self.catalog, self.ids, self._pictures = catalog, ids, pictures or [()] * len(ids)
        self._with_id = positions(ids)

    @classmethod
    def of(cls, collection: Collection) -> RowIndex:
        return cls(collection.catalog, collection.ids, collection.pictures)

    def with_id(self, identifier: str) -> Sequence[int]:
        return self._with_id.get(identifier, ())

    def has_own_id(self, record: int) -> bool:
        return len(self.with_id(self.ids[record])) == 1

    def key(self, record: int) -> RowKey:
        return RowKey(self.ids[record], "" if self.has_own_id(record) else self._marks[record][0])

    def find(self, key: tuple[str, str]) -> int | None:
        """The record that `key` names today, if exactly one fits."""
        identifier, mark = key
        if mark:
            return self._marked.get((identifier, mark))
        records = self.with_id(identifier)
        return records[0] if len(records) == 1 else None

    def at_row(self, row: int) -> int | None:
        return self._by_row.get(row)

    def candidates(self, clues: Sequence[tuple[str, str]]) -> list[Sequence[int] | None]:
        """For each identifier and landmark, the records that could be meant; None if neither is found."""
        wanted = [mark if len(self.with_id(name)) != 1 else "" for name, mark in clues]
        column = holder(self.catalog.columns, wanted, landmark)
        by_landmark = positions(map(landmark, column.cells)) if column else {}
        found = []
        for (identifier, _), mark in zip(clues, wanted):
            same_id, same_landmark = self.with_id(identifier), by_landmark.get(mark, ())
            fewer, more = sorted((same_id, same_landmark), key=len)
            found.append([record for record in fewer if among(record, more)] or same_id or same_landmark or None)
        return found

    def has_landmark(self, record: int, mark: str) -> bool:
        return bool(mark) and any(landmark(column.cells[record]) == mark for column in self.catalog.columns)

    @cached_property
    def _by_row(self) -> dict[int, int]:
        return {row: record for record, row in enumerate(self.catalog.rows)}

    @cached_property
    def _marked(self) -> dict[tuple[str, str], int]:
        return {(self.ids[record], mark): record for record, marks in enumerate(self._marks) for mark in marks}

    @cached_property
    def _marks(self) -> list[list[str]]:
        """Each record's marks, best first. Its pictures' names outlast edits to the row, so they lead if unique."""
        columns = sorted(self.catalog.columns, key=lambda column: column.name)
        # Excel renames the pictures inside a workbook whenever it saves, so only files count.
        files = ["\n".join(sorted(p.name for p in pictures if not p.member)) for pictures in self._pictures]
        sharing = Counter(zip(self.ids, files))
        twins: Counter[tuple[str, str]] = Counter()
        marks = []
        for record, identifier in enumerate(self.ids):
            cells = [files[record], *(f"{column.name}\n{cell}" for column in columns if (cell := column.cells[record]))]
            content = _digest("\0".join(cells))[:24]
            twins[identifier, content] += 1
            by_cells = f"cells {content} {twins[identifier, content]}"
            own_pictures = files[record] and sharing[identifier, files[record]] == 1
            marks.append([f"pictures {files[record]}", by_cells] if own_pictures else [by_cells])
        return marks


def write_row_keys(output: Callable[[str], Path], collection: Collection) -> None:
    """Keep with a run the keys of rows that its listings can name only by number, which sorting changes."""
    index = RowIndex.of(collection)
    keys = {row: index.key(record) for record, row in enumerate(index.catalog.rows) if not index.has_own_id(record)}
    sample = range(0, len(index.ids), len(index.ids) // _WITNESSES + 1)
    witnesses = {index.ids[record]: landmark(collection.captions[record]) for record in sample}
    write_json(output(ROW_KEYS), {"keys": keys, "witnesses": {name: mark for name, mark in witnesses.items() if mark}})


def read_row_keys(run_folder: Path) -> tuple[dict[int, RowKey], dict[str, str]]:
    """The keys by row, and the landmarks of a few identifiers. Runs of 0.1.0 have neither."""
    path = run_folder / ROW_KEYS
    kept = json.loads(path.read_bytes()) if path.exists() else {"keys": {}, "witnesses": {}}
    return {int(row): RowKey(*key) for row, key in kept["keys"].items()}, kept["witnesses"]


def landmark(cell: str) -> str:
    """A hash can be guessed from a list of words, so only a cell that anyone may see should be stored as one."""
    text = tail(cell)
    return text and f"#{_digest(text)[:12]}"


def as_landmark(stored: str) -> str:
    """0.1.0 stored the cell's own text."""
    return stored if _LANDMARK.fullmatch(stored) else landmark(stored)


def tail(cell: str) -> str:
    """The end of a long text, because paths and addresses differ there."""
    return " ".join(cell.split())[-_TAIL_LENGTH:].strip()


def most_distinct(columns: Iterable[Column]) -> list[Column]:
    """The column that best tells rows apart, then those that do it at least half as well."""

    def distinctness(column: Column) -> int:
        # A bare number may be a row counter, which people renumber after sorting.
        sample = column.cells[:: len(column.cells) // SAMPLE + 1]
        return len({text for text in map(tail, sample) if text and not text.isdigit()})

    rated = sorted(((distinctness(each), each) for each in columns if not each.locked), key=lambda pair: -pair[0])
    return [column for count, column in rated if 2 * count >= rated[0][0]]


def holder(columns: Iterable[Column], texts: Iterable[str], spelt: Callable[[str], str] = str.strip) -> Column | None:
    """The column in which `texts` stand, whatever it is called by now. Its cells are compared as `spelt`."""
    keys = set(texts) - {""}
    best, most = None, len(keys) / 10
    for column in columns if keys else ():
        if (count := len(keys.intersection(map(spelt, set(column.cells))))) > most:
            best, most = column, count
        if most == len(keys):
            break
    return best


def positions(texts: Iterable[str]) -> dict[str, list[int]]:
    """Where each text other than "" stands."""
    found = defaultdict(list)
    for record, text in enumerate(texts):
        if text:
            found[text].append(record)
    return dict(found)


def among(record: int, rising: Sequence[int]) -> bool:
    position = bisect_left(rising, record)
    return position < len(rising) and rising[position] == record


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
