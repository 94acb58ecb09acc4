"""Where a training stands, kept on disk so that an interrupted run ends where an unbroken one would."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from museumtag import progress
from museumtag.files import atomic

Parameters = dict[str, nn.Parameter]


@dataclass
class Standing:
    step: int = 0
    loss: float = float("nan")
    scores: list[float] = field(default_factory=list)  # the first is the untrained model's
    best: dict[str, Tensor] = field(default_factory=dict, repr=False)

    @property
    def validations_since_best(self) -> int:
        return len(self.scores) - 1 - self.scores.index(max(self.scores)) if self.scores else 0

    @property
    def improved(self) -> bool:
        return bool(self.scores) and max(self.scores) > self.scores[0]

    def record(self, score: float, parameters: Parameters) -> None:
        if not self.scores or score > max(self.scores):
            self.best = {name: parameter.detach().to("cpu", copy=True) for name, parameter in parameters.items()}
        self.scores.append(score)


def save_checkpoint(path: Path, parameters: Parameters, optimizer: torch.optim.Optimizer, standing: Standing) -> None:
    tensors = {f"now/{name}": parameter.detach() for name, parameter in parameters.items()}
    tensors |= {f"best/{name}": tensor for name, tensor in standing.best.items()}
    for number, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in moments.items()}
    facts = {"standing": json.dumps([standing.step, standing.loss, standing.scores])}
    with atomic(path) as temporary:
        # Written by Python, so that a full disk raises the OSError that users get a remedy for.
        temporary.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, facts))


def resume(path: Path | None, parameters: Parameters, optimizer: torch.optim.Optimizer) -> Standing:
    if path is None or not path.exists():
        return Standing()
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            step, loss, scores = json.loads(file.metadata()["standing"])
        for key, tensor in load_file(path).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor.clone()
    except SafetensorError:
        progress.note("The last checkpoint is damaged, so this training starts again.")
        return Standing()
    now, best = groups.pop("now"), groups.pop("best", {})
    for name, parameter in parameters.items():
        parameter.data.copy_(now[name])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(number): groups[number] for number in groups}})
    progress.note(f"Resuming an interrupted training from step {step:,}.")
    return Standing(step, loss, scores, best)
