import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

from museumtag.adapt.loss import InformationLoss
from museumtag.adapt.recipe import fitted_recipe, paper_recipe
from museumtag.adapt.student import Student
from museumtag.adapt.views import DRAWS, picture_views, strong_view
from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.machine import Machine, choose_machine
from museumtag.models.training import Schedule, batches

CPU, GPU = Machine(torch.device("cpu"), torch.bfloat16), Machine(torch.device("cuda"), torch.bfloat16)


def sized_like_siglip(machine):
    tower = SimpleNamespace(blocks=[None] * 12, stem=lambda pixels: torch.empty(1, 196, 768))
    return SimpleNamespace(machine=machine, tower=tower, side=224, logit_scale=100)


def test_with_equal_shares_the_loss_is_the_papers():
    logits = torch.randn(9, 4, generator=torch.Generator().manual_seed(0))
    labels, outputs = torch.arange(9) % 4, logits.softmax(1)
    following = -outputs[range(9), labels].log().mean()
    entropy = -(outputs * outputs.log()).sum(1).mean()
    diversity = -(outputs.mean(0) * outputs.mean(0).log()).sum()
    loss = InformationLoss(entropy=0.5, diversity=2)(logits, torch.eye(4)[labels], torch.full((4,), 0.25))
    assert float(loss) == pytest.approx(float(following + 0.5 * entropy - 2 * diversity) + 2 * math.log(4), abs=1e-5)


def test_diversity_costs_nothing_at_the_estimated_shares():
    targets = torch.eye(3)[[0] * 9 + [1]]
    loss = InformationLoss(entropy=0, diversity=1)
    assert loss(50 * targets, targets, targets.mean(0)) == pytest.approx(0, abs=1e-5)
    assert loss(50 * targets, targets, torch.full((3,), 1 / 3)) > 0.7


@pytest.mark.parametrize("folder", ["tiny_backbone", "tiny_siglip"])
@pytest.mark.parametrize("first_block", [0, 2])
def test_only_prompts_and_the_norms_in_use_train(request, folder, first_block):
    backbone = Backbone(str(request.getfixturevalue(folder)), choose_machine("cpu"))
    student = Student(backbone, first_block, 5)
    pixels = torch.randint(256, (2, 32, 32, 3), dtype=torch.uint8)
    student(
        student.tower.through(student.tower.stem(pixels), 0, 2) if first_block else pixels
    ).square().sum().backward()
    trained = {name: each for name, each in student.named_parameters() if each.requires_grad}
    assert all(each.grad.any() for each in trained.values())
    assert all(name == "prompts" or "norm" in name or ".ln_" in name for name in trained)
    assert ("tower.blocks.0.norm1.weight" in trained) == (first_block == 0)


def test_the_budget_follows_the_machine_and_the_minutes():
    def recipe(machine, pictures=3000, minutes=None):
        minutes = (5 if machine.is_gpu else 0.5) if minutes is None else minutes
        return fitted_recipe(sized_like_siglip(machine), pictures, minutes, None, 0)

    assert (recipe(CPU).first_block, recipe(GPU).first_block) == (11, 0)
    assert recipe(CPU, minutes=10).first_block < recipe(CPU).first_block
    assert recipe(CPU, pictures=20_000).steps == recipe(CPU, pictures=5000).steps
    assert recipe(Machine(GPU.device, GPU.dtype, rank=1, processes=8)) == recipe(GPU)
    assert recipe(CPU, minutes=0) is None


def test_the_paper_recipe_has_the_papers_settings():
    recipe = paper_recipe(sized_like_siglip(GPU), 1000, None, 0)
    schedule = recipe.schedule
    assert (recipe.prompts, recipe.first_block, recipe.steps) == (50, 0, 200)
    assert (schedule.batch_size, schedule.learning_rate, schedule.weight_decay) == (50, 5e-4, 1e-4)


def test_a_small_collection_gets_enough_steps_for_every_prompt():
    recipe = paper_recipe(sized_like_siglip(GPU), 300, None, 0)
    assert recipe.steps >= 200
    assert (recipe.prompts_at(0), recipe.prompts_at(150)) == (1, 50)


def test_a_mac_takes_a_step_in_pieces():
    recipe = fitted_recipe(sized_like_siglip(Machine(torch.device("mps"), torch.float32)), 300, 5, None, 0)
    assert recipe.first_block == 0
    assert recipe.schedule.most_at_once <= recipe.schedule.batch_size / 4


def test_views_made_ahead_are_those_of_their_step_and_piece(tiny_backbone, few):
    backbone = Backbone(str(tiny_backbone), choose_machine("cpu"))
    pictures, schedule = find_pictures(few)[:12], Schedule(2, 4, 0.1)
    steps = list(batches(len(pictures), schedule, backbone.machine, 0))
    from_start, resumed = (picture_views(backbone, pictures, schedule) for _ in range(2))
    wholes = list(map(from_start, steps))
    assert not torch.equal(wholes[0], wholes[1])
    for batch in steps[2:]:
        for _ in range(2):
            assert torch.equal(torch.cat(list(map(resumed, batch.pieces(2)))), wholes[batch.step])


@pytest.mark.parametrize("size", [(1, 1), (300, 7), (7, 300), (64, 64)])
@pytest.mark.parametrize("draw", [0, 0.4, 0.999999])
def test_a_strong_view_of_any_shape_is_a_square(size, draw):
    assert np.asarray(strong_view(Image.new("RGB", size, "red"), 32, [draw] * DRAWS)).shape == (32, 32, 3)
