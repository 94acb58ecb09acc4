import numpy as np
import open_clip
import pytest
import torch
from PIL import Image

from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import Encoder, embed_pictures, embed_texts, unit
from museumtag.models.int8 import Int8Linear
from museumtag.models.machine import choose_machine

TEXTS = ["oak", "a tall glazed vase with two handles", "青花瓷"]


def agreement(folder, backbone, pictures):
    """The least cosine between our embeddings and those of open_clip as its README runs it."""
    model, _, preprocess = open_clip.create_model_and_transforms(f"local-dir:{folder}")
    with torch.no_grad():
        theirs = model.eval().encode_image(torch.stack([preprocess(Image.open(each.path)) for each in pictures]))
        their_texts = model.encode_text(open_clip.get_tokenizer(f"local-dir:{folder}")(TEXTS))
    ours = np.concatenate([embed_pictures(backbone, pictures).vectors, embed_texts(backbone, TEXTS)])
    return (unit(ours) * unit(torch.cat([theirs, their_texts]).numpy())).sum(1).min()


@pytest.mark.parametrize("lacking", [(), ("bf16",), ("bf16", "avx2")])
@pytest.mark.parametrize("kind", ["tiny_backbone", "tiny_siglip"])
def test_embeddings_are_open_clips(kind, lacking, request, example, monkeypatch):
    abilities = getattr(torch.cpu, "get_capabilities", dict)()
    left = {name: has for name, has in abilities.items() if not name.endswith(lacking)}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: left, raising=False)
    folder = request.getfixturevalue(kind)
    backbone = Backbone(str(folder), choose_machine("cpu"))
    assert len(backbone.tower.blocks) == 3
    assert agreement(folder, backbone, find_pictures(example / "images")[:4]) > 0.995


def test_8_bit_products_do_not_overflow():
    """The largest inputs meet the largest weights, which a processor without VNNI adds in 16 bits."""
    if not choose_machine("cpu").has_int8:
        pytest.skip("this processor has no 8-bit products")
    linear, tokens = torch.nn.Linear(64, 64).requires_grad_(False), torch.ones(1, 16, 64)
    linear.weight.fill_(1)
    torch.testing.assert_close(Int8Linear(linear, torch.float32)(tokens), linear(tokens), rtol=0.02, atol=0)


@pytest.mark.weights
def test_real_embeddings_are_open_clips(example):
    backbone = Backbone("clip", choose_machine("cpu"))
    assert agreement(backbone.weights.folder, backbone, find_pictures(example / "images")[:4]) > 0.98


def test_cache_follows_content_not_names(tiny_backbone, tmp_path):
    for name, colour in [("a.png", "red"), ("b.png", "blue"), ("c.png", "red")]:
        Image.new("RGB", (40, 60), colour).save(tmp_path / name)
    (tmp_path / "d.png").write_bytes(b"not a picture")
    backbone = Backbone(str(tiny_backbone), choose_machine("cpu"))
    seen = []

    def encoder(pixels):
        seen.append(len(pixels))
        return backbone.tower(pixels)

    def embed():
        return embed_pictures(backbone, find_pictures(tmp_path), encoder=Encoder(encoder, tmp_path.name, (64,)))

    first = embed()
    assert first.readable.tolist() == [True, True, True, False]
    assert sum(seen) == 2
    Image.new("RGB", (40, 60), "blue").save(tmp_path / "a.png")
    second = embed()
    assert sum(seen) == 2
    assert (second.vectors[0] == first.vectors[1]).all()
    assert (second.vectors[0] != first.vectors[0]).any()
