"""parseNet with what it reads and writes: bags of words in, a softmax over each column's values out."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor, nn

from museumtag.fill.data.records import BUCKETS, Records
from museumtag.fill.data.sparse_rows import Rows
from museumtag.fill.data.targets import Target
from museumtag.fill.parsenet.network import ParseNet, Shape

_MOST_TOKENS = 30_000
_CONTEXT_SLOTS = 4


@dataclass(frozen=True)
class Layout:
    """What a network's inputs and outputs stand for. It is saved with the weights."""

    columns: list[str]
    slots: list[int]  # each column's token: one for each target, then a few that the other columns share
    values: dict[str, list[str]]  # the keys of each target's values
    tokens: np.ndarray  # sorted codes of the words learned: column * BUCKETS + bucket
    mean_picture: np.ndarray

    def bags(self, records: Records) -> Rows:
        """[record * column, token]. A column that the records lack is blank throughout."""
        count, empty = len(records), Rows((len(records), BUCKETS), dtype=np.float32)
        cells = sparse.vstack([records.tokens.get(name, empty) for name in self.columns], "coo")
        column, record = np.divmod(cells.row.astype(np.int64), count)
        codes = column * BUCKETS + cells.col
        token = np.searchsorted(self.tokens, codes).clip(max=len(self.tokens) - 1)
        learned = self.tokens[token] == codes
        rows = (record * len(self.columns) + column)[learned]
        weights = (np.bincount(rows)[rows] ** -0.5).astype(np.float32)
        return Rows((weights, (rows, token[learned])), (count * len(self.columns), len(self.tokens)))


def plan_layout(records: Records, targets: list[Target]) -> Layout:
    columns, wanted = list(records.tokens), [target.name for target in targets]
    fullest = [columns[each] for each in np.argsort(-records.present.sum(0), kind="stable")]
    others = [name for name in fullest if name not in wanted]
    slots = {name: slot for slot, name in enumerate(wanted)}
    slots |= {name: len(wanted) + rank % _CONTEXT_SLOTS for rank, name in enumerate(others)}
    used = [place * BUCKETS + records.tokens[name].indices.astype(np.int64) for place, name in enumerate(columns)]
    codes, counts = np.unique(np.concatenate(used), return_counts=True)
    # A word that only one record has teaches nothing about any other.
    tokens = np.sort(codes[np.argsort(-counts, kind="stable")[: int(np.clip((counts > 1).sum(), 1, _MOST_TOKENS))]])
    mean_picture = records.mean_picture
    if records.second_view is not None:
        mean_picture = np.hstack([mean_picture, records.second_view[records.pictured].mean(0)])
    return Layout(
        columns,
        [slots[name] for name in columns],
        {each.name: each.keys[: each.own_values] for each in targets},
        tokens,
        mean_picture,
    )


class CellModel(nn.Module):
    slots: Tensor
    mean_picture: Tensor

    def __init__(self, layout: Layout, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("slots", F.one_hot(torch.tensor(layout.slots)).T.float(), persistent=False)
        self.register_buffer("mean_picture", torch.from_numpy(layout.mean_picture).float(), persistent=False)
        width, picture_width = shape.width, len(layout.mean_picture)
        self.net = ParseNet(shape)
        self.words = nn.Parameter(0.1 * torch.randn(len(layout.tokens), width))
        self.attributes = nn.Parameter(0.1 * torch.randn(len(self.slots), width))
        self.picture = nn.Linear(picture_width, width)
        self.meaning = nn.Linear(picture_width, width, bias=False)
        self.values = nn.ParameterList(0.02 * torch.randn(len(keys), width) for keys in layout.values.values())
        self.zero_shot = nn.Parameter(torch.full((len(layout.values),), 0.5))

    def forward(
        self, pictures: Tensor, bags: Rows, shown: Tensor, dropout: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The state of each target's cell [record, target, width], and the centred pictures.

        `bags` holds the records' rows of `Layout.bags`, and `shown` [record, column] the cells that may be read.
        """
        device = self.words.device
        tokens, starts, weights = (torch.from_numpy(each).to(device) for each in (bags.indices, bags.indptr, bags.data))
        cells = F.embedding_bag(
            tokens, self.words, starts, mode="sum", per_sample_weights=weights, include_last_offset=True
        )
        cells = self.slots @ (cells.view(*shown.shape, -1) * shown.to(device)[..., None])
        pictures = pictures.to(device)
        centred = F.normalize(pictures - self.mean_picture, dim=-1) * pictures.any(dim=1, keepdim=True)
        picture = self.picture(8 * (centred if dropout is None else centred * dropout.to(device)))
        # A masked cell starts from everything known, which spares the layers from having to fetch it.
        masked = (cells == 0).all(dim=-1, keepdim=True)
        cells = cells + masked * (picture + cells.sum(1))[:, None]
        return self.net(picture, self.attributes, cells)[:, : len(self.values)], centred

    def logits(self, target: int, states: Tensor, centred: Tensor, meanings: Tensor) -> Tensor:
        """A learned vector for each value, plus its text's meaning, plus how well that text fits the picture."""
        learned = states @ (self.values[target] + self.meaning(meanings)).T
        return learned + 20 * self.zero_shot[target] * (centred @ meanings.T)
