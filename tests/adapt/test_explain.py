import json
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from examples.make_collection import MOTIFS
from museumtag.adapt.explain.job import explain_label
from museumtag.adapt.explain.modalities import shapley_values
from museumtag.adapt.explain.regions import REGIONS, lime, shap
from museumtag.adapt.tagger import zero_shot_tagger
from museumtag.adapt.tagging import NO_CLASS, tag_pictures
from museumtag.api.explaining import METHODS
from museumtag.catalog.values import Term
from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine

COLOURS = {"tree": (30, 110, 50), "star": (240, 190, 20), "fish": (40, 110, 200)}


def drawn(path, **corners):
    """A picture with each named motif in its quarter, given as (row, column)."""
    image = Image.new("RGB", (448, 448), "white")
    for motif, (row, column) in corners.items():
        outline = [(112 + 224 * column + 95 * x, 112 + 224 * row + 95 * y) for x, y in MOTIFS[motif]]
        ImageDraw.Draw(image).polygon(outline, COLOURS[motif], "black", 3)
    image.resize((224, 224)).save(path)
    return Picture(path, path.name)


def share_in(heat, row, column):
    quarters = heat.clip(0).reshape(2, len(heat) // 2, 2, -1).sum((1, 3))
    return quarters[row, column] / quarters.sum()


@pytest.fixture(scope="module")
def pretrained():
    return Backbone("clip", choose_machine("cpu"))


@pytest.mark.weights
@pytest.mark.slow
def test_the_heat_sits_on_the_named_object(pretrained, tmp_path):
    corners = {"tree": (0, 1), "star": (1, 0)}
    picture = drawn(tmp_path / "two.png", **corners)
    tagger = zero_shot_tagger(pretrained, [Term(name) for name in COLOURS], ["a drawing of a {}."])
    methods = METHODS[:3]
    for label, corner in corners.items():
        heats = explain_label(tagger, picture, label, methods, samples=96).heats
        shares = {method: share_in(heats[method], *corner) for method in methods}
        assert min(shares.values()) > 0.45, (label, shares)  # a quarter, by chance


@pytest.mark.weights
@pytest.mark.slow
def test_real_weights_tag_what_is_listed_and_nothing_else(pretrained, tmp_path):
    pictures = [drawn(tmp_path / f"{name}.png", **{name: (0, 0)}) for name in COLOURS]
    tagger = zero_shot_tagger(pretrained, [Term("pine tree"), Term("star"), Term("sofa")], ["a drawing of a {}."])
    tree, star, fish = tag_pictures(tagger, pictures)
    assert (tree.given, star.given, fish.reason) == ((0,), (1,), NO_CLASS)


def test_lime_and_shap_recover_an_additive_score():
    worth = np.linspace(-1, 2, REGIONS)
    target = SimpleNamespace(
        pixels=np.zeros((4, 4, 3)),
        embed_parts=lambda parts, shown, cover, own: torch.from_numpy(shown @ worth),
        of=lambda embeddings: embeddings + 5,
    )
    assert shap(target, None, 128, 0) == pytest.approx(worth, abs=1e-4)
    assert lime(target, None, 1024, 0) == pytest.approx(worth, abs=0.05)


def test_interleaving_two_sides_gives_exact_shapley_values():
    def worth(patches, words):
        return (1 + sum(patches) + 3 * len(patches)) ** 1.5 * (1 + len(words)) ** 2 + 7 * (0 in patches)

    exact = np.zeros(3)
    for order in permutations(range(5)):  # three patches, two words
        for turn, player in enumerate(order):
            patches, words = [each for each in order[:turn] if each < 3], [each for each in order[:turn] if each >= 3]
            if player < 3:
                exact[player] += (worth([*patches, player], words) - worth(patches, words)) / 120
    orders = list(permutations(range(3)))
    table = np.array([[[worth(order[:a], range(b)) for b in range(3)] for a in range(4)] for order in orders])
    assert shapley_values(table, np.argsort(orders)) == pytest.approx(exact)


@pytest.mark.parametrize("folder", ["tiny_backbone", "tiny_siglip"])
def test_every_method_writes_its_map(request, cli, few, tmp_path, folder):
    options = "--method", "all", "--samples", 64, "--foil", "ship", "--backbone", request.getfixturevalue(folder)
    cli("explain", next(few.iterdir()), "--label", "vase", *options, "--out", tmp_path / "run")
    for method in METHODS:
        colours = np.asarray(Image.open(tmp_path / f"run/maps/{method}.png")).astype(int)
        assert np.abs(colours[..., 0] - colours[..., 2]).max() > 100
    shares = json.loads((tmp_path / "run/run.json").read_bytes())["mmshap"]
    assert [each["caption"] for each in shares] == ["a photo of a vase.", "a photo of a ship."]
    assert all(0 < each["text_share"] < 1 for each in shares)


def test_a_students_own_label_is_explained(cli, tagging, few, tmp_path, unguarded):
    tags, _ = tagging("adapt", tmp_path / "model", "--blocks", 1)
    picture = next(few.iterdir())
    common = "explain", picture, "--model", tmp_path / "model", "--out", tmp_path / "run"
    cli(*common, "--method", "all", "--samples", 64)
    assert json.loads((tmp_path / "run/run.json").read_bytes())["label"] == tags[picture.name]["label"]
    assert "Did you mean 'vase'" in cli(*common, "--label", "vasse", code=1).output
