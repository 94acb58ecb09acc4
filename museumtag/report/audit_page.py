"""The report of an `audit` run: the likely mistakes, most suspect first, each with its evidence."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from museumtag.catalog.collection import Collection
from museumtag.report.evidence import pack_evidence
from museumtag.report.listings import read_suspects
from museumtag.report.page import write_page


def write_audit_page(
    path: Path, run_folder: Path, collection: Collection, listing: Path, facts: Mapping[str, str]
) -> None:
    suspects = read_suspects(listing)
    write_page(
        path,
        "audit.html",
        f"Likely mistakes in {collection.catalog.path.name}",
        data=pack_evidence(run_folder, collection, suspects),
        counts=Counter(suspect.line["kind"] for suspect in suspects),
        facts=facts,
        folder=run_folder.resolve().name,
    )
