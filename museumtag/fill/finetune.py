"""`finetune fill`: the learning that takes too long for plain `fill`, done once and kept."""

from dataclasses import replace
from pathlib import Path

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.vocabulary import Denied
from museumtag.errors import MuseumtagError
from museumtag.fill.data.dataset import Dataset, read_dataset, second_view
from museumtag.fill.data.later_export import dataset_with_model, with_model_roles
from museumtag.fill.forecasting import own_blanks
from museumtag.fill.kernel_fitting import can_fit, fit_kernels
from museumtag.fill.limits import Limits
from museumtag.fill.parsenet.encoder import Tuned, tuned_vectors
from museumtag.fill.parsenet.ensemble import MEMBERS, new_ensemble
from museumtag.fill.parsenet.training import fit_ensemble
from museumtag.fill.parsenet.tuning import BLOCKS, tune_encoders
from museumtag.fill.predict import forecast_columns
from museumtag.fill.shareable import shareable
from museumtag.fill.stored import FillModel
from museumtag.fill.study import Cells, Choices, trusted_cells
from museumtag.models.dinov2 import Dinov2
from museumtag.models.machine import Machine, choose_machine

_PATIENCE = 2  # times the training of plain `fill`


def finetune_catalog(
    collection: Collection,
    choices: Choices | None = None,
    precision: float = 0.9,
    epochs: int = 0,
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    work: Path | None = None,
) -> FillModel:
    """Train a model to keep. `epochs` are the most passes that tune the picture encoder."""
    choices, machine = (choices or Choices()).exact(collection.catalog), choose_machine(device)
    cells = trusted_cells(collection)
    model, trained_on = _train(*shareable(collection, cells, choices), epochs, backbone, machine, seed, work)

    # From here on the catalogue is seen whole, as `fill --model` will see it.
    collection, written = with_model_roles(collection, model)
    dataset, ensemble = dataset_with_model(collection, cells, choices, model, trained_on.require_backbone)
    named = [*choices.named(collection.catalog), *written]
    limits = {each.name: Limits(collection, each.name, each.name in named, Denied()) for each in dataset.targets}
    request = own_blanks(dataset, limits, choices, precision, False, seed)
    kernels, fitted = {}, [each for each in dataset.targets if each.name in model.targets and can_fit(each)]
    with progress.stage("Learning what makes objects alike", len(fitted)) as advance:
        for target in fitted:
            kernels[target.name] = fit_kernels(dataset, target, request.blanks[target.name], model.cells, seed)
            advance(1)
    targets = [replace(each, kernels=kernels.get(each.name, each.kernels)) for each in dataset.targets]
    outcomes = forecast_columns(replace(dataset, targets=targets), ensemble, request, machine)
    summary = [
        replace(each, note=each.note.partition(":")[0])  # the rest of a reason may quote a record
        for each in (outcome.forecast.summary for outcome in outcomes)
        if each.column in model.targets
    ]
    return replace(model, kernels=kernels, summary=summary)


def _train(
    collection: Collection,
    cells: Cells,
    choices: Choices,
    epochs: int,
    backbone: str | None,
    machine: Machine,
    seed: int,
    work: Path | None,
) -> tuple[FillModel, Dataset]:
    """The networks, on nothing but the `cells` that the model will hold."""
    dataset = read_dataset(collection, cells, choices, backbone, machine, quick=False)
    if not dataset.learnable:
        raise MuseumtagError("No chosen column has enough known cells to train on. `fill --vocabulary` needs none.")
    # A second view pays only where there are cells enough to learn how far to trust it.
    dinov2 = Dinov2(machine) if dataset.backbone and any(map(can_fit, dataset.targets)) else None
    if dinov2:
        dataset = replace(dataset, records=replace(dataset.records, second_view=second_view(collection, dinov2)))
    ensemble = new_ensemble(dataset, seed)
    tuned: list[Tuned] = [{} for _ in range(MEMBERS)]
    if epochs and dataset.backbone:
        tuned = tune_encoders(collection, dataset, ensemble, epochs, seed, work)
    if helped := sum(map(bool, tuned)):
        ensemble = replace(ensemble, pictures=tuned_vectors(collection, dataset.require_backbone(), tuned, BLOCKS))
    fit_ensemble(dataset, ensemble, machine, seed, work, _PATIENCE)
    targets, records = [target.name for target in dataset.targets], dataset.records
    model = FillModel(
        backbone=dataset.describe(machine),
        ids=collection.ids,
        roles=records.roles,
        cells=cells,
        pictures=records.pictures,
        vocabularies={name: choices.terms(collection.catalog, name) for name in targets},
        separators={name: mark for name, mark in choices.separators.items() if name in targets},
        named=bool(choices.columns),
        lots=dataset.lots,
        ensemble=ensemble,
        tuned=tuned,
        tuned_blocks=BLOCKS,
        tuning=f"Tuned for {helped} of {MEMBERS} networks." if helped else "Left as it was.",
        second_view=records.second_view,
        dinov2=dinov2.revision if dinov2 else "",
    )
    return model, dataset
