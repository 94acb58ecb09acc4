"""Tables and filters. Excel sorts only what lies inside them, so a column outside is parted from its rows."""

import re
from collections.abc import Mapping

from museumtag.catalog.grid import Area, column_letters
from museumtag.catalog.xlsx.package import Element, Package, add_child
from museumtag.catalog.xlsx.sheet import escaped

_FILTER_NAME = "_xlnm._FilterDatabase"
_AREA = re.compile(r"\$?[A-Z]+\$?\d*(?::\$?[A-Z]+\$?\d*)?$")
_FILTERS = re.compile(rb"""(<(?:\w+:)?(?:autoFilter|sortState)\b[^>]*?\sref=["'])([^"']+)""")
_BEFORE_NAMES = ("{*}sheets", "{*}functionGroups", "{*}externalReferences")


def widened(reference: str, last_column: int) -> str:
    """A reference such as A1:C9 or Objects!$A$1:$C$9, reaching at least to `last_column`."""
    found = _AREA.search(reference)
    if not found or Area.parse(found[0]).right >= last_column:
        return reference
    first, last = found[0].split(":")[0], found[0].split(":")[-1]
    return f"{reference[: found.start()]}{first}:{re.sub('[A-Z]+', column_letters(last_column), last)}"


def widen_filters(tail: bytes, last_column: int) -> bytes:
    """The XML that follows a sheet's rows, with its filter and its remembered sort widened."""
    return _FILTERS.sub(lambda found: found[1] + widened(found[2].decode(), last_column).encode(), tail)


def widen_filter_name(package: Package, sheet: str, last_column: int) -> None:
    for name in _filter_names(package, sheet):
        name.text = widened(name.text or "", last_column)


def name_filter(package: Package, sheet: str, area: Area) -> None:
    """Excel keeps each filter's cells under a hidden name too, and is reported to crash on sorting without it."""
    workbook = package.edit(package.workbook)
    if (names := workbook.find("{*}definedNames")) is None:
        names = add_child(workbook, "definedNames")
        list(workbook.iterchildren(*_BEFORE_NAMES))[-1].addnext(names)
    for name in _filter_names(package, sheet):
        names.remove(name)
    name = add_child(names, "definedName", name=_FILTER_NAME, localSheetId=_position(package, sheet), hidden="1")
    quoted = sheet.replace("'", "''")
    name.text = f"'{quoted}'!${column_letters(area.left)}${area.top}:${column_letters(area.right)}${area.bottom}"


def extend_table(package: Package, part: str, first_row: int, headings: Mapping[int, str]) -> bool:
    """Make the table over `first_row` reach to the last of `headings`. False if there is one that cannot."""
    areas = {table: Area.parse(package.read(table).get("ref", "")) for table in package.linked(part, "table")}
    over = [table for table, area in areas.items() if area.top <= first_row <= area.bottom]
    if not over:
        return True
    name = max(over, key=lambda table: areas[table].right)
    area, last = areas[name], max(headings)
    added = [headings.get(column, "") for column in range(area.right + 1, last + 1)]
    own = [column.get("name", "") for column in package.read(name).iterfind("{*}tableColumns/{*}tableColumn")]
    # Excel repairs a table whose headers are not distinct texts, or that runs into another.
    are_names = all(any(map(str.isalpha, heading)) for heading in added)
    are_distinct = len({heading.casefold() for heading in own + added}) == len(own + added)
    is_blocked = any(
        area.right < other.left <= last and other.top <= area.bottom and area.top <= other.bottom
        for other in areas.values()
    )
    if is_blocked or not (are_names and are_distinct):
        return False
    table = package.edit(name)
    for element in (table, *table.iter("{*}autoFilter", "{*}sortState")):
        element.set("ref", widened(element.get("ref", ""), last))
    for heading in added:
        column = _add_numbered(table.find("{*}tableColumns"), "tableColumn")
        column.set("name", escaped(heading).replace("\n", "_x000a_"))
        for query in package.linked(name, "queryTable"):
            _add_to_query(package.edit(query), column)
    return True


def _add_to_query(query: Element, column: Element) -> None:
    """A table that Excel loaded from a file or a database also lists the columns that do not come from there."""
    for refresh in query.iterfind("{*}queryTableRefresh"):
        field = _add_numbered(refresh.find("{*}queryTableFields"), "queryTableField")
        field.attrib.update({"dataBound": "0", "tableColumnId": column.get("id")})
        column.attrib.update({"uniqueName": column.get("id"), "queryTableFieldId": field.get("id")})
        refresh.set("nextId", str(max(int(refresh.get("nextId", 1)), int(field.get("id")) + 1)))
        refresh.set("unboundColumnsRight", str(int(refresh.get("unboundColumnsRight", 0)) + 1))


def _add_numbered(entries: Element, tag: str) -> Element:
    entry = add_child(entries, tag, id=str(max((int(each.get("id", 0)) for each in entries), default=0) + 1))
    entries.set("count", str(len(entries)))
    return entry


def _filter_names(package: Package, sheet: str) -> list[Element]:
    wanted = f"{{*}}definedNames/{{*}}definedName[@name='{_FILTER_NAME}'][@localSheetId='{_position(package, sheet)}']"
    return list(package.edit(package.workbook).iterfind(wanted))


def _position(package: Package, sheet: str) -> str:
    return str([each.get("name") for each in package.edit(package.workbook).find("{*}sheets")].index(sheet))
