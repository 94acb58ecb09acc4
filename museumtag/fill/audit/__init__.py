"""`audit`: the known cells and pictures that the rest of the catalogue contradicts."""

from dataclasses import dataclass
from pathlib import Path

from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.fill.audit.pictures import duplicate_pictures, misplaced_pictures
from museumtag.fill.audit.suspects import Suspect
from museumtag.fill.audit.values import contradicted_values, doubtful_values, variant_spellings
from museumtag.fill.calibration.predictions import predict_cases
from museumtag.fill.data.cases import every_known_cell
from museumtag.fill.data.dataset import read_dataset
from museumtag.fill.parsenet.training import train_ensemble
from museumtag.fill.study import Choices, trusted_cells
from museumtag.models.machine import choose_machine


@dataclass(frozen=True)
class Audit:
    suspects: list[Suspect]  # the most suspect first
    agreement: dict[str, float]  # by column: how often the model's first choice is the catalogue's
    model: dict[str, str]
    lots: str


def audit_catalog(
    collection: Collection,
    choices: Choices | None = None,
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    work: Path | None = None,
) -> Audit:
    """Predict each known cell without its own answer, and list where the catalogue and the prediction part."""
    machine, cells = choose_machine(device), trusted_cells(collection)
    dataset = read_dataset(collection, cells, choices or Choices(), backbone, machine)
    if not any(target.known.any() for target in dataset.targets):
        raise MuseumtagError("No chosen column has known cells to check. Name fuller ones with --column.")
    asked = [(target, every_known_cell(dataset.records, target)) for target in dataset.learnable]
    predictions = predict_cases(dataset, train_ensemble(dataset, machine, seed, work), asked, machine, seed)
    # One line a cell, so that a decision on it means one thing. The plainest fault is the one that is listed.
    lines = [each for found in predictions for each in doubtful_values(dataset, found, cells[found.target.name], seed)]
    for target in dataset.targets:
        lines += [*variant_spellings(target, cells[target.name]), *contradicted_values(target, cells[target.name])]
    suspects = list({(each.record, each.column): each for each in lines}.values())
    if dataset.backbone:
        suspects += [*misplaced_pictures(collection, dataset, seed), *duplicate_pictures(collection, dataset)]
    suspects.sort(key=lambda suspect: (-suspect.confidence, suspect.record))
    agreement = {each.target.name: round(float(each.truth[:, 0].mean()), 3) for each in predictions}
    return Audit(suspects, agreement, dataset.describe(machine), dataset.lots.basis)
