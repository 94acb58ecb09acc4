"""Laying a copy of a catalogue beside the catalogue, although its rows were sorted and its headings renamed."""

from collections import defaultdict
from collections.abc import Mapping, Set

from museumtag.catalog.rows import holder, most_distinct, positions
from museumtag.catalog.table import Catalog, Column

_IN_PLACE = 0.9  # the share of rows that must agree where they stand, for row numbers to count
_MOST_TWINS = 50  # more rows that look alike are not compared one by one


class Alignment:
    """`written` has the values that museumtag put in each column of the copy, whose cells thus prove nothing.

    Unless it `is_known` to be a copy, a file whose identifiers alone agree is taken for another catalogue.
    """

    def __init__(
        self, catalog: Catalog, id_column: str | None, copy: Catalog, written: Mapping[str, Set[str]], is_known: bool
    ) -> None:
        self.catalog, self.copy = catalog, copy
        self.columns = _counterparts(self.catalog, copy, written)  # by the catalogue's name
        self._pairs = [(own, self.columns[own.name]) for own in self.catalog.columns if own.name in self.columns]
        self._steady = [(own, other) for own, other in self._pairs if own.name not in written]
        self.records: dict[int, int] = {}  # the catalogue's record -> the copy's
        if self._by_clues(id_column, is_known):
            self._by_row_number()
            self._by_cells()

    def cell(self, record: int, name: str) -> str | None:
        """What the copy holds; None if the row or the column cannot be found in it."""
        if record not in self.records or name not in self.columns:
            return None
        return self.columns[name].cells[self.records[record]].strip()

    def _by_clues(self, id_column: str | None, is_known: bool) -> bool:
        """Match by identifier and by the most telling other cell. Return whether it can be a copy at all."""
        telling = most_distinct(own for own, _ in self._steady if own.name != id_column)
        by_id = self._unique(id_column)

        def agrees(own: Column) -> bool:
            other = self.columns[own.name].cells
            return 2 * sum(own.cells[record] == other[place] for record, place in by_id.items()) >= len(by_id)

        agreeing = next(filter(agrees, telling), None)
        if telling and agreeing is None and not is_known:
            return False  # another catalogue whose identifiers are also 1, 2, 3
        by_cell = self._unique(agreeing.name if agreeing else None)
        self.records = {record: place for record, place in by_id.items() if by_cell.get(record, place) == place}
        taken = set(self.records.values())
        # What is left has had its identifier corrected, or has none.
        for record in sorted((by_cell.keys() | by_id.keys()) - self.records.keys()):
            places = [clue[record] for clue in (by_id, by_cell) if record in clue and clue[record] not in taken]
            best = max(places, key=lambda place: self._agreement(record, place), default=None)
            if best is not None and self._agreement(record, best) >= 0.5:
                self.records[record] = best
                taken.add(best)
        return True

    def _by_row_number(self) -> None:
        rows, others = self.catalog.rows, self.copy.rows
        if len(self.records) == len(rows) or any(rows[own] != others[place] for own, place in self.records.items()):
            return
        at_row = {row: place for place, row in enumerate(others)}
        agreement = {
            record: self._agreement(record, at_row[row])
            for record, row in enumerate(rows)
            if row in at_row and record not in self.records
        }
        if len(self.records) + sum(share == 1 for share in agreement.values()) >= _IN_PLACE * len(rows):
            self.records |= {record: at_row[rows[record]] for record, share in agreement.items() if share >= 0.5}

    def _by_cells(self) -> None:
        """A row is taken only if it alone has every known cell of the record, and of no other."""
        if len(self.records) == len(self.catalog):
            return
        twins = defaultdict(list)
        for place in set(range(len(self.copy))) - set(self.records.values()):
            twins[tuple(other.cells[place] for _, other in self._steady)].append(place)
        claims = defaultdict(list)
        for record in set(range(len(self.catalog))) - self.records.keys():
            alike = twins.get(tuple(own.cells[record] for own, _ in self._steady), [])
            fitting = [place for place in alike[:_MOST_TWINS] if self._agreement(record, place) == 1]
            if len(fitting) == 1 and len(alike) <= _MOST_TWINS:
                claims[fitting[0]].append(record)
        self.records |= {records[0]: place for place, records in claims.items() if len(records) == 1}

    def _unique(self, name: str | None) -> dict[int, int]:
        """The records whose cell in this column stands once in each file."""
        if name not in self.columns:
            return {}
        own = positions(map(str.strip, self.catalog.column(name).cells))
        other = positions(map(str.strip, self.columns[name].cells))
        return {at[0]: other[text][0] for text, at in own.items() if len(at) == 1 and len(other.get(text, ())) == 1}

    def _agreement(self, record: int, place: int) -> float:
        """The share of the record's known cells that the copy's row has too."""
        same = [own.cells[record] == other.cells[place] for own, other in self._pairs if own.cells[record]]
        return sum(same) / len(same) if same else 0


def _counterparts(catalog: Catalog, copy: Catalog, written: Mapping[str, Set[str]]) -> dict[str, Column]:
    """A column is found by its heading, or else by what it holds, or else by its place."""
    own = {column.name: column for column in catalog.columns}
    names = list(own | dict(written))
    found = {name: column for name in names if (column := copy.find(name))}
    for name in names:
        if name not in found:
            spare = [column for column in copy.columns if all(column is not other for other in found.values())]
            texts = {*written.get(name, ()), *map(str.strip, own[name].cells if name in own else ())}
            place = own[name].index if name in own else catalog.width
            if column := holder(spare, texts) or next((column for column in spare if column.index == place), None):
                found[name] = column
    return found
