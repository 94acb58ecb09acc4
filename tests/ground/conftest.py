import pytest
import torch

from examples.make_collection import make_collection
from examples.make_detector import make_detector


@pytest.fixture(scope="session")
def tiny_detector(tmp_path_factory):
    """A folder for --model: GroundingDINO's architecture with random weights."""
    return make_detector(tmp_path_factory.mktemp("tiny-groundingdino"), side=64)


@pytest.fixture(scope="session")
def few(tmp_path_factory):
    """A made-up collection of twenty objects. Tests must not change it."""
    folder = tmp_path_factory.mktemp("few")
    make_collection(folder, count=20, size=96)
    return folder


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    """A weights folder with random stand-ins for the two models of the regions engine."""
    from transformers import DetrConfig, DetrForObjectDetection, Dinov2Config, Dinov2Model, ResNetConfig

    folder = tmp_path_factory.mktemp("weights")
    torch.manual_seed(0)
    resnet = ResNetConfig(embedding_size=4, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"])
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    labels = {"id2label": {0: "N/A", 1: "person"}, "label2id": {"N/A": 0, "person": 1}}
    detr = DetrForObjectDetection(DetrConfig(backbone_config=resnet, num_queries=10, **sizes, **labels))
    detr.save_pretrained(folder / "detr-resnet-50")
    dino = Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=1, patch_size=2, image_size=56)
    Dinov2Model(dino).save_pretrained(folder / "dinov2-small")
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
    from museumtag.ground.glance import Glance, Onlooker

    real = Onlooker.glance

    def glance(self, image, queries):
        seen = real(self, image, queries)
        return Glance(torch.tensor([-9.0 if query == "giraffe" else 9.0 for query in queries]), seen.tiles, seen.cells)

    monkeypatch.setattr(Onlooker, "glance", glance)
