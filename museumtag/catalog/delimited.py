"""CSV and tab-separated files: reading them as people save them, and changing single cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from museumtag import progress
from museumtag.catalog.grid import Grid
from museumtag.catalog.headers import is_familiar
from museumtag.catalog.limits import MAX_BYTES, MAX_CELL_LENGTH, MAX_ROWS
from museumtag.catalog.table import Catalog, TextFormat
from museumtag.errors import MuseumtagError

_BOM = "\ufeff"
# A byte order mark, then the line with which some exports tell Excel their separator. Neither shows in a sheet.
_PREAMBLE = re.compile(_BOM + r'*(?:"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n))?', re.IGNORECASE)


def read_text(path: Path, encoding: str | None = None) -> str:
    """A text file as Excel or Notepad saves it."""
    return _decode(path, encoding)[0].lstrip(_BOM)


def read_delimited(path: Path, encoding: str | None = None) -> tuple[Grid, TextFormat]:
    text, encoding = _decode(path, encoding)
    preamble, lines = _split(text)
    if re.match(r"\s*(<[?!a-z]|\[?\s*\{|%PDF)", text[len(preamble[0]) : 200], re.IGNORECASE):
        raise MuseumtagError(f"{path.name} is not a table that museumtag reads. Save it as .xlsx or .csv.")
    csv.field_size_limit(MAX_CELL_LENGTH)
    text_format = TextFormat(encoding, preamble[1] or _separator(lines, "\t" if path.suffix.lower() == ".tsv" else ","))
    try:
        return _grid(lines, text_format, path), text_format
    except _OpenQuote as error:
        if text_format.separator != "\t":
            raise MuseumtagError(
                f"{path.name} has a quotation mark in row {error} that is never closed. Remove or close it."
            ) from None
    text_format = replace(text_format, quoted=False)
    return _grid(lines, text_format, path), text_format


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
        for row, (fields, span) in enumerate(_records(lines, text_format), 1):
            if row == catalog.header_row:
                quote_all = all(field[0] == '"' for field in _fields(lines[span][0].rstrip(), text_format) if field)
            if row in cells or (adds_columns and row > catalog.header_row and fields):
                line = _changed("".join(lines[span]), cells.get(row, {}), width, text_format, quote_all)
                file.write(line.encode(encoding))
            else:
                file.writelines(originals[span])


class _OpenQuote(Exception):
    """Holds the row in which a quotation mark opens that swallows the rows after it."""


def _decode(path: Path, encoding: str | None) -> tuple[str, str]:
    if path.stat().st_size > MAX_BYTES:
        raise MuseumtagError(f"{path.name} is larger than {MAX_BYTES / 1e9:g} GB. Split it, or export fewer columns.")
    content = path.read_bytes()
    remedy = "Name its encoding with --encoding (such as cp1250 or utf-16-le), or save it as CSV UTF-8."
    if encoding is None:
        # Only what Excel writes. Catalogues are full of signs such as ½ × °, hence the lenient threshold.
        match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=1).best()
        if match is None:
            raise MuseumtagError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. {remedy}")
        encoding = match.encoding
        if encoding == "cp1252":
            progress.note(f"{path.name} was read as Windows-1252. If its accents look wrong, add --encoding.")
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):
            encoding += "-be" if content.startswith(_BOM.encode(f"{encoding}-be")) else "-le"
        text = content.decode(encoding)
    except (LookupError, UnicodeError):
        raise MuseumtagError(f"{path.name} cannot be read as {encoding}. {remedy}") from None
    if text.count("\0", 0, 1000) > 2:
        raise MuseumtagError(f"{path.name} is not text in {encoding}. {remedy}")
    return text, encoding


def _split(text: str) -> tuple[re.Match[str], list[str]]:
    preamble = _PREAMBLE.match(text)
    assert preamble is not None
    return preamble, io.StringIO(text[preamble.end() :], newline="").readlines()


def _separator(lines: list[str], usual: str) -> str:
    """The separator under which the most lines fit beneath one header."""

    def fit(separator: str) -> float:
        try:
            records = [fields for fields, _ in islice(_records(lines, TextFormat("", separator)), 200) if fields]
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


def _records(lines: Iterable[str], text_format: TextFormat) -> Iterator[tuple[list[str], slice]]:
    """Each record's cells, and the lines it takes up."""
    quote = '"' if text_format.quoted else None
    reader = csv.reader(lines, delimiter=text_format.separator, quotechar=quote, skipinitialspace=True)
    start = 0
    for fields in reader:
        yield fields, slice(start, reader.line_num)
        start = reader.line_num


def _grid(lines: list[str], text_format: TextFormat, path: Path) -> Grid:
    grid = Grid()
    separator = re.escape(text_format.separator)
    # A cell may run over several lines only if its quotation marks close it properly.
    cell = rf'(?: *+"(?:[^"]++|"")*+" *+| *+(?!")[^{separator}\r\n]*+)'
    well_formed = re.compile(rf"{cell}(?:{separator}{cell})*+[\r\n]*")
    shared: dict[str, str] = {}  # one copy of each text
    row = 0
    try:
        for row, (fields, span) in enumerate(_records(lines, text_format), 1):
            runs_on = span.stop - span.start > 1 or (fields and fields[-1].endswith(("\r", "\n")))
            if runs_on and not well_formed.fullmatch("".join(lines[span])):
                raise _OpenQuote(row)
            if fields:
                grid.lines[row] = list(map(shared.setdefault, fields, fields))
            if len(grid.lines) > MAX_ROWS:
                raise MuseumtagError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it into several files.")
    except csv.Error:
        raise MuseumtagError(
            f"{path.name} has a cell of more than {MAX_CELL_LENGTH:,} characters in row {row + 1}. "
            "Shorten it, or look there for a quotation mark that is never closed."
        ) from None
    return grid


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
