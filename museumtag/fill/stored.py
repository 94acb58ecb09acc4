"""A saved fill model: its networks, and the catalogued records that it compares new ones with."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from museumtag import progress
from museumtag.catalog.collection import Collection
from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term
from museumtag.errors import MuseumtagError
from museumtag.fill.data.dataset import Dataset
from museumtag.fill.data.lots import Lots
from museumtag.fill.data.records import BUCKETS, Records
from museumtag.fill.data.sparse_rows import Rows
from museumtag.fill.parsenet.encoder import Tuned
from museumtag.fill.parsenet.ensemble import MEMBERS, Ensemble
from museumtag.fill.parsenet.model import CellModel, Layout
from museumtag.fill.parsenet.network import Shape
from museumtag.fill.study import CATALOGUED, Cells, Choices, trusted_cells
from museumtag.fill.suggestions import ColumnSummary
from museumtag.models.machine import Machine
from museumtag.models.saved import SavedModel, save_model

# A column whose role is not known might hold anything, so it stays out along with the private ones.
_SHAREABLE = (*CATALOGUED, Role.TEXT, Role.MEASUREMENT)


@dataclass(frozen=True)
class FillModel:
    backbone: dict[str, str]
    records: Records
    answers: dict[str, Sequence[str]]  # the cells of the target columns; other columns are kept only as hashes
    vocabularies: Mapping[str, Sequence[Term]]
    separators: Mapping[str, str]
    named: bool  # whether the owner named the targets, and so wants them all written
    lots: Lots
    ensemble: Ensemble
    tuned: list[Tuned]
    tuned_blocks: int
    tuning: str
    summary: list[ColumnSummary]


def shareable_cells(collection: Collection, choices: Choices) -> Cells:
    """The trusted cells of the columns that may go into a model that is passed to others."""
    roles = {name: judged.role for name, judged in collection.roles.items()}
    named = [collection.catalog.column(name).name for name in (*choices.columns, *choices.vocabularies)]
    if private := [name for name in named if roles[name] is Role.PRIVATE]:
        raise MuseumtagError(
            f"{private[0]!r} is private, so it cannot go into a saved model. Plain `fill` can fill it."
        )
    kept = {*named, collection.id_column} | {name for name in roles if roles[name] in _SHAREABLE}
    if left_out := [name for name in roles if name not in kept and roles[name] in (Role.PRIVATE, Role.OTHER)]:
        progress.note(f"Kept out of the model, as they are or may be private: {', '.join(left_out)}.")
    return {name: cells for name, cells in trusted_cells(collection).items() if name in kept}


def keep_model(
    collection: Collection,
    cells: Cells,
    choices: Choices,
    dataset: Dataset,
    ensemble: Ensemble,
    tuned: list[Tuned],
    blocks: int,
    tuning: str,
    summary: list[ColumnSummary],
) -> FillModel:
    exact = choices.exact(collection.catalog)
    answers = {target.name: cells[target.name] for target in dataset.targets}
    vocabularies = {name: exact.terms(collection.catalog, name) for name in answers}
    backbone, named = dataset.require_backbone().describe(), bool(choices.columns)
    return FillModel(
        backbone,
        dataset.records,
        answers,
        vocabularies,
        exact.separators,
        named,
        dataset.lots,
        ensemble,
        tuned,
        blocks,
        tuning,
        summary,
    )


def save_fill_model(folder: Path, model: FillModel) -> None:
    ensemble, records, layout = model.ensemble, model.records, model.ensemble.layout
    arrays = {"pictures": records.pictures, "lots": model.lots.of, "tokens": layout.tokens}
    arrays |= {"mean_picture": layout.mean_picture, "lot_fold": ensemble.lot_fold, "row_fold": ensemble.row_fold}
    if ensemble.pictures is not None:
        arrays["tuned_pictures"] = ensemble.pictures.astype(np.float16)
    arrays |= {f"meanings.{place}": ensemble.meanings[name] for place, name in enumerate(layout.values)}
    for place, tokens in enumerate(records.tokens.values()):
        arrays |= {f"cells.{place}.buckets": tokens.indices, f"cells.{place}.starts": tokens.indptr}
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    for number, (member, tuned) in enumerate(zip(ensemble.members, model.tuned)):
        tensors |= {f"member.{number}.{name}": weight for name, weight in member.state_dict().items()}
        tensors |= {f"encoder.{number}.{name}": weight for name, weight in tuned.items()}
    settings = {
        "backbone": model.backbone,
        "shape": asdict(ensemble.members[0].net.shape),
        "roles": records.roles,
        "slots": layout.slots,
        "values": layout.values,
        "ids": list(records.ids),
        "answers": model.answers,
        "vocabularies": {name: list(map(asdict, terms)) for name, terms in model.vocabularies.items()},
        "separators": model.separators,
        "named": model.named,
        "lots": model.lots.basis,
        "tuned_blocks": model.tuned_blocks,
        "tuning": model.tuning,
        "summary": list(map(asdict, model.summary)),
    }
    save_model(folder, "fill", settings, tensors, _card(model))


def load_fill_model(saved: SavedModel, machine: Machine) -> FillModel:
    settings = saved.settings

    def array(name: str) -> np.ndarray:
        return saved.tensors[name].numpy()

    def group(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): each for name, each in saved.tensors.items() if name.startswith(prefix)}

    def cells(place: int) -> Rows:
        buckets, starts = array(f"cells.{place}.buckets"), array(f"cells.{place}.starts")
        return Rows((np.ones(len(buckets), np.float32), buckets, starts), (len(starts) - 1, BUCKETS))

    roles = {name: Role(role) for name, role in settings["roles"].items()}
    records = Records(
        settings["ids"], roles, {name: cells(place) for place, name in enumerate(roles)}, array("pictures"), 0
    )
    layout = Layout(list(roles), settings["slots"], settings["values"], array("tokens"), array("mean_picture"))
    members = [CellModel(layout, Shape(**settings["shape"])).to(machine.device).eval() for _ in range(MEMBERS)]
    for number, member in enumerate(members):
        member.load_state_dict(group(f"member.{number}."))
    meanings = {name: array(f"meanings.{place}") for place, name in enumerate(layout.values)}
    ensemble = Ensemble(layout, meanings, members, array("lot_fold"), array("row_fold"))
    if "tuned_pictures" in saved.tensors:
        ensemble = replace(ensemble, pictures=array("tuned_pictures").astype(np.float32))
    vocabularies = {
        name: [Term(**term | {"synonyms": tuple(term["synonyms"])}) for term in terms]
        for name, terms in settings["vocabularies"].items()
    }
    return FillModel(
        settings["backbone"],
        records,
        settings["answers"],
        vocabularies,
        settings["separators"],
        settings["named"],
        Lots(array("lots"), settings["lots"]),
        ensemble,
        [group(f"encoder.{number}.") for number in range(MEMBERS)],
        settings["tuned_blocks"],
        settings["tuning"],
        [ColumnSummary(**column) for column in settings["summary"]],
    )


def _card(model: FillModel) -> str:
    def code(text: str) -> str:
        return "`" + " ".join(text.replace("`", "'").replace("|", "/").split()) + "`"

    context = ", ".join(code(name) for name in model.records.roles if name not in model.answers)
    quality = [
        f"| {code(each.column)} | {each.blanks:,} | {each.filled:,} | "
        + ("not measured |" if each.precision is None else f"{each.precision:.1%} of {each.checked:,} |")
        for each in model.summary
    ]
    lines = [
        "# A museumtag fill model",
        "",
        "Use it with `museumtag fill CATALOG --images DIR --model THIS_FOLDER`.",
        "",
        f"- Trained on {len(model.records):,} records, with the backbone {code(Path(model.backbone['name']).name)}.",
        f"- Picture encoder: {model.tuning}",
        f"- It holds the records' identifiers, picture embeddings and cells of {', '.join(map(code, model.answers))}.",
        f"- It holds hashed words, which a determined reader could guess, of {context or 'no column'}.",
        "- It holds no pictures, and nothing from any other column.",
        "",
        "On the catalogue that it was trained on:",
        "",
        "| Column | Blanks | Filled | Precision on hidden known cells |",
        "|---|---:|---:|---:|",
        *quality,
    ]
    return "\n".join(lines) + "\n"
