"""Making a collection's forecast, from its own known cells or with a saved model. This needs torch."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.vocabulary import Denied
from museumtag.fill.data.dataset import Dataset, read_dataset
from museumtag.fill.data.later_export import dataset_with_model, with_model_roles
from museumtag.fill.forecast import Forecast
from museumtag.fill.limits import Limits, blank_records
from museumtag.fill.parsenet.training import train_ensemble
from museumtag.fill.predict import Request, forecast_columns
from museumtag.fill.stored import load_backbone, load_fill_model
from museumtag.fill.study import Cells, Choices
from museumtag.models.machine import choose_machine
from museumtag.models.saved import load_model


def make_forecast(
    collection: Collection,
    cells: Cells,
    choices: Choices,
    precision: float,
    denied: Denied,
    replace_unknown: bool,
    backbone: str | None,
    model: Path | None,
    device: str | None,
    seed: int,
    work: Path | None,
) -> Forecast:
    machine, earlier_notes, named = (
        choose_machine(device),
        len(progress.listener.notes),
        choices.named(collection.catalog),
    )
    ensemble, saved_as = None, {}
    if model:
        saved = load_model(model, "fill")
        stored = load_fill_model(saved, machine)
        collection, also_named = with_model_roles(collection, stored)
        dataset, ensemble = dataset_with_model(
            collection, cells, choices, stored, partial(load_backbone, saved, machine, backbone)
        )
        named += also_named
        saved_as = {"saved": saved.revision}
    else:
        dataset = read_dataset(collection, cells, choices, backbone, machine)
    notes = progress.listener.notes[earlier_notes:]
    limits = {each.name: Limits(collection, each.name, each.name in named, denied) for each in dataset.targets}
    request = own_blanks(dataset, limits, choices.exact(collection.catalog), precision, replace_unknown, seed)
    if not model and any(map(len, request.blanks.values())):
        ensemble = train_ensemble(dataset, machine, seed, work)
    columns = [outcome.forecast for outcome in forecast_columns(dataset, ensemble, request, machine)]
    described = dataset.describe(machine) | saved_as
    return Forecast(list(limits), named, columns, dataset.profiles, described, dataset.lots.basis, notes)


def own_blanks(
    dataset: Dataset, limits: Mapping[str, Limits], choices: Choices, precision: float, replace_unknown: bool, seed: int
) -> Request:
    blanks = {}
    for target in dataset.targets:
        records = np.array(blank_records(limits[target.name].collection, target.name, replace_unknown), int)
        blanks[target.name] = records[~target.known[records]]
    return Request(blanks, limits, choices.always_applies, precision, seed)
