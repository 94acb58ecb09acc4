"""A worksheet's XML as rows and cells of bytes.

An XML parser would take several times as long, and could not hand back the bytes of what it leaves alone.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import IO

from museumtag.catalog.grid import column_index
from museumtag.catalog.xlsx.package import Element, parse

_BLOCK = 1 << 20
_DATA_START = re.compile(rb"<(\w+:|)sheetData\s*(/?)>")
_ROW_NUMBER = re.compile(rb"""[^>]*?\sr=["'](\d+)""")
_CELL_LETTERS = re.compile(rb"""[^>]*?\sr=["']([A-Z]+)""")
_ODD_SIZE = re.compile(  # such as 1:31 or A:F, where A1:F31 is usual
    rb"""<((?:\w+:)?dimension)\b(?!\s+ref=["'][A-Z]{1,3}[1-9]\d*(?::[A-Z]{1,3}[1-9]\d*)?["'])[^>]*>(?:</\1>)?"""
)
# XML cannot hold control characters, so Excel writes them as _x000D_, and escapes text that looks like that.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class Sheet:
    """Reads `head`, then `rows()`, after which `tail` is known. Joined, they are the part's exact bytes."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        content = b""
        while not (start := _DATA_START.search(content)):
            if not (block := file.read(_BLOCK)):
                raise ValueError("a sheet has no cells part")
            content += block
        self.prefix = start[1]  # some programs write <x:row> for <row>
        self.head, self._rest = content[: start.end()], content[start.end() :]
        self.tail = b""
        self._is_empty = bool(start[2])
        self._row_start = re.compile(rb"<%srow(?=[\s>/])" % self.prefix)
        self._cell = re.compile(rb"<%sc(?=[\s>/])[^>]*+(?:(?<=/)>|>.*?</%sc>)" % (self.prefix, self.prefix), re.DOTALL)

    def rows(self) -> Iterator[tuple[int, bytes]]:
        """Each row's number and XML. White space before the first row comes as row 0."""
        opening, closing = b"<%srow" % self.prefix, b"</%ssheetData>" % self.prefix
        content, number, started = self._rest, 0, False
        while True:
            end = 0 if self._is_empty else content.find(closing)
            if end >= 0:
                content, self.tail = content[:end], content[end:] + self._file.read()
            pieces = self._row_start.split(content)
            if not started and (len(pieces) > 1 or end >= 0):
                started = True
                yield 0, pieces[0]
            for piece in pieces[1:] if end >= 0 else pieces[1:-1]:
                number = int(given[1]) if (given := _ROW_NUMBER.match(piece)) else number + 1
                yield number, opening + piece
            if end >= 0:
                return
            if not (block := self._file.read(max(_BLOCK, len(pieces[-1])))):
                raise ValueError("a sheet ends half way")
            content = (opening if started else b"") + pieces[-1] + block

    def cells(self, row: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
        """Each cell's column and place in the row."""
        column = -1
        for cell in self._cell.finditer(row):
            column = _column(given[1]) if (given := _CELL_LETTERS.match(cell[0])) else column + 1
            yield column, cell

    def cell_at(self, row: bytes, position: int) -> tuple[int, bytes] | None:
        """The column and XML of the cell that `position` lies in."""
        cell = self._cell.match(row, max(0, row.rfind(b"<%sc " % self.prefix, 0, position + 4)))
        if cell and position < cell.end() and (given := _CELL_LETTERS.match(cell[0])):
            return _column(given[1]), cell[0]
        return next(((column, cell[0]) for column, cell in self.cells(row) if position < cell.end()), None)

    def without_rows(self) -> Element:
        return parse(self.head + self.tail)


def without_odd_size(xml: bytes) -> bytes:
    """A sheet need not state its size."""
    return _ODD_SIZE.sub(b"", xml, count=1)


def escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def attribute(xml: bytes, name: bytes) -> bytes | None:
    """An attribute of the element that `xml` starts with."""
    found = _attribute_pattern(name).match(xml)
    return found[1] if found else None


@cache
def _attribute_pattern(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"""[^>]*?\s%s=["']([^"']*)""" % name)


@cache
def _column(letters: bytes) -> int:
    return column_index(letters.decode())
