"""What the review page can ask for. Each method of `PageRoutes` answers one request with JSON."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from museumtag.catalog.decisions import Outcome
from museumtag.errors import MuseumtagError
from museumtag.review import overview
from museumtag.review.cards import Cards
from museumtag.review.items import Fractions, Standing
from museumtag.review.opening import ReviewedRun
from museumtag.review.pictures import OfferedPictures
from museumtag.review.place import edition, read_place
from museumtag.review.selection import Selector
from museumtag.review.session import Choice

Query = Mapping[str, str]
Answer = dict[str, Any]
FillAgain = Callable[[ReviewedRun], object]  # runs the job again, which takes the answers in
GETS = ("overview", "selection", "cards", "tiles", "terms", "spelling", "batches")
POSTS = ("decide", "add", "undo", "answers")
_STATES: tuple[Outcome, ...] = ("accepted", "edited", "rejected", "none", "skipped", "unreviewed")
_MOST_TERMS = 20_000


class PageRoutes:
    def __init__(self, reviewed: ReviewedRun, fill_again: FillAgain | None = None) -> None:
        self.reviewed, self._fill_again = reviewed, fill_again
        self._bought: Answer | None = None  # what the last taking in of answers changed
        self._open()

    def refresh(self) -> None:
        """Catch up with the run folder, in which the job may even have run again."""
        if edition(self.reviewed.folder) != self.edition:
            self._open()
        self.session.refresh()

    def data(self) -> Answer:
        """What the page knows from the start."""
        kind = self.session.kind
        return {
            "edition": self.edition,
            "place": read_place(self.reviewed.folder),
            "apply": self.reviewed.command("apply"),
            "boxes": kind.has_boxes,
            "states": kind.states,
            "stages": {stage.name: stage.title for stage in kind.stages},
            "words": kind.words,
        }

    def overview(self, query: Query) -> Answer:
        stages, answers = overview.stages(self.session), overview.answers(self.session)
        return {"progress": self._progress({}), "stages": stages, "answers": answers, "bought": self._bought}

    def selection(self, query: Query) -> Answer:
        return self._selector.select(query) | {"progress": self._progress(query)}

    def cards(self, query: Query) -> Answer:
        return {"cards": self._cards.cards(map(self._position, query["items"].split()))}

    def tiles(self, query: Query) -> Answer:
        return {"tiles": [self._cards.tile(self._position(item)) for item in query["items"].split()]}

    def terms(self, query: Query) -> Answer:
        terms = self.session.kind.terms(query.get("column", ""))
        return {"terms": terms.terms[:_MOST_TERMS], "separator": terms.separator, "joiner": terms.joiner}

    def spelling(self, query: Query) -> Answer:
        column, typed = query.get("column", ""), query["typed"].strip()
        value = self.session.kind.terms(column).spell(typed)
        remarks = [f"Will be written as “{value}”." * (value != typed), self._remark(column, value) if typed else ""]
        return {"value": value, "remark": " ".join(filter(None, remarks))}

    def batches(self, query: Query) -> Answer:
        below = int(query["below"]) if query.get("below") else None
        return overview.batches(self.session, bool(query.get("singles")), below)

    def decide(self, query: Query, body: Any) -> Answer:
        session, choices = self.session, [self._choice(each) for each in body]
        batch, stale = session.decide(choices)
        standings = [session.standings[choice.item] for choice in choices]
        remark = ""
        if len(choices) == 1 and not stale and standings[0].state == "edited":
            remark = self._remark(session.items[choices[0].item].column, standings[0].text)
        progress = self._progress(query)
        return {"batch": batch, "stale": stale, "standings": standings, "remark": remark, "progress": progress}

    def add(self, query: Query, body: Any) -> Answer:
        beside = self._position(body["item"])
        batch, value = self.session.add(beside, str(body["value"]), _box(body.get("box")), bool(body.get("exact")))
        remark = self._remark(self.session.items[beside].column, value)
        return {"batch": batch, "value": value, "remark": remark, "progress": self._progress(query)}

    def undo(self, query: Query, body: Any) -> Answer:
        return {"stale": self.session.undo(range(len(self.session.log.actions)).index(int(body["batch"])))}

    def answers(self, query: Query, body: Any) -> Answer:
        if self._fill_again is None or not self.session.counts("questions"):
            raise MuseumtagError("This run has no questions.")
        answers, before = overview.answers(self.session), overview.written(self.session)
        # A filled copy that stands in for the catalogue is about to be replaced, and is nothing to learn from.
        self._fill_again(replace(self.reviewed, catalog=None) if self.session.run.is_copy else self.reviewed)
        self._open()
        after = overview.written(self.session)
        changed = [name for name in dict.fromkeys((*after, *before)) if before[name] != after[name]]
        columns = [{"column": name, "before": before[name], "after": after[name]} for name in changed]
        self._bought = {"answers": answers, "columns": columns}
        return {"edition": self.edition}

    def _open(self) -> None:
        self.session = self.reviewed.open()
        self.edition = edition(self.reviewed.folder)
        self._bought = None
        self.pictures = OfferedPictures(self.reviewed.folder, self.edition)
        self._cards, self._selector = Cards(self.session, self.pictures), Selector(self.session)

    def _progress(self, query: Query) -> Answer:
        stage, column = query.get("stage", ""), query.get("column", "")
        title = next((each.title for each in self.session.kind.stages if each.name == stage), "")
        return {"name": column or title, "counts": self.session.counts(stage, column)}

    def _remark(self, column: str, value: str) -> str:
        return self.session.kind.terms(column).remark(value)

    def _position(self, given: Any) -> int:
        return range(len(self.session.items)).index(int(given))

    def _choice(self, given: Any) -> Choice:
        state, text, box = given["shown"]
        shown = Standing(state, text, box and tuple(box))
        what = str(given.get("value") or ""), _box(given.get("box")), bool(given.get("exact"))
        return Choice(self._position(given["item"]), _STATES[_STATES.index(given["state"])], shown, *what)


def _box(given: Any) -> Fractions | None:
    """The part of it that lies on the picture."""
    if not given:
        return None
    x, y, width, height = map(float, given)
    left, top, right, bottom = (min(max(edge, 0.0), 1.0) for edge in (x, y, x + width, y + height))
    if not (left < right and top < bottom):
        raise MuseumtagError("The box must lie on the picture.")
    return left, top, right - left, bottom - top
