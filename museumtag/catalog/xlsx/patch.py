"""Changing single cells in a worksheet while every other byte of it stays."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from museumtag import progress
from museumtag.catalog.grid import column_letters
from museumtag.catalog.xlsx.package import Package
from museumtag.catalog.xlsx.ranges import widen_filters, widened
from museumtag.catalog.xlsx.sheet import Sheet, attribute, escaped, without_odd_size
from museumtag.catalog.xlsx.styles import Styles

_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_PROTECTED = re.compile(rb"""<(?:\w+:)?sheetProtection\b[^>]*\ssheet=["'](?:1|true)""")


class Edit(NamedTuple):
    text: str
    colour: str
    numeric: bool = False  # whether the text goes in as a number, if it is one


Edits = Mapping[int, Edit]  # one row's, by column


def patched_sheet(
    package: Package, part: str, edits: Mapping[int, Edits], styles: Styles, last_added: int | None
) -> Iterator[bytes]:
    """The sheet's XML with `edits` made, by row. Its filter takes in the added columns, up to `last_added`."""
    with package.archive.open(part) as file:
        sheet = Sheet(file)
        yield _widened(without_odd_size(sheet.head), max((max(row) for row in edits.values()), default=0))
        column_styles = [
            (int(attribute(xml, b"min") or 0), int(attribute(xml, b"max") or 0), attribute(xml, b"style"))
            for xml in re.findall(rb"<(?:\w+:)?col\s[^>]*>", sheet.head)
        ]
        # A row that holds nothing but a floating picture is not in the XML at all.
        waiting = sorted(edits, reverse=True)
        for number, row in sheet.rows():
            while waiting and waiting[-1] <= number:
                edited = waiting.pop()
                old = row if edited == number else b'<%srow r="%d"/>' % (sheet.prefix, edited)
                yield _patched_row(sheet, edited, old, edits[edited], styles, column_styles)
            if number not in edits:
                yield row
        for edited in reversed(waiting):
            old = b'<%srow r="%d"/>' % (sheet.prefix, edited)
            yield _patched_row(sheet, edited, old, edits[edited], styles, column_styles)
        if _PROTECTED.search(sheet.tail) and styles.has_tinted_locked_cells():
            progress.note(
                "The catalogue's sheet is protected, so you cannot type over a filled cell. Choose Review > Unprotect "
                "Sheet first, or correct the values with `museumtag review`."
            )
        yield sheet.tail if last_added is None else widen_filters(sheet.tail, last_added)


@lru_cache(maxsize=4096)
def inline_text(text: str, prefix: bytes = b"") -> bytes:
    """The end of a cell that holds `text`, from its type on. Such a cell is never read as a formula."""
    safe = escaped(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    space = ' xml:space="preserve"' if safe != safe.strip() or "\n" in safe else ""
    x = prefix.decode()
    return f' t="inlineStr"><{x}is><{x}t{space}>{safe}</{x}t></{x}is></{x}c>'.encode()


def _patched_row(
    sheet: Sheet,
    number: int,
    row: bytes,
    edits: Edits,
    styles: Styles,
    column_styles: list[tuple[int, int, bytes | None]],
) -> bytes:
    end = row.index(b">") + 1
    opening, body = row[:end], row[end:]
    if opening.endswith(b"/>"):
        opening, body = opening[:-2] + b">", b"</%srow>" % sheet.prefix + body

    def new_cell(column: int, style: bytes | None) -> bytes:
        (text, colour, numeric), x = edits[column], sheet.prefix
        tinted = styles.tinted(int(style or 0), colour)
        start = b'<%sc r="%s%d" s="%d"' % (x, column_letters(column).encode(), number, tinted)
        if numeric and (figure := styles.number_shown_as(text, tinted)):
            return b"%s><%sv>%s</%sv></%sc>" % (start, x, figure.encode(), x, x)
        return start + (inline_text(text, x) if text else b"/>")

    def inherited(column: int) -> bytes | None:
        """A cell that is not in the XML looks as its row does, or else its column."""
        if attribute(opening, b"customFormat") in (b"1", b"true"):
            return attribute(opening, b"s")
        return next((style for first, last, style in column_styles if first <= column + 1 <= last), None)

    pieces, done, last_end = [], 0, 0
    waiting = sorted(edits, reverse=True)
    for column, cell in sheet.cells(body):
        while waiting and waiting[-1] <= column:
            edited = waiting.pop()
            style = attribute(cell[0], b"s") if edited == column else inherited(edited)
            pieces += [body[done : cell.start()], new_cell(edited, style)]
            done = cell.end() if edited == column else cell.start()
        last_end = cell.end()
        if not waiting:
            return b"".join([_SPANS.sub(b"", opening), *pieces, body[done:]])
    pieces.append(body[done:last_end])
    pieces += [new_cell(edited, inherited(edited)) for edited in reversed(waiting)]
    # `spans` only hints at the columns in use, and may no longer be true.
    return b"".join([_SPANS.sub(b"", opening), *pieces, body[last_end:]])


def _widened(head: bytes, last_column: int) -> bytes:
    """Some readers stop at the sheet's stated size, so it has to take in any new column."""
    size = rb"""(dimension\s+ref=["'])([^"']+)"""
    return re.sub(size, lambda found: found[1] + widened(found[2].decode(), last_column).encode(), head, count=1)
