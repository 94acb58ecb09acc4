"""Confidence without labels.

Pictures that learn from each other grow sure of their shared mistakes too. How often an adapted tagger agrees with
the zero-shot one turns out to be near its accuracy, so it is made no surer, on average, than that.
"""

from torch import Tensor

from museumtag.adapt.student import Head

_HALVINGS = 12


def tempered(head: Head, embeddings: Tensor, zero_shot: Tensor) -> Head:
    """`head`, softened if need be. No label changes. `zero_shot` are the logits of the same pictures."""
    logits = head(embeddings).detach()
    agreement = float((logits.argmax(1) == zero_shot.argmax(1)).float().mean())
    low, high = 0.1, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if (middle * logits).softmax(1).amax(1).mean() > agreement else (middle, high)
    return head.scaled(high)
