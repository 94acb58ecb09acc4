"""Faults of machines that the tests do not have, each played by a stand-in."""

import os
import subprocess
import sys
from datetime import timedelta
from types import SimpleNamespace

import pytest
import torch

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.models import machine
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine, in_pieces

TOO_OLD = "CUDA error: no kernel image is available for execution on the device\nCUDA kernel errors might be..."


@pytest.fixture
def notes():
    with progress.listening(progress.Listener()):
        yield progress.listener.notes


@pytest.fixture
def old_card(monkeypatch):
    def ones(*shape, device):
        raise RuntimeError(TOO_OLD)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", ones)


def test_a_card_that_torch_cannot_use_gives_way_to_the_cpu(old_card, notes):
    assert choose_machine().device.type == "cpu"
    (note,) = notes
    assert "Using the CPU" in note and "no kernel image" in note and "\n" not in note


def test_such_a_card_is_refused_when_asked_for_or_shared(old_card, monkeypatch):
    with pytest.raises(MuseumtagError, match=r"no kernel image.*--device cpu"):
        choose_machine("cuda")
    monkeypatch.setenv("LOCAL_RANK", "0")
    with pytest.raises(MuseumtagError, match="no kernel image"):
        choose_machine()


@pytest.mark.parametrize(("has_nccl", "backend"), [(True, None), (False, "gloo")])
def test_several_gpus_meet_as_the_system_allows_and_wait_for_hours(has_nccl, backend, monkeypatch):
    asked = {}

    def state(**settings):
        asked.update(settings)
        return SimpleNamespace(device=torch.device("cuda:1"), process_index=1, num_processes=2)

    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: asked.update(device=str(device)))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    monkeypatch.setattr(machine, "fault_of", lambda gpu: "")
    monkeypatch.setattr(machine, "PartialState", state)
    assert choose_machine() == machine.Machine(torch.device("cuda:1"), torch.float16, 1, 2)
    assert (asked["device"], asked["backend"]) == ("cuda:1", backend)
    assert asked["timeout"] >= timedelta(hours=6)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("MPS backend out of memory (MPS allocated: 8.91 GB, max allowed: 9.07 GB)."),
        RuntimeError("Invalid buffer size: 11.25 GB"),
    ],
)
def test_running_out_of_memory_cuts_the_work_until_one_example_is_left(error):
    def work(pieces):
        if pieces < 3:
            raise error
        return "done"

    assert in_pieces(work, 10) == ("done", 4)
    with pytest.raises(MuseumtagError, match="too little memory"):
        in_pieces(work, 2)


def test_other_errors_are_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="size of tensor"):
        in_pieces(lambda pieces: torch.ones(2) + torch.ones(3), 10)


def test_only_cuda_gets_copies_that_do_not_block(tiny_backbone):
    tower, asked = Backbone(str(tiny_backbone), choose_machine("cpu")).new_tower().to("meta"), []

    class Pixels:
        def to(self, device, non_blocking):
            asked.append(non_blocking)
            return torch.zeros(1, 32, 32, 3, device=device)

    tower.normalise(Pixels())
    assert asked == [False]


def test_idle_threads_are_told_to_sleep_before_torch_starts_them():
    script = "import museumtag, os, sys; print(os.environ['GOMP_SPINCOUNT'], {'numpy', 'torch'} & set(sys.modules))"
    environment = {name: value for name, value in os.environ.items() if name != "GOMP_SPINCOUNT"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "1000 set()\n"
