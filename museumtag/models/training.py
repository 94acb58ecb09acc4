"""The one training loop. An update is the same on one device or many, and however a batch is cut to fit."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import torch
from accelerate.utils import broadcast, reduce
from torch import Tensor, nn

from museumtag import progress
from museumtag.models.checkpoint import Standing, resume, save_checkpoint
from museumtag.models.machine import Machine, in_pieces

SECONDS_BETWEEN_CHECKPOINTS = 30.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01
    shape: Literal["cosine", "constant", "steps"] = "cosine"
    warmup_steps: int = 0
    epochs_per_drop: int = 4  # for "steps": the rate falls tenfold this often
    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    clip_norm: float | None = None
    validate_every: int = 1
    patience: int | None = None  # validations without a gain before training stops
    seed: int = 0
    most_at_once: int | None = None  # examples; a larger batch is computed in pieces from the start

    def rate(self, step: int, steps_per_epoch: int) -> float:
        if step < self.warmup_steps:
            return self.learning_rate * (step + 1) / self.warmup_steps
        if self.shape == "steps":
            return self.learning_rate * 0.1 ** (step // steps_per_epoch // self.epochs_per_drop)
        done = (step - self.warmup_steps) / max(1, self.epochs * steps_per_epoch - self.warmup_steps)
        return self.learning_rate * ((1 + math.cos(math.pi * done)) / 2 if self.shape == "cosine" else 1)


@dataclass(frozen=True)
class Batch:
    """The part of one step's examples that is to be computed now."""

    whole: Tensor  # the step's examples on all devices
    part: slice
    seed: int  # differs by step; the same on every device
    step: int

    @property
    def examples(self) -> Tensor:
        return self.whole[self.part]

    def random(self, *shape: int, stream: int = 0) -> Tensor:
        """Uniform numbers [examples, *shape] that do not depend on how the step was shared out."""
        generator = torch.Generator().manual_seed(self.seed + stream)
        return torch.rand(len(self.whole), *shape, generator=generator)[self.part]

    def pieces(self, count: int) -> Iterator[Batch]:
        size = max(1, math.ceil((self.part.stop - self.part.start) / count))
        for start in range(self.part.start, self.part.stop, size):
            yield replace(self, part=slice(start, min(start + size, self.part.stop)))


Forward = Callable[[Batch], Tensor]
JointLoss = Callable[[Tensor, Tensor], Tensor]


def train(
    model: nn.Module,
    forward: Forward,
    count: int,
    schedule: Schedule,
    machine: Machine,
    label: str,
    joint_loss: JointLoss | None = None,
    validate: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
) -> Standing:
    """Train the parameters of `model` that require gradients on examples numbered 0 to `count` - 1.

    `forward` returns the mean loss of `batch.examples`. A loss that must see the whole batch is given as
    `joint_loss(outputs, examples)` instead, with no parameters of its own, and `forward` then returns one
    row of outputs an example. `validate` returns a score, higher for better, which must be the same on
    every process; the best weights are kept, the untrained ones included. The name of `checkpoint` must
    change with the data and settings: training goes on from that file if it is there.
    """
    parameters = {name: each for name, each in model.to(machine.device).named_parameters() if each.requires_grad}
    step = _Step(list(parameters.values()), forward, joint_loss, schedule, machine)
    per_epoch = math.ceil(count / schedule.batch_size)
    total = schedule.epochs * per_epoch
    standing = resume(checkpoint, parameters, step.optimizer)

    def judge() -> None:
        if validate:
            model.eval()
            with torch.no_grad():
                standing.record(validate(), parameters)

    if not standing.scores:
        judge()
    saved = time.monotonic()
    with progress.stage(label, total) as advance:
        advance(standing.step)
        for batch in batches(count, schedule, machine, standing.step):
            if schedule.patience is not None and standing.validations_since_best >= schedule.patience:
                break
            if not model.training or not standing.step:
                model.train()
            standing.loss = step(batch, schedule.rate(standing.step, per_epoch))
            standing.step += 1
            if standing.step % (per_epoch * schedule.validate_every) == 0 or standing.step == total:
                judge()
            if checkpoint and machine.rank == 0 and time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                save_checkpoint(checkpoint, parameters, step.optimizer, standing)
                saved = time.monotonic()
            advance(1)
    if checkpoint and machine.rank == 0:
        save_checkpoint(checkpoint, parameters, step.optimizer, standing)
    model.load_state_dict(standing.best, strict=False)
    model.zero_grad()
    model.eval()
    return standing


def batches(count: int, schedule: Schedule, machine: Machine, first_step: int) -> Iterator[Batch]:
    """The steps that `train` takes, for those who prepare examples ahead of it."""
    per_epoch = math.ceil(count / schedule.batch_size)
    for epoch in range(first_step // max(per_epoch, 1), schedule.epochs if count else 0):
        order = torch.randperm(count, generator=torch.Generator().manual_seed(schedule.seed * 100_003 + epoch))
        # Equal batches: a last one of two or three examples would make a noisy step.
        for step, whole in enumerate(order.tensor_split(per_epoch), epoch * per_epoch):
            if step >= first_step:
                yield Batch(whole, machine.share(len(whole)), (schedule.seed * 1_000_003 + step) * 101, step)


class _Step:
    """One update. Gradients are summed by hand, so that devices may cut their shares differently."""

    def __init__(
        self,
        parameters: list[nn.Parameter],
        forward: Forward,
        joint_loss: JointLoss | None,
        schedule: Schedule,
        machine: Machine,
    ) -> None:
        self.parameters, self.forward, self.joint_loss = parameters, forward, joint_loss
        self.schedule, self.machine, self.pieces = schedule, machine, 1
        if machine.processes > 1:
            broadcast([parameter.data for parameter in parameters])
        self.optimizer = torch.optim.AdamW(
            parameters, 0, schedule.betas, schedule.epsilon, schedule.weight_decay, fused=True
        )
        # Small gradients vanish in float16 unless the loss is scaled up.
        self.scaler = torch.amp.GradScaler(machine.device.type, enabled=machine.dtype == torch.float16)
        # It sets itself up on its first loss, which a process with an empty share would not have before its first step.
        self.scaler.scale(torch.zeros((), device=machine.device))

    def __call__(self, batch: Batch, rate: float) -> float:
        if self.schedule.most_at_once:
            self.pieces = max(self.pieces, math.ceil(len(batch.examples) / self.schedule.most_at_once))
        loss = self._backward_joint(batch, self.joint_loss) if self.joint_loss else self._backward_mean(batch)
        if self.machine.processes > 1:
            self._sum_gradients()  # first, so that an overflow on one process makes all of them skip the step
        if self.schedule.clip_norm:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.parameters, self.schedule.clip_norm)
        self.optimizer.param_groups[0]["lr"] = rate
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return loss

    def _run(self, piece: Batch) -> Tensor:
        # Dropout must draw the same again when a piece is recomputed or a run resumed.
        torch.default_generator.manual_seed(piece.seed + piece.part.start)
        if self.machine.is_gpu:
            torch.manual_seed(piece.seed + piece.part.start)
        with self.machine.autocast():
            return self.forward(piece).float()

    def _backward(self, batch: Batch, loss_of: Forward) -> float:
        def attempt(pieces: int) -> float:
            self.optimizer.zero_grad()
            total = 0.0
            for piece in batch.pieces(pieces):
                loss = loss_of(piece)
                self.scaler.scale(loss).backward()
                total += loss.item()
            return total

        loss, self.pieces = in_pieces(attempt, len(batch.examples), self.pieces)
        return loss

    def _backward_mean(self, batch: Batch) -> float:
        return self._backward(batch, lambda piece: self._run(piece) * len(piece.examples) / len(piece.whole))

    def _backward_joint(self, batch: Batch, joint_loss: JointLoss) -> float:
        """Gather every output, find the loss's slope at each, then send the slopes back piece by piece."""

        def outputs_of(pieces: int) -> list[Tensor]:
            with torch.set_grad_enabled(pieces == 1):
                return [self._run(piece) for piece in batch.pieces(pieces)]

        kept, self.pieces = in_pieces(outputs_of, len(batch.examples), self.pieces)
        gathered = self.machine.collect([output.detach().cpu() for output in kept])
        outputs = torch.cat(gathered).to(self.machine.device).requires_grad_()
        loss = joint_loss(outputs, batch.whole)
        (slopes,) = torch.autograd.grad(loss, outputs)
        if self.pieces > 1:
            kept.clear()
        self._backward(batch, lambda piece: ((kept.pop() if kept else self._run(piece)) * slopes[piece.part]).sum())
        return loss.item()

    def _sum_gradients(self) -> None:
        used = torch.tensor([parameter.grad is not None for parameter in self.parameters], device=self.machine.device)
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in self.parameters]
        summed = reduce(torch.cat([*(each.flatten() for each in gradients), used.float()]), "sum")
        *parts, used = summed.split([*(each.numel() for each in gradients), len(gradients)])
        for parameter, part, is_used in zip(self.parameters, parts, used.tolist()):
            parameter.grad = part.view_as(parameter) if is_used else None
