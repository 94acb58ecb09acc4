"""`audit`: the known cells and pictures that the rest of the catalogue contradicts."""

from dataclasses import dataclass
from pathlib import Path

from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.fill.audit.pictures import duplicate_pictures, misplaced_pictures
from museumtag.fill.audit.suspects import Suspect
from museumtag.fill.audit.values import doubtful_values, variant_spellings
from museumtag.fill.calibration.predictions import predict_cases
from museumtag.fill.data.cases import every_known_cell
from museumtag.fill.data.dataset import read_dataset
from museumtag.fill.data.targets import trusted_cells
from museumtag.fill.parsenet.training import train_ensemble
from museumtag.fill.study import Choices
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
    if not dataset.learnable:
        raise MuseumtagError("No chosen column has enough known cells to check. Name fuller ones with --column.")
    asked = [(target, every_known_cell(dataset.records, target)) for target in dataset.learnable]
    predictions = predict_cases(dataset, train_ensemble(dataset, machine, seed, work), asked, machine, seed)
    suspects = [*misplaced_pictures(collection, dataset, seed), *duplicate_pictures(collection, dataset)]
    for prediction in predictions:
        column = cells[prediction.target.name]
        doubtful = list(doubtful_values(dataset, prediction, column, seed))
        # One line a cell, so that a decision on it means one thing.
        spellings = {each.record: each for each in variant_spellings(prediction.target, column)}
        suspects += [each for each in doubtful if each.record not in spellings] + list(spellings.values())
    suspects.sort(key=lambda suspect: (-suspect.confidence, suspect.record))
    agreement = {each.target.name: round(float(each.truth[:, 0].mean()), 3) for each in predictions}
    return Audit(suspects, agreement, dataset.backbone.describe(), dataset.lots.basis)
