"""A run's decisions, for the jobs that learn from them. Nothing here imports torch."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from museumtag import progress
from museumtag.catalog.collection import Collection, Reading
from museumtag.catalog.decisions import FILE, CellDecision
from museumtag.errors import MuseumtagError
from museumtag.fill.listings import SuggestionLine
from museumtag.ground.listing import BoxLine
from museumtag.review.items import Conflict
from museumtag.review.kinds.base import NOT_FOUND
from museumtag.review.kinds.cells import CellReview
from museumtag.review.kinds.tags import TagReview
from museumtag.review.ledger import Ledger
from museumtag.review.sources import RunSources, open_sources
from museumtag.runs import RECORD, is_main_process, read_run
lazy from museumtag.review.kinds.boxes import BoxReview

# For `open_run`. Answers never stop a rerun. An edited copy does, unless it may be overwritten.
TAKES_IN = ("questions.csv",)
COPIES = ("*.filled.*", "*.tagged.*")
_MOST_NAMED = 3


class _BeforeRerun(CellReview):
    def read_listing(self) -> list[SuggestionLine]:
        """One that is missing or spoilt must not stop the run that replaces it."""
        with suppress(FileNotFoundError, MuseumtagError):
            return super().read_listing() if self.reads_copies else []
        return []


def take_decisions(run_folder: Path, collection: Collection) -> list[CellDecision]:
    """What people have decided about the cells of `collection`: on the page, in a workbook or in `questions.csv`.

    What was typed into files is stored, so the run may replace them. A cell can have several rejected values and one
    other decision. Disputed cells are left out, and so are cells that have changed since they were decided on.
    """
    has_run = (run_folder / RECORD).exists()
    if not has_run and not (run_folder / FILE).exists():
        return []
    run = RunSources(run_folder, read_run(run_folder) if has_run else {}, collection)
    kind = _BeforeRerun(run)
    today = str(collection.catalog.path.resolve()), collection.reading.sheet or ""
    if today != (kind.source, kind.sheet) and not (resembles := run.resembles_its_own()):
        # The folder may be about to serve another catalogue. What was typed belongs to the one that it served.
        if run.options.get("catalog") and Path(kind.source).is_file():
            with progress.listening(progress.Listener()):
                earlier = open_sources(run_folder, run.facts)
            _taken(Ledger(_BeforeRerun(earlier)))
            kind.reads_copies = False
        else:
            kind.reads_copies, run.is_known = resembles is None, False
    kind.source, kind.sheet = today
    ledger = _taken(Ledger(kind))
    decided = []
    for subject, verdict in ledger.verdicts():
        record, column = kind.run.index.find(subject[:2]), collection.catalog.find(subject.column)
        if record is None or column is None or subject.part or record in column.locked:
            continue
        now, is_ours = column.cells[record].strip(), (record, column.name) in collection.machine_filled
        for each in verdict.decisions():
            if each.state != "unclear" and (is_ours or now in ("", each.old.strip())):
                what = each.state, each.seen, each.value, each.asked, each.confidence
                decided.append(CellDecision(record, column.name, *what, each.date[:10]))
        if verdict.skipped is not None and not verdict.chosen:
            decided.append(CellDecision(record, column.name, "skipped", verdict.skipped, "", asked=True))
    return decided


def take_tag_decisions(
    run_folder: Path, collection: Collection | None = None, images: Path | None = None
) -> dict[str, dict[str, bool]]:
    """By picture name, the terms that people have accepted or added (True) and rejected (False).

    `collection` and `images` are those of the new run. Without them, the folder's last run says where they are.
    """
    facts = read_run(run_folder) if (run_folder / RECORD).exists() else {}
    if facts.get("command") not in ("tag", "adapt"):
        return {}
    if images is None:
        kind = TagReview(open_sources(run_folder, facts))
    else:
        kind = TagReview(RunSources(run_folder, facts, collection, images))
        kind.source = str(images.resolve())
    decided: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for subject, verdict in _taken(Ledger(kind)).verdicts():
        for each in verdict.decisions() if subject.id in kind.run.pictures and not verdict.dispute else ():
            if term := each.seen or subject.part:
                decided[subject.id].setdefault(term, False)
            if each.chooses:
                decided[subject.id][each.value] = True
    return dict(decided)


def decided_boxes(run_folder: Path) -> tuple[list[BoxLine], list[BoxLine]]:
    """The boxes of a `ground` run that people have accepted, mended or added, and those that they have rejected."""
    facts = read_run(run_folder)
    images = Reading.from_options(facts["options"]).images
    kind = BoxReview(RunSources(run_folder, facts, None, images if images and images.exists() else None))
    decisions = [each for _, verdict in Ledger(kind).verdicts() for each in verdict.decisions() if each.box]
    kept = kind.distinct((each for each in decisions if each.chooses), ())
    return list(map(kind.present, kept)), [kind.present(each) for each in decisions if each.state == "rejected"]


def _taken(ledger: Ledger) -> Ledger:
    """Store what was typed, and say what could not be used."""
    unused = [f"{sentence} What was typed in it is not used." for sentence in ledger.typed.scrambled()]
    unused += [conflict.sentence() for conflict in ledger.left_out()]
    for findings in ledger.typed.findings.values():
        for record, each in findings.cells:
            if record is None and not ledger.kind.run.is_excluded(each.id):
                unused.append(Conflict(each.id, each.row, each.column, each.value, "", NOT_FOUND).sentence())
    if is_main_process():
        ledger.store_typed()
    for sentence in unused[:_MOST_NAMED]:
        progress.note(sentence)
    if len(unused) > _MOST_NAMED:
        progress.note(f"{len(unused) - _MOST_NAMED:,} more entries like these are left out.")
    return ledger
