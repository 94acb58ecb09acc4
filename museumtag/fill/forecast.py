"""Everything that is known of the blanks before any answer, and its cache. With it a rerun needs no torch."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from museumtag.fill.data.profiles import Profiles
from museumtag.fill.suggestions import ColumnSummary, Suggestion
from museumtag.models.cache import open_cache

_CACHE = "fills"


@dataclass(frozen=True)
class ColumnForecast:
    """Lists and arrays have one entry a blank, unless they say otherwise."""

    summary: ColumnSummary
    suggestions: list[Suggestion]
    values: list[str]  # every value that may be written
    used: int  # how many of the first values known cells hold
    separator: str
    is_date: bool
    candidates: np.ndarray  # [blank, k]: values, or -1. The first is the suggestion's.
    chances: np.ndarray  # [blank, k]. The first is the whole suggestion's, however rough.
    kind: np.ndarray  # a number for the kind of evidence that it rests on
    barred: np.ndarray  # whether the suggestion must not be written, whatever vouches for it
    like: np.ndarray  # whether it is like the known cells


@dataclass(frozen=True)
class Forecast:
    targets: list[str]
    named: list[str]  # the targets that the owner named
    columns: list[ColumnForecast]  # for the targets that have blanks
    profiles: Profiles
    model: dict[str, str]
    lots: str
    notes: list[str]


def store_forecast(place: str, key: str, forecast: Forecast) -> None:
    """Keep it as the one forecast for `place`."""
    words = forecast.profiles.words
    arrays = {
        "pictures": forecast.profiles.pictures,
        "words": words.data,
        "tokens": words.indices,
        "ends": words.indptr,
    }
    columns = []
    for number, column in enumerate(forecast.columns):
        arrays |= {f"{number}.{name}": each for name, each in vars(column).items() if isinstance(each, np.ndarray)}
        columns.append({name: each for name, each in vars(column).items() if not isinstance(each, np.ndarray)})
    facts = [forecast.targets, forecast.named, columns, words.shape, forecast.model, forecast.lots, forecast.notes]
    text = json.dumps(facts, default=lambda line: [getattr(line, each.name) for each in fields(line)])
    np.savez(packed := io.BytesIO(), allow_pickle=False, **arrays)
    with open_cache(_CACHE) as cache:
        cache.put(zip(_entries(place), (key.encode(), text.encode(), packed.getvalue())))


def stored_forecast(place: str, key: str) -> Forecast | None:
    """The forecast last made for `place`, if it was made from the same things."""
    with open_cache(_CACHE) as cache:
        names = _entries(place)
        if dict(cache.get(names[:1])).get(names[0]) != key.encode():
            return None
        entries = dict(cache.get(names))
    if entries.get(names[0]) != key.encode():  # another run has just replaced it
        return None
    arrays = dict(np.load(io.BytesIO(entries[names[2]])))
    targets, named, columns, shape, model, lots, notes = json.loads(entries[names[1]])
    words = sparse.csr_array((arrays["words"], arrays["tokens"], arrays["ends"]), shape)
    columns = [_column(column, f"{number}.", arrays) for number, column in enumerate(columns)]
    return Forecast(targets, named, columns, Profiles(arrays["pictures"], words), model, lots, notes)


def _entries(place: str) -> list[str]:
    return [f"{place} {part}" for part in ("key", "facts", "arrays")]


def _column(facts: dict, prefix: str, arrays: Mapping[str, np.ndarray]) -> ColumnForecast:
    facts["summary"] = ColumnSummary(*facts["summary"])
    facts["suggestions"] = [Suggestion(*line) for line in facts["suggestions"]]
    facts |= {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
    return ColumnForecast(**facts)
