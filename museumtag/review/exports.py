"""The files that `apply` writes: the reviewed catalogue, files to import, and what could not be applied."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict, astuple
from pathlib import PurePosixPath

from museumtag import progress
from museumtag.catalog.changes import Change
from museumtag.catalog.decisions import Decision
from museumtag.catalog.write import copy_name, write_copy
from museumtag.files import write_listing
from museumtag.ground.boxes import Box
from museumtag.ground.coco import ACCEPTED, write_coco
from museumtag.report.page import write_page
from museumtag.review.apply import Applied
from museumtag.review.cards import picture_size
from museumtag.review.finished import FinishedRun
from museumtag.runs import Run

FOLDER, _COCO = PurePosixPath(ACCEPTED).parts
_SAME_BOX = 0.7  # the share of their joint area that two boxes have in common


def write_applied(out: Run, run: FinishedRun, applied: Applied) -> dict[str, str]:
    """Write every output, and return what each is for."""
    files = {}
    if run.writes_catalog:
        name = copy_name(run.catalog, "reviewed")
        write_copy(run.catalog, applied.changes, out.output(name))
        files[name] = "the catalogue with these changes"
        files |= _write_imports(out, run, applied.changes)
    if run.kind == "suspects":
        confirmed = [(d.id, d.row, d.column.strip("()"), d.picture) for d in applied.chosen if not d.value]
        write_listing(out.output("pictures_to_fix.csv"), ("id", "row", "kind", "picture"), confirmed)
        files["pictures_to_fix.csv"] = "misplaced and duplicate pictures that you confirmed"
    if run.kind == "tags":
        tags = sorted((d.id, d.value, d.confidence, d.state, d.model, d.date[:10]) for d in applied.chosen)
        write_listing(out.output("tags.csv"), ("image", "label", "confidence", "state", "model", "date"), tags)
        files["tags.csv"] = "one line a picture"
    if run.kind == "boxes":
        files |= _write_boxes(out, run, applied.chosen)
    header = ("id", "row", "field", "new", "now", "reason")
    write_listing(out.output("conflicts.csv"), header, map(astuple, applied.conflicts))
    if applied.conflicts:
        files["conflicts.csv"] = "what was left out, and why"
    write_page(
        out.output("report.html"),
        "applied.html",
        f"Review of {run.catalog.path.name if run.collection else run.folder.resolve().name}",
        counts=count_states(run, applied),
        conflicts=len(applied.conflicts),
        present=len(applied.present),
        files=files,
        data={
            "changes": [(c.id or f"Row {c.row}", c.column, c.old, c.value, c.state) for c in applied.changes],
            "conflicts": list(map(asdict, applied.conflicts)),
        },
    )
    return files


def count_states(run: FinishedRun, applied: Applied) -> Counter[str]:
    """How many accepted, edited and unreviewed values went in."""
    if run.kind in ("tags", "boxes"):
        return Counter(decision.state for decision in applied.chosen)
    return Counter(change.state for change in applied.changes)


def _write_imports(out: Run, run: FinishedRun, changes: list[Change]) -> dict[str, str]:
    """An empty cell erases a field in EMu and Omeka, so there is no wide table: each line carries a value."""
    header = ("id", "field", "old", "new", "state", "confidence", "model", "date", "row")
    lines = ((c.id, c.column, c.old, c.value, c.state, c.confidence, c.model, c.date, c.row) for c in changes)
    write_listing(out.output("import/changes.csv"), header, lines)
    files = {"import/changes.csv": "one line a change: id, field, old, new, and where the value came from"}
    fields = defaultdict(list)
    for change in changes:
        # Importing by an identifier that is missing or shared would change the wrong object.
        if run.objects.find(change.id) is not None:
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
        write_listing(out.output(f"import/fields/{name}.csv"), (str(run.objects.collection.id_column), field), pairs)
        files["import/fields"] = "one file a field, with the identifier and the new value, ready to import"
    return files


def _write_boxes(out: Run, run: FinishedRun, chosen: list[Decision]) -> dict[str, str]:
    """Boxes accepted in earlier runs stay, unless nearly the same box was accepted later."""
    boxes: defaultdict[str, list[tuple[Box, Decision]]] = defaultdict(list)
    for decision in sorted(chosen, key=lambda decision: (decision.chooses, decision.date))[::-1]:
        x, y, width, height = map(float, decision.mark.split())
        box = Box(decision.column, x, y, width, height, decision.confidence or 0)
        if not any(_is_same(box, other) for other, _ in boxes[decision.id]):
            boxes[decision.id].append((box, decision))
    header = ("image", "phrase", "x", "y", "width", "height", "score", "state", "model", "date")
    lines = (
        (name, box.phrase, box.x, box.y, box.width, box.height, box.score, d.state, d.model, d.date[:10])
        for name in sorted(boxes)
        for box, d in boxes[name]
    )
    write_listing(out.output("boxes.csv"), header, lines)
    listed = {
        item.suggestion.image: (int(line["image_width"]), int(line["image_height"]))
        for item in run.items
        if (line := item.suggestion.line).get("image_width")
    }
    # `finetune ground` learns from this file, so an unreviewed box never enters it.
    accepted = {name: [box for box, decision in boxes[name] if decision.chooses] for name in sorted(boxes)}
    sizes = {name: listed.get(name) or picture_size(run.pictures[name]) for name in accepted if accepted[name]}
    write_coco(out.output(_COCO), [(name, size, accepted[name]) for name, size in sizes.items() if size])
    return {_COCO: "the accepted boxes, which `finetune ground --boxes` learns from", "boxes.csv": "one line a box"}


def _is_same(one: Box, other: Box) -> bool:
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    common = max(across, 0) * max(down, 0)
    joint = one.width * one.height + other.width * other.height - common
    return one.phrase == other.phrase and common > _SAME_BOX * joint
