"""MM-SHAP: how much of a caption's match with a picture is owed to its words, and how much to the picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import comb

from museumtag.adapt.explain.score import LabelScore
from museumtag.models.embedding import embed_texts, unit

_MOST_WORDS = 25  # further words of a caption are played as part of the last


@dataclass(frozen=True)
class Contribution:
    caption: str
    logit: float
    words: tuple[tuple[str, float], ...]  # with their Shapley values
    patches: np.ndarray  # Shapley values on a square grid

    @property
    def text_share(self) -> float:
        text = sum(abs(value) for _, value in self.words)
        return text / max(text + float(np.abs(self.patches).sum()), 1e-12)


def mm_shap(target: LabelScore, captions: Sequence[str], samples: int, seed: int) -> list[Contribution]:
    """The first caption is the label's, and sets the grid so that both sides have about as many players."""
    backbone, random = target.tagger.backbone, np.random.default_rng(seed)
    split = [caption.split(maxsplit=_MOST_WORDS - 1) for caption in captions]
    side = max(2, math.ceil(math.sqrt(len(split[0]))))
    rounds = max(2, samples // (2 * side**2))
    cells = np.arange(backbone.side) * side // backbone.side
    patch_turns = _turns(side**2, rounds, random)
    grey = (255 * level for level in backbone.preprocessing["mean"])  # zero, once normalised
    shown = _coalitions(patch_turns)
    pictures = target.embed_parts(cells[:, None] * side + cells, shown.reshape(-1, side**2), grey, own=False)
    seen = unit(pictures.numpy()).reshape(rounds, side**2 + 1, -1)

    def contribution(caption: str, words: list[str]) -> Contribution:
        word_turns = _turns(len(words), rounds, random)
        texts = [" ".join(np.array(words)[said]) for said in _coalitions(word_turns).reshape(-1, len(words))]
        read = unit(embed_texts(backbone, texts)).reshape(rounds, len(words) + 1, -1)
        logits = backbone.logit_scale * seen @ read.transpose(0, 2, 1) + backbone.logit_bias
        patches = shapley_values(logits, patch_turns).reshape(side, side)
        values = shapley_values(logits.transpose(0, 2, 1), word_turns).tolist()
        return Contribution(caption, float(logits[0, -1, -1]), tuple(zip(words, values)), patches)

    return list(map(contribution, captions, split))


def shapley_values(worth: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """One side's values. `worth[round, a, b]` holds when its first `a` players and the other's first `b` are in.

    The two towers work apart, so one order of each side gives every way of interleaving them at no further cost.
    """
    own, other = worth.shape[1] - 1, worth.shape[2] - 1
    a, b = np.ogrid[:own, : other + 1]
    # The chance that the next of this side's players joins at just that point.
    chance = comb(a + b, a) * comb(own + other - a - b - 1, other - b) / comb(own + other, own)
    gains = (np.diff(worth, axis=1) * chance).sum(2)
    return np.take_along_axis(gains, turns, 1).mean(0)


def _turns(players: int, rounds: int, random: np.random.Generator) -> np.ndarray:
    """[rounds, players]: when each player joins."""
    return random.random((rounds, players)).argsort(1)


def _coalitions(turns: np.ndarray) -> np.ndarray:
    """[rounds, players + 1, players]: who is in after each turn, from nobody to everybody."""
    return turns[:, None] < np.arange(turns.shape[1] + 1)[:, None]
