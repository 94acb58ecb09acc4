"""Meeting a saved model with a catalogue, which may have new rows, fewer rows or other columns."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.errors import MuseumtagError
from museumtag.fill.data.dataset import Dataset, embed_values, has_pictures, read_targets, record_vectors, second_view
from museumtag.fill.data.kernel import Kernel, Kernels
from museumtag.fill.data.lots import Lots, find_lots, numbered
from museumtag.fill.data.records import BUCKETS, Records, column_tokens
from museumtag.fill.data.sparse_rows import Rows
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.encoder import tuned_vectors
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.stored import FillModel, load_dinov2
from museumtag.fill.study import Cells, Choices, chosen_columns
from museumtag.models.backbone import Backbone

_ENOUGH_KNOWN = 200  # cells of a column, for trials on the catalogue's own records alone
Names = Mapping[str, str]  # the model's names for columns, to the catalogue's


def with_model_roles(collection: Collection, model: FillModel) -> tuple[Collection, list[str]]:
    """The collection with the roles that the model learned, and the columns that it may write.

    A few new accessions say little of a column's role, and nothing if it is blank.
    """
    roles, written = dict(collection.roles), []
    for old, name in _match_columns(collection, model).items():
        if old in model.targets or roles[name].role is not Role.PRIVATE:
            roles[name] = replace(roles[name], role=model.roles[old])
        if old in model.targets and (model.named or model.roles[old] in (Role.DESCRIPTIVE, Role.DATE)):
            written.append(name)
    return replace(collection, roles=roles), written


def dataset_with_model(
    collection: Collection, cells: Cells, choices: Choices, model: FillModel, load_backbone: Callable[[], Backbone]
) -> tuple[Dataset, Ensemble]:
    """The catalogue's records, followed by those of the model's that it no longer or never had."""
    names = _match_columns(collection, model)
    if missing := [name for name in model.roles if name not in names]:
        progress.note(
            f"The model knows columns that this catalogue lacks, and does without them: {', '.join(missing)}."
        )
    backbone = load_backbone() if has_pictures(collection) else None
    placed, width = len(collection.ids), model.pictures.shape[1]
    pictures = record_vectors(collection, backbone) if backbone else np.zeros((placed, width), np.float32)
    origin = _match_records(collection, cells, pictures, model, names)
    rest = np.setdiff1d(np.arange(len(model.ids)), origin)
    joined = {name: [*cells[name], *[""] * len(rest)] for name in cells}
    for old in names.keys() & model.cells.keys():
        joined[names[old]][placed:] = [model.cells[old][record] for record in rest]
    choices = _with_model_choices(collection, choices, model, names)
    targets = read_targets(collection, joined, choices, _wanted(collection, joined, choices, model, names))

    # The model's records lack the other columns, so those can be compared only among the catalogue's own.
    stands_alone = _stands_alone(targets, placed)
    tokens = _tokens(collection, joined, model, names, rest, stands_alone)
    if backbone and not model.has_pictures and not stands_alone:
        progress.note("The model was trained without pictures, and so does without them.")
        backbone, pictures = None, np.zeros((placed, 1), np.float32)
    stored = model.pictures[rest] if model.has_pictures else np.zeros((len(rest), pictures.shape[1]), np.float32)
    if (second := model.second_view) is not None:
        own = np.zeros((placed, second.shape[1]), np.float32)
        second = np.concatenate(
            [second_view(collection, load_dinov2(model, backbone.machine)) if backbone else own, second[rest]]
        )
    ids = [*collection.ids, *(model.ids[record] for record in rest)]
    roles = {name: collection.roles[name].role for name in cells}
    records = Records(ids, roles, tokens, np.concatenate([pictures, stored]), placed, stands_alone, second)
    targets = _with_kernels(targets, model, names)

    origin = np.concatenate([origin, rest])
    group = joined[choices.group_column] if choices.group_column else None
    found = find_lots(records, [target.name for target in targets], group)
    is_new_basis = group is not None or any(found.basis.startswith(name) for name in cells.keys() - set(names.values()))
    lots = found if is_new_basis else _extend_lots(model.lots, origin, found)
    ensemble = _refolded(_renamed(model.ensemble, names), origin, lots.of)
    if (tuned := ensemble.pictures) is not None:
        own = np.zeros((placed, *tuned.shape[1:]), np.float32)
        own = tuned_vectors(collection, backbone, model.tuned, model.tuned_blocks) if backbone else own
        ensemble = replace(ensemble, pictures=np.concatenate([own, tuned[rest]]))
    return Dataset(records, targets, lots, embed_values(targets, backbone), backbone, collection.pictures), ensemble


def _match_columns(collection: Collection, model: FillModel) -> Names:
    return {name: column.name for name in model.roles if (column := collection.catalog.find(name))}


def _with_model_choices(collection: Collection, choices: Choices, model: FillModel, names: Names) -> Choices:
    """The model's vocabularies and separators, where none are given now."""
    exact = choices.exact(collection.catalog)
    vocabularies = {
        names[old]: terms
        for old, terms in model.vocabularies.items()
        if terms and old in names and not exact.terms(collection.catalog, names[old])
    }
    separators = {names[old]: mark for old, mark in model.separators.items() if old in names}
    return replace(
        exact, vocabularies={**exact.vocabularies, **vocabularies}, separators={**separators, **exact.separators}
    )


def _wanted(collection: Collection, cells: Cells, choices: Choices, model: FillModel, names: Names) -> list[str]:
    """The columns named now, or named for the model; or else all that plain `fill` would take."""
    trained = [names[old] for old in model.targets if old in names]
    if not trained or (choices.columns and not set(choices.columns) & set(trained)):
        problem = f"was not trained for {choices.columns[0]!r}" if trained else "fills none of this catalogue's columns"
        raise MuseumtagError(f"The model {problem}. It fills {', '.join(model.targets)}; leave out --model for others.")
    wanted = list(choices.columns or trained)
    if not choices.columns and not model.named:
        # A column with a vocabulary is always chosen, as the model's own must be.
        with_trained = replace(choices, vocabularies={**dict.fromkeys(trained, ()), **choices.vocabularies})
        wanted = chosen_columns(collection, cells, with_trained)
    if others := [name for name in wanted if name not in trained]:
        progress.note(f"The model's networks were not trained for, and have no say in: {', '.join(others)}.")
    return wanted


def _match_records(
    collection: Collection, cells: Cells, pictures: np.ndarray, model: FillModel, names: Names
) -> np.ndarray:
    """Each record's place in the model, or -1 if it is new. One taken for new would be tried on its own answer."""
    origin = np.full(len(pictures), -1)

    def match(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> None:
        waiting = defaultdict(list)
        for record in np.setdiff1d(np.arange(len(theirs)), origin)[::-1]:
            waiting[theirs[record]].append(record)
        for record, key in enumerate(ours):
            if key and origin[record] < 0 and waiting[key]:
                origin[record] = waiting[key].pop()

    def keys(vectors: np.ndarray) -> list[bytes]:
        return [vector.tobytes() if vector.any() else b"" for vector in vectors]

    match(collection.ids, model.ids)
    match(keys(pictures), keys(model.pictures))
    # Equal cells are all there is to go by where either side has neither identifiers nor pictures.
    if not (any(collection.ids) and any(model.ids)) and not (pictures.any() and model.has_pictures):
        shared = [old for old in model.cells if old in names and model.roles[old] is not Role.IDENTIFIER]
        match(list(zip(*(cells[names[old]] for old in shared))), list(zip(*(model.cells[old] for old in shared))))
    return origin


def _stands_alone(targets: Sequence[Target], placed: int) -> bool:
    """Whether the catalogue has known cells enough for trials, in each column that has blanks."""
    asked = [target.known for target in targets if target.is_learnable and not target.known[:placed].all()]
    return all(known[:placed].sum() >= min(_ENOUGH_KNOWN, known.sum() / 2) for known in asked)


def _tokens(
    collection: Collection, cells: Cells, model: FillModel, names: Names, rest: np.ndarray, stands_alone: bool
) -> dict[str, Rows]:
    placed, tokens = len(collection.ids), {}
    olds = {name: old for old, name in names.items()}
    for name, column in cells.items():
        if (old := olds.get(name, "")) in model.hashed:
            own = column_tokens(column[:placed], model.roles[old])
            tokens[name] = sparse.vstack([own, model.hashed[old][rest]], "csr")
        elif old:
            tokens[name] = column_tokens(column, model.roles[old])
        elif stands_alone:
            tokens[name] = column_tokens(column, collection.roles[name].role)
        else:
            tokens[name] = Rows((len(column), BUCKETS), dtype=np.float32)
    return tokens


def _with_kernels(targets: Sequence[Target], model: FillModel, names: Names) -> list[Target]:
    def renamed(kernel: Kernel) -> Kernel:
        return replace(kernel, by_name={names.get(old, old): pair for old, pair in kernel.by_name.items()})

    kernels = {
        names.get(old): Kernels(renamed(each.lone), renamed(each.among_siblings)) for old, each in model.kernels.items()
    }
    return [replace(target, kernels=kernels.get(target.name, target.kernels)) for target in targets]


def _extend_lots(stored: Lots, origin: np.ndarray, found: Lots) -> Lots:
    """The networks' folds follow the stored lots, so those stand. New records join them or form their own."""
    old = origin >= 0
    joins = dict(zip(found.of[old].tolist(), stored.of[origin[old]].tolist()))
    keys = [
        int(stored.of[each]) if each >= 0 else joins.get(lot, -1 - lot) for each, lot in zip(origin, found.of.tolist())
    ]
    return Lots(numbered(keys), stored.basis)


def _refolded(ensemble: Ensemble, origin: np.ndarray, lots: np.ndarray) -> Ensemble:
    """The ensemble with a fold for each of the present records."""
    old, fold_of_lot = origin >= 0, np.full(lots.max() + 1, -1)
    fold_of_lot[lots[old]] = ensemble.lot_fold[origin[old]]
    return replace(
        ensemble,
        lot_fold=np.where(old, ensemble.lot_fold[origin], fold_of_lot[lots]),
        row_fold=np.where(old, ensemble.row_fold[origin], -1),
        keeps_lots=bool((fold_of_lot[lots[old]] == ensemble.lot_fold[origin[old]]).all()),
    )


def _renamed(ensemble: Ensemble, names: Names) -> Ensemble:
    layout = ensemble.layout
    columns = [names.get(name, name) for name in layout.columns]
    values = {names.get(name, name): keys for name, keys in layout.values.items()}
    meanings = {names.get(name, name): each for name, each in ensemble.meanings.items()}
    return replace(ensemble, layout=replace(layout, columns=columns, values=values), meanings=meanings)
