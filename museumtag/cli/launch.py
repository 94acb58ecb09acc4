"""`--gpus`: start the same command again under `accelerate launch`."""

import os
import subprocess
import sys

import click
lazy import torch

from museumtag.errors import MuseumtagError


def spread_over_gpus(ctx: click.Context, option: click.Parameter, wanted: str | None) -> None:
    if wanted is None or "LOCAL_RANK" in os.environ:  # the launcher sets this in the processes that it starts
        return
    if wanted != "all" and not (wanted.isdecimal() and int(wanted)):
        raise click.BadParameter("give a number of GPUs, or all")
    present = torch.cuda.device_count()
    count = max(present, 1) if wanted == "all" else int(wanted)
    if count > present:
        raise MuseumtagError(
            f"This machine has {present} NVIDIA GPUs that torch can use. Lower --gpus or leave it out."
        )
    if count > 1:
        if sys.platform == "win32":
            os.environ.setdefault("USE_LIBUV", "0")  # torch's Windows builds lack it, yet ask for it by default
        ctx.exit(min(1, abs(subprocess.call(launch_command(count, ["-m", "museumtag", *sys.argv[1:]])))))


def launch_command(processes: int, program: list[str]) -> list[str]:
    # Every setting is given, so that the launcher neither warns nor needs `accelerate config`.
    settings = {"num_processes": processes, "num_machines": 1, "mixed_precision": "no", "dynamo_backend": "no"}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    return [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--quiet", *flags, *program]
