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

# Every command runs in one script, so that the slow imports are paid once. It notes how far each training moves
# its weights, as a job may save the untrained ones, and those would agree whatever the steps had done.
SCRIPT = """
import os
import torch
from safetensors.torch import save_file
from museumtag.cli import main
from museumtag.fill.parsenet import training as parsenet
from museumtag.models import training

class Watched(training._Step):
    def __call__(self, batch, rate):
        before = torch.cat([each.detach().flatten() for each in self.parameters])
        loss = super().__call__(batch, rate)
        moved = torch.cat([each.detach().flatten() for each in self.parameters]) - before
        self.name = getattr(self, "name", str(len(moves)))
        moves[self.name] = moves.get(self.name, 0) + moved
        return loss

training._Step, parsenet.MOST_EPOCHS = Watched, 3
for command in {commands!r}:
    moves = {{}}
    main([*command, "--device", "cpu"], standalone_mode=False)
    if os.environ.get("RANK", "0") == "0":
        save_file(moves, f"{{command[-1]}}-moves.safetensors")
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
        "adapt": [
            "adapt",
            "--images",
            "images",
            "--classes",
            "classes.txt",
            *backbone,
            "--recipe",
            "paper",
            "--epochs=4",
        ],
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
    assert printed["two"].count("That is what it would do") == 1


@pytest.mark.parametrize("job", TRAINERS)
def test_the_same_training(runs, job):
    one, two = (load_file(runs[0] / name / f"{job}-moves.safetensors") for name in ("one", "two"))
    assert one and one.keys() == two.keys()
    for training, moved in one.items():
        assert moved.abs().max() > 1e-5
        # Adam takes a full step on a gradient that is all rounding error, so a few weights may part.
        assert (moved - two[training]).abs().sum() < 0.05 * moved.abs().sum()
    assert weights(runs[0] / "one" / job / "model").keys() == weights(runs[0] / "two" / job / "model").keys()


def test_gpus_starts_the_launcher(cli, example, monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "call", lambda command: started.append(command) or 0)
    monkeypatch.setattr(sys, "argv", ["museumtag", "fill", "catalog.csv", "--gpus", "all"])
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    cli("fill", example / "catalog.csv", "--gpus", "all")
    assert started == [launch_command(3, ["-m", "museumtag", "fill", "catalog.csv", "--gpus", "all"])]
    assert "has 3 NVIDIA GPUs" in cli("fill", example / "catalog.csv", "--gpus", "4", code=1).stderr
