"""The report of a `fill` run: every blank with its picture, its suggestion and the evidence for it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from museumtag.catalog.collection import Collection
from museumtag.report.evidence import pack_evidence
from museumtag.report.listings import read_fills
from museumtag.report.page import write_page


def write_fill_page(
    path: Path,
    run_folder: Path,
    collection: Collection,
    listing: Path,
    summary: Sequence[Mapping[str, Any]],
    facts: Mapping[str, str],
) -> None:
    """`summary` holds each column's column, blanks, filled, withheld, precision, checked and note."""
    suggestions = sorted(read_fills(listing), key=lambda s: (0, s.row) if s.confident else (1, -s.confidence))
    data = pack_evidence(run_folder, collection, suggestions)
    title = f"Gaps in {collection.catalog.path.name}"
    write_page(path, "fill.html", title, data=data, summary=summary, facts=facts, folder=run_folder.resolve().name)
