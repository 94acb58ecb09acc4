"""`fill`: a suggestion for every blank of the target columns, and the questions that would fill more."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.decisions import CellDecision
from museumtag.catalog.rows import RowIndex
from museumtag.catalog.vocabulary import Denied
from museumtag.files import fingerprint, sha256
from museumtag.fill.forecast import Forecast, store_forecast, stored_forecast
from museumtag.fill.limits import Limits
from museumtag.fill.listings import QUESTIONS
from museumtag.fill.questions.answers import gather_answers
from museumtag.fill.questions.choosing import Round, choose_questions
from museumtag.fill.questions.column import CellObjection, settle_column
from museumtag.fill.questions.draws import Draws, marks_of, tickets
from museumtag.fill.questions.learning import learn
from museumtag.fill.study import Cells, Choices, trusted_cells
from museumtag.fill.suggestions import CONTRADICTED, ColumnSummary, Suggestion
from museumtag.models.keys import code_key, model_key, pictures_key
from museumtag.runs import is_main_process
from museumtag.terms.statements import Reader
lazy from museumtag.fill.forecasting import make_forecast
lazy from museumtag.terms.readers import reader_for

# What a forecast is computed by. The questions come after it.
_FORECAST_CODE = (
    *("fill/data", "fill/sources", "fill/parsenet", "fill/calibration", "terms", "catalog"),
    *(
        f"fill/{name}.py"
        for name in ("forecast", "forecasting", "limits", "predict", "study", "suggestions", "support")
    ),
)


@dataclass(frozen=True)
class Policy:
    """What may be written, and how much may be asked."""

    precision: float = 0.9
    denied: Denied = field(default_factory=Denied)
    replace_unknown: bool = False  # treat `unknown`, `n.d.` and the like as blanks
    questions: int = QUESTIONS
    unasked: Sequence[str] = ()  # columns that get no questions, and whose guesses no answer changes


@dataclass(frozen=True)
class Earlier:
    """What earlier rounds left in a run's folder."""

    decisions: Sequence[CellDecision] = ()
    draws: Draws = field(default_factory=dict)


@dataclass(frozen=True)
class Filling:
    suggestions: list[Suggestion]
    summary: list[ColumnSummary]
    precision: float
    model: dict[str, str]
    lots: str
    next_round: Round
    draws: Draws


def fill_catalog(
    collection: Collection,
    choices: Choices | None = None,
    policy: Policy | None = None,
    backbone: str | None = None,
    model: Path | None = None,
    device: str | None = None,
    seed: int = 0,
    work: Path | None = None,
    earlier: Earlier | None = None,
) -> Filling:
    """Predict a collection's blanks from its own known cells, or with a saved `model`. `work` takes checkpoints."""
    choices, policy = (choices or Choices()).exact(collection.catalog), policy or Policy()
    cells = trusted_cells(collection)
    forecast = _forecast(collection, cells, choices, policy, backbone, model, device, seed, work)
    with progress.stage("Choosing what to write and what to ask"):
        return _settle(collection, cells, choices, policy, forecast, earlier or Earlier())


def _forecast(
    collection: Collection,
    cells: Cells,
    choices: Choices,
    policy: Policy,
    backbone: str | None,
    model: Path | None,
    device: str | None,
    seed: int,
    work: Path | None,
) -> Forecast:
    """The last one made for this catalogue, if nothing that it depends on has changed; or else a new one."""
    catalog, pictures = collection.catalog, [picture for each in collection.pictures for picture in each]
    files = [*filter(None, [choices.terms_file]), *(sorted(model.rglob("model.json")) if model else ())]
    layout = [(column.cells, sorted(column.locked), column.choices) for column in catalog.columns], catalog.text_format
    inputs = fingerprint(
        *(cells, *layout, collection.ids, collection.roles, collection.reading.images is None),
        *(pictures_key(pictures), list(map(len, collection.pictures)), list(map(sha256, files))),
        *(
            choices,
            policy.precision,
            sorted(policy.denied.phrases),
            policy.replace_unknown,
            seed,
            code_key(*_FORECAST_CODE),
        ),
    )

    def key() -> str:
        return fingerprint(inputs, model_key([backbone] if backbone else ["clip", "siglip2"], device))

    place = fingerprint(catalog.path.resolve(), choices.columns, model)
    # Processes on different machines have different caches, and must all take the same way.
    if os.environ.get("WORLD_SIZE", "1") == "1" and (forecast := stored_forecast(place, key())):
        for note in forecast.notes:
            progress.note(note)
        return forecast

    rules = policy.precision, policy.denied, policy.replace_unknown
    forecast = make_forecast(collection, cells, choices, *rules, backbone, model, device, seed, work)
    if is_main_process():
        store_forecast(place, key(), forecast)
    return forecast


def _settle(
    collection: Collection, cells: Cells, choices: Choices, policy: Policy, forecast: Forecast, earlier: Earlier
) -> Filling:
    rows = RowIndex.of(collection)
    row_marks = marks_of(map(rows.key, range(len(collection.ids))))
    summary = {name: ColumnSummary(name, 0, 0, 0, None, 0, "no blanks") for name in forecast.targets}
    suggestions, askable, marks, draws = list[Suggestion](), [], {}, dict(earlier.draws)
    for column in forecast.columns:
        name = column.summary.column
        limits = Limits(collection, name, name in forecast.named, policy.denied)
        marks[name] = row_marks[[each.record for each in column.suggestions]]
        answers = gather_answers(column, earlier.decisions)
        teaching = gather_answers(column, ()) if name in policy.unasked else answers
        beliefs = learn(column, forecast.profiles, teaching, bool(choices.terms(collection.catalog, name)))
        # A pool from which nothing has been asked yet is forgotten.
        draws[name] = [pool for pool in draws.get(name, ()) if np.isin(marks[name][answers.asked], pool).any()]
        pools = [np.isin(marks[name], pool) for pool in draws[name]]
        objection = _objection(limits, cells, choices)
        state = settle_column(column, answers, beliefs, objection, tickets(marks[name], name), pools, policy.precision)
        suggestions += state.suggestions
        summary[name] = state.summary
        if not limits.for_every_value and name not in policy.unasked:
            askable.append(state)
    next_round = choose_questions(
        askable, _secondary(collection, summary), forecast.profiles, policy.questions, policy.precision
    )
    for name, blanks in next_round.pools.items():
        pool = np.sort(marks[name][blanks])
        draws[name] = [*(other for other in draws[name] if not np.array_equal(other, pool)), pool]
    suggestions.sort(key=lambda suggestion: suggestion.record)
    return Filling(
        suggestions, list(summary.values()), policy.precision, forecast.model, forecast.lots, next_round, draws
    )


def _secondary(collection: Collection, summary: Mapping[str, ColumnSummary]) -> set[str]:
    """The columns that hold the same kind of thing as another, which has fewer blanks."""
    seen, secondary = set(), set()
    for name in sorted(summary, key=lambda name: summary[name].blanks):
        if (facet := collection.roles[name].facet) and facet in seen:
            secondary.add(name)
        seen.add(facet)
    return secondary


def _objection(limits: Limits, cells: Cells, choices: Choices) -> CellObjection:
    """For the values that answers bring. The forecast has tested its own."""

    @cache
    def reader() -> Reader | None:
        return reader_for(choices.wanted(limits.collection, cells, limits.column), choices.thesaurus())

    to_text = cache(limits.__call__)

    def objection(record: int, value: str) -> str | None:
        if reason := to_text(value):
            return reason
        clause = (found := reader()) and found.contradiction(record, value)
        return f"{CONTRADICTED}: {clause}" if clause else None

    return objection
