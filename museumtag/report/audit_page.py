"""The report of an `audit` run: the likely mistakes, most suspect first, each with its evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

from museumtag.catalog.collection import Collection
from museumtag.fill.listings import SUSPICIONS, SuspectLine
from museumtag.report.evidence import Card, pack_evidence
from museumtag.report.page import write_page
from museumtag.runs import Run


def write_audit_page(run: Run, collection: Collection, lines: Sequence[SuspectLine], facts: Mapping[str, str]) -> None:
    cards = [Card(each, SUSPICIONS[each.kind], each.current if each.column else "") for each in lines]
    write_page(
        run.output("report.html"),
        "audit.html",
        f"Likely mistakes in {collection.catalog.path.name}",
        data=pack_evidence(run.folder, collection, cards),
        counts=Counter(each.kind for each in lines),
        facts=facts,
        folder=run.folder.resolve().name,
    )
