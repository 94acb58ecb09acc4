import pytest
import torch
from PIL import Image, ImageDraw

from museumtag.ground.boxes import Box, Boxed, Described
from museumtag.ground.engines.detector import STOP, Stage
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.ground.training.batches import make_sample, summed_loss
from museumtag.ground.training.bert import ENTITY, RELATION, _phrase_states, adapt_bert, hidden_tokens, tag_captions
from museumtag.ground.training.loss import Target, detection_loss, match
from museumtag.models.machine import Machine, choose_machine

CPU = Machine(torch.device("cpu"), torch.float32)
AS_IT_IS = [1, 1, 0, 0, 0]


@pytest.fixture
def detector(tiny_detector):
    return GroundingDino(CPU, tiny_detector).detector


def example(*boxes, text="a bird", size=(96, 96)):
    image = Image.new("RGB", size)
    for box in boxes:
        ImageDraw.Draw(image).rectangle((box.x, box.y, box.x + box.width - 1, box.y + box.height - 1), "white")
    return Boxed(Described(None, text, (), visible=text), size, boxes), image


def test_a_batchs_loss_is_the_sum_of_its_pictures_losses(detector):
    torch.nn.init.normal_(detector.add_context().value.weight)
    examples = [
        example(Box("bird", 5, 5, 30, 30)),
        example(
            Box("tall tree", 40, 0, 20, 80), Box("star", 0, 50, 9, 9), Box("star", 70, 5, 9, 9), text="stars " * 300
        ),
        example(Box("moon", 5, 5, 30, 30), size=(150, 96)),
    ]
    samples = [make_sample(detector, *each, 64, AS_IT_IS) for each in examples]
    singly = sum(summed_loss(detector, [sample]) for sample in samples)
    assert summed_loss(detector, samples).item() == pytest.approx(singly.item(), rel=1e-4)


def test_the_loss_reaches_the_encoders_boxes_and_the_context(detector):
    context = detector.add_context()
    detector.requires_grad_(True)
    summed_loss(detector, [make_sample(detector, *example(Box("bird", 5, 5, 30, 30)), 64, AS_IT_IS)]).backward()
    assert detector.network.model.encoder_output_bbox_embed.layers[-1].weight.grad.any()
    assert context.value.weight.grad.any()


def test_the_last_stage_is_the_librarys_own_answer(detector):
    torch.nn.init.normal_(detector.network.bbox_embed[0].layers[-1].weight, std=0.1)
    pixels, prompt = torch.randn(1, 3, 64, 64), next(detector.prompts(["bird", "tree"]))
    ours, theirs = detector(pixels, [prompt], [""])[-1], detector.network(pixels, torch.tensor([prompt.ids]))
    assert torch.allclose(ours.boxes, theirs.pred_boxes)
    assert torch.allclose(ours.logits, theirs.logits[..., : len(prompt.ids)])


def test_right_answers_cost_nothing_in_any_order():
    target = Target(torch.tensor([[0, 0, 0.5, 0.5], [0.5, 0.5, 1, 1]]), torch.eye(2))
    boxes = torch.tensor([[0.75, 0.75, 0.5, 0.5], [0.5, 0.5, 0.1, 0.1], [0.25, 0.25, 0.5, 0.5]])
    logits = torch.tensor([[-20.0, 20], [-20, -20], [20, -20]])
    assert [each.tolist() for each in match(logits, boxes, target)] == [[0, 2], [1, 0]]
    assert detection_loss([Stage(logits[None], boxes[None])], [target]) < 1e-4
    assert detection_loss([Stage(logits.flip(1)[None], boxes[None])], [target]) > 10


def test_context_starts_as_the_identity_and_then_counts_to_its_last_word(detector):
    pixels, prompts = torch.randn(1, 3, 64, 64), list(detector.prompts(["bird"]))

    def logits(description):
        return detector(pixels, prompts, [description])[-1].logits

    plain = logits("")
    context = detector.add_context()
    assert torch.equal(logits("a bird and a tree"), plain)
    torch.nn.init.normal_(context.value.weight)
    assert not torch.allclose(logits("a bird and a tree"), logits("a bird and a star"))
    assert not torch.equal(logits("a bird " * 200 + "tree"), logits("a bird " * 200 + "star"))


def test_prompts_keep_every_phrase_whole(detector):
    prompts = list(detector.prompts(["st. john?", "[SEP]", *(f"bird {number}" for number in range(200))]))
    assert len(prompts) > 1 and sum(len(prompt.spans) for prompt in prompts) == 202
    assert all(len(prompt.ids) <= 256 and prompt.ids.count(STOP) == len(prompt.spans) for prompt in prompts)


@pytest.mark.parametrize("luck", [[0, 1, 0, 0, 0], [1, 0, 0, 0.9, 0.2], [0, 0, 0.3, 0.1, 1]])
def test_boxes_follow_flips_and_crops(detector, luck):
    sample = make_sample(detector, *example(Box("bird", 10, 40, 30, 20)), 64, luck)
    rows, columns = (sample.pixels[0, 0] > 0).nonzero().T
    white = torch.stack([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / 64
    assert torch.allclose(sample.target.corners[0], white, atol=0.03)


def test_a_picture_described_by_its_sides_is_not_mirrored(detector):
    sample = make_sample(detector, *example(Box("bird", 0, 0, 9, 9), text="a bird on the left"), 64, [0, 1, 0, 0, 0])
    assert sample.target.corners[0, 0] == 0


def test_closed_set_prompts_hold_the_positives_and_at_most_fifty_names(detector):
    classes = [*map(str, range(80)), "bird"]
    sample = make_sample(detector, *example(Box("bird", 0, 0, 9, 9)), 64, AS_IT_IS, classes)
    (token,) = sample.target.tokens[0].nonzero()
    assert len(sample.prompt.spans) == 50 and sample.prompt.ids[token] == detector.tokenizer.token_to_id("bird")


def test_entities_are_tagged_and_hidden_together(detector):
    (caption,) = tag_captions(detector, ["a woman with two boat"])
    assert caption.tags == [0, 0, ENTITY, RELATION, 0, ENTITY, 0]
    hidden = hidden_tokens([caption] * 2, torch.tensor([[0.5] * 7, [0.95, 0.1, 0.9, 0.9, 0.9, 0.9, 0]]))
    assert hidden.nonzero().tolist() == [[0, 2], [0, 5], [1, 1]]


def test_adapting_bert_changes_it_but_not_what_the_detector_gets(detector, tmp_path):
    projection, phrases = detector.network.model.text_projection, ["bird", "tree", "star"]
    before = _phrase_states(detector, phrases).float()
    got = projection(before)
    captions = tag_captions(detector, [f"{number} bird and a tree" for number in range(300)])
    adapt_bert(detector, captions, phrases, choose_machine("cpu"), 0, tmp_path / "work")
    after = _phrase_states(detector, phrases).float()
    unaligned = (after - before) @ projection.weight.T
    assert unaligned.abs().max() > 10 * (projection(after) - got).abs().max() > 0
