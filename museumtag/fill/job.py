"""`fill`: a suggestion for every blank of the target columns."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.vocabulary import Denied
from museumtag.catalog.write import unwritable
from museumtag.files import fingerprint
from museumtag.fill.data.dataset import Dataset, read_dataset
from museumtag.fill.data.later_export import dataset_with_model
from museumtag.fill.data.targets import Target, trusted_cells
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.parsenet.training import train_ensemble
from museumtag.fill.predict import Predictions, Question, predict, remembered
from museumtag.fill.stored import load_fill_model
from museumtag.fill.study import Choices
from museumtag.fill.suggestions import ColumnSummary, Objection, Suggestion
from museumtag.models.machine import choose_machine
from museumtag.models.saved import load_model

ATTRIBUTION = "attributions are left for a person to decide"
REJECTED = "rejected in an earlier review"
DENIED = "on the list of terms never to write"


@dataclass(frozen=True)
class Policy:
    """What may be written."""

    precision: float = 0.9
    denied: Denied = field(default_factory=Denied)
    replace_unknown: bool = False  # treat `unknown`, `n.d.` and the like as blanks
    rejected: Container[tuple[str, str, str]] = frozenset()  # identifier, column and value that a person turned down


@dataclass(frozen=True)
class Filling:
    suggestions: list[Suggestion]
    summary: list[ColumnSummary]
    precision: float
    model: dict[str, str]
    lots: str


def fill_catalog(
    collection: Collection,
    choices: Choices | None = None,
    policy: Policy | None = None,
    backbone: str | None = None,
    model: Path | None = None,
    device: str | None = None,
    seed: int = 0,
    work: Path | None = None,
) -> Filling:
    """Predict a collection's blanks from its own known cells, or with a saved `model`. `work` takes checkpoints."""
    choices, policy, machine = choices or Choices(), policy or Policy(), choose_machine(device)
    cells, named, saved_as = trusted_cells(collection), bool(choices.columns), {}
    ensemble: Ensemble | None = None
    if model:
        saved = load_model(model, "fill")
        stored = load_fill_model(saved, machine)
        dataset, ensemble = dataset_with_model(collection, cells, choices, stored, saved.backbone(machine, backbone))
        named, saved_as = named or stored.named, {"saved": saved.revision}
    else:
        dataset = read_dataset(collection, cells, choices, backbone, machine)
    question = ask(collection, dataset, policy, named, seed)
    suggestions, summary = remembered(
        fingerprint(collection.catalog.path.resolve(), list(question.blanks), saved_as),
        dataset,
        question,
        machine,
        dataset.backbone.key,
        lambda: predict(dataset, lambda: ensemble or train_ensemble(dataset, machine, seed, work), question, machine),
    )
    suggestions, summary = _without_rejected(collection, suggestions, summary, policy)
    return Filling(suggestions, summary, policy.precision, dataset.backbone.describe() | saved_as, dataset.lots.basis)


def ask(collection: Collection, dataset: Dataset, policy: Policy, named: bool, seed: int) -> Question:
    """The question that the collection's own blanks pose. Attributions are only written if they were `named`."""
    blanks = {target.name: _blanks(collection, target, policy) for target in dataset.targets}
    return Question(
        blanks, {name: _objection(collection, name, named, policy) for name in blanks}, policy.precision, seed
    )


def _without_rejected(
    collection: Collection, suggestions: list[Suggestion], summary: list[ColumnSummary], policy: Policy
) -> Predictions:
    suggestions = [
        replace(each, reason=REJECTED)
        if (collection.ids[each.record], each.column, each.value) in policy.rejected
        else each
        for each in suggestions
    ]
    filled = Counter(each.column for each in suggestions if not each.reason)
    return suggestions, [
        replace(each, filled=filled[each.column], withheld=each.blanks - filled[each.column]) for each in summary
    ]


def _blanks(collection: Collection, target: Target, policy: Policy) -> np.ndarray:
    column = collection.catalog.column(target.name)
    if not policy.replace_unknown:
        return np.array(column.blanks(), int)
    taken = column.locked | {record for record, name in collection.machine_filled if name == target.name}
    return np.array([each for each in np.flatnonzero(~target.known[: len(column.cells)]) if each not in taken], int)


def _objection(collection: Collection, name: str, named: bool, policy: Policy) -> Objection:
    if not named and collection.roles[name].role is Role.ATTRIBUTION:
        return lambda text: DENIED if text in policy.denied else ATTRIBUTION
    return lambda text: DENIED if text in policy.denied else unwritable(collection.catalog, text)
