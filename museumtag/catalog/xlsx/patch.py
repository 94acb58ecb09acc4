"""Changing single cells in a worksheet while every other byte of it stays."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from museumtag.catalog.grid import Area, column_letters
from museumtag.catalog.xlsx.package import Package
from museumtag.catalog.xlsx.sheet import Sheet, attribute
from museumtag.catalog.xlsx.styles import Styles

Edits = Mapping[int, tuple[str, str]]  # one row's: column -> (text, colour)
# XML cannot hold control characters, so Excel writes them as _x000D_, and escapes text that looks like that.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")


def patched_sheet(package: Package, part: str, edits: Mapping[int, Edits], styles: Styles) -> Iterator[bytes]:
    """The sheet's XML with `edits` made, by row."""
    with package.archive.open(part) as file:
        sheet = Sheet(file)
        yield _widened(sheet.head, max((max(row) for row in edits.values()), default=0))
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
        yield sheet.tail


@lru_cache(maxsize=4096)
def inline_text(text: str, prefix: bytes = b"") -> bytes:
    """The end of a cell that holds `text`, from its type on. Such a cell is never read as a formula."""
    safe = _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    safe = safe.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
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
        text, colour = edits[column]
        start = b'<%sc r="%s%d"' % (sheet.prefix, column_letters(column).encode(), number)
        return b'%s s="%d"%s' % (start, styles.tinted(int(style or 0), colour), inline_text(text, sheet.prefix))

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

    def widen(found: re.Match[bytes]) -> bytes:
        right = Area.parse(found[2].decode()).right
        return found[0] if right >= last_column else found[1] + column_letters(last_column).encode()

    return re.sub(rb"""(dimension\s+ref=["'][A-Z]+\d+:)([A-Z]+)""", widen, head, count=1)
