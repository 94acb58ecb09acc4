"""Every command that uses a model, on a device that is not the CPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch.utils.backend_registration

from examples.make_collection import make_collection

pytestmark = pytest.mark.skipif(
    not hasattr(torch.utils.backend_registration, "_setup_privateuseone_for_python_backend"),
    reason="this torch cannot register a device from Python",
)
CATALOG = "catalog.csv --images images"
CLASSES = "--images images --classes classes.txt"
COMMANDS = {
    "fill": f"fill {CATALOG} --column Material --backbone clip/",
    "audit": f"audit {CATALOG} --column Material --backbone clip/",
    "finetune-fill": f"finetune fill {CATALOG} --column Material --epochs 1 --backbone clip/",
    "fill-model": f"fill {CATALOG} --model finetune-fill",
    "evaluate-fill": f"evaluate fill {CATALOG} --column Material --backbone clip/",
    "tag": f"tag {CLASSES} --backbone clip/",
    "tag-multi": f"tag {CLASSES} --multi --backbone siglip/",
    "adapt": f"adapt {CLASSES} --blocks 1 --minutes 1e-7 --backbone siglip/",
    "adapt-whole": f"adapt {CLASSES} --blocks 3 --minutes 1e-7 --backbone clip/",
    "tag-model": "tag --images images --model adapt",
    "explain": "explain one.jpg --label vase --samples 64 --backbone clip/",
    "ground-regions": "ground one.jpg --text vase --engine regions --backbone siglip/",
    "ground": "ground one.jpg --text vase --model detector --backbone siglip/",
    "finetune-ground": f"finetune ground {CATALOG} --boxes boxes.json --model detector --epochs 1",
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, tiny_backbone, tiny_siglip, tiny_detector, tiny_weights):
    folder = tmp_path_factory.mktemp("pretend")
    make_collection(folder, count=41, size=64)
    models = {"clip": tiny_backbone, "siglip": tiny_siglip, "detector": tiny_detector, "weights": tiny_weights}
    for name, target in (models | {"one.jpg": min((folder / "images").iterdir())}).items():
        (folder / name).symlink_to(target)
    commands = {name: [*command.split(), "--out", name] for name, command in COMMANDS.items()}
    script = [sys.executable, Path(__file__).with_name("pretend_gpu.py"), json.dumps(commands), "outcomes.json"]
    settings = {"MUSEUMTAG_CACHE": "cache", "MUSEUMTAG_WEIGHTS": "weights"}
    result = subprocess.run(script, cwd=folder, env=os.environ | settings, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr[-4000:]
    return json.loads((folder / "outcomes.json").read_text())


@pytest.mark.parametrize("name", COMMANDS)
def test_devices_are_not_mixed(outcomes, name):
    assert not outcomes[name]["error"], outcomes[name]["error"]
    assert outcomes[name]["operations"]
