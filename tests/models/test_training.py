from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F

from museumtag.models import training
from museumtag.models.machine import Machine, choose_machine
from museumtag.models.training import Schedule, train

INPUTS = torch.randn(37, 6, generator=torch.Generator().manual_seed(0))
SCHEDULE = Schedule(epochs=4, batch_size=10, learning_rate=0.02, warmup_steps=2)


def trained(joint=False, before=lambda batch: None, schedule=SCHEDULE, **options):
    torch.manual_seed(0)
    model = torch.nn.Linear(6, 6)

    def forward(batch):
        before(batch)
        with torch.autocast("cpu", enabled=False):
            outputs = model(INPUTS[batch.examples] * batch.random(6))
        return outputs if joint else F.mse_loss(outputs, INPUTS[batch.examples])

    def contrastive(outputs, examples):
        return F.cross_entropy(outputs @ INPUTS[examples].T, torch.arange(len(examples)))

    train(model, forward, 37, schedule, choose_machine("cpu"), "Training", contrastive if joint else None, **options)
    return model.weight.detach()


@pytest.mark.parametrize("joint", [False, True])
def test_out_of_memory_shrinks_the_batch_but_not_the_update(joint):
    def small_gpu(batch):
        if len(batch.examples) > 3:
            raise torch.OutOfMemoryError

    torch.testing.assert_close(trained(joint, small_gpu), trained(joint), atol=1e-5, rtol=0)


def test_resumed_training_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    steps = []

    def interrupt_once(batch):
        steps.append(batch.seed)
        if len(steps) == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(before=interrupt_once, checkpoint=tmp_path / "checkpoint")
    assert torch.equal(trained(before=interrupt_once, checkpoint=tmp_path / "checkpoint"), trained())
    assert len(steps) == 16 + 1


def test_untrained_weights_are_kept_when_training_does_not_help():
    scores = iter([5, 4, 3, 2, 1])
    torch.manual_seed(0)
    untrained = torch.nn.Linear(6, 6).weight.detach()
    assert torch.equal(trained(validate=lambda: next(scores)), untrained)


def test_a_cap_on_examples_at_once_leaves_the_update_alone():
    sizes = []
    capped = trained(True, lambda batch: sizes.append(len(batch.examples)), replace(SCHEDULE, most_at_once=4))
    assert max(sizes) == 4
    torch.testing.assert_close(capped, trained(True), atol=1e-5, rtol=0)


def test_a_process_with_an_empty_share_still_steps_in_float16(monkeypatch):
    """The other process holds the only example. Its gradients stand in for the sum."""
    monkeypatch.setattr(training, "broadcast", lambda tensors: None)
    monkeypatch.setattr(training, "reduce", lambda flat, how: flat + 1)
    model, first_of_two = torch.nn.Linear(6, 6), Machine(torch.device("cpu"), torch.float16, rank=0, processes=2)
    before = model.weight.detach().clone()
    schedule = Schedule(epochs=2, batch_size=1, learning_rate=0.1, clip_norm=1)
    train(model, lambda batch: pytest.fail("Nothing is its to compute."), 1, schedule, first_of_two, "Training")
    assert (model.weight < before).all()
