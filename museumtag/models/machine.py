"""The device that a run uses, its number format, and its share of the work when there are several."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

import torch
import torch.nn.functional as F
from accelerate import PartialState
from accelerate.utils import gather_object

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.models import int8
from museumtag.threads import work_ahead

# One process may wait for hours while another decodes its share of huge pictures. NCCL would give up after ten minutes.
_LONGEST_WAIT = timedelta(days=1)
# Only CUDA's own allocator has an error class for running out of memory. MPS and CUDA's libraries say it in words.
_OUT_OF_MEMORY = ("out of memory", "Invalid buffer size", "ALLOC_FAILED")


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
        """On other processors, 8-bit products fall back to code far slower than floats."""
        return not self.is_gpu and _cpu_has("avx2") and int8.works(self.dtype)

    def autocast(self) -> AbstractContextManager[object]:
        return nullcontext() if self.dtype == torch.float32 else torch.autocast(self.device.type, self.dtype)

    def map[T, R](self, work: Callable[[T], R], things: Iterable[T]) -> Iterator[R]:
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

    def collect[T](self, mine: Sequence[T]) -> list[T]:
        """Every process's list, joined in rank order."""
        return list(gather_object(list(mine))) if self.processes > 1 else list(mine)


def choose_machine(device: str | None = None) -> Machine:
    """CUDA, then Apple's MPS, then the CPU, unless `device` says otherwise. A GPU is tried before it is trusted."""
    if device is not None and device.casefold() == "cpu":
        return _join(torch.device("cpu"))
    present = ["cpu", *_gpus()]
    name = device.casefold() if device else present[-1]
    if name not in present:
        raise MuseumtagError(f"This machine has no device {device!r}. Use --device with: {', '.join(present)}.")
    if name == "cuda":
        name = f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"
    if name == "cpu" or not (fault := fault_of(name)):
        return _join(torch.device(name))
    problem = f"torch cannot use the graphics card ({fault})"
    remedy = "A newer driver, or a build of torch for this card from pytorch.org, may help"
    if device or _is_launched():  # one process on the CPU could not work with the others
        raise MuseumtagError(f"On {name}, {problem}. {remedy}; or use --device cpu.")
    progress.note(f"Using the CPU, as {problem}. {remedy}.")
    return _join(torch.device("cpu"))


def fault_of(gpu: str) -> str:
    """Why torch cannot compute there, or "". It also lists cards that are too old for it, or whose driver is."""
    with warnings.catch_warnings(action="ignore"):  # they say the same at length
        try:
            ones = torch.ones(1, 1, 8, 8, device=gpu)
            (F.conv2d(ones, ones[..., :3, :3]) @ ones[..., :6, :6]).sum().item()
        except (RuntimeError, AssertionError) as error:
            return str(error).strip().partition("\n")[0].split(". ")[0].rstrip(".") or type(error).__name__
    return ""


def in_pieces[T](work: Callable[[int], T], count: int, pieces: int = 1) -> tuple[T, int]:
    """Call `work(pieces)`, doubling the pieces while the GPU runs out of memory. Returns the number that fitted."""
    while True:
        try:
            return work(pieces), pieces
        except RuntimeError as error:
            if not isinstance(error, torch.OutOfMemoryError) and not any(sign in str(error) for sign in _OUT_OF_MEMORY):
                raise
            if pieces >= count:
                raise MuseumtagError(
                    "The GPU has too little memory for even one example. Close other programs, or use --device cpu."
                ) from None
        pieces = min(2 * pieces, count)
        (torch.mps if torch.backends.mps.is_available() else torch.cuda).empty_cache()


def _gpus() -> list[str]:
    """The last is the one to prefer."""
    with warnings.catch_warnings(action="ignore"):
        cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    return [*cards, "cuda"] if cards else ["mps"] * torch.backends.mps.is_available()


def _is_launched() -> bool:
    return "LOCAL_RANK" in os.environ


def _join(device: torch.device) -> Machine:
    """Meet the other processes, if a launcher started several."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if not _is_launched():  # Accelerate's state is set once a process, and a notebook may change devices
        return Machine(device, _fastest_dtype(device))
    # Accelerate asks for NCCL even on Windows, where torch has none.
    backend = "gloo" if device.type == "cuda" and not torch.distributed.is_nccl_available() else None
    state = PartialState(cpu=device.type == "cpu", backend=backend, timeout=_LONGEST_WAIT)
    return Machine(state.device, _fastest_dtype(state.device), state.process_index, state.num_processes)


def _fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and _cpu_has("avx512_bf16", "amx_bf16") else torch.float32


def _cpu_has(*features: str) -> bool:
    # MUSEUMTAG_PLAIN_FLOATS gives every processor the same, slow, arithmetic.
    if os.environ.get("MUSEUMTAG_PLAIN_FLOATS"):
        return False
    return any(map(torch.cpu.get_capabilities().get, features))
