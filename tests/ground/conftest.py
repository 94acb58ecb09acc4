import random
from dataclasses import replace

import pytest
import torch
from PIL import Image

from examples.make_collection import make_collection
from museumtag.files import write_listing
from museumtag.ground.boxes import Box
from museumtag.ground.coco import write_coco


@pytest.fixture(scope="session")
def few(tmp_path_factory):
    """A made-up collection of twenty objects. Tests must not change it."""
    folder = tmp_path_factory.mktemp("few")
    make_collection(folder, count=20, size=96)
    return folder


@pytest.fixture
def offline(tiny_weights, monkeypatch, tmp_path):
    """Stand-in weights, an empty cache, and no GroundingDINO that this machine may have downloaded."""
    monkeypatch.setenv("MUSEUMTAG_WEIGHTS", str(tiny_weights))
    monkeypatch.setenv("MUSEUMTAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("museumtag.models.weights._downloaded", lambda source: None)


@pytest.fixture
def all_present(monkeypatch):
    """A random backbone sees nothing, so the presence check is told the answer: everything but a giraffe."""
    from museumtag.ground.engines.presence import PresenceCheck

    real = PresenceCheck.likeness

    def likeness(self, views, queries):
        seen = real(self, views, queries)
        told = torch.tensor([-9.0 if query == "giraffe" else 9.0 for query in queries])
        return replace(seen, tiles=told.expand_as(seen.tiles))

    monkeypatch.setattr(PresenceCheck, "likeness", likeness)


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    """Forty pictures of a red square, called a star, and a blue one. `first` and `last` are a few of `boxes`."""
    folder, luck = tmp_path_factory.mktemp("squares"), random.Random(0)
    (folder / "images").mkdir()
    pictures = []
    for number in range(40):
        image, side = Image.new("RGB", (64, 64), "grey"), luck.randint(22, 28)
        (x, other), y = luck.sample([luck.randint(0, 4), luck.randint(32, 36)], 2), luck.randint(0, 36)
        image.paste("blue", (other, 36 - y, other + side, 36 - y + side))
        image.paste("red", (x, y, x + side, y + side))
        image.save(folder / "images" / f"{number}.png")
        pictures.append((f"{number}.png", image.size, [Box("star", x, y, side, side)]))
    for name, some in (("boxes", pictures), ("first", pictures[:10]), ("last", pictures[-8:])):
        write_coco(folder / f"{name}.json", some)
        rows = [(f"S{image}", image, f"A star, number {image[:-4]}.") for image, _, _ in some]
        write_listing(folder / f"{name}.csv", ("Object number", "Image", "Description"), rows)
    return folder
