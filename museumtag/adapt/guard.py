"""Do no harm: a new tagger replaces the one before only where evidence that needs no labels speaks for it."""

from dataclasses import dataclass

from torch import Tensor

from museumtag.adapt.neighbours import NeighbourGraph

FEWEST_PICTURES = 30
_FEWEST_PICTURES_A_CLASS = 3
# A teacher that gains less agreement than this has found nothing that the class names had not.
_LEAST_GAIN = 0.02
# What a student may lose beside its teacher: in class shares, in support, in agreement and in fidelity.
_MOST_SHIFT, _MOST_SUPPORT_LOST, _MOST_AGREEMENT_LOST, _MOST_FIDELITY_LOST = 0.1, 0.02, 0.02, 0.03
_FIDELITY_GAINED = 0.03  # by a student over the linear head that it starts with


@dataclass(frozen=True)
class Diagnostics:
    """What can be said of a tagging without knowing the answers."""

    kind: str
    agreement: float  # of look-alikes on a label, beyond chance
    support: float  # the mean zero-shot probability of the labels given
    shares: tuple[float, ...]
    fidelity: float | None = None  # how often pictures that it was not fitted to get their pseudo-label


def diagnose(kind: str, logits: Tensor, zero_shot: Tensor, neighbours: NeighbourGraph) -> Diagnostics:
    labels = logits.argmax(1)
    support = float(zero_shot.softmax(1).gather(1, labels[:, None]).mean())
    shares = labels.bincount(minlength=logits.shape[1]) / len(labels)
    return Diagnostics(kind, neighbours.agreement(labels), support, tuple(shares.tolist()))


def too_few(zero_shot: Tensor) -> str | None:
    """Why these pictures cannot teach anything, if they cannot."""
    count, present = len(zero_shot), len(zero_shot.argmax(1).unique())
    if count < FEWEST_PICTURES:
        return f"learning takes at least {FEWEST_PICTURES} different pictures"
    if count < _FEWEST_PICTURES_A_CLASS * present:
        return f"{count:,} pictures are too few for the {present:,} classes that they seem to show"
    return None


def against_teacher(teacher: Diagnostics, zero_shot: Diagnostics) -> str | None:
    if teacher.agreement < zero_shot.agreement + _LEAST_GAIN:
        return "learning from the pictures made look-alikes agree hardly more than they already did"
    return None


def is_within_reach(start: float, teacher: float) -> bool:
    """Whether a student is likely to be kept, from the fidelity of the head that it would start with."""
    return start + _FIDELITY_GAINED >= teacher - _MOST_FIDELITY_LOST


def against_student(student: Diagnostics, teacher: Diagnostics) -> str | None:
    shift = sum(abs(new - old) for new, old in zip(student.shares, teacher.shares)) / 2
    if shift > _MOST_SHIFT:
        return "the student drifted from the estimated shares of the classes"
    if student.support < teacher.support - _MOST_SUPPORT_LOST:
        return "the student's labels fit the class names less well"
    if student.agreement < teacher.agreement - _MOST_AGREEMENT_LOST:
        return "look-alikes agreed less under the student"
    if (student.fidelity or 0) < (teacher.fidelity or 0) - _MOST_FIDELITY_LOST:
        return "the student did less well on pictures that it had not seen"
    return None
