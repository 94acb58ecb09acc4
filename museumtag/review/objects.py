"""Names for a catalogue's objects that still find them after the rows have been sorted or edited."""

import hashlib
from collections import Counter, defaultdict
from functools import cached_property

from museumtag.catalog.collection import Collection


class Objects:
    """An object is known by its identifier. Where that is missing or shared, a mark made of its row is added."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.with_id: defaultdict[str, list[int]] = defaultdict(list)
        for record, identifier in enumerate(collection.ids):
            self.with_id[identifier].append(record)

    def has_own_id(self, record: int) -> bool:
        identifier = self.collection.ids[record]
        return bool(identifier) and len(self.with_id[identifier]) == 1

    def name(self, record: int) -> tuple[str, str]:
        """The identifier and mark to keep in a decision."""
        return self.collection.ids[record], "" if self.has_own_id(record) else self._marks[record][0]

    def find(self, identifier: str, mark: str = "") -> int | None:
        if mark:
            return self._marked.get((identifier, mark))
        records = self.with_id.get(identifier, [])
        return records[0] if identifier and len(records) == 1 else None

    @cached_property
    def _marked(self) -> dict[tuple[str, str], int]:
        ids = self.collection.ids
        return {(ids[record], mark): record for record, marks in enumerate(self._marks) for mark in marks}

    @cached_property
    def _marks(self) -> list[list[str]]:
        """Each record's marks, best first. Its pictures' names outlast edits to the row, so they lead if unique."""
        ids, columns = self.collection.ids, sorted(self.collection.catalog.columns, key=lambda column: column.name)
        # Excel renames the pictures inside a workbook whenever it saves, so only files count.
        files = ["\n".join(sorted(p.name for p in pictures if not p.member)) for pictures in self.collection.pictures]
        sharing = Counter(zip(ids, files))
        twins: Counter[tuple[str, str]] = Counter()
        marks = []
        for record, identifier in enumerate(ids):
            cells = [files[record], *(f"{column.name}\n{cell}" for column in columns if (cell := column.cells[record]))]
            content = hashlib.sha256("\0".join(cells).encode(errors="replace")).hexdigest()[:24]
            twins[identifier, content] += 1
            by_cells = f"cells {content} {twins[identifier, content]}"
            own_pictures = files[record] and sharing[identifier, files[record]] == 1
            marks.append([f"pictures {files[record]}", by_cells] if own_pictures else [by_cells])
        return marks
