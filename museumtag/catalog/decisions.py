"""What people decided on the review page, kept in the run folder in a file that only ever grows."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from filelock import FileLock

from museumtag.errors import MuseumtagError

FILE = "decisions.jsonl"
FORMAT_VERSION = 1
# "unreviewed" takes a decision back. "unclear" is never stored: it stands for a puzzling entry in a workbook.
Outcome = Literal["accepted", "edited", "rejected", "unreviewed", "unclear"]
Subject = tuple[str, str, str]


@dataclass(frozen=True)
class Decision:
    """Whole in itself, so that it outlives the run whose suggestion it answers."""

    id: str  # the object's identifier; for a tag or a box, the picture's name
    mark: str  # tells apart rows that share an identifier or have none; for a box, "x y width height"
    column: str  # for a box, its phrase; "" for a tag
    state: Outcome
    seen: str  # the suggestion that the person saw
    value: str  # what they chose; "" for a rejection
    old: str = ""  # what the cell held
    row: int = 0  # where the object was at the time
    confidence: float | None = None
    model: str = ""
    date: str = ""
    reviewer: str = ""  # a user name, or the workbook in which it was typed
    source: str = ""  # the catalogue, or for tags and boxes the pictures' folder
    sheet: str = ""
    picture: str = ""  # the object's first picture
    picture_bytes: int = 0
    overrules: Sequence[Sequence[str]] = ()  # [state, seen, value] of each workbook decision that this one replaces

    @property
    def subject(self) -> Subject:
        return self.id, self.mark, self.column

    @property
    def chooses(self) -> bool:
        return self.state in ("accepted", "edited")


_FIELDS = {field.name for field in fields(Decision)}


class DecisionLog:
    """Each line is one action, so a grid of decisions is stored whole or not at all. Several programs may share it."""

    def __init__(self, run_folder: Path, belongs: Callable[[Decision], bool] = lambda decision: True) -> None:
        self.path, self._belongs = run_folder / FILE, belongs
        # For each subject: the suggestions rejected in earlier runs, then the latest decision.
        self.standing: dict[Subject, list[Decision]] = {}
        self.foreign: set[Subject] = set()  # decided on, but in another collection
        self._read_to = 0
        self._lock = FileLock(run_folder / ".decisions.lock")

    def catch_up(self) -> set[Subject]:
        """Read what was added since the last call, and return the subjects that it touched."""
        touched: set[Subject] = set()
        if not self.path.exists():
            return touched
        with self.path.open("rb") as file:
            file.seek(self._read_to)
            # A last line without its end was cut short by a kill, and no page ever showed it as saved.
            while (line := file.readline()).endswith(b"\n"):
                for decision in self._parse(line):
                    if not self._belongs(decision):
                        self.foreign.add(decision.subject)
                        continue
                    earlier = self.standing.get(decision.subject, [])
                    answered = (decision.seen, decision.value)
                    rejected = [other for other in earlier if other.state == "rejected" and other.seen not in answered]
                    self.standing[decision.subject] = [*rejected, decision]
                    touched.add(decision.subject)
                self._read_to += len(line)
        return touched

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other programs from writing, so that what was just read is still true when `append` is called."""
        with self._lock:
            yield

    def append(self, decisions: Sequence[Decision]) -> set[Subject]:
        """Return, like `catch_up`, only once the decisions are on disk."""
        action = {"format_version": FORMAT_VERSION, "decisions": [vars(decision) for decision in decisions]}
        with self.held():
            touched = self.catch_up()
            with self.path.open("ab") as file:
                file.truncate(self._read_to)
                file.write(json.dumps(action, separators=(",", ":")).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
            return touched | self.catch_up()

    def _parse(self, line: bytes) -> list[Decision]:
        if not line.strip():
            return []
        try:
            action = json.loads(line)
            if action["format_version"] > FORMAT_VERSION:
                raise MuseumtagError(f"{self.path} was written by a newer museumtag. Upgrade museumtag to open it.")
            return [Decision(**{name: held[name] for name in held.keys() & _FIELDS}) for held in action["decisions"]]
        except (ValueError, KeyError, TypeError, AttributeError):
            number = self.path.read_bytes().count(b"\n", 0, self._read_to) + 1
            raise MuseumtagError(
                f"Line {number} of {self.path} is damaged. Restore the file from a backup, or delete that line."
            ) from None


def read_decisions(run_folder: Path) -> list[Decision]:
    """The decisions that stand. Those typed into a workbook are not among them."""
    log = DecisionLog(run_folder)
    log.catch_up()
    return [decision for held in log.standing.values() for decision in held if decision.state != "unreviewed"]
