"""An adapted tagger's confidence, worked out without labels.

Pictures that learn from each other grow sure of their shared mistakes too, so the head's own probability says only
that a picture belongs with its classmates. Whether that group has the right name shows in how clearly the class names
choose it for the group as a whole, and in how well they fit the labels at all. A logistic regression (Platt, 1999)
joins the three. It was fitted on other collections, with an error counting double, so it errs towards `unsure`. A
group to which the names clearly give the wrong class cannot be noticed.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.adapt.teacher import popularity

_HEAD_WEIGHT, _GROUP_WEIGHT, _SUPPORT_WEIGHT, _BIAS = 0.48, 0.62, 0.83, -0.85
_MOST_HEAD_ODDS, _MOST_GROUP_ODDS, _MOST_SUPPORT = 12.0, 4.0, 0.99  # beyond these, surer is no more often right
_CEILING_SLOPE = 3.0  # however tight a group is, it is no surer than its name's lead over the next name allows


def class_reliability(logits: Tensor, zero_shot: Tensor) -> Tensor:
    """[2, classes]: what to add to each one's log-odds, and their ceiling. Both logits are of the same pictures."""
    labels, classes = logits.argmax(1), logits.shape[1]
    scores = zero_shot - zero_shot.mean(1, keepdim=True)
    scores = scores - popularity(scores, logits.softmax(1))
    groups = torch.zeros(classes, classes).index_add_(0, labels, scores)
    groups /= labels.bincount(minlength=classes)[:, None] + 1
    group_odds = _log_odds(groups, torch.arange(classes)).clamp_max(_MOST_GROUP_ODDS)
    support = zero_shot.softmax(1).gather(1, labels[:, None]).mean().logit(1 - _MOST_SUPPORT)
    lead = groups.diagonal() - groups.clone().fill_diagonal_(-torch.inf).amax(1)
    return torch.stack([_GROUP_WEIGHT * group_odds + _SUPPORT_WEIGHT * support + _BIAS, _CEILING_SLOPE * lead])


def calibrated(logits: Tensor, reliability: Tensor) -> Tensor:
    """Each class's probability, scaled down where the best is less likely than the head says. No label changes."""
    probabilities = F.softmax(logits, 1)
    claimed, labels = probabilities.max(1)
    offsets, ceilings = reliability[:, labels]
    odds = (_HEAD_WEIGHT * _log_odds(logits, labels).clamp_max(_MOST_HEAD_ODDS) + offsets).minimum(ceilings)
    return probabilities * (odds.sigmoid() / claimed).clamp_max(1)[:, None]


def _log_odds(logits: Tensor, labels: Tensor) -> Tensor:
    """Of each row's label against all the other classes."""
    return logits.gather(1, labels[:, None])[:, 0] - logits.scatter(1, labels[:, None], -torch.inf).logsumexp(1)
