"""The files that `apply` writes: the reviewed catalogue, files to import, and what could not be applied."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from museumtag import progress
from museumtag.catalog.changes import Change
from museumtag.catalog.write import copy_name, write_copy
from museumtag.files import write_listing
from museumtag.review.applied import Applied
from museumtag.review.items import Conflict
from museumtag.review.summary import write_summary
from museumtag.runs import Run

FOLDER = "applied"  # in the run folder
IMPORT_COLUMNS = ("id", "field", "old", "new", "state", "confidence", "model", "date", "row")


def write_applied(out: Run, applied: Applied, note_field: str | None = None) -> dict[str, str]:
    """Write every output, and return what each is for. `note_field` takes a note on the machine-made values."""
    run, files = applied.run, {}
    if applied.kind.writes_catalog and run.as_saved:
        name = copy_name(run.as_saved, "reviewed")
        write_copy(run.as_saved, applied.changes_to_the_file(), out.output(name))
        files[name] = "the catalogue with these changes"
        files |= _write_imports(out, applied, [*applied.changes, *(_notes(applied, note_field) if note_field else ())])
    files |= applied.kind.export(out, applied)
    write_listing(out.output("conflicts.csv"), Conflict._fields, applied.conflicts)
    if applied.conflicts:
        files["conflicts.csv"] = "what was left out, and why"
    write_summary(out, applied, files)
    return files | {"report.html": "a summary to print, with every change and conflict below it"}


def import_line(change: Change) -> tuple[object, ...]:
    """In the order of `IMPORT_COLUMNS`."""
    origin = change.state, change.confidence, change.model, change.date
    return change.id, change.column, change.old, change.value, *origin, change.row


def _notes(applied: Applied, field: str) -> Iterator[Change]:
    """A value that a person typed is not the machine's, so it is not named. A note that the field has stays."""
    run, column = applied.run, applied.run.catalog.find(field)
    by_row = defaultdict(list)
    for change in applied.changes:
        if change.state != "edited":
            by_row[change.row].append(change)
    for row, changes in by_row.items():
        sentences = []
        for state, done in (("accepted", "and accepted by a person"), ("unreviewed", "and not checked")):
            if named := [f"{change.column} ({change.value})" for change in changes if change.state == state]:
                sentences.append(f"Suggested by museumtag on {run.date[:10]} {done}: {'; '.join(named)}.")
        old = column.cells[run.index.at_row(row) or 0] if column else ""
        text = " ".join(filter(None, (old.strip(), *sentences)))
        yield Change(
            row,
            column.name if column else field,
            text,
            None,
            run.model,
            run.date[:10],
            "unreviewed",
            changes[0].id,
            old,
        )


def _write_imports(out: Run, applied: Applied, changes: list[Change]) -> dict[str, str]:
    """An empty cell erases a field in EMu and Omeka, so there is no wide table: each line carries a value."""
    run = applied.run
    assert run.collection is not None
    write_listing(out.output("import/changes.csv"), IMPORT_COLUMNS, map(import_line, changes))
    files = {"import/changes.csv": "one line a change: id, field, old, new, and where the value came from"}
    fields = defaultdict(list)
    for change in changes:
        # Importing by an identifier that is missing or shared would change the wrong object.
        if run.index.find((change.id, "")) is not None:
            fields[change.column].append((change.id, change.value))
    if left_out := len(changes) - sum(map(len, fields.values())):
        progress.note(
            f"{left_out:,} changes are on rows without an identifier of their own, so import/fields leaves them out. "
            "import/changes.csv gives their row numbers."
        )
    if escaped := sum(any(text.startswith(tuple("=+-@")) for text in (c.id, c.value)) for c in changes):
        progress.note(
            f"{escaped:,} changes have an identifier or value that starts with =, +, - or @. The import files put an "
            "apostrophe before it, so that a spreadsheet cannot run it; remove those before importing."
        )
    taken: Counter[str] = Counter()
    for field, pairs in fields.items():
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]+', "_", field)[:60].strip(". ") or "field"
        stem = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", stem)  # names that Windows reserves
        taken[stem.casefold()] += 1
        name = f"{stem} ({taken[stem.casefold()]})" if taken[stem.casefold()] > 1 else stem
        write_listing(out.output(f"import/fields/{name}.csv"), (str(run.collection.id_column), field), pairs)
        files["import/fields"] = "one file a field, with the identifier and the new value, ready to import"
    return files
