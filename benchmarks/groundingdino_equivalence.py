"""Check the `groundingdino` engine against the authors' code, groundingdino-py, without pretrained weights.

Usage: python benchmarks/groundingdino_equivalence.py

Builds a throwaway environment that shares this one's torch but has an older transformers. There the authors'
GroundingDINO-T gets random weights, is saved as a .pth file and is run on a picture. The engine then loads that file
and must give the same 900 boxes and token scores.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path
from unittest.mock import MagicMock, patch

import torch
from PIL import Image
from safetensors.torch import load_file, save_file

PACKAGES = "groundingdino-py==0.4.0 transformers==4.44.2 tokenizers<0.20 huggingface-hub<1 addict yapf requests urllib3"
PHRASES = ["woman in a red kimono", "boat", "cherry blossom"]
# The authors keep a box a thousandth off the picture's edge, and transformers a hundred-thousandth. Their code is run
# as it is and with the other clamp, each with the difference allowed.
TOLERANCES = {1e-3: 5e-3, 1e-5: 2e-4}


def run_reference(folder: Path, vocabulary: str) -> None:
    from transformers import BertConfig, BertModel, BertTokenizerFast

    for name in ("cv2", "supervision", "pycocotools", "matplotlib"):  # imported for drawing only
        for part in ("", ".pyplot", ".collections", ".patches", ".mask"):
            sys.modules[name + part] = MagicMock()
    import groundingdino
    from groundingdino.models import build_model
    from groundingdino.util import get_tokenlizer
    from groundingdino.util.inference import load_image
    from groundingdino.util.misc import inverse_sigmoid
    from groundingdino.util.slconfig import SLConfig

    torch.manual_seed(0)
    settings = SLConfig.fromfile(str(Path(groundingdino.__path__[0], "config", "GroundingDINO_SwinT_OGC.py")))
    settings.device = "cpu"
    with (
        patch.object(get_tokenlizer, "get_tokenlizer", lambda _: BertTokenizerFast(f"{vocabulary}/vocab.txt")),
        patch.object(get_tokenlizer, "get_pretrained_language_model", lambda _: BertModel(BertConfig())),
    ):
        model = build_model(settings).eval()
    with torch.no_grad():
        # Many weights start as zeros or ones, which would hide two of them being swapped.
        for parameter in model.parameters():
            parameter += torch.randn_like(parameter) * (0.1 if parameter.ndim == 1 else 0.005)
        # Keeps the scores off 0 and 1, where any two models agree.
        model.transformer.decoder.norm.weight *= 0.1
        pixels = load_image(str(folder / "picture.png"))[1][None]
        for clamp in TOLERANCES:
            inverse_sigmoid.__defaults__ = (clamp,)
            answer = model(pixels, captions=[" . ".join(PHRASES) + " ."])
            results = {"boxes": answer["pred_boxes"][0], "scores": answer["pred_logits"][0].sigmoid()}
            save_file(results, folder / f"answer{clamp}")
    torch.save({"model": {f"module.{name}": each for name, each in model.state_dict().items()}}, folder / "random.pth")


def reference_python(folder: Path) -> Path:
    venv.create(folder)
    places = {"base": str(folder), "platbase": str(folder)}
    packages = sysconfig.get_path("purelib", "venv", places)
    Path(packages, "shared.pth").write_text(sysconfig.get_path("purelib"))
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", packages]
    subprocess.run([*install, *PACKAGES.split()], check=True)
    return Path(sysconfig.get_path("scripts", "venv", places), "python")


def main() -> None:
    os.environ["MUSEUMTAG_PLAIN_FLOATS"] = "1"
    from torchvision.ops import box_convert

    from museumtag.ground.engines.groundingdino import GroundingDino
    from museumtag.models.machine import choose_machine
    from museumtag.models.weights import locate

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        noise = torch.randint(256, (30, 35, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
        image = Image.fromarray(noise.numpy()).resize((700, 600))
        image.save(folder / "picture.png")
        python = reference_python(folder / "environment")
        command = [python, "-W", "ignore", __file__, folder, locate("bert-vocabulary").folder]
        subprocess.run(command, check=True, env=os.environ | {"HF_HOME": name, "HF_HUB_CACHE": name})
        answers = {clamp: load_file(folder / f"answer{clamp}") for clamp in TOLERANCES}
        engine = GroundingDino(choose_machine("cpu"), folder / "random.pth")
        [(corners, scores)] = engine.ask([(image, next(engine.detector.prompts(PHRASES)), "")])
    print(f"{len(corners)} boxes, {scores.shape[1]} tokens, scores from {scores.min():.2f} to {scores.max():.2f}")
    agree = True
    for clamp, theirs in answers.items():
        box_gap = (corners - box_convert(theirs["boxes"], "cxcywh", "xyxy").clamp(0, 1)).abs().max()
        score_gap = (scores - theirs["scores"][:, : scores.shape[1]]).abs().max()
        print(f"clamp {clamp}: boxes differ by {box_gap:.1e} of the picture's side at most, scores by {score_gap:.1e}")
        agree &= bool(max(box_gap, score_gap) < TOLERANCES[clamp])
    sys.exit(0 if agree else "The two differ.")


if __name__ == "__main__":
    run_reference(Path(sys.argv[1]), sys.argv[2]) if len(sys.argv) == 3 else main()
