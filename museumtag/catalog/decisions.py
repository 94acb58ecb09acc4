"""What people decided, kept in the run folder in a file that only ever grows."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock

from museumtag.errors import MuseumtagError

FILE = "decisions.jsonl"
FORMAT_VERSION = 2
# "none" says that the column does not apply. "skipped" sets a suggestion aside, "unreviewed" takes a decision back,
# and "unclear" stands for a puzzling entry or a dispute, which its value describes.
Outcome = Literal["accepted", "edited", "rejected", "none", "skipped", "unreviewed", "unclear"]
Gist = tuple[str, ...]


class Subject(NamedTuple):
    """What a decision is about."""

    id: str  # the object's identifier; for a tag or a box, the picture's name
    mark: str = ""  # tells apart rows that share an identifier or have none
    column: str = ""  # for a box, the phrase that it was found for
    part: str = ""  # which of a picture's boxes or terms, or which of an audit's doubts about a picture


@dataclass(frozen=True)
class Decision:
    """Whole in itself, so that it outlives the run whose suggestion it answers."""

    id: str
    mark: str
    column: str
    state: Outcome
    seen: str  # the suggestion that the person saw
    value: str  # what they chose; "" for a rejection
    old: str = ""  # what the cell held
    row: int = 0  # where the object was at the time
    confidence: float | None = None
    model: str = ""
    date: str = ""
    reviewer: str = ""  # a user name, or the file in which it was typed
    source: str = ""  # the catalogue, or for tags and boxes the pictures' folder
    sheet: str = ""
    picture: str = ""  # the object's first picture
    picture_bytes: int = 0
    overrules: Sequence[Sequence[str]] = ()  # the gist of each typed decision that this one replaces
    part: str = ""
    landmark: str = ""  # of the object's caption
    asked: bool = False  # whether it answers one of the run's questions
    box: Sequence[float] = ()  # x, y, width and height
    size: Sequence[int] = ()  # of the picture that the box was drawn on
    run: str = ""  # for what was typed into one of a run's own files, that run's date
    saved: str = ""  # for what was typed into a file, when that was saved

    @property
    def subject(self) -> Subject:
        return Subject(self.id, self.mark, self.column, self.part)

    @property
    def chooses(self) -> bool:
        return self.state in ("accepted", "edited")

    @property
    def gist(self) -> Gist:
        return self.state, self.seen, self.value


@dataclass(frozen=True, slots=True)
class CellDecision:
    """A decision on a cell of the catalogue as it is today."""

    record: int
    column: str
    state: Outcome  # accepted, edited, rejected or none; or skipped, for a question
    seen: str  # the suggestion that the person saw
    value: str  # "" unless accepted or edited
    asked: bool = False  # whether it answers a question, in questions.csv or on the page
    confidence: float | None = None  # the run's, in a value that was accepted
    date: str = ""


@dataclass(frozen=True)
class Action:
    """One line of the file: each decision, with those that stood before it."""

    steps: list[tuple[Decision, list[Decision]]]
    is_undoing: bool = False


_DEFAULTS = {field.name: field.default for field in fields(Decision)}


class DecisionLog:
    """Each line is one action, so a grid of decisions is stored whole or not at all. Several programs may share it.

    `adopt` turns each stored decision into those that it means today: none, if it is about another collection.
    """

    def __init__(self, run_folder: Path, adopt: Callable[[Decision], list[Decision]] = lambda stored: [stored]) -> None:
        self.path, self._adopt = run_folder / FILE, adopt
        # For each subject: the suggestions rejected in earlier runs, then the latest decision.
        self.standing: dict[Subject, list[Decision]] = {}
        self.actions: list[Action] = []
        self.foreign: set[Subject] = set()  # decided on, but in another collection
        self.recent: set[Subject] = set()  # decided on since typed decisions were last taken in
        self.files_taken: defaultdict[str, set[str]] = defaultdict(set)  # name -> hashes
        self._taken: defaultdict[tuple[Subject, Gist], set[str]] = defaultdict(set)  # from which runs' files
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
                if line.strip():
                    touched |= self._read(line)
                self._read_to += len(line)
        return touched

    def has_taken(self, typed: Decision) -> bool:
        """Whether it is stored already. In a new run's own file, the same words are a new decision."""
        runs = self._taken.get((typed.subject, typed.gist), ())
        return typed.run in runs if typed.run else bool(runs)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other programs from writing, so that what was just read is still true when `append` is called."""
        with self._lock:
            yield

    def append(self, decisions: Iterable[Decision], **more: object) -> set[Subject]:
        """Return, like `catch_up`, only once the decisions are on disk."""
        action = {"format_version": FORMAT_VERSION, "decisions": list(map(_stored, decisions)), **more}
        with self.held():
            touched = self.catch_up()
            with self.path.open("ab") as file:
                file.truncate(self._read_to)
                file.write(json.dumps(action, separators=(",", ":")).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
            return touched | self.catch_up()

    def append_taken(self, outcome: Iterable[Decision], typed: Iterable[Decision], files: Mapping[str, str]) -> None:
        """Store what was `typed` in `files` (name -> hash), and its `outcome` once weighed against what stood."""
        self.append(outcome, typed=list(map(_stored, typed)), files=files)

    def _read(self, line: bytes) -> set[Subject]:
        try:
            action = json.loads(line)
            if action["format_version"] > FORMAT_VERSION:
                raise MuseumtagError(f"{self.path} was written by a newer museumtag. Upgrade museumtag to open it.")
            decisions, typed = self._adopted(action["decisions"]), self._adopted(action.get("typed", ()))
        except ValueError, KeyError, TypeError, AttributeError:
            number = self.path.read_bytes().count(b"\n", 0, self._read_to) + 1
            raise MuseumtagError(
                f"Line {number} of {self.path} is damaged. Restore the file from a backup, or delete that line."
            ) from None
        before = {decision.subject: self.standing.get(decision.subject, []) for decision in decisions}
        for decision in decisions:
            answered = (decision.seen, decision.value)
            earlier = self.standing.get(decision.subject, [])
            rejected = [other for other in earlier if other.state == "rejected" and other.seen not in answered]
            self.standing[decision.subject] = [*rejected, decision]
        steps = [(self.standing[subject][-1], earlier) for subject, earlier in before.items()]
        self.actions.append(Action(steps, bool(action.get("undoing"))))
        self.recent |= before.keys()
        if "typed" in action:
            self.recent.clear()
            for name, digest in action["files"].items():
                self.files_taken[name].add(digest)
            for decision in typed:
                self._taken[decision.subject, decision.gist].add(decision.run)
        return {*before, *(decision.subject for decision in typed)}

    def _adopted(self, lines: Iterable[dict[str, Any]]) -> list[Decision]:
        decisions = []
        for held in lines:
            stored = Decision(**{name: held[name] for name in held.keys() & _DEFAULTS.keys()})
            adopted = self._adopt(stored)
            decisions += adopted
            if not adopted:
                self.foreign.add(stored.subject)
        return decisions


def read_decisions(run_folder: Path) -> list[Decision]:
    """The stored decisions that stand. What was typed into files since the last run is not among them."""
    log = DecisionLog(run_folder)
    log.catch_up()
    return [decision for held in log.standing.values() for decision in held if decision.state != "unreviewed"]


def _stored(decision: Decision) -> dict[str, object]:
    return {name: value for name, value in vars(decision).items() if value != _DEFAULTS[name]}
