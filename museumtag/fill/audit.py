"""`audit`: the known cells and pictures that the rest of the catalogue contradicts."""

from dataclasses import dataclass
from pathlib import Path

from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.fill.cases import every_known_cell
from museumtag.fill.opinions import form_opinions
from museumtag.fill.study import Choices, study_collection
from museumtag.fill.suspect_pictures import duplicate_pictures, misplaced_pictures
from museumtag.fill.suspect_values import doubtful_values, variant_spellings
from museumtag.fill.suspects import Suspect
from museumtag.fill.targets import trusted_cells
from museumtag.fill.teaching import train_committee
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
    study = study_collection(collection, cells, choices or Choices(), backbone, machine)
    if not study.learnable:
        raise MuseumtagError("No chosen column has enough known cells to check. Name fuller ones with --column.")
    asked = [(target, every_known_cell(study.records, target)) for target in study.learnable]
    opinions = form_opinions(study, train_committee(study, machine, seed, work), asked, machine, seed)
    suspects = [*misplaced_pictures(collection, study, seed), *duplicate_pictures(collection, study)]
    for opinion in opinions:
        column = cells[opinion.target.name]
        doubtful = list(doubtful_values(study, opinion, column, seed))
        # One line a cell, so that a decision on it means one thing.
        spellings = {each.record: each for each in variant_spellings(opinion.target, column)}
        suspects += [each for each in doubtful if each.record not in spellings] + list(spellings.values())
    suspects.sort(key=lambda suspect: (-suspect.confidence, suspect.record))
    agreement = {each.target.name: round(float(each.truth[:, 0].mean()), 3) for each in opinions}
    return Audit(suspects, agreement, study.backbone.describe(), study.lots.basis)
