"""Embeddings of a picture's patches, from the same pass that embeds the whole picture.

A patch goes through the pooling head as if the pooling had attended to it alone, which puts it in the space of the
texts (MaskCLIP: Zhou, Loy and Dai, 2022). Its cosine with a term means little by itself, as some patches are like
every word, so terms are measured from the mean of everyday words.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.errors import MuseumtagError
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_texts, unit
from museumtag.models.tower import PictureTower

TEMPLATES = ("a picture of {}.", "a detail of an artwork showing {}.")
EVERYDAY_THINGS = (
    "dog", "insect", "flower", "leaf", "fruit", "tree", "house", "tower", "bridge", "boat", "cart", "car", "machine",
    "tool", "weapon", "instrument", "cup", "jar", "box", "basket", "table", "chair", "door", "window", "hat", "shoe",
    "jewel", "flag", "sign", "paper", "lamp", "sun", "star", "mountain", "food", "toy", "statue", "ornament",
)  # fmt: skip
SURROUNDINGS = (
    "background", "wall", "sky", "ground", "floor", "landscape", "frame", "pattern", "texture", "border", "text",
    "building", "clothing", "drapery", "water", "trees", "rocks", "shadow", "furniture", "surface", "person", "man",
    "woman", "child", "face", "head", "hand", "foot", "animal", "bird", "fish", "horse",
)  # fmt: skip


def encode_tokens(tower: PictureTower, pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Embeddings [pictures, width], and the tokens [pictures, patches, channels] that `embed_patches` takes.

    `pixels` is uint8 [pictures, side, side, 3]. Patches come row by row.
    """
    tower.require_blocks()
    if tower.pools_first_token:
        tokens = tower.through(tower.stem(pixels), stop=-1)
        last = tower.blocks[-1]
        values = last.qkv(last.norm1(tokens[:, 1:])).chunk(3, -1)[2]  # type: ignore[operator]
        return tower.finish(tokens, start=len(tower.blocks) - 1), values
    trunk = getattr(tower.visual, "trunk", None)
    if trunk is None or trunk.attn_pool is None:
        raise MuseumtagError("This backbone cannot see the parts of a picture. Use siglip2.")
    tokens = trunk.norm(tower.through(tower.stem(pixels)))
    return tower.visual.head(trunk.forward_head(tokens)), tokens


def embed_patches(tower: PictureTower, tokens: Tensor) -> Tensor:
    """An embedding for each token, or for any weighted mean of tokens. Not of unit length."""
    if tower.pools_first_token:
        return tower.visual.ln_post(tower.blocks[-1].mix(tokens)) @ tower.visual.proj  # type: ignore[operator]
    pool = tower.visual.trunk.attn_pool
    values = slice(pool.kv.out_features // 2, None)
    pooled = pool.proj(F.linear(tokens, pool.kv.weight[values], pool.kv.bias[values]))
    return tower.visual.head(pooled + pool.mlp(pool.norm(pooled)))


def embed_with_patches(tower: PictureTower, pixels: Tensor) -> Tensor:
    """[pictures, 1 + patches, width]: the whole picture's embedding, then each patch's. Not of unit length."""
    whole, tokens = encode_tokens(tower, pixels)
    return torch.cat([whole[:, None], embed_patches(tower, tokens)], 1)


def term_vectors(backbone: Backbone, terms: Sequence[str]) -> Tensor:
    """[terms, width]: each term's mean over the templates."""
    texts = embed_texts(backbone, [template.format(term) for term in terms for template in TEMPLATES])
    return torch.from_numpy(unit(texts)).unflatten(0, (len(terms), len(TEMPLATES))).mean(1)


def term_directions(backbone: Backbone, terms: Sequence[str]) -> Tensor:
    """[terms, width]: each term less the mean of everyday words."""
    vectors = term_vectors(backbone, [*terms, *EVERYDAY_THINGS, *SURROUNDINGS])
    return vectors[: len(terms)] - vectors[len(terms) :].mean(0)


def likeness(embeddings: Tensor, directions: Tensor) -> Tensor:
    """[..., terms]: how much more like each term than like everyday words each embedding is, in cosines."""
    return F.normalize(embeddings.float(), dim=-1) @ directions.to(embeddings.device).T


def best_patches(scores: Tensor, count: int) -> Tensor:
    """The mean of each term's `count` best patches, from scores [..., patches, terms]."""
    return scores.topk(min(count, scores.shape[-2]), dim=-2).values.mean(-2)
