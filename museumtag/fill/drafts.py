"""Drafts: the guesses that `draft` writes into its workbook although nothing vouches for them. Imports no numpy."""

from collections.abc import Sequence
from dataclasses import replace

from museumtag.fill import suggestions as why
from museumtag.fill.suggestions import Suggestion

WORKBOOK = "catalog.xlsx"
IMAGE, SUBJECT = "Image", "Subject"
COLUMNS = ("Object type", "Material", "Technique", SUBJECT)
SEPARATOR = "; "
DRAFT = "a draft, which nothing vouches for yet"  # the reason, in `suggestions.csv`
TALLY = ("Column", "Drafts", "Given by you", "Vouched for", "Left blank")
_LEAST_CONFIDENCE = 0.2
_ONLY_UNVOUCHED = (why.UNSURE, why.THIN, why.UNLIKE, why.UNCHECKED)


def mark_drafts(suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    def is_draft(each: Suggestion) -> bool:
        # Each keyword of a list has passed a threshold of its own. The confidence is that all of them are right.
        is_fair = each.confidence >= _LEAST_CONFIDENCE or SEPARATOR in each.value
        return bool(each.value) and is_fair and each.reason in _ONLY_UNVOUCHED

    return [replace(each, reason=DRAFT) if is_draft(each) else each for each in suggestions]


def what_was_drafted(suggestions: Sequence[Suggestion]) -> list[str]:
    """In plain words, for the terminal and the report."""
    drafts, pictures = sum(each.reason == DRAFT for each in suggestions), len({each.record for each in suggestions})
    sentences = [f"{drafts:,} cells were drafted for {pictures:,} picture{'s' * (pictures != 1)}."]
    if drafts:
        sentences.append("They are guesses that nothing vouches for yet, and some will be wrong.")
    if given := sum(bool(each.decided) for each in suggestions):
        sentences.append(f"You gave {given:,}.")
    if vouched := sum(bool(each.basis) for each in suggestions):
        sentences.append(f"Your answers to random checks vouch for {vouched:,} more.")
    return sentences


def tally(suggestions: Sequence[Suggestion]) -> list[tuple[str, int, int, int, int]]:
    """A line for each column, under the headings of TALLY."""
    lines = []
    for name in COLUMNS:
        cells = [each for each in suggestions if each.column == name]
        drafts = sum(each.reason == DRAFT for each in cells)
        given, vouched = sum(bool(each.decided) for each in cells), sum(bool(each.basis) for each in cells)
        lines.append((name, drafts, given, vouched, len(cells) - drafts - given - vouched))
    return lines
