"""CSV and tab-separated files: reading them as people save them, and changing single cells."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
lazy from _csv import Reader

from museumtag.catalog.grid import Grid
from museumtag.catalog.headers import is_familiar
from museumtag.catalog.limits import MAX_CELL_LENGTH, MAX_ROWS
from museumtag.catalog.table import Catalog, TextFormat
from museumtag.catalog.text import BOM, decode
from museumtag.errors import MuseumtagError

# A byte order mark, then the line with which some exports tell Excel their separator. Neither shows in a sheet.
_PREAMBLE = re.compile(BOM + r'*(?:"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n))?', re.IGNORECASE)
_XML_JSON_OR_PDF = re.compile(r'\s*(<[\w:]+(>\s*<\w+[> ]|\s+\S+=)|\[?\s*\{\s*["\\]|%PDF)')


class _Record(NamedTuple):
    cells: list[str]
    span: slice  # the lines that it takes up
    is_stray: bool = False  # it has a quotation mark that encloses no cell, so its line was read as it stands


def read_delimited(path: Path, encoding: str | None = None) -> tuple[Grid, TextFormat]:
    text, encoding = decode(path, encoding)
    preamble, lines = _split(text)
    if _XML_JSON_OR_PDF.match(text, len(preamble[0])):
        raise MuseumtagError(f"{path.name} is not a table that museumtag reads. Save it as .xlsx or .csv.")
    csv.field_size_limit(MAX_CELL_LENGTH)
    text_format = TextFormat(encoding, preamble[1] or _separator(lines, "\t" if path.suffix.lower() == ".tsv" else ","))
    grid, has_strays, runs_on = _grid(lines, text_format, path)
    if has_strays and not runs_on:  # the program that wrote it never quotes a cell
        text_format = replace(text_format, quoted=False)
        grid = _grid(lines, text_format, path)[0]
    return grid, text_format


def write_delimited(catalog: Catalog, cells: Mapping[int, Mapping[int, str]], destination: Path) -> None:
    """Copy the file with `cells` (row -> column -> text) changed. Every other cell keeps its bytes."""
    text_format = catalog.text_format
    assert text_format is not None
    encoding = text_format.encoding
    content = catalog.path.read_bytes()
    preamble, lines = _split(content.decode(encoding))
    # Some East Asian encodings have two byte sequences for one character, so the original bytes are copied.
    if "\n".encode(encoding) == b"\n":
        originals = content[len(preamble[0].encode(encoding)) :].splitlines(keepends=True)
    else:
        originals = [line.encode(encoding) for line in lines]
    adds_columns = catalog.header_row in cells
    width = max(cells[catalog.header_row]) + 1 if adds_columns else 0
    quote_all = False
    with destination.open("wb") as file:
        file.write(preamble[0].encode(encoding))
        for row, (fields, span, is_stray) in enumerate(_records(lines, text_format), 1):
            if row == catalog.header_row:
                quote_all = all(field[0] == '"' for field in _fields(lines[span][0].rstrip(), text_format) if field)
            if row in cells or (adds_columns and row > catalog.header_row and fields):
                own_format = replace(text_format, quoted=False) if is_stray else text_format
                line = _changed("".join(lines[span]), cells.get(row, {}), width, own_format, quote_all)
                file.write(line.encode(encoding))
            else:
                file.writelines(originals[span])


def _split(text: str) -> tuple[re.Match[str], list[str]]:
    preamble = _PREAMBLE.match(text)
    assert preamble is not None
    return preamble, io.StringIO(text[preamble.end() :], newline="").readlines()


def _separator(lines: list[str], usual: str) -> str:
    """The separator under which the most lines fit beneath one header."""

    def fit(separator: str) -> float:
        try:
            records = [each.cells for each in islice(_records(lines, TextFormat("", separator)), 200) if each.cells]
        except csv.Error:
            return 0
        widths = [len(fields) for fields in records]
        best = 0.0
        for start, header in enumerate(records[:30]):
            width = len(header)
            if width > 1:
                points = sum(1 if other == width else 0.5 * (other > 1) for other in widths[start:]) / len(widths)
                named = sum(map(is_familiar, header[:20])) / min(width, 20)
                best = max(best, points * (1 + named / 2) + min(width, 20) / 2000 - start / 200)
        return best

    fits = {separator: fit(separator) for separator in (usual, ",", ";", "\t", "|")}
    best = max(fits, key=fits.__getitem__)
    first = next((line for line in lines if line.strip()), "")
    # A list of one column has no separator, whatever its cells contain.
    return best if fits[best] > 0.4 or best in first else usual


def _records(lines: Sequence[str], text_format: TextFormat) -> Iterator[_Record]:
    separator, start, width = text_format.separator, 0, 0
    while start < len(lines):
        first = start
        reader = _reader(lines, first, text_format)
        try:
            for cells in reader:
                span = slice(start, first + reader.line_num)
                if not text_format.quoted or '"' not in lines[start]:
                    width = max(width, len(cells))
                elif _has_stray_quote(cells, lines[span], separator, width):
                    break
                yield _Record(cells, span)
                start = span.stop
            else:
                return
        except csv.Error:  # a quotation mark has swallowed more than a cell can hold, or else this is raised again
            pass
        yield _Record(next(_reader(lines, start, replace(text_format, quoted=False))), slice(start, start + 1), True)
        start += 1


def _reader(lines: Sequence[str], first: int, text_format: TextFormat) -> Reader:
    rest, quote = map(lines.__getitem__, range(first, len(lines))), '"' if text_format.quoted else None
    return csv.reader(rest, delimiter=text_format.separator, quotechar=quote, skipinitialspace=True)


def _has_stray_quote(cells: list[str], lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether an unclosed quotation mark, an inch mark or a ditto mark has been taken to enclose a cell."""
    if len(lines) == 1 and separator != "\t" and not cells[-1].endswith(("\r", "\n")):
        return False
    if not _well_formed(separator).fullmatch("".join(lines)):
        return True
    if width < 2 or not any(separator in cell for cell in cells):
        return False
    # Two stray marks look like a pair. What gives them away is that each line is a whole row without them.
    if separator != "\t":
        widths = [len(re.findall(f"{re.escape(separator)}(?! )", line)) + 1 for line in lines if line.strip()]
        return width > 2 and set(widths) == {width}
    widths = [line.count("\t") + 1 for line in lines]
    if len(lines) == 1:
        return widths[0] == width
    # Some programs leave off a row's empty last cells. A tab or two may also have been pasted into a cell.
    rows = sum(each == width or width + 1 < 2 * each <= 2 * width for each in widths)
    return rows > 1 and (len(cells) > width or "".join(cells).count("\t") >= min(width - 1, 3))


@cache
def _well_formed(separator: str) -> re.Pattern[str]:
    separator = re.escape(separator)
    cell = rf'(?: *+"(?:[^"]++|"")*+" *+| *+(?!")[^{separator}\r\n]*+)'
    return re.compile(rf"{cell}(?:{separator}{cell})*+[\r\n]*")


def _grid(lines: list[str], text_format: TextFormat, path: Path) -> tuple[Grid, bool, bool]:
    """The cells, whether there are stray quotation marks, and whether any cell runs over several lines."""
    grid = Grid()
    shared: dict[str, str] = {}  # one copy of each text
    row, has_strays, runs_on = 0, False, False
    try:
        for row, (cells, span, is_stray) in enumerate(_records(lines, text_format), 1):
            # In CSV, cells that hold the separator need their quotation marks, so the line has no sure reading.
            if is_stray and text_format.separator != "\t":
                raise MuseumtagError(
                    f"{path.name} has a quotation mark in row {row} that is never closed. Remove or close it."
                )
            has_strays |= is_stray
            runs_on |= span.stop - span.start > 1
            if cells:
                grid.lines[row] = list(map(shared.setdefault, cells, cells))
            if len(grid.lines) > MAX_ROWS:
                raise MuseumtagError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it into several files.")
    except csv.Error:
        raise MuseumtagError(
            f"{path.name} has a cell of more than {MAX_CELL_LENGTH:,} characters in row {row + 1}. Shorten it."
        ) from None
    return grid, has_strays, runs_on


def _fields(line: str, text_format: TextFormat) -> list[str]:
    """A record's cells as written, quotation marks and all."""
    if not text_format.quoted or '"' not in line:
        return line.split(text_format.separator)
    separator = re.escape(text_format.separator)
    return re.findall(rf'((?: *"(?:[^"]++|"")*+")?[^{separator}]*){separator}', line + text_format.separator)


def _changed(line: str, cells: Mapping[int, str], width: int, text_format: TextFormat, quote_all: bool) -> str:
    body = line.rstrip("\r\n")
    fields = _fields(body, text_format)
    fields += [""] * (max(width, max(cells, default=0) + 1) - len(fields))
    for index, text in cells.items():
        needs_quotes = text.startswith(" ") or any(sign in text for sign in text_format.separator + '"\r\n')
        if text_format.quoted and (needs_quotes or quote_all or fields[index].startswith('"')):
            text = '"' + text.replace('"', '""') + '"'
        fields[index] = text
    return text_format.separator.join(fields) + line[len(body) :]
