"""Finding the files in which a person may have typed, and reading those that have changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from museumtag.catalog.changes import listing_beside, read_entries
from museumtag.catalog.decisions import Decision, Subject
from museumtag.errors import MuseumtagError
from museumtag.files import sha256
from museumtag.review.items import Conflict
from museumtag.review.kinds.base import ReviewKind
from museumtag.review.typed.answers import read_answers
from museumtag.review.typed.copies import CopyReader
from museumtag.review.typed.findings import Findings
from museumtag.runs import KEPT, written_hashes

_TABLES = {".xlsx", ".xlsm", ".xltx", ".xltm", ".xls", ".ods", ".csv", ".tsv", ".txt", ".tab"}
_QUESTIONS = "questions"
_LISTINGS = ("suggestions.", "suspects.", "tags.", "boxes.")


class TypedFiles:
    """The spreadsheets in a run folder under any name, and those that a rerun put aside without reading them.

    `taken` has the hashes, by name, of the files whose decisions are stored already.
    """

    def __init__(self, kind: ReviewKind, taken: Mapping[str, Set[str]]) -> None:
        self.kind, self.run, self._taken = kind, kind.run, taken
        self.decisions: dict[Subject, list[Decision]] = {}
        self.findings: dict[str, Findings] = {}  # by the file's place
        self.hashes: dict[str, str] = {}  # of the files that were read
        self._stamps: dict[Path, tuple[int, int]] = {}

    def catch_up(self) -> set[Subject]:
        """Read the files again if any has been saved, and return the subjects that this may have changed."""
        stamps = {path: ((stat := path.stat()).st_mtime_ns, stat.st_size) for path in self._files()}
        if stamps == self._stamps:
            return set()
        # Reading a large workbook takes seconds, so one that holds nothing new is passed over.
        ours = written_hashes(self.run.folder)
        digests = {path: sha256(path) for path in stamps}
        edited = {path for path, digest in digests.items() if digest not in ours.get(path.name, ())}
        edited = {path for path in edited if all(digests[path] not in seen for seen in self._taken.values())}
        decisions, self.findings, self.hashes = defaultdict(list), {}, {}
        for path in sorted(set(stamps) - set(map(listing_beside, stamps))):
            if pair := edited & {path, listing_beside(path)}:
                saved = datetime.fromtimestamp(max(stamps[each][0] for each in pair) / 1e9).astimezone()
                for decision in self._read(path, saved, ours):
                    decisions[decision.subject].append(decision)
                if self.findings[self._place(path)].is_read:
                    self.hashes |= {self._place(each): digests[each] for each in pair}
        changed = {*self.decisions, *decisions}
        self.decisions, self._stamps = dict(decisions), stamps
        return changed

    def left_out(self) -> list[Conflict]:
        return [conflict for findings in self.findings.values() for conflict in findings.left_out]

    def scrambled(self) -> list[str]:
        """A sentence for each column that has been parted from its rows."""
        return [
            f"In {place}, the column {name!r} no longer lines up with its rows, as after a sort that left it out."
            for place, findings in self.findings.items()
            for name in findings.scrambled
        ]

    def _files(self) -> list[Path]:
        folder = self.run.folder
        if not self.kind.reads_copies or self.run.collection is None:
            return []
        found = {
            path
            for path in (*folder.glob("*"), *folder.glob(f"{KEPT}/*/*"))
            if path.suffix.lower() in _TABLES
            and not path.name.startswith((".", "~$", *_LISTINGS))  # ~$ is Excel's lock
        }
        own = [path for path in (self.run.catalog.path, listing_beside(self.run.catalog.path)) if path.exists()]
        if not self.run.is_copy:
            return [path for path in found if not any(map(path.samefile, own))]
        return [*found, *(path for path in own if not any(map(path.samefile, found)))]

    def _place(self, path: Path) -> str:
        return path.relative_to(self.run.folder).as_posix() if path.is_relative_to(self.run.folder) else path.name

    def _read(self, path: Path, saved: datetime, ours: Mapping[str, object]) -> Iterator[Decision]:
        run, place = self.run, self._place(path)
        is_ours = place in ours and path.parent == run.folder
        # A file under another name is taken to come from the latest run unless it was there before that.
        is_later = place not in self._taken and (not run.date or saved >= datetime.fromisoformat(run.date))
        is_current = is_ours or (path.parent == run.folder and is_later)
        asks = _QUESTIONS in path.stem.casefold() and not (is_ours and path.stem != _QUESTIONS)
        try:
            if asks and not read_entries(path):
                findings = read_answers(path, place, self.kind, is_current)
            else:
                findings = CopyReader(path, place, run, self.kind.offers, is_current, is_ours).read()
        except MuseumtagError as error:
            if is_ours:
                raise
            findings = Findings(is_read=False)  # a stray file must not stop the review
            findings.leave_out(f"{place} cannot be read, so nothing typed in it is used. {error}")
        self.findings[place] = findings
        when = saved.isoformat(timespec="seconds")
        for record, decision in findings.cells:
            origin = run.date if is_ours else ""
            stamped = replace(decision, reviewer=place, date=decision.date or when, saved=when, run=origin)
            yield from self.kind.from_cell(record, stamped)
