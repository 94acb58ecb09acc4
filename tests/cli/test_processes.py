"""Two CPU processes under `accelerate launch` against one."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from examples.make_collection import make_collection
from examples.make_detector import make_detector
from museumtag.cli.launch import launch_command

# Every command runs in one script, so that the slow imports are paid once.
SCRIPT = """
from museumtag.cli import main
for command in {commands!r}:
    main([*command, "--device", "cpu"], standalone_mode=False)
"""
TRAINERS = ("fill", "ground", "adapt")


@pytest.fixture(scope="module")
def runs(tmp_path_factory, tiny_backbone):
    folder = tmp_path_factory.mktemp("processes")
    make_collection(folder, count=41, size=96)
    make_detector(folder / "detector", side=64)
    catalog = ["catalog.csv", "--images", "images"]
    backbone = ["--backbone", str(tiny_backbone)]
    commands = {
        "fill": ["finetune", "fill", *catalog, *backbone, "--column", "Material", "--epochs", "1"],
        "ground": ["finetune", "ground", *catalog, "--boxes", "boxes.json", "--model", "detector", "--epochs", "1"],
        "adapt": ["adapt", "--images", "images", "--classes", "classes.txt", *backbone, "--recipe", "paper"],
    }
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launchers = {"one": [sys.executable], "two": launch_command(2, [f"--main_process_port={port}"])}
    printed = {}
    for name, launcher in launchers.items():
        script = SCRIPT.format(commands=[[*each, "--out", f"{name}/{job}"] for job, each in commands.items()])
        (folder / f"{name}.py").write_text(script)
        settings = {
            "MUSEUMTAG_CACHE": str(folder / name / "cache"),
            "MUSEUMTAG_PLAIN_FLOATS": "1",
            "OMP_NUM_THREADS": "1",
        }
        settings |= {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
        result = subprocess.run(
            [*launcher, f"{name}.py"],
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0, result.stderr[-4000:]
        printed[name] = result.stderr
    return folder, printed


def weights(folder: Path):
    files = folder.rglob("*.safetensors")
    return {f"{path.relative_to(folder)} {name}": each for path in files for name, each in load_file(path).items()}


def test_the_same_embeddings_and_one_voice(runs):
    folder, printed = runs
    one, two = (weights(folder / name / "fill/model")["model.safetensors pictures"] for name in ("one", "two"))
    assert len(two) == 41
    torch.testing.assert_close(one, two, atol=1e-3, rtol=0)
    assert printed["two"].count("Measured precision") == 1


@pytest.mark.parametrize("job", TRAINERS)
def test_the_same_training(runs, job):
    one, two = (weights(runs[0] / name / job / "model") for name in ("one", "two"))
    assert one.keys() == two.keys()
    gaps = torch.cat([(one[name].double() - two[name].double()).abs().flatten() for name in one])
    # Adam takes a full step on a gradient that is all rounding error, so a few weights may part.
    assert (gaps > 1e-4).double().mean() < 0.01


def test_gpus_starts_the_launcher(cli, example, monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "call", lambda command: started.append(command) or 0)
    monkeypatch.setattr(sys, "argv", ["museumtag", "fill", "catalog.csv", "--gpus", "all"])
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    cli("fill", example / "catalog.csv", "--gpus", "all")
    assert started == [launch_command(3, ["-m", "museumtag", "fill", "catalog.csv", "--gpus", "all"])]
    assert "has 3 NVIDIA GPUs" in cli("fill", example / "catalog.csv", "--gpus", "4", code=1).stderr
