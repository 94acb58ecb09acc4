import pytest
import torch
import torch.nn.functional as F

from museumtag.adapt import guard
from museumtag.adapt.calibration import calibrated, class_reliability
from museumtag.adapt.guard import Diagnostics
from museumtag.adapt.neighbours import NeighbourGraph, look_alike_spaces, whitened
from museumtag.adapt.paper import _best_teacher, varied
from museumtag.adapt.student import Head
from museumtag.adapt.tagger import join_views
from museumtag.adapt.teacher import fit_head, pseudo_label

SHARES = {
    "equal": [40] * 12,
    "long tail": [200, 120, 70, 40, 25, 15, 10, 7, 5, 4, 3, 2],
    "half absent": [60, 0] * 6,
    "one dominates": [400, 20, 20, 10] + [0] * 8,
}


def labelled(scores, pictures):
    points = whitened(pictures)
    return pseudo_label(scores, NeighbourGraph(points, scores.shape[1]), points)


def accuracy(logits, truth):
    return float((logits.argmax(1) == truth).float().mean())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shares", SHARES)
def test_the_teacher_beats_zero_shot_whatever_the_shares(clusters, shares, seed):
    pictures, truth, names = clusters(SHARES[shares], seed)
    scores = pictures @ names.T
    labels = labelled(scores, pictures)
    assert accuracy(labels.beliefs, truth) > accuracy(scores, truth)
    assert labels.evening < 1 or shares == "equal"


def test_a_handful_of_pictures_a_class_comes_to_no_harm(clusters):
    gains = []
    for seed in range(4):
        pictures, truth, names = clusters([4] * 60, seed, name_noise=0.6, popularity=0.03)
        scores = pictures @ names.T
        gains.append(accuracy(labelled(scores, pictures).beliefs, truth) - accuracy(scores, truth))
    assert sum(gains) >= 0, gains


def test_the_shares_are_estimated_and_absent_classes_stay_empty(clusters):
    pictures, _, names = clusters(SHARES["half absent"])
    beliefs = labelled(pictures @ names.T, pictures).beliefs
    assert beliefs.mean(0)[1::2].sum() < 0.05 < (pictures @ names.T).softmax(1).mean(0)[1::2].sum()


def test_the_head_carries_the_gain_to_pictures_it_never_saw(clusters):
    pictures, truth, names = clusters([80] * 12)
    old, new = pictures[::2], pictures[1::2]
    head = fit_head(old, Head(names), labelled(old @ names.T, old).beliefs)
    assert accuracy(head(new), truth[1::2]) > accuracy(new @ names.T, truth[1::2]) + 0.1


def test_a_head_that_is_already_right_stays_as_it_is(clusters):
    pictures, _, names = clusters([20] * 4)
    start = Head(names, torch.tensor([3.0, 0, -2, 1]))
    logits = start(pictures).detach()
    assert torch.allclose(fit_head(pictures, start, logits.softmax(1))(pictures), logits, atol=0.01)


def test_a_group_whose_name_is_a_toss_up_is_unsure_however_tight_it_is():
    truth = torch.arange(4).repeat_interleave(30)
    logits, zero_shot = 20 * torch.eye(4)[truth], 8 * torch.eye(4)[truth]
    zero_shot[60:, 2:] = 8  # the names cannot tell the last two classes apart
    confidences, labels = calibrated(logits, class_reliability(logits, zero_shot)).max(1)
    assert torch.equal(labels, truth)
    assert confidences[:60].min() > 0.99
    assert confidences[60:].max() < 0.7
    assert calibrated(logits, class_reliability(logits, -zero_shot)).max() < 0.7


def test_classmates_from_a_second_view_put_right_what_the_first_confuses(clusters):
    sharp, truth, names = clusters([40] * 12, name_noise=0.5)
    blurred = F.normalize(sharp + 0.15 * torch.randn(sharp.shape, generator=torch.Generator().manual_seed(1)), dim=1)
    scores = blurred @ names.T
    near, classmates = look_alike_spaces(join_views(blurred, sharp.repeat(1, 2)), 64)
    with_both = pseudo_label(scores, NeighbourGraph(near, 12), classmates)
    assert accuracy(with_both.beliefs, truth) > accuracy(labelled(scores, blurred).beliefs, truth) + 0.1


def test_the_papers_teacher_is_not_a_text_only_head_that_does_worse(clusters):
    pictures, truth, names = clusters([40] * 12)
    reference = labelled(pictures @ names.T, pictures).beliefs.argmax(1)
    named, worse = Head(names, unit=False), Head(names + names.roll(1, 0), unit=False)
    origin, head = _best_teacher(named, worse, pictures, reference)
    assert origin.startswith("the zero-shot")
    assert accuracy(head(pictures), truth) >= accuracy(named(pictures), truth)
    assert _best_teacher(worse, named, pictures, reference)[0].startswith("the text-only")
    assert len(set(varied(["a woodcut of a {}"]))) > 10


def test_identical_pictures_give_finite_beliefs():
    pictures = torch.ones(40, 8) / 8**0.5
    beliefs = labelled(torch.tensor([[500.0, 0, 0]]).repeat(40, 1), pictures).beliefs
    assert beliefs.argmax(1).tolist() == [0] * 40
    assert fit_head(pictures, Head(torch.eye(3, 8)), beliefs)(pictures).isfinite().all()


def test_one_label_for_everything_is_no_agreement(clusters):
    pictures, truth, names = clusters([40] * 4)
    neighbours = NeighbourGraph(whitened(pictures), len(names))
    assert neighbours.agreement(torch.zeros_like(truth)) == 0
    assert neighbours.agreement(truth) > 0.5


@pytest.mark.parametrize(
    ("student", "objection"),
    [
        (Diagnostics("student", 0.79, 0.6, (0.88, 0.12), 0.89), None),
        (Diagnostics("student", 0.8, 0.6, (0.9, 0.1), 0.8), "had not seen"),
        (Diagnostics("student", 0.75, 0.6, (0.9, 0.1)), "look-alikes"),
        (Diagnostics("student", 0.9, 0.6, (0.5, 0.5)), "shares"),
        (Diagnostics("student", 0.9, 0.4, (0.9, 0.1)), "names"),
    ],
)
def test_the_guard_objects_to_a_student_that_looks_worse(student, objection):
    reason = guard.against_student(student, Diagnostics("teacher", 0.8, 0.6, (0.9, 0.1), 0.9))
    assert objection in reason if objection else reason is None
