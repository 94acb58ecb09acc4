"""A saved fill model: its networks, and the catalogued records that it compares new ones with."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from museumtag.catalog.roles import Role
from museumtag.catalog.values import Term
from museumtag.errors import MuseumtagError
from museumtag.fill.data.dataset import usual_backbone
from museumtag.fill.data.kernel import Kernel, Kernels
from museumtag.fill.data.lots import Lots
from museumtag.fill.data.records import BUCKETS
from museumtag.fill.data.sparse_rows import Rows
from museumtag.fill.parsenet.encoder import Tuned
from museumtag.fill.parsenet.ensemble import MEMBERS, Ensemble
from museumtag.fill.parsenet.model import CellModel, Layout
from museumtag.fill.parsenet.network import Shape
from museumtag.fill.study import Cells
from museumtag.fill.suggestions import ColumnSummary
from museumtag.models.backbone import Backbone
from museumtag.models.dinov2 import Dinov2
from museumtag.models.machine import Machine
from museumtag.models.saved import SavedModel, save_model


@dataclass(frozen=True)
class FillModel:
    backbone: dict[str, str]
    ids: Sequence[str]
    roles: dict[str, Role]  # of the columns that the networks read
    cells: Cells
    pictures: np.ndarray
    vocabularies: Mapping[str, Sequence[Term]]  # for each target; empty where it has none
    separators: Mapping[str, str]
    named: bool  # whether the owner named the targets, and so wants them all written
    lots: Lots
    ensemble: Ensemble
    tuned: list[Tuned]
    tuned_blocks: int
    tuning: str
    second_view: np.ndarray | None = None
    dinov2: str = ""  # the revision that gave it
    kernels: Mapping[str, Kernels] = field(default_factory=dict)
    summary: Sequence[ColumnSummary] = ()
    hashed: Mapping[str, Rows] = field(default_factory=dict)  # format 1 has tokens, and cells only for the targets

    @property
    def targets(self) -> list[str]:
        return list(self.vocabularies)

    @property
    def has_pictures(self) -> bool:
        return bool(self.backbone["name"])


def load_backbone(saved: SavedModel, machine: Machine, given: str | None) -> Backbone:
    """A model that was trained without pictures leaves the choice open."""
    if saved.settings["backbone"]["name"]:
        return saved.backbone(machine, given)
    return Backbone(given or usual_backbone(machine), machine)


def load_dinov2(model: FillModel, machine: Machine) -> Dinov2:
    dinov2 = Dinov2(machine)
    if dinov2.revision != model.dinov2:
        raise MuseumtagError(
            f"The model was trained with other DINOv2 weights than those in {dinov2.weights.folder}. "
            "Use the same ones, or train it again."
        )
    return dinov2


def save_fill_model(folder: Path, model: FillModel) -> None:
    ensemble, layout = model.ensemble, model.ensemble.layout
    arrays = {"pictures": model.pictures, "lots": model.lots.of, "tokens": layout.tokens}
    arrays |= {"mean_picture": layout.mean_picture, "lot_fold": ensemble.lot_fold, "row_fold": ensemble.row_fold}
    optional = {"tuned_pictures": ensemble.pictures, "second_view": model.second_view}
    arrays |= {name: array.astype(np.float16) for name, array in optional.items() if array is not None}
    arrays |= {f"meanings.{place}": ensemble.meanings[name] for place, name in enumerate(layout.values)}
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    for number, (member, tuned) in enumerate(zip(ensemble.members, model.tuned)):
        tensors |= {f"member.{number}.{name}": weight for name, weight in member.state_dict().items()}
        tensors |= {f"encoder.{number}.{name}": weight for name, weight in tuned.items()}
    settings = {
        "backbone": model.backbone,
        "dinov2": model.dinov2,
        "shape": asdict(ensemble.members[0].net.shape),
        "roles": model.roles,
        "slots": layout.slots,
        "values": layout.values,
        "ids": list(model.ids),
        "answers": model.cells,
        "vocabularies": {name: list(map(asdict, terms)) for name, terms in model.vocabularies.items()},
        "separators": model.separators,
        "named": model.named,
        "lots": model.lots.basis,
        "kernels": {name: asdict(kernels) for name, kernels in model.kernels.items()},
        "tuned_blocks": model.tuned_blocks,
        "tuning": model.tuning,
        "summary": list(map(asdict, model.summary)),
    }
    save_model(folder, "fill", settings, tensors, _card(model))


def load_fill_model(saved: SavedModel, machine: Machine) -> FillModel:
    settings = saved.settings

    def array(name: str) -> np.ndarray:
        return saved.tensors[name].numpy()

    def optional(name: str) -> np.ndarray | None:
        return array(name).astype(np.float32) if name in saved.tensors else None

    def group(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): each for name, each in saved.tensors.items() if name.startswith(prefix)}

    def hashed(place: int) -> Rows:
        buckets, starts = array(f"cells.{place}.buckets"), array(f"cells.{place}.starts")
        return Rows((np.ones(len(buckets), np.float32), buckets, starts), (len(starts) - 1, BUCKETS))

    roles = {name: Role(role) for name, role in settings["roles"].items()}
    layout = Layout(list(roles), settings["slots"], settings["values"], array("tokens"), array("mean_picture"))
    members = [CellModel(layout, Shape(**settings["shape"])).to(machine.device).eval() for _ in range(MEMBERS)]
    for number, member in enumerate(members):
        member.load_state_dict(group(f"member.{number}."))
    meanings = {name: array(f"meanings.{place}") for place, name in enumerate(layout.values)}
    return FillModel(
        backbone=settings["backbone"],
        ids=settings["ids"],
        roles=roles,
        cells=settings["answers"],
        pictures=array("pictures"),
        vocabularies={
            name: [Term(**term | {"synonyms": tuple(term["synonyms"])}) for term in terms]
            for name, terms in settings["vocabularies"].items()
        },
        separators=settings["separators"],
        named=settings["named"],
        lots=Lots(array("lots"), settings["lots"]),
        ensemble=Ensemble(layout, meanings, members, array("lot_fold"), array("row_fold"), optional("tuned_pictures")),
        tuned=[group(f"encoder.{number}.") for number in range(MEMBERS)],
        tuned_blocks=settings["tuned_blocks"],
        tuning=settings["tuning"],
        second_view=optional("second_view"),
        dinov2=settings.get("dinov2", ""),
        kernels={
            name: Kernels(**{kind: Kernel(**kernel) for kind, kernel in kernels.items()})
            for name, kernels in settings.get("kernels", {}).items()
        },
        summary=[ColumnSummary(**column) for column in settings["summary"]],
        hashed={name: hashed(place) for place, name in enumerate(roles) if group(f"cells.{place}.")},
    )


def _card(model: FillModel) -> str:
    def code(text: str) -> str:
        return "`" + " ".join(text.replace("`", "'").replace("|", "/").split()) + "`"

    seen_by = code(Path(model.backbone["name"]).name) + (" and DINOv2" if model.dinov2 else "")
    pictures = [
        f"- It holds no pictures, but numbers made from each by {seen_by}, from which a rough likeness can be drawn.",
        f"- Picture encoder: {model.tuning}",
    ]
    with_terms = ", ".join(code(name) for name, terms in model.vocabularies.items() if terms)
    quality = [
        f"| {code(each.column)} | {each.blanks:,} | {each.filled:,} | "
        + ("not measured |" if each.precision is None else f"{each.precision:.1%} of {each.checked:,} |")
        for each in model.summary
    ]
    lines = [
        "# A museumtag fill model",
        "",
        f"Use it with `museumtag fill CATALOG {'--images DIR ' * model.has_pictures}--model THIS_FOLDER`.",
        "",
        f"- It was trained on {len(model.ids):,} records, and fills {', '.join(map(code, model.targets))}.",
        f"- **Anyone who has it can read** each record's cells of {', '.join(map(code, model.cells))}.",
        "- It holds no word from any other column, whether plain or hashed.",
        *([f"- It holds the term lists of {with_terms}."] if with_terms else []),
        *(pictures if model.has_pictures else ["- It was trained without pictures."]),
        "",
        "On the catalogue that it was trained on:",
        "",
        "| Column | Blanks | Filled | Precision on hidden known cells |",
        "|---|---:|---:|---:|",
        *quality,
    ]
    return "\n".join(lines) + "\n"
