"""A run in plain words, for the terminal and the report: what was written, what vouches for it, and what comes next."""

from collections.abc import Sequence

from museumtag.fill.questions.choosing import Round
from museumtag.fill.suggestions import ColumnSummary


def what_was_written(summary: Sequence[ColumnSummary], precision: float) -> list[str]:
    blanks, filled, by_answers, answered = (
        sum(getattr(each, name) for each in summary) for name in ("blanks", "filled", "filled_by_answers", "answered")
    )
    if not blanks:
        return ["These columns have no blank cells."]
    sentences = [
        f"{filled:,} of {blanks:,} blank cells were filled" + (f", and you gave {answered:,}." if answered else ".")
    ]
    if filled > by_answers:
        sentences.append(f"Cells that your catalogue already has vouch for {filled - by_answers:,}.")
    if by_answers:
        sentences.append(f"Your answers to random checks vouch for {by_answers:,}.")
    if filled:
        sentences.append(f"In each column, at least {precision:.0%} of them should be right.")
    if rest := blanks - filled - answered:
        sentences.append(f"The other {rest:,} stay blank, as nothing vouches for a value yet.")
    return sentences


def what_answers_buy(next_round: Round) -> str:
    count = len(next_round.questions)
    if not count:
        return ""
    if not next_round.cells:
        return f"{count:,} answers would settle the least sure blanks, and are unlikely to fill many more."
    cells = int(float(f"{next_round.cells:.2g}"))
    first = f", starting with these {count:,}" if next_round.answers > count else ""
    return f"{next_round.answers:,} answers could fill about {cells:,} more cells{first}."


def vouching(column: ColumnSummary) -> list[str]:
    """Each figure, with the cells that it describes."""
    lines = []
    if column.precision is not None:
        part = f"for {column.filled - column.filled_by_answers:,}: " if column.filled_by_answers else ""
        lines.append(f"{part}{column.precision:.0%} right on {column.checked:,} known cells")
    if column.checks:
        lines.append(f"{column.checks['right']:,} of {column.checks['asked']:,} random checks right")
    return lines
