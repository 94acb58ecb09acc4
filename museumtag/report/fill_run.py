"""The files of a `fill`, `audit` or `finetune fill` run."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from museumtag import __version__, progress
from museumtag.catalog.changes import Change
from museumtag.catalog.collection import Collection
from museumtag.catalog.write import copy_name, write_copy
from museumtag.files import write_listing
from museumtag.fill.audit import Audit
from museumtag.fill.job import Filling
from museumtag.fill.stored import FillModel, save_fill_model
from museumtag.report.audit_page import write_audit_page
from museumtag.report.fill_page import write_fill_page
from museumtag.report.page import write_page
from museumtag.runs import Run

_SUGGESTIONS = ("row", "id", "column", "value", "confidence", "status")
_SUSPECTS = ("row", "id", "column", "current", "value", "confidence", "kind", "reason", "alternatives", "lookalikes")
_EVIDENCE = ("alternatives", "reason", "lookalikes", "support", "old", "uri")


def write_fill_run(run: Run, collection: Collection, filling: Filling, options: Mapping[str, Any]) -> Path:
    """Write and publish every file, and return the filled copy's path."""
    catalog, listing, name = collection.catalog, run.output("suggestions.csv"), copy_name(collection.catalog)
    cells = {column.name: column.cells for column in catalog.columns}
    label, date = _label(filling.model), run.started.date().isoformat()
    lines, changes = [], []
    for each in filling.suggestions:
        row, identifier, old = catalog.rows[each.record], collection.ids[each.record], cells[each.column][each.record]
        status = "suggested" if each.reason else "filled"
        evidence = _json(each.alternatives), each.reason, _rows(collection, each.lookalikes), _json(each.support)
        lines.append((row, identifier, each.column, each.value, each.confidence, status, *evidence, old, each.uri))
        if not each.reason:
            changes.append(
                Change(row, each.column, each.value, each.confidence, label, date, "unreviewed", identifier, old)
            )
    summary = [asdict(column) for column in filling.summary]
    promise = f"At least {filling.precision:.0%} of the cells written in each column are right."
    with progress.stage("Writing the filled copy and the report"):
        write_listing(listing, _SUGGESTIONS + _EVIDENCE, lines)
        write_copy(catalog, changes, run.output(name))
        facts = {"Promise": promise, **describe(filling.model, filling.lots)}
        write_fill_page(run.output("report.html"), run.folder, collection, listing, summary, facts)
    finish(run, collection, options, filling.model, quality=summary, lots=filling.lots)
    return run.folder / name


def write_audit_run(run: Run, collection: Collection, audit: Audit, options: Mapping[str, Any]) -> None:
    listing = run.output("suspects.csv")
    lines = [
        (
            *(collection.catalog.rows[each.record], collection.ids[each.record], each.column, each.current, each.value),
            *(each.confidence, each.kind, each.reason, _json(each.alternatives), _rows(collection, each.lookalikes)),
        )
        for each in audit.suspects
    ]
    with progress.stage("Writing the report"):
        write_listing(listing, _SUSPECTS, lines)
        write_audit_page(run.output("report.html"), run.folder, collection, listing, describe(audit.model, audit.lots))
    finish(run, collection, options, audit.model, quality={"agreement with known cells": audit.agreement})


def write_finetune_run(run: Run, collection: Collection, model: FillModel, options: Mapping[str, Any]) -> None:
    summary = [asdict(column) for column in model.summary]
    save_fill_model(run.output("model"), model)
    facts = {**describe(model.backbone, model.lots.basis), "Picture encoder": model.tuning}
    title = f"A model of {collection.catalog.path.name}"
    write_page(run.output("report.html"), "fill_model.html", title, summary=summary, facts=facts, model=model)
    finish(run, collection, options, model.backbone, quality=summary, tuning=model.tuning)


def describe(model: Mapping[str, str], lots: str) -> dict[str, str]:
    return {"Model": f"{_label(model)}, on {model['device']}", "Lots": f"Grouped by {lots}, and by shared pictures."}


def finish(
    run: Run, collection: Collection, options: Mapping[str, Any], model: Mapping[str, str], **facts: Any
) -> None:
    files = [collection.catalog.path, collection.reading.media, options.get("deny")]
    files += [Path(file) for _, file in options.get("vocabulary", ())]
    options = {**options, "catalog": collection.catalog.path, "id_column": collection.id_column}
    run.finish(options, filter(None, files), model={**model, "label": _label(model)}, **facts)


def _label(model: Mapping[str, str]) -> str:
    saved = f", saved model {model['saved'][:8]}" if "saved" in model else ""
    return f"museumtag {__version__} parseNet, {Path(model['name']).name} {model['revision'][:8]}{saved}"


def _rows(collection: Collection, records: list[int]) -> str:
    return " ".join(str(collection.catalog.rows[record]) for record in records)


def _json(things: list[Any]) -> str:
    return json.dumps(things, ensure_ascii=False) if things else ""
