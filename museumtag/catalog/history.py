"""Recognising museumtag's own values in a filled copy that comes back, however its rows have been sorted."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from museumtag.catalog.changes import Change, Entry, listing_beside, read_entries
from museumtag.catalog.decisions import read_decisions
from museumtag.catalog.table import Catalog, Column
from museumtag.catalog.workbook import open_workbook
from museumtag.files import read_listing

_LANDMARK_LENGTH = 80
_SAMPLE = 5000


@dataclass(frozen=True)
class Traced:
    """A listed change, and where its cell is now."""

    entry: Entry
    column: Column | None  # None if the column is gone
    records: tuple[int, ...]  # none if the row is gone; several if rows cannot be told apart

    def standing(self) -> list[int]:
        """The records whose cell still holds the value that was written."""
        cells = self.column.cells if self.column else ()
        return [record for record in self.records if cells and _same(cells[record], self.entry.change.value)]


def trace(catalog: Catalog, entries: Sequence[Entry] | None = None) -> list[Traced]:
    """Each change that the catalogue's file lists (or each of `entries`), found again in the catalogue."""
    entries = read_entries(catalog.path) if entries is None else entries
    if not entries:
        return []
    elsewhere = _other_sheets(catalog, {entry.sheet for entry in entries})
    here = [entry for entry in entries if entry.sheet not in elsewhere]
    values = defaultdict(set)
    for entry in here:
        values[entry.change.column].add(entry.change.value)
    columns = {name: catalog.find(name) or _holder(catalog, values[name]) for name in values}
    by_id = _index(catalog, {entry.change.id for entry in here})
    by_landmark = _index(catalog, {entry.landmark for entry in here})
    by_row = {row: record for record, row in enumerate(catalog.rows)}

    def candidates(entry: Entry) -> Sequence[int] | None:
        """The records that could be the entry's; None if nothing but its row number is known."""
        same_id, same_landmark = by_id.get(_key(entry.change.id)), by_landmark.get(_key(entry.landmark))
        if same_id and same_landmark and len(same_id) > 1:
            fewer, more = sorted((same_id, same_landmark), key=len)
            return tuple(record for record in fewer if _among(record, more)) or same_id
        return same_id or same_landmark

    def is_in_place(entry: Entry, records: Sequence[int] | None) -> bool:
        record, column = by_row.get(entry.change.row), columns[entry.change.column]
        if records is not None:
            return record is not None and _among(record, records)
        return record is not None and column is not None and _same(column.cells[record], entry.change.value)

    found = [candidates(entry) for entry in here]
    in_order = sum(map(is_in_place, here, found)) >= 0.9 * len(here)
    holding = {name: _positions(column) for name, column in columns.items() if column and not in_order}
    traced = []
    for entry, records in zip(here, found):
        change = entry.change
        record = by_row.get(change.row)
        if in_order and record is not None and (records is None or _among(record, records)):
            records = [record]
        elif records is None and not (change.id and by_id):
            # The row could be anywhere, so every cell with this value is in doubt.
            records = holding.get(change.column, {}).get(_key(change.value))
        traced.append(Traced(entry, columns[change.column], tuple(records or ())))
    return [Traced(entry, None, ()) for entry in entries if entry.sheet in elsewhere] + traced


def machine_filled(catalog: Catalog) -> frozenset[tuple[int, str]]:
    """The (record, column name) of each cell that museumtag filled and nobody has accepted or changed."""
    open_entries = [line for line in trace(catalog, _earlier(catalog)) if _is_open(line.entry)]
    if not open_entries:
        return frozenset()
    decided = (decision for decision in read_decisions(catalog.path.parent) if decision.chooses)
    accepted = {(decision.id or decision.row, decision.column, decision.value) for decision in decided}
    unreviewed = {}
    for line in open_entries:
        change = line.entry.change
        if line.column and (change.id or change.row, change.column, change.value) not in accepted:
            # Lines whose rows cannot be told apart all lead to the same cells, so one of them will do.
            unreviewed[line.column.name, change.value, line.records[:2], len(line.records)] = line
    return frozenset((record, name) for (name, *_), line in unreviewed.items() for record in line.standing())


def all_entries(catalog: Catalog, changes: Sequence[Change]) -> list[Entry]:
    """What a new copy lists: the earlier changes under their present row numbers, then the new ones."""
    rewritten = {(change.row, change.column) for change in changes}
    entries = []
    for line in trace(catalog, _earlier(catalog)):
        entry = line.entry
        if line.column and len(line.records) == 1:
            change = replace(entry.change, row=catalog.rows[line.records[0]], column=line.column.name)
            if (change.row, change.column) in rewritten:
                continue
            entry = replace(entry, change=change, sheet=catalog.sheet or "")
        entries.append(entry)
    landmarks = dict(zip(catalog.rows, map(_key, _landmarks(catalog, changes))))
    return entries + [Entry(change, "", catalog.sheet or "", landmarks.get(change.row, "")) for change in changes]


def _earlier(catalog: Catalog) -> list[Entry]:
    """A copy saved under another name or format loses its list, but what its run wrote may still lie beside it."""
    if entries := read_entries(catalog.path):
        return entries
    folder = catalog.path.parent
    for listing in folder.glob(listing_beside(folder / "*").name):
        if catalog.path.stem.startswith(listing.name.removesuffix(".changes.csv")):
            return read_entries(listing)
    suggestions = folder / "suggestions.csv"
    if not suggestions.exists():
        return []
    try:
        changes = [
            Change(int(line["row"]), line["column"], line["value"], None, "", "", "unreviewed", line["id"])
            for line in read_listing(suggestions)
            if line["status"] == "filled"
        ]
    except (KeyError, ValueError):
        return []  # somebody else's file of the same name
    return [line.entry for line in trace(catalog, [Entry(change) for change in changes]) if line.standing()]


def _is_open(entry: Entry) -> bool:
    return entry.decision == "reject" or (entry.change.state == "unreviewed" and entry.decision != "accept")


def _other_sheets(catalog: Catalog, named: set[str]) -> set[str]:
    """Of the sheets that entries name, those that are still there and are not the catalogue's. One may be renamed."""
    others = named - {catalog.sheet or "", ""}
    if not others or catalog.text_format:
        return set()
    with open_workbook(catalog.path) as workbook:
        return others & set(workbook.sheets)


def _landmarks(catalog: Catalog, changes: Sequence[Change]) -> Sequence[str]:
    """The cells that best tell rows apart, other than identifiers, which the list has anyway, and filled cells."""
    changed = {change.column for change in changes}
    ids = _holder(catalog, {change.id for change in changes[:_SAMPLE]})
    spare = [
        column for column in catalog.columns if column.name not in changed and column is not ids and not column.locked
    ]
    step = len(catalog) // _SAMPLE + 1

    def distinctness(column: Column) -> int:
        # A bare number may be a row counter, which people renumber after sorting.
        return len({key for key in map(_key, column.cells[::step]) if key and not key.isdigit()})

    return max(spare, key=distinctness).cells if spare else ()


def _index(catalog: Catalog, texts: set[str]) -> dict[str, tuple[int, ...]]:
    column = _holder(catalog, texts)
    return _positions(column) if column else {}


def _holder(catalog: Catalog, texts: Iterable[str]) -> Column | None:
    """The column in which `texts` stand, whatever it is called by now."""
    keys = set(map(_key, texts)) - {""}
    if not keys:
        return None
    best, most = None, len(keys) / 10
    for column in catalog.columns:
        if (count := len(keys.intersection(map(_key, set(column.cells))))) > most:
            best, most = column, count
        if most == len(keys):
            break
    return best


def _positions(column: Column) -> dict[str, tuple[int, ...]]:
    positions = defaultdict(list)
    for record, cell in enumerate(column.cells):
        if cell:
            positions[_key(cell)].append(record)
    return {key: tuple(records) for key, records in positions.items()}


def _among(record: int, rising: Sequence[int]) -> bool:
    position = bisect_left(rising, record)
    return position < len(rising) and rising[position] == record


def _key(cell: str) -> str:
    """The end of a long text, because paths and addresses differ there."""
    return " ".join(cell.split())[-_LANDMARK_LENGTH:].strip()


def _same(cell: str, value: str) -> bool:
    return cell.split() == value.split()
