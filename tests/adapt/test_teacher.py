import pytest
import torch

from museumtag.adapt import guard
from museumtag.adapt.calibration import tempered
from museumtag.adapt.guard import Evidence
from museumtag.adapt.neighbours import Neighbours
from museumtag.adapt.student import Head
from museumtag.adapt.teacher import fit_head, teach

SHARES = {
    "equal": [40] * 12,
    "long tail": [200, 120, 70, 40, 25, 15, 10, 7, 5, 4, 3, 2],
    "half absent": [60, 0] * 6,
    "one dominates": [400, 20, 20, 10] + [0] * 8,
}


def accuracy(logits, truth):
    return float((logits.argmax(1) == truth).float().mean())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shares", SHARES)
def test_the_teacher_beats_zero_shot_whatever_the_shares(clusters, shares, seed):
    pictures, truth, names = clusters(SHARES[shares], seed)
    scores = pictures @ names.T
    teaching = teach(scores, Neighbours(pictures, len(names)))
    assert accuracy(teaching.beliefs, truth) > accuracy(scores, truth)
    assert teaching.evening < 1 or shares == "equal"


def test_a_handful_of_pictures_a_class_comes_to_no_harm(clusters):
    gains = []
    for seed in range(4):
        pictures, truth, names = clusters([4] * 60, seed, name_noise=0.6, popularity=0.03)
        scores = pictures @ names.T
        gains.append(accuracy(teach(scores, Neighbours(pictures, 60)).beliefs, truth) - accuracy(scores, truth))
    assert sum(gains) >= 0, gains


def test_the_shares_are_estimated_and_absent_classes_stay_empty(clusters):
    pictures, _, names = clusters(SHARES["half absent"])
    beliefs = teach(pictures @ names.T, Neighbours(pictures, len(names))).beliefs
    assert beliefs.mean(0)[1::2].sum() < 0.05 < (pictures @ names.T).softmax(1).mean(0)[1::2].sum()


def test_the_head_carries_the_gain_to_pictures_it_never_saw(clusters):
    pictures, truth, names = clusters([80] * 12)
    old, new = pictures[::2], pictures[1::2]
    head = fit_head(old, Head(names), teach(old @ names.T, Neighbours(old, len(names))).beliefs)
    assert accuracy(head(new), truth[1::2]) > accuracy(new @ names.T, truth[1::2]) + 0.1


def test_a_head_is_no_surer_than_it_agrees_with_zero_shot(clusters):
    pictures, _, names = clusters([40] * 12)
    scores, head = pictures @ names.T, Head(10 * names)
    assert torch.equal(tempered(head, pictures, scores).weight, head.weight)
    scores[:96] = scores[:96].roll(1, 1)
    confidence, labels = tempered(head, pictures, scores)(pictures).detach().softmax(1).max(1)
    assert float(confidence.mean()) == pytest.approx(0.8, abs=0.01)
    assert torch.equal(labels, head(pictures).argmax(1))


def test_identical_pictures_give_finite_beliefs():
    pictures = torch.ones(40, 8) / 8**0.5
    beliefs = teach(torch.tensor([[500.0, 0, 0]]).repeat(40, 1), Neighbours(pictures, 3)).beliefs
    assert beliefs.argmax(1).tolist() == [0] * 40
    assert fit_head(pictures, Head(torch.eye(3, 8)), beliefs)(pictures).isfinite().all()


def test_one_label_for_everything_is_no_agreement(clusters):
    pictures, truth, names = clusters([40] * 4)
    neighbours = Neighbours(pictures, len(names))
    assert neighbours.agreement(torch.zeros_like(truth)) == 0
    assert neighbours.agreement(truth) > 0.5


@pytest.mark.parametrize(
    ("student", "objection"),
    [
        (Evidence("student", 0.82, 0.6, (0.88, 0.12)), None),
        (Evidence("student", 0.79, 0.6, (0.9, 0.1)), "look-alikes"),
        (Evidence("student", 0.9, 0.6, (0.5, 0.5)), "shares"),
        (Evidence("student", 0.9, 0.4, (0.9, 0.1)), "names"),
    ],
)
def test_the_guard_objects_to_a_student_that_looks_worse(student, objection):
    reason = guard.against_student(student, Evidence("teacher", 0.8, 0.6, (0.9, 0.1)))
    assert objection in reason if objection else reason is None
