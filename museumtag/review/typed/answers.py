"""Answers typed into `questions.csv`.

A spreadsheet rewrites identifiers and dates when it saves a CSV file, so in the run's own file only the row, the
column and the answer are believed, and the rest is taken from the run.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from museumtag.catalog.decisions import Decision, Outcome
from museumtag.catalog.read import read_lines
from museumtag.catalog.table import loosely
from museumtag.catalog.values import is_placeholder
from museumtag.catalog.write import unwritable
from museumtag.errors import MuseumtagError
from museumtag.files import unescape
from museumtag.review.items import Conflict, Item
from museumtag.review.spelling import ColumnTerms
from museumtag.review.typed.findings import Findings
lazy from museumtag.review.kinds.base import ReviewKind

_NEEDED = ("row", "column", "answer")
_WORDS: dict[str, Outcome] = {"none": "none", "wrong": "rejected"}
# What else people type. Each counts only if the column does not have it as a value.
_ALSO: dict[str, Outcome] = {
    **dict.fromkeys(("yes", "y", "ok", "okay", "right", "correct", "true", "accept", "accepted", "✓", "✔"), "accepted"),
    **dict.fromkeys(("no", "n", "false", "incorrect", "reject", "rejected"), "rejected"),
    **dict.fromkeys(("n/a", "not applicable", "does not apply"), "none"),
    **dict.fromkeys(("skip", "skipped", "not sure", "unsure", "don't know", "don’t know", "dont know"), "skipped"),
    "x": "unclear",
}
_MANGLED = re.compile(r"[\d?#]")  # signs of a date, a number, or characters that the encoding lacks


def read_answers(path: Path, place: str, kind: ReviewKind, is_current: bool) -> Findings:
    """A file that `is_current` holds the questions of the latest run."""
    run, findings = kind.run, Findings()
    by_row = {
        (item.line.row, loosely(item.column)): item
        for item in kind.items
        if item.line and (is_current or item.question)
    }
    for line in question_lines(path):
        answer, identifier = line["answer"], line.get("id", "")
        row = row_number(line["row"])
        item = by_row.get((row, loosely(line["column"])))
        if item and not is_current and identifier != item.line.id and kind.run.index.with_id(identifier):
            item = None
        if not answer and not (item and is_current and _is_typed_over(line, item)):
            continue
        if item:
            record, offer = item.record, kind.offer(item)
        else:
            record = run.record_of(row, identifier) if row else run.index.find((identifier, ""))
            column = run.catalog.find(line["column"])
            offer = Decision(identifier, "", column.name if column else line["column"], "unreviewed", "", "", row=row)
            offer = replace(offer, seen=line.get("suggestion", ""), model=run.model)
        if record is None and not identifier and not run.is_excluded(identifier):
            reason = f"{place} has this answer for row {line['row']}, which cannot be found."
            findings.left_out.append(Conflict("", 0, line["column"], answer, "", reason))
            continue
        state, value = _meaning(line, offer.seen, kind.terms(offer.column))
        if state in ("accepted", "edited") and (why := unwritable(run.catalog, value)):
            state, value = "unclear", f"answers “{value}”, which cannot go in {run.name}: {why}"
        if state != "skipped":
            confidence = offer.confidence if state == "accepted" else None
            answered = replace(offer, state=state, value=value, confidence=confidence, date="", asked=True)
            findings.cells.append((record, answered))
    return findings


def question_lines(path: Path) -> Iterator[dict[str, str]]:
    """The file's lines by their headings, however it has been saved."""
    header: list[str] = []
    for cells in read_lines(path):
        if set(_NEEDED) <= set(map(loosely, cells)):
            header = list(map(loosely, cells))
        elif header:
            line = dict.fromkeys(header, "") | {name: unescape(cell.strip()) for name, cell in zip(header, cells)}
            # In a text editor, an answer with a comma in it runs on past the last column.
            if header[-1] == "answer":
                line["answer"] = ", ".join(filter(None, (line["answer"], *map(str.strip, cells[len(header) :]))))
            if line["column"]:
                yield line
    if not header:
        raise MuseumtagError(f"{path} has lost its row, column or answer heading. Put it back, or delete the file.")


def row_number(text: str) -> int:
    """0 if it is none. A spreadsheet may have written it as 1,234 or 1234.0."""
    is_grouped = re.fullmatch(r"\d{1,3}([\s,.'’]\d{3})+", text)
    digits = re.sub(r"\D", "", text) if is_grouped else re.sub(r"[,'’\s](?=\d{3}\.)", "", text).replace(",", ".")
    number = float(digits) if re.fullmatch(r"\d+(\.\d+)?([eE]\+?\d{1,2})?", digits) else 0.0
    return int(number) if number.is_integer() else 0


def _is_typed_over(line: dict[str, str], item: Item) -> bool:
    shown = line.get("suggestion", "")
    return bool(shown) and not _MANGLED.search(shown) and loosely(shown) != loosely(item.value)


def _meaning(line: dict[str, str], suggestion: str, terms: ColumnTerms) -> tuple[Outcome, str]:
    answer, shown = line["answer"], line.get("suggestion", "")
    if not answer:
        return "unclear", f"has “{shown}” under suggestion, and nothing under answer"
    word = loosely(answer).strip('.!`"“”')
    state = _WORDS.get(word) or (None if terms.has(answer) else _ALSO.get(word))
    # A spreadsheet rewrites a value in the same way under suggestion and under answer.
    is_copied = answer == shown and bool(suggestion and _MANGLED.search(shown))
    if state is None and (is_copied or loosely(answer) == loosely(suggestion)):
        state = "accepted"
    if state == "unclear" or (state == "accepted" and not suggestion):
        return "unclear", f"answers “{answer}”; type the value itself, none or wrong"
    if state:
        return state, suggestion if state == "accepted" else ""
    if is_placeholder(answer) and not terms.has(answer):
        return "skipped", ""
    value = terms.spell(answer)
    return "accepted" if value == suggestion else "edited", value
