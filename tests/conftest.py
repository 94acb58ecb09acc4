import json

import pytest
from click.testing import CliRunner

from museumtag.cli import main

TEXT = {"context_length": 32, "vocab_size": 49408, "width": 32, "heads": 2, "layers": 1}
CLIP_STYLE = {"image_size": 32, "layers": 3, "width": 64, "head_width": 32, "patch_size": 8}
SIGLIP_STYLE = {
    "image_size": 32,
    "timm_model_name": "vit_base_patch16_siglip_224",
    "timm_model_kwargs": {"embed_dim": 64, "depth": 3, "num_heads": 2, "patch_size": 8, "img_size": 32},
    "timm_pool": "map",
    "timm_proj": "none",
}


def random_backbone(folder, vision, seed=0):
    import open_clip
    import torch
    from safetensors.torch import save_file

    config = {"embed_dim": 64, "vision_cfg": vision, "text_cfg": TEXT}
    torch.manual_seed(seed)
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    preprocessing = {"mean": [0.5] * 3, "std": [0.5] * 3}
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": preprocessing}))
    return folder


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """A folder for --backbone: CLIP's architecture with random weights."""
    return random_backbone(tmp_path_factory.mktemp("tiny-clip"), CLIP_STYLE)


@pytest.fixture(scope="session")
def tiny_siglip(tmp_path_factory):
    """The same with SigLIP's picture tower, which has no class token."""
    return random_backbone(tmp_path_factory.mktemp("tiny-siglip"), SIGLIP_STYLE)


@pytest.fixture(scope="session")
def tiny_detector(tmp_path_factory):
    """A folder for --model: GroundingDINO's architecture with random weights."""
    from examples.make_detector import make_detector

    return make_detector(tmp_path_factory.mktemp("tiny-groundingdino"), side=64)


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    """A weights folder with random stand-ins for the two models of the regions engine."""
    import torch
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


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MUSEUMTAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def short_training():
    """The tests' catalogues are easy, and parseNet's full training would be a third of the suite's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("museumtag.fill.parsenet.training.MOST_EPOCHS", 8)
        yield


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The made-up collection. Tests must not change it."""
    from examples.make_collection import make_collection

    folder = tmp_path_factory.mktemp("example")
    make_collection(folder)
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run a command, check its exit code and return click's result."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
