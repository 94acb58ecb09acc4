"""A new sheet that lists things for people to decide on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from museumtag.catalog.grid import column_letters
from museumtag.catalog.limits import SHEET_ROWS
from museumtag.catalog.xlsx.patch import inline_text
from museumtag.catalog.xlsx.styles import Styles


class Question(NamedTuple):
    """A column with a drop-down list, and the hint shown when one of its cells is selected."""

    column: str
    answers: Sequence[str]
    hint: str


def listing_sheet(
    namespace: str, widths: Mapping[str, int], lines: Iterable[Sequence[object]], styles: Styles, question: Question
) -> Iterator[bytes]:
    """A table with a frozen header and filters."""
    letters = [column_letters(index) for index in range(len(widths))]
    columns = "".join(
        f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
        for number, width in enumerate(widths.values(), 1)
    )
    yield (
        f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<worksheet xmlns="{namespace}">'
        '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>"
    ).encode()
    starts = [f'<c r="{letter}'.encode() for letter in letters]
    yield _row(1, starts, list(widths), b' s="%d"' % styles.bold())
    left = b' s="%d"' % styles.left_aligned()  # or a row number would run into the identifier beside it
    number = 1
    for number, line in enumerate(lines, 2):
        yield _row(number, starts, line, left)
    answer = letters[list(widths).index(question.column)]
    yield (
        f'</sheetData><autoFilter ref="A1:{letters[-1]}{number}"/><dataValidations count="1">'
        f'<dataValidation type="list" allowBlank="1" showErrorMessage="1" showInputMessage="1" '
        f'prompt="{escape(question.hint)}" sqref="{answer}2:{answer}{SHEET_ROWS}">'
        f'<formula1>"{",".join(question.answers)}"</formula1></dataValidation></dataValidations>'
        '<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>'
    ).encode()


def _row(number: int, starts: Sequence[bytes], line: Sequence[object], style: bytes) -> bytes:
    middle = b'%d"%s' % (number, style)
    cells = [
        start + middle + (inline_text(cell) if isinstance(cell, str) else b"><v>%a</v></c>" % cell)
        for start, cell in zip(starts, line)
        if cell is not None and cell != ""
    ]
    return b'<row r="%d">%s</row>' % (number, b"".join(cells))
