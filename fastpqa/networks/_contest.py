"""Score a method's partitions, and keep the best."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fastpqa.networks._greedy import Greedy
from fastpqa.networks._method import Method
from fastpqa.networks._scores import Scorer, Scores
from fastpqa.networks._stable import Stable

_COLUMNS = pd.Index(Scores._fields)
_EVERY_K_UP_TO = 8
_WIDENING = 1.3


class Contest:
    """The best scores for each K, and the winner. The finder sees only the linked nodes."""

    def __init__(
        self, finder: Method, criterion: str, scorer: Scorer, is_linked: np.ndarray
    ) -> None:
        self._finder, self._criterion = finder, criterion
        self._score, self._is_linked = scorer, is_linked
        self._rows: dict[int, Scores] = {}
        self.k, self.labels = 0, np.empty(0, np.int64)
        self.levels: list[np.ndarray] = []
        """From coarse to fine, if the finder has any."""

    @property
    def table(self) -> pd.DataFrame:
        ks = sorted(self._rows)
        return pd.DataFrame(np.array([self._rows[k] for k in ks]), pd.Index(ks, name="k"), _COLUMNS)

    def run(self, ks: Sequence[int] | None) -> list[str]:
        """Choose among `ks`, or among all K, and return notes on the winner."""
        finder = self._finder
        limit = min(int(self._is_linked.sum()), finder.most_groups)
        if ks:
            self._try(ks)
            if self.k not in ks:
                return [f"Some groups came out empty, which left {self.k:,}."]
            if len(ks) > 1 and self.k == ks[-1] < limit:
                return ["The best K is the largest tried, so a larger one may be better."]
        elif isinstance(finder, Stable):
            # Isolated nodes follow one node through all levels, which keeps those nested.
            host = _in_largest(finder.groups)
            levels = finder.levels(lambda found: self._score(self._pad(found, host)).mdl)
            self.levels = [self._pad(found, host) for found in reversed(levels)]
            self._enter(self.levels)
        elif isinstance(finder, Greedy):
            self._try([finder.first_guess])
            return ["K is where modularity peaks. Give a range of K for the criterion to choose."]
        else:
            self._widen(limit)
            if self.k == finder.most_groups:
                return [f"This method tries at most {limit:,} groups."]
        return []

    def _widen(self, limit: int) -> None:
        """Try a rising series of K that passes the best one, and close in on that."""
        tried: set[int] = set()
        best = self._finder.first_guess
        while True:
            series = list(range(1, _EVERY_K_UP_TO + 1))
            while series[-1] < 1.15 * best:
                series.append(round(_WIDENING * series[-1]))
            below = max((k for k in tried if k < best), default=best)
            above = min((k for k in tried if k > best), default=best)
            near = [*range(max(best - 2, 1), best + 3), (below + best) // 2, (best + above) // 2]
            ks = sorted({min(k, limit) for k in series + near} - tried)
            if ks:
                self._try(ks)
            elif best == self.k:
                return
            tried.update(ks)
            best = self.k

    def _try(self, ks: Sequence[int]) -> None:
        self._enter(self._pad(found, _in_largest(found)) for found in self._finder.partitions(ks))

    def _pad(self, found: np.ndarray, host: int) -> np.ndarray:
        """Labels for all nodes, largest group first. Isolated nodes join the node `host`."""
        labels = np.full(len(self._is_linked), found[host], np.int64)
        labels[self._is_linked] = found
        return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]

    def _enter(self, partitions: Iterable[np.ndarray]) -> None:
        for labels in partitions:
            k, scores = int(labels.max()) + 1, self._score(labels)
            cost = self._cost(k, scores)
            if not self._rows or cost < self._cost(self.k, self._rows[self.k]):
                self.k, self.labels = k, labels
            if k not in self._rows or cost < self._cost(k, self._rows[k]):
                self._rows[k] = scores

    def _cost(self, k: int, scores: Scores) -> float:
        if self._criterion == "modularity":
            return -scores.modularity
        if isinstance(self._finder, Stable):
            return abs(math.log(k / self._finder.first_guess))
        return getattr(scores, "mdl" if self._criterion == "auto" else self._criterion)


def _in_largest(labels: np.ndarray) -> int:
    """A node of the largest group."""
    return int((labels == np.bincount(labels).argmax()).argmax())
