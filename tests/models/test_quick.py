import numpy as np
import pytest
import torch

from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_pictures, embed_texts, unit
from museumtag.models.machine import choose_machine
from museumtag.models.merging import Tokens
from museumtag.models.quick import quickest_backbone


@pytest.fixture
def in_floats(monkeypatch):
    monkeypatch.setenv("MUSEUMTAG_PLAIN_FLOATS", "1")
    return choose_machine("cpu")


def test_merging_repeated_tokens_changes_nothing(tiny_backbone, in_floats):
    tower = Backbone(str(tiny_backbone), in_floats).tower
    distinct = torch.randn(2, 5, 64, generator=torch.Generator().manual_seed(0))
    values = distinct[:, [0, 1, 2, 2, 3, 2, 4, 4, 2]]
    tokens = Tokens.unmerged(values).through(tower.blocks[0], keep=5)
    assert tokens.sizes.sort().values.tolist() == [[1, 1, 1, 2, 4]] * 2
    for block in tower.blocks[1:]:
        tokens = tokens.through(block)
    torch.testing.assert_close(tokens.values[:, 0], tower.through(values)[:, 0], atol=1e-4, rtol=0)


def test_it_computes_fewer_tokens_whatever_the_batch(tiny_backbone, in_floats):
    tower, counts = quickest_backbone(str(tiny_backbone), in_floats).tower, []
    for block in tower.blocks:
        block.widen.register_forward_hook(lambda layer, inputs, output: counts.append(output.shape[1]))
    pixels = torch.randint(256, (4, 32, 32, 3), generator=torch.Generator().manual_seed(0)).byte()
    pixels[0] = 255
    together = tower(pixels)
    assert 0 < sum(counts) < 0.5 * 17 * len(tower.blocks)
    torch.testing.assert_close(together, torch.cat([tower(each[None]) for each in pixels]), atol=1e-4, rtol=0)


def test_a_model_without_a_class_token_stays_plain(tiny_siglip, in_floats):
    assert quickest_backbone(str(tiny_siglip), in_floats).key == Backbone(str(tiny_siglip), in_floats).key


@pytest.mark.weights
def test_real_embeddings_stay_close_and_match_texts_as_before(example):
    machine, pictures = choose_machine("cpu"), find_pictures(example / "images")[:8]
    backbones = plain, quick = Backbone("clip", machine), quickest_backbone("clip", machine)
    whole, merged = (unit(embed_pictures(each, pictures, "longest").vectors) for each in backbones)
    assert merged.shape == (8, quick.width)
    assert (whole * unit(merged[:, : plain.width])).sum(1).mean() > 0.9
    texts = ["a vase", "a coin", "a portrait of a horse"]
    logits = [
        each.logit_scale * vectors @ unit(embed_texts(each, texts)).T
        for each, vectors in zip(backbones, (whole, merged))
    ]
    assert np.abs(logits[0] - logits[1]).mean() < 2
