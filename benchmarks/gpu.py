"""Run and time every command that uses a model on this machine's best device, with full-size random weights.

    python -m benchmarks.gpu [--objects 3000] [--only COMMAND...]

Nothing is downloaded. Random weights take as long as real ones, so this measures time and finds faults, not quality.
"""

import argparse
import contextlib
import json
import shlex
import tempfile
from pathlib import Path

import open_clip
from safetensors.torch import save_file
from transformers import (
    DetrConfig,
    DetrForObjectDetection,
    Dinov2Config,
    Dinov2Model,
    GroundingDinoConfig,
    GroundingDinoForObjectDetection,
    ResNetConfig,
)

from benchmarks.fill_quality import MUSEUMTAG
from benchmarks.speed import timed
from examples.make_collection import make_collection
from examples.make_detector import make_detector

DESCRIBED = 300  # objects for ground, which is slower
MANY, FEW = "many/catalog.xlsx --images many/images", "few/catalog.xlsx --images few/images"
CLASSES = "--images many/images --classes many/classes.txt"
COMMANDS = {
    "fill": f"fill {MANY}",
    "audit": f"audit {MANY}",
    "finetune-fill": f"finetune fill {MANY}",
    "fill-model": f"fill {MANY} --model finetune-fill",
    "draft": "draft many/images",
    "tag": f"tag {CLASSES}",
    "tag-multi": f"tag {CLASSES} --multi",
    "adapt": f"adapt {CLASSES} --minutes 1",
    "adapt-paper": f"adapt {CLASSES} --recipe paper --epochs 2",
    "explain": "explain one.jpg --label vase --method all",
    "ground-regions": f"ground {FEW} --engine regions",
    "ground": f"ground {FEW} --model detector",
    "finetune-ground": f"finetune ground {FEW} --boxes few/boxes.json --model detector --epochs 1",
}


def make_backbone(folder, architecture):
    """With CLIP's tokenizer, which comes with open_clip."""
    config = open_clip.get_model_config(architecture)
    config["text_cfg"] = open_clip.get_model_config("ViT-B-32")["text_cfg"]
    config = {name: config[name] for name in ("embed_dim", "vision_cfg", "text_cfg")}
    folder.mkdir(parents=True)
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    preprocessing = {"mean": [0.5] * 3, "std": [0.5] * 3}
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": preprocessing}))


def make_models(weights, detector):
    make_backbone(weights / "vit_base_patch32_clip_224.openai", "ViT-B-32")
    make_backbone(weights / "ViT-B-16-SigLIP2", "ViT-B-16-SigLIP2")
    labels = {"id2label": {0: "N/A", 1: "person"}, "label2id": {"N/A": 0, "person": 1}}
    detr = DetrForObjectDetection(DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), **labels))
    detr.save_pretrained(weights / "detr-resnet-50")
    Dinov2Model(Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)).save_pretrained(
        weights / "dinov2-small"
    )
    make_detector(detector, side=800)  # for its tokenizer
    GroundingDinoForObjectDetection(GroundingDinoConfig()).save_pretrained(detector)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=3000)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        make_collection(Path("many"), given.objects)
        make_collection(Path("few"), DESCRIBED)
        Path("one.jpg").symlink_to(min(Path("few/images").iterdir()))
        make_models(Path("weights"), Path("detector"))
        print("| Command, from an empty cache | Time | CPU time | Peak memory | |\n|---|---:|---:|---:|---|")
        for name in given.only:
            try:
                timed(name, [*MUSEUMTAG, *shlex.split(COMMANDS[name]), "--out", name], Path(f"cache of {name}"))
            except SystemExit as failure:  # the other commands may still tell something
                print(failure, flush=True)
            else:
                run = json.loads(Path(name, "run.json").read_text("utf-8"))
                print(f"    {run['model'].get('device')}: {run['timings']}", flush=True)


if __name__ == "__main__":
    main()
