"""Reviewing a `draft`, whose guesses stand in the workbook although nothing vouches for them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from museumtag.catalog.changes import read_entries
from museumtag.fill.drafts import DRAFT, WORKBOOK
from museumtag.review.items import Item, Stage
from museumtag.review.kinds.cells import CellReview
from museumtag.runs import edited_files


class DraftReview(CellReview):
    stages = (
        *CellReview.stages[:1],
        Stage("drafts", "Drafts", "Nothing vouches for these. Go value by value, and untick what is wrong.", "grid"),
        *CellReview.stages[1:],
    )

    @staticmethod
    def stand_in(run_folder: Path) -> Path | None:
        """The workbook is the only catalogue that its owner has, so the columns that she adds to it must last."""
        workbook = run_folder / WORKBOOK
        return workbook if WORKBOOK in edited_files(run_folder) and read_entries(workbook) else None

    def read_items(self) -> Iterator[Item]:
        for item in super().read_items():
            stage = item.stage if item.question else "drafts"
            yield replace(item, stage=stage, status="Draft") if _is_draft(item) else item

    def goes_out_unreviewed(self, item: Item, include_unreviewed: bool) -> bool:
        return include_unreviewed and (item.confident or _is_draft(item))


def _is_draft(item: Item) -> bool:
    return item.line is not None and item.line.reason == DRAFT
