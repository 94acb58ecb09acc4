"""Recognising museumtag's own values in a filled copy that comes back, however its rows have been sorted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from museumtag.catalog.changes import Change, Entry, listing_beside, read_entries
from museumtag.catalog.decisions import DecisionLog, Subject
from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role, column_roles
from museumtag.catalog.rows import SAMPLE, RowIndex, among, holder, landmark, most_distinct, positions, tail
from museumtag.catalog.settings import read_settings
from museumtag.catalog.table import Catalog, Column
from museumtag.catalog.verdicts import weigh
from museumtag.catalog.workbook import open_workbook
from museumtag.files import read_listing

_IN_ORDER = 0.9  # the share of listed cells that must be where the list says, for its row numbers to count
_PUBLIC = (Role.IDENTIFIER, Role.PICTURE, Role.TEXT, Role.DESCRIPTIVE, Role.DATE)


@dataclass(frozen=True)
class Traced:
    """A listed change, and where its cell is now."""

    entry: Entry
    column: Column | None  # None if the column is gone
    records: Sequence[int]  # none if the row is gone; several if rows cannot be told apart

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
    columns = {name: catalog.find(name) or holder(catalog.columns, values[name]) for name in values}
    ids = holder(catalog.columns, {entry.change.id for entry in here})
    index = RowIndex(catalog, [cell.strip() for cell in ids.cells] if ids else [""] * len(catalog))

    def is_in_place(entry: Entry, records: Sequence[int] | None) -> bool:
        record, column = index.at_row(entry.change.row), columns[entry.change.column]
        if records is not None:
            return record is not None and among(record, records)
        return record is not None and column is not None and _same(column.cells[record], entry.change.value)

    found = index.candidates([(entry.change.id, entry.landmark) for entry in here])
    in_order = sum(map(is_in_place, here, found)) >= _IN_ORDER * len(here)
    holding = {name: positions(map(tail, column.cells)) for name, column in columns.items() if column and not in_order}
    traced = []
    for entry, records in zip(here, found):
        change = entry.change
        record = index.at_row(change.row)
        if in_order and record is not None and (records is None or among(record, records)):
            records = [record]
        elif records is None and not (change.id and ids):
            # The row could be anywhere, so every cell with this value is in doubt.
            records = holding.get(change.column, {}).get(tail(change.value))
        traced.append(Traced(entry, columns[change.column], records or ()))
    return [Traced(entry, None, ()) for entry in entries if entry.sheet in elsewhere] + traced


def machine_filled(catalog: Catalog) -> frozenset[tuple[int, str]]:
    """The (record, column name) of each cell that museumtag filled and nobody has accepted or changed."""
    if not (entries := _earlier(catalog)):
        return frozenset()
    log = DecisionLog(catalog.path.parent)
    log.catch_up()
    subjects = {(subject.id or held[-1].row, subject.column): subject for subject, held in log.standing.items()}

    def is_open(entry: Entry) -> bool:
        change, said = entry.change, entry.said()
        subject = subjects.get((change.id or change.row, change.column))
        if not (subject or said):
            return change.state == "unreviewed"
        verdict = weigh(log, subject or Subject(change.id, "", change.column), [said] if said else [])
        if verdict.chosen:
            return verdict.chosen.value != change.value
        return change.state == "unreviewed" or verdict.rejects(change.value)

    # Lines whose rows cannot be told apart all lead to the same cells, so one of them will do.
    unreviewed = {
        (line.column.name, line.entry.change.value, tuple(line.records[:2]), len(line.records)): line
        for line in trace(catalog, entries)
        if line.column and is_open(line.entry)
    }
    return frozenset((record, key[0]) for key, line in unreviewed.items() for record in line.standing())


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
    cells = dict(zip(catalog.rows, _telling_cells(catalog, changes)))
    return entries + [Entry(change, "", catalog.sheet or "", landmark(cells.get(change.row, ""))) for change in changes]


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
    except KeyError, ValueError:
        return []  # somebody else's file of the same name
    return [line.entry for line in trace(catalog, [Entry(change) for change in changes]) if line.standing()]


def _other_sheets(catalog: Catalog, named: set[str]) -> set[str]:
    """Of the sheets that entries name, those that are still there and are not the catalogue's. One may be renamed."""
    others = named - {catalog.sheet or "", ""}
    if not others or catalog.text_format:
        return set()
    with open_workbook(catalog.path) as workbook:
        return others & set(workbook.sheets)


def _telling_cells(catalog: Catalog, changes: Sequence[Change]) -> Sequence[str]:
    """The public cells that best tell rows apart, other than filled ones and the identifiers that the list has."""
    if not changes:
        return ()
    changed = {change.column for change in changes}
    ids = holder(catalog.columns, {change.id for change in changes[:SAMPLE]})
    roles = column_roles(catalog, read_settings(catalog.path.parent).private)
    public = {name for name, found in roles.items() if found.role in _PUBLIC and found.facet != Facet.FIND_SPOT}
    spare = most_distinct(each for each in catalog.columns if each.name in public - changed and each is not ids)
    return spare[0].cells if spare else ()


def _same(cell: str, value: str) -> bool:
    return cell.split() == value.split()
