"""What model selection needs from a way of finding communities."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np


class Method(ABC):
    """Does the work that every K shares when it is made, on a graph without isolated nodes."""

    most_groups: int
    first_guess: int
    """The K around which an open-ended selection starts."""
    objective: float | None = None
    merges: np.ndarray | None = None
    """Rows of (kept, absorbed) nodes, each standing for its group, that join all nodes."""

    @abstractmethod
    def partitions(self, ks: Sequence[int]) -> Iterable[np.ndarray]:
        """Labels from 0 without gaps for each K, in any order. They may have fewer groups."""
