"""Finding the table on a sheet: its header, and which rows below are records."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import islice, pairwise, zip_longest
from pathlib import Path

from museumtag import progress
from museumtag.catalog.grid import Area, Grid, column_letters
from museumtag.catalog.headers import is_familiar
from museumtag.catalog.table import Catalog, Column, TextFormat
from museumtag.errors import MuseumtagError
from museumtag.images.folder import SUFFIXES

_ROWS_ABOVE_HEADER = 30
_ROWS_COMPARED = 100
_DIGITS = re.compile(r"\d+")
_UNIT = re.compile(r"[(\[]?([cm]?m|in|inches|k?g|[$£€]|[dmy]{2,4}([-/.][dmy]{2,4})*|required|optional|-+)[)\]]?", re.I)
_FOOTER = re.compile(
    r"#\s|©|[-=*_`]{3,}$|(grand |sub)?totals?\b|summe\b|gesamt|totaal\b|(page|seite|pagina) \d"
    r"|end of |(source|notes?|count):"
    r"|(printed|exported|generated|report generated)\b.*(\d|:| by| from)|\(?\d[\d,.]* (rows?|records?|objects|items)\b",
    re.IGNORECASE,
)


def lay_out(grid: Grid, path: Path, sheet: str | None, text_format: TextFormat | None = None) -> Catalog:
    lines = {row: line for row, line in grid.lines.items() if row in grid.embedded or "".join(line).strip()}
    where = f"The sheet {sheet!r} of {path.name}" if sheet else path.name
    if not lines:
        raise MuseumtagError(f"{where} is empty. Give a table with a header row and one row for each object.")
    header_row = find_header(lines)
    header = lines[header_row]
    rows = _record_rows(lines, header_row)
    if _is_record(header, [line for line in islice(lines.values(), _ROWS_COMPARED) if line != header]):
        raise MuseumtagError(f"{where} seems to have no header. Add a row above the records that names each column.")
    if text_format:
        rows = _without_overlong(rows, lines, header_row, where)
    if not rows:
        raise MuseumtagError(f"{where} has a header but no records. Export the catalogue again with its rows.")

    by_column = zip_longest(header, *(lines[row] for row in rows), fillvalue="")
    groups = _groups(lines.get(header_row - 1, []), len(header))
    columns = []
    taken: set[str] = set()
    for index, (heading, *texts) in enumerate(by_column):
        cells = ["" if text.isspace() else text for text in texts]
        locked = (
            {record for record, row in enumerate(rows) if row in grid.locked[index]} if index in grid.locked else set()
        )
        for area in grid.merged:
            if area.left <= index <= area.right:
                # A cell merged down several rows shows its value for all of them.
                shown = _shown(lines, area) if index == area.left else ""
                heading = heading or (shown if area.top <= header_row <= area.bottom else "")
                for record in _records_in(rows, area):
                    cells[record] = shown
                    locked.add(record)
        if heading.strip() or any(cells):
            name = _unique(" ".join(heading.split()) or groups.get(index) or f"Column {column_letters(index)}", taken)
            taken.add(name)
            choices, group = _choices(grid, rows, index), groups.get(index, "")
            columns.append(
                Column(index, name, cells, frozenset(locked), choices, group, heading, index in grid.numeric)
            )
    embedded = {row: grid.embedded[row] for row in rows if row in grid.embedded}
    return Catalog(path, sheet, rows, tuple(columns), header_row, text_format, embedded)


def find_header(lines: dict[int, list[str]]) -> int:
    """The first row that reads about as much like a header as any row near the top."""
    top = {tuple(line): row for row, line in reversed(list(islice(lines.items(), _ROWS_COMPARED)))}
    counts = Counter((index, cell) for line in top for index, cell in enumerate(line))

    def score(line: tuple[str, ...]) -> float:
        names = {cell.strip() for index, cell in enumerate(line) if counts[index, cell] == 1 or is_familiar(cell)}
        return sum(map(_likeness, names)) * (0.5 if len(names - {""}) == 1 else 1)

    rows = sorted(top.values())[:_ROWS_ABOVE_HEADER]
    scores = [score(tuple(lines[row])) for row in rows]
    first = next(row for row, points in zip(rows, scores) if points >= 0.7 * max(scores))
    return first + 1 if _is_subdivided(lines[first], lines.get(first + 1, [])) else first


def _is_subdivided(upper: list[str], lower: list[str]) -> bool:
    """Whether `upper` has headings such as "Acquisition", under which `lower` names the columns themselves."""
    names = [cell.strip() for cell in lower if cell.strip()]
    under_gaps = any(below.strip() and not above.strip() for above, below in zip_longest(upper, lower, fillvalue=""))
    return under_gaps and all(_likeness(name) >= 1 for name in names) and sum(map(is_familiar, names)) * 2 > len(names)


def _likeness(cell: str) -> float:
    """How much a cell looks like a column's name rather than a value or a report's "Printed by:"."""
    if not any(map(str.isalpha, cell)) or len(cell) > 80 or cell.lower().endswith(SUFFIXES):
        return 0
    return (0.5 if _DIGITS.search(cell) or cell.endswith(":") else 1) * (2 if is_familiar(cell) else 1)


def _is_record(header: list[str], below: list[list[str]]) -> bool:
    """Whether the supposed header is of a piece with the rows below it."""
    alike = 0
    for name, *cells in zip_longest(header, *below, fillvalue=""):
        if name.strip().lower().endswith(SUFFIXES):
            return True
        shapes = {_DIGITS.sub("9", cell) for cell in cells}
        alike += bool(name.strip()) and not is_familiar(name) and _DIGITS.sub("9", name) in shapes
    return alike * 2 >= _filled(header)


def _record_rows(lines: dict[int, list[str]], header_row: int) -> list[int]:
    """The rows below the header, less the titles and headers that reports repeat on each page, and their footers."""
    headings = {"".join(line) for row, line in islice(lines.items(), _ROWS_COMPARED) if row <= header_row} - {""}
    rows = [row for row, line in lines.items() if row > header_row and "".join(line) not in headings]
    while rows and rows[0] <= header_row + 3 and _explains_header(lines[rows[0]]):
        del rows[0]
    few = max(1, _filled(lines[header_row]) // 2)
    while rows and _FOOTER.match(" ".join(lines[rows[-1]]).strip()) and _is_summary(lines[rows[-1]], few):
        rows.pop()
    return rows


def _explains_header(line: list[str]) -> bool:
    """Templates put units, or the system's own field names, in a row beneath the header."""
    cells = [cell.strip() for cell in line if cell.strip()]
    if any(map(_DIGITS.search, cells)):
        return False
    names_fields = len(cells) > 2 and sum(map(is_familiar, cells)) >= 0.8 * len(cells)
    return names_fields or (bool(cells) and all(map(_UNIT.fullmatch, cells)))


def _is_summary(line: list[str], few: int) -> bool:
    return sum(any(map(str.isalpha, cell)) for cell in line) <= few


def _without_overlong(rows: list[int], lines: dict[int, list[str]], header_row: int, where: str) -> list[int]:
    """In a CSV line with more cells than the header, a stray separator has pushed values into the wrong columns."""
    width = len(lines[header_row])
    overlong = [row for row in rows if len(lines[row]) > width and _filled(lines[row][width:])]
    if not overlong:
        return rows
    problem = f"{where} has more cells than its header in row {', '.join(map(str, overlong[:10]))}"
    problem += f" and {len(overlong) - 10:,} more" if len(overlong) > 10 else ""
    remedy = "Put quotation marks round any cell that contains the separator, or give the extra column a header."
    if len(overlong) > len(rows) / 10:
        raise MuseumtagError(f"{problem}. {remedy}")
    progress.note(f"{problem}. Such rows are left as they are, unread. {remedy}")
    return sorted(set(rows) - set(overlong))


def _groups(above: list[str], width: int) -> dict[int, str]:
    """Headings that span columns stand in the row just above the header, each over its first column."""
    headings = {index: cell.strip() for index, cell in enumerate(above) if cell.strip()}
    if not headings or list(headings) in ([0], [0, 1]) or not all(map(_likeness, headings.values())):
        return {}
    starts = [*headings, width]
    return {index: headings[start] for start, end in pairwise(starts) for index in range(start, end)}


def _choices(grid: Grid, rows: list[int], index: int) -> tuple[str, ...]:
    """The drop-down list that covers most of the column."""
    covered: Counter[tuple[str, ...]] = Counter()
    for area, choices in grid.choices:
        if area.left <= index <= area.right:
            covered[choices] += len(_records_in(rows, area))
    return next((choices for choices, count in covered.most_common(1) if count * 2 >= len(rows)), ())


def _records_in(rows: list[int], area: Area) -> range:
    return range(bisect_left(rows, area.top), bisect_right(rows, area.bottom))


def _shown(lines: dict[int, list[str]], area: Area) -> str:
    text = "".join(lines.get(area.top, [])[area.left : area.left + 1])
    return "" if text.isspace() else text


def _unique(name: str, taken: set[str]) -> str:
    candidates = (name if number == 1 else f"{name} ({number})" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def _filled(line: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in line)
