import pytest
import torch
import torch.nn.functional as F

from museumtag.models import training
from museumtag.models.machine import choose_machine
from museumtag.models.training import Schedule, train

INPUTS = torch.randn(37, 6, generator=torch.Generator().manual_seed(0))
SCHEDULE = Schedule(epochs=4, batch_size=10, learning_rate=0.02, warmup_steps=2)


def trained(joint=False, before=lambda batch: None, **options):
    torch.manual_seed(0)
    model = torch.nn.Linear(6, 6)

    def forward(batch):
        before(batch)
        with torch.autocast("cpu", enabled=False):
            outputs = model(INPUTS[batch.examples] * batch.random(6))
        return outputs if joint else F.mse_loss(outputs, INPUTS[batch.examples])

    def contrastive(outputs, examples):
        return F.cross_entropy(outputs @ INPUTS[examples].T, torch.arange(len(examples)))

    train(model, forward, 37, SCHEDULE, choose_machine("cpu"), "Training", contrastive if joint else None, **options)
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
