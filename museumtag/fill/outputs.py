"""The lines and cells that a `fill` or `audit` run writes. Imports no torch."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from museumtag import __version__
from museumtag.catalog.changes import REVIEWED, Change
from museumtag.catalog.collection import Collection
from museumtag.fill.drafts import DRAFT
from museumtag.fill.listings import QuestionLine, SuggestionLine, SuspectLine
from museumtag.fill.questions.choosing import Question
from museumtag.fill.suggestions import Suggestion
lazy from museumtag.fill.audit.suspects import Suspect

_LONGEST_CAPTION = 200


def suggestion_lines(collection: Collection, suggestions: Iterable[Suggestion]) -> list[SuggestionLine]:
    rows, cells = collection.catalog.rows, {column.name: column.cells for column in collection.catalog.columns}
    return [
        SuggestionLine(
            rows[each.record],
            collection.ids[each.record],
            each.column,
            each.value,
            each.confidence,
            "answered" if each.decided else "suggested" if each.reason else "filled",
            each.alternatives,
            each.reason,
            [rows[other] for other in each.lookalikes],
            each.support,
            cells[each.column][each.record],
            each.uri,
            each.basis,
            each.quote,
        )
        for each in suggestions
    ]


def question_lines(collection: Collection, questions: Iterable[Question]) -> list[QuestionLine]:
    return [
        QuestionLine(
            collection.catalog.rows[each.record],
            collection.ids[each.record],
            each.column,
            each.suggestion,
            each.why,
            object=" ".join(collection.captions[each.record].split())[:_LONGEST_CAPTION],
            picture=next((picture.name for picture in collection.pictures[each.record]), ""),
        )
        for each in questions
    ]


def suspect_lines(collection: Collection, suspects: Iterable[Suspect]) -> list[SuspectLine]:
    rows = collection.catalog.rows
    return [
        SuspectLine(
            rows[each.record],
            collection.ids[each.record],
            each.column,
            each.current,
            each.value,
            float(each.confidence),
            each.kind,
            each.reason,
            each.alternatives,
            [rows[other] for other in each.lookalikes],
        )
        for each in suspects
    ]


def changes(suggestions: Sequence[Suggestion], lines: Sequence[SuggestionLine], model: str, date: str) -> list[Change]:
    """The cells to write into the copy: ours, any drafts, and those that a person gave."""
    found = []
    for each, line in zip(suggestions, lines):
        if each.value and each.reason in ("", DRAFT):
            state = REVIEWED.get(each.decided, "unreviewed")
            confidence = None if each.decided else each.confidence
            found.append(Change(line.row, each.column, each.value, confidence, model, date, state, line.id, line.old))
    return found


def model_label(model: Mapping[str, str]) -> str:
    backbone = f", {Path(model['name']).name} {model['revision'][:8]}" if model["name"] else ", without pictures"
    saved = f", saved model {model['saved'][:8]}" if "saved" in model else ""
    return f"museumtag {__version__} parseNet{backbone}{saved}"


def describe(model: Mapping[str, str], lots: str) -> dict[str, str]:
    return {
        "Model": f"{model_label(model)}, on {model['device']}",
        "Objects that came in together": f"Grouped by {lots}, and by shared pictures.",
    }
