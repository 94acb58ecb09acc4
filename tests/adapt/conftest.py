import json
import shutil

import pytest
import torch
import torch.nn.functional as F

from museumtag.adapt import guard
from museumtag.files import read_listing


@pytest.fixture(scope="session")
def few(example, tmp_path_factory):
    """Forty pictures of the made-up collection."""
    folder = tmp_path_factory.mktemp("few") / "images"
    folder.mkdir()
    for path in sorted((example / "images").iterdir())[:40]:
        shutil.copy(path, folder)
    return folder


@pytest.fixture(scope="session")
def tagging(cli, example, few, tiny_backbone):
    """Run `adapt` or `tag` on the tiny backbone. Returns the lines of tags.csv by picture, and run.json."""

    def run(command, out, *options, images=few, classes=example / "classes.txt", backbone=tiny_backbone):
        listed = ("--classes", classes) if classes else ()
        wording = () if "--model" in options else (*listed, "--backbone", backbone)
        cli(command, "--images", images, *wording, "--out", out, *options)
        return {line["image"]: line for line in read_listing(out / "tags.csv")}, json.loads(
            (out / "run.json").read_bytes()
        )

    return run


@pytest.fixture(autouse=True)
def tiny_dinov2(request, monkeypatch):
    if not request.node.get_closest_marker("weights"):
        monkeypatch.setenv("MUSEUMTAG_WEIGHTS", str(request.getfixturevalue("tiny_weights")))


@pytest.fixture
def unguarded(monkeypatch):
    """Random weights give no evidence to go by, so the guard is told to keep whatever comes."""
    monkeypatch.setattr(guard, "against_teacher", lambda *evidence: None)
    monkeypatch.setattr(guard, "against_student", lambda *evidence: None)


@pytest.fixture(scope="session")
def clusters():
    """Embeddings in one cluster a class, their classes, and class names that are noisy and unevenly popular."""

    def make(sizes, seed=0, name_noise=1.2, popularity=0.1):
        draw = torch.Generator().manual_seed(seed)
        medium, *centres = F.normalize(torch.randn(len(sizes) + 1, 64, generator=draw), dim=1)
        centres, truth = torch.stack(centres), torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
        pictures = F.normalize(2 * medium + centres[truth] + 0.2 * torch.randn(len(truth), 64, generator=draw), dim=1)
        names = centres + name_noise / 8 * torch.randn(len(sizes), 64, generator=draw)
        names = (
            names
            - (names @ medium)[:, None] * medium
            + popularity * torch.randn(len(sizes), 1, generator=draw) * medium
        )
        return pictures, truth, 20 * F.normalize(names, dim=1)

    return make
