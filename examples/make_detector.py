"""Write a small GroundingDINO with random weights, for trying `finetune ground` without a download.

Usage: python examples/make_detector.py FOLDER
"""

import json
import string
import sys
from pathlib import Path

import torch
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, GroundingDinoConfig, GroundingDinoForObjectDetection, SwinConfig
from transformers.utils.logging import disable_progress_bar

# The architecture expects these at the places that they have in BERT's vocabulary.
MARKS = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
WORDS = "a an and the of as with two three bird fish flower star tree boat ship moon sun woman"


def make_detector(folder: Path, side: int = 128, width: int = 64, seed: int = 0) -> Path:
    letters = string.ascii_lowercase + string.digits
    pieces = iter(dict.fromkeys([*WORDS.split(), *letters, *(f"##{letter}" for letter in letters), ","]))
    vocabulary = {MARKS.get(number) or next(pieces, f"[unused{number}]"): number for number in range(1030)}
    config = GroundingDinoConfig(
        backbone_config=SwinConfig(embed_dim=32, depths=[1, 1], num_heads=[2, 4], window_size=4, out_indices=[2]),
        text_config=BertConfig(
            vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
        ),
        d_model=width,
        num_feature_levels=2,
        num_queries=12,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=2 * width,
        decoder_ffn_dim=2 * width,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
    )
    torch.manual_seed(seed)
    disable_progress_bar()
    GroundingDinoForObjectDetection(config).save_pretrained(folder)
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    (folder / "preprocessor_config.json").write_text(json.dumps({"size": {"shortest_edge": side}}))
    return folder


if __name__ == "__main__":
    make_detector(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
