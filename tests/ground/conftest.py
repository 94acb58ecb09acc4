import pytest
import torch

from examples.make_collection import make_collection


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
    from museumtag.ground.engines.presence import Likeness, PresenceCheck

    real = PresenceCheck.likeness

    def likeness(self, image, queries):
        seen = real(self, image, queries)
        return Likeness(
            torch.tensor([-9.0 if query == "giraffe" else 9.0 for query in queries]), seen.tiles, seen.cells
        )

    monkeypatch.setattr(PresenceCheck, "likeness", likeness)
