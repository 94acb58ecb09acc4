"""What was found in one file."""

from dataclasses import dataclass, field

from museumtag.catalog.decisions import Decision
from museumtag.review.items import Conflict


@dataclass
class Findings:
    cells: list[tuple[int | None, Decision]] = field(default_factory=list)  # each with today's record
    left_out: list[Conflict] = field(default_factory=list)
    scrambled: list[str] = field(default_factory=list)  # columns that have been parted from their rows
    is_read: bool = True  # False for a file that is not about this catalogue

    def leave_out(self, reason: str, column: str = "") -> None:
        self.left_out.append(Conflict("", 0, column, "", "", reason))
