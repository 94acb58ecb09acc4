"""How much each kind of likeness counts when two records are compared.

The kernel is P + A + P * B + L. P is exp(sum over the views of sharpness * (cosine - 1)), and A and B are two weighted
sums of the cosines of the records' cells. L is like P, for the mean pictures of their lots: what one sherd cannot tell
of a place, the whole find often can.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from museumtag.catalog.roles import Role

SHARPNESS, RIDGE, CELL_WEIGHT, LOT_SHARPNESS = 2.0, 0.1, 0.5, 2.0


@dataclass(frozen=True)
class Kernel:
    """The defaults suit most catalogues. `finetune fill` fits one to each column."""

    sharpness: Sequence[float] = (SHARPNESS,)  # for each view of the pictures
    ridge: float = RIDGE
    lot_weight: float = 0
    # A column's weights in A and in B. One that a saved model may not even name goes by its role.
    by_name: Mapping[str, Sequence[float]] = field(default_factory=dict)
    by_role: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def cell_weights(self, roles: Mapping[str, Role]) -> np.ndarray:
        """[2, column]"""
        usual = CELL_WEIGHT, CELL_WEIGHT
        return np.array([self.by_name.get(name, self.by_role.get(roles[name], usual)) for name in roles], np.float32).T


@dataclass(frozen=True)
class Kernels:
    """Siblings make identifiers the best guide. Without them, a picture often is."""

    lone: Kernel = Kernel()
    among_siblings: Kernel = Kernel()
