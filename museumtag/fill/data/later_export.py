"""Meeting a saved model with a catalogue, which may have new rows, fewer rows or other columns."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.errors import MuseumtagError
from museumtag.fill.data.dataset import Dataset, embed_values, record_vectors
from museumtag.fill.data.lots import Lots, find_lots, numbered
from museumtag.fill.data.reading import read_record_words
from museumtag.fill.data.records import Records, column_tokens
from museumtag.fill.data.targets import read_target
from museumtag.fill.parsenet.encoder import tuned_vectors
from museumtag.fill.parsenet.ensemble import Ensemble
from museumtag.fill.stored import FillModel
from museumtag.fill.study import Cells, Choices
from museumtag.models.backbone import Backbone
from museumtag.terms.statements import Wanted


def dataset_with_model(
    collection: Collection, cells: Cells, choices: Choices, model: FillModel, backbone: Backbone
) -> tuple[Dataset, Ensemble]:
    """The catalogue's records, followed by those of the model's that it no longer or never had."""
    catalog, stored = collection.catalog, model.records
    names = _match_columns(collection, model)
    exact = choices.exact(catalog)
    wanted = _wanted(exact.columns, names, model)
    collection.require_pictures()

    pictures = record_vectors(collection, backbone)
    origin = _match_records(collection.ids, pictures, stored)
    rest = np.setdiff1d(np.arange(len(stored)), origin)
    roles = {names[old]: role for old, role in stored.roles.items() if old in names}
    tokens = {
        new: sparse.vstack([column_tokens(cells[new], roles[new]), stored.tokens[old][rest]], "csr")
        for old, new in names.items()
    }
    ids = [*collection.ids, *(stored.ids[record] for record in rest)]
    records = Records(ids, roles, tokens, np.concatenate([pictures, stored.pictures[rest]]), len(catalog))
    targets, read = [], {name: [*cells[name], *[""] * len(rest)] for name in roles}
    read |= {names[old]: [*cells[names[old]], *(model.answers[old][each] for each in rest)] for old in wanted}
    for old in wanted:
        name = names[old]
        terms, separator = (
            exact.terms(catalog, name) or model.vocabularies[old],
            exact.separators.get(name, model.separators.get(old)),
        )
        target = read_target(name, read[name], roles[name], terms, separator)
        targets.append(
            read_record_words(target, Wanted(name, read, roles, terms, separator), exact.thesaurus(), list(roles))
        )

    origin = np.concatenate([origin, rest])
    group = [*catalog.column(exact.group_column).cells, *[""] * len(rest)] if exact.group_column else None
    lots = _extend_lots(model.lots, origin, find_lots(records, [target.name for target in targets], group))
    ensemble = _renamed(model.ensemble, names)
    fold_of_lot = np.full(lots.of.max() + 1, -1)
    fold_of_lot[lots.of[origin >= 0]] = ensemble.lot_fold[origin[origin >= 0]]
    ensemble = replace(
        ensemble, lot_fold=fold_of_lot[lots.of], row_fold=np.where(origin >= 0, ensemble.row_fold[origin], -1)
    )
    if ensemble.pictures is not None:
        own = tuned_vectors(collection, backbone, model.tuned, model.tuned_blocks)
        ensemble = replace(ensemble, pictures=np.concatenate([own, ensemble.pictures[rest]]))
    return Dataset(records, targets, lots, embed_values(targets, backbone), backbone, collection.pictures), ensemble


def _match_columns(collection: Collection, model: FillModel) -> dict[str, str]:
    """The model's names for columns, to the catalogue's."""
    found = {name: collection.catalog.find(name) for name in model.records.roles}
    names = {name: column.name for name, column in found.items() if column}
    if missing := [name for name in found if name not in names]:
        progress.note(
            f"The model knows columns that this catalogue lacks, and does without them: {', '.join(missing)}."
        )
    if extra := [column.name for column in collection.catalog.columns if column.name not in names.values()]:
        progress.note(f"The model does not use: {', '.join(extra)}.")
    return names


def _wanted(columns: Sequence[str], names: dict[str, str], model: FillModel) -> list[str]:
    fillable = {names[old]: old for old in model.answers if old in names}
    unknown = [name for name in columns if name not in fillable]
    if unknown or not fillable:
        problem = f"was not trained for {unknown[0]!r}" if unknown else "fills none of this catalogue's columns"
        raise MuseumtagError(f"The model {problem}. It fills {', '.join(model.answers)}; leave out --model for others.")
    return [fillable[name] for name in columns or fillable]


def _match_records(ids: Sequence[str], pictures: np.ndarray, stored: Records) -> np.ndarray:
    """Each record's place in the model, by identifier or else by picture; -1 if it is new."""
    origin = np.full(len(ids), -1)

    def match(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> None:
        waiting = defaultdict(list)
        for record in np.setdiff1d(np.arange(len(stored)), origin)[::-1]:
            waiting[theirs[record]].append(record)
        for record, key in enumerate(ours):
            if key and origin[record] < 0 and waiting[key]:
                origin[record] = waiting[key].pop()

    match(ids, stored.ids)
    match(*([vector.tobytes() if vector.any() else b"" for vector in each] for each in (pictures, stored.pictures)))
    return origin


def _extend_lots(stored: Lots, origin: np.ndarray, found: Lots) -> Lots:
    """The networks' folds follow the stored lots, so those stand. New records join them or form their own."""
    old = origin >= 0
    joins = dict(zip(found.of[old].tolist(), stored.of[origin[old]].tolist()))
    keys = [
        int(stored.of[each]) if each >= 0 else joins.get(lot, -1 - lot) for each, lot in zip(origin, found.of.tolist())
    ]
    return Lots(numbered(keys), stored.basis)


def _renamed(ensemble: Ensemble, names: dict[str, str]) -> Ensemble:
    layout = ensemble.layout
    columns = [names.get(name, name) for name in layout.columns]
    values = {names.get(name, name): keys for name, keys in layout.values.items()}
    meanings = {names.get(name, name): each for name, each in ensemble.meanings.items()}
    return replace(ensemble, layout=replace(layout, columns=columns, values=values), meanings=meanings)
