"""The device that a run uses, its number format, and its share of the work when there are several."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import gather_object

from museumtag.errors import MuseumtagError
from museumtag.threads import work_ahead

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Machine:
    device: torch.device
    dtype: torch.dtype  # the fastest format that the hardware has natively
    rank: int = 0
    processes: int = 1

    @property
    def is_gpu(self) -> bool:
        return self.device.type != "cpu"

    @property
    def has_int8(self) -> bool:
        """Without VNNI, 8-bit products overflow or fall back to code far slower than floats."""
        return not self.is_gpu and _cpu_has("avx512_vnni", "avx_vnni")

    def accelerator(self) -> Accelerator:
        precision = {torch.bfloat16: "bf16", torch.float16: "fp16"}.get(self.dtype, "no")
        return Accelerator(cpu=not self.is_gpu, mixed_precision=precision)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32)

    def map(self, work: Callable[[T], R], things: Iterable[T]) -> Iterator[R]:
        """On a CPU each core takes a whole thing, which is faster than all of them sharing every small operation."""
        cores, remaining = torch.get_num_threads(), iter(things)
        if self.is_gpu:
            yield from map(work, remaining)
            return

        def alone(thing: T) -> R:
            if torch.get_num_threads() > 1:
                torch.set_num_threads(1)
            return work(thing)

        try:
            yield from map(alone, islice(remaining, 1))  # whatever `work` loads on first use is loaded once
            yield from (each.result() for each in work_ahead(alone, remaining, cores, 2 * cores))
        finally:
            torch.set_num_threads(cores)

    def share(self, count: int) -> slice:
        """This process's part of `count` things. The parts are in rank order and cover each thing once."""
        return slice(count * self.rank // self.processes, count * (self.rank + 1) // self.processes)

    def collect(self, mine: Sequence[T]) -> list[T]:
        """Every process's list, joined in rank order."""
        return list(gather_object(list(mine))) if self.processes > 1 else list(mine)


def choose_machine(device: str | None = None) -> Machine:
    """CUDA, then Apple's MPS, then the CPU, unless `device` says otherwise."""
    present = ["cpu", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    present += ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available()
    device = device.casefold() if device else present[-1]
    if device not in present:
        raise MuseumtagError(f"This machine has no device {device!r}. Use --device with: {', '.join(present)}.")
    if ":" in device:
        os.environ["ACCELERATE_TORCH_DEVICE"] = device
    state = PartialState(cpu=device == "cpu")
    return Machine(state.device, _fastest_dtype(state.device), state.process_index, state.num_processes)


def in_pieces(work: Callable[[int], T], count: int, pieces: int = 1) -> tuple[T, int]:
    """Call `work(pieces)`, doubling the pieces while the GPU runs out of memory. Returns the number that fitted."""
    while True:
        try:
            return work(pieces), pieces
        except torch.OutOfMemoryError:
            if pieces >= count:
                raise MuseumtagError(
                    "The GPU has too little memory for even one example. Close other programs, or use --device cpu."
                ) from None
        pieces = min(2 * pieces, count)
        torch.cuda.empty_cache()


def _fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and _cpu_has("avx512_bf16", "amx_bf16") else torch.float32


def _cpu_has(*features: str) -> bool:
    # MUSEUMTAG_PLAIN_FLOATS gives every processor the same, slow, arithmetic.
    capabilities = {} if os.environ.get("MUSEUMTAG_PLAIN_FLOATS") else torch.cpu.get_capabilities()
    return any(capabilities.get(feature) for feature in features)
