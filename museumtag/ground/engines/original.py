"""The `.pth` checkpoints of GroundingDINO's authors, read into the model of transformers."""

import argparse
import pickle
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
lazy from transformers import BertConfig, GroundingDinoConfig, GroundingDinoForObjectDetection, SwinConfig

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.ground.engines.pretrained import UNUSED, silence_transformers

_SWIN = "model.backbone.conv_encoder.model."
_ENCODER, _DECODER = r"model.encoder.layers.\1.", r"model.decoder.layers.\1."
# Applied in order to each name. A `*` stands for the query, key and value that the original keeps as one matrix.
_RENAMES = (
    (r"^backbone\.0\.patch_embed\.proj", _SWIN + "swin.embeddings.patch_embeddings.projection"),
    (r"^backbone\.0\.patch_embed\.norm", _SWIN + "swin.embeddings.norm"),
    (r"^backbone\.0\.norm(\d)", lambda found: f"{_SWIN}hidden_states_norms.stage{int(found[1]) + 1}"),
    (r"^backbone\.0\.layers", _SWIN + "swin.encoder.layers"),
    (r"(blocks\.\d+)\.norm1", r"\1.layernorm_before"),
    (r"(blocks\.\d+)\.norm2", r"\1.layernorm_after"),
    (r"(blocks\.\d+)\.attn\.qkv", r"\1.attention.*_proj"),
    (r"(blocks\.\d+)\.attn\.proj", r"\1.attention.o_proj"),
    (r"(blocks\.\d+)\.attn\.(relative_position_bias_table)", r"\1.attention.relative_position_bias.\2"),
    (r"^bert\.", "model.text_backbone."),
    (r"^feat_map", "model.text_projection"),
    (r"^input_proj", "model.input_proj_vision"),
    (r"^transformer\.encoder\.layers\.(\d+)\.", _ENCODER + "deformable_layer."),
    (r"^transformer\.encoder\.text_layers\.(\d+)\.", _ENCODER + "text_enhancer_layer."),
    (r"^transformer\.encoder\.fusion_layers\.(\d+)\.", _ENCODER + "fusion_layer."),
    (r"^transformer\.decoder\.layers\.(\d+)\.norm1", _DECODER + "encoder_attn_layer_norm"),
    (r"^transformer\.decoder\.layers\.(\d+)\.norm2", _DECODER + "self_attn_layer_norm"),
    (r"^transformer\.decoder\.layers\.(\d+)\.norm3", _DECODER + "final_layer_norm"),
    (r"^transformer\.decoder\.norm", "model.decoder.layer_norm"),
    (r"^transformer\.decoder\.ref_point_head", "model.decoder.reference_points_head"),
    (r"^transformer\.enc_out_bbox_embed", "model.encoder_output_bbox_embed"),
    (r"^transformer\.tgt_embed", "model.query_position_embeddings"),
    (r"^transformer\.", "model."),
    (r"deformable_layer\.norm1", "deformable_layer.self_attn_layer_norm"),
    (r"deformable_layer\.norm2", "deformable_layer.final_layer_norm"),
    (r"text_enhancer_layer\.norm1", "text_enhancer_layer.layer_norm_before"),
    (r"text_enhancer_layer\.norm2", "text_enhancer_layer.layer_norm_after"),
    (r"\.linear(\d)", r".fc\1"),
    (r"\.cross_attn\.", ".encoder_attn."),
    (r"\.ca_text\.", ".encoder_attn_text."),
    (r"\.catext_norm", ".encoder_attn_text_layer_norm"),
    (r"\.in_proj_", ".*."),
    (r"(fusion_layer\..*)(?<![a-z])v(?![a-z])", r"\1vision"),
    (r"(fusion_layer\..*)(?<![a-z])l(?![a-z])", r"\1text"),
    (r"gamma_(vision|text)", r"\1_param"),
)
_NOT_WEIGHTS = re.compile(r"relative_position_index|position_ids|^bert\.pooler|^label_enc|attn_mask")


def read_checkpoint(path: Path) -> Any:
    """Only tensors and plain values are unpickled, so the file cannot run code."""
    with progress.stage("Loading the model"):
        silence_transformers()
        try:
            with torch.serialization.safe_globals([argparse.Namespace]):
                content = torch.load(path, map_location="cpu", weights_only=True)
            original = {name.removeprefix("module."): each for name, each in content.get("model", content).items()}
            network = GroundingDinoForObjectDetection(_configuration(original))
            missing, unknown = network.load_state_dict(dict(_renamed(original)), strict=False)
            if odd := [name for name in missing if UNUSED not in name] + unknown:
                raise KeyError(odd[0])
        except (pickle.UnpicklingError, EOFError, RuntimeError, LookupError, AttributeError, ValueError) as error:
            cause = f"it does not fit at {error}" if isinstance(error, KeyError) else "it is damaged or holds code"
            raise MuseumtagError(
                f"{path} cannot be read as a GroundingDINO checkpoint: {cause}. "
                "Give a whole copy of one such as groundingdino_swint_ogc.pth."
            ) from error
        return network.eval().requires_grad_(False)


def _renamed(original: dict[str, Tensor]) -> Iterator[tuple[str, Tensor]]:
    for name, tensor in original.items():
        if _NOT_WEIGHTS.search(name):
            continue
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)  # type: ignore[call-overload]
        if "*" in name:
            parts = "qkv" if "*_proj" in name else ("query", "key", "value")
            yield from ((name.replace("*", part), third) for part, third in zip(parts, tensor.chunk(3)))
        else:
            yield name, tensor


def _configuration(original: dict[str, Tensor]) -> Any:
    """A checkpoint holds no settings, but its shapes tell Swin-T from Swin-B."""

    def count(prefix: str) -> int:
        return len({name.removeprefix(prefix).partition(".")[0] for name in original if name.startswith(prefix)})

    stages = [f"backbone.0.layers.{stage}.blocks." for stage in range(count("backbone.0.layers."))]
    biases = [original[f"{stage}0.attn.relative_position_bias_table"].shape for stage in stages]
    swin = SwinConfig(
        embed_dim=len(original["backbone.0.patch_embed.proj.weight"]),
        depths=[count(stage) for stage in stages],
        num_heads=[heads for _, heads in biases],
        window_size=(round(biases[0][0] ** 0.5) + 1) // 2,
        out_indices=[stage + 1 for stage in range(len(stages)) if f"backbone.0.norm{stage}.weight" in original],
    )
    words, text_width = original["bert.embeddings.word_embeddings.weight"].shape
    bert = BertConfig(
        vocab_size=words,
        hidden_size=text_width,
        num_hidden_layers=count("bert.encoder.layer."),
        num_attention_heads=max(1, text_width // 64),
        intermediate_size=len(original["bert.encoder.layer.0.intermediate.dense.weight"]),
    )
    queries, width = original["transformer.tgt_embed.weight"].shape
    return GroundingDinoConfig(
        backbone_config=swin,
        text_config=bert,
        d_model=width,
        num_queries=queries,
        num_feature_levels=count("input_proj."),
        encoder_layers=count("transformer.encoder.layers."),
        decoder_layers=count("transformer.decoder.layers."),
        encoder_ffn_dim=len(original["transformer.encoder.layers.0.linear1.weight"]),
        decoder_ffn_dim=len(original["transformer.decoder.layers.0.linear1.weight"]),
    )
