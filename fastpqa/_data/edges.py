"""Neighbours that a graph lists."""

from collections.abc import Iterator

import numpy as np

from fastpqa._data.columns import Numbered
from fastpqa._data.neighbours import Ballots, Drawn, Spread
from fastpqa._data.pairs import Grouping, count_codes
from fastpqa._kernels import edges as kernels
from fastpqa._kernels.arrange import gather
from fastpqa._support.lazy import cached_property


class Edges(Drawn):
    is_line = False

    def __init__(self, size: int, edges: np.ndarray, degrees: np.ndarray | None = None) -> None:
        self.size, self._edges, self._degrees = size, edges, degrees

    @classmethod
    def of_rows(cls, indptr: np.ndarray, indices: np.ndarray) -> "Edges | None":
        """From compressed rows, if they are sorted and symmetric, with no loops or repeats."""
        edges = np.empty((indices.size // 2 + kernels.CHUNK + 1, 2), np.uint32)
        count = kernels.upper_edges(indptr, indices, edges)
        return None if count < 0 else cls(indptr.size - 1, edges[:count], np.diff(indptr))

    @property
    def total(self) -> int:
        return len(self._edges)

    @property
    def edges(self) -> np.ndarray:
        return self._edges

    @cached_property
    def degrees(self) -> np.ndarray:
        return (
            count_codes(self._edges.ravel(), self.size) if self._degrees is None else self._degrees
        )

    def ends_of(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ends = gather(values, self._edges.ravel(), np.empty(self._edges.size, values.dtype))
        return ends[::2], ends[1::2]

    def table(self, codes: np.ndarray, n_codes: int) -> np.ndarray:
        return kernels.tabulate_edges(self._edges, codes, np.zeros((n_codes, n_codes), np.int64))

    def spread_by(self, grouping: Grouping) -> Spread:
        """The `spread` of each stratum, where no edge joins two."""
        degrees, sizes = grouping.sort(self.degrees).astype(float), grouping.sizes
        ends, squares = (np.add.reduceat(x, grouping.ends - sizes) for x in (degrees, degrees**2))
        return Spread.of(sizes, ends / 2, ends / 2, squares - ends**2 / sizes)

    def among(self, places: np.ndarray) -> "Edges":
        renamed = np.full(self.size, -1, np.int32)
        renamed[places] = np.arange(places.size)
        return Edges(places.size, kernels.keep_edges(self._edges, renamed))

    def split(self, strata: Numbered, grouping: Grouping) -> Iterator["Edges"]:
        edges, homes = self._inside(strata)
        places = grouping.slots - (grouping.ends - strata.sizes).astype(np.uint32)[strata.codes]
        by_stratum = Grouping.of(homes, count_codes(homes, strata.sizes.size))
        parts = by_stratum.split(gather(places, edges.ravel(), edges.ravel()).view(np.uint64))
        for size, part in zip(strata.sizes.tolist(), parts, strict=True):
            yield Edges(size, part.view(np.uint32).reshape(-1, 2))

    def within(
        self, codes: np.ndarray, strata: Numbered, grouping: Grouping
    ) -> tuple[float, np.ndarray]:
        edges, homes = self._inside(strata)
        return Edges(self.size, edges).joins(codes), count_codes(homes, strata.sizes.size)

    def ballots(self, codes: np.ndarray) -> Ballots:
        stops = np.cumsum(self.degrees, dtype=np.int64)
        spans = np.array([stops - self.degrees, stops])
        return Ballots(kernels.list_voters(self._edges, codes, spans[0].copy()), spans, False)

    def _inside(self, strata: Numbered) -> tuple[np.ndarray, np.ndarray]:
        """The edges that stay in a stratum, and the stratum of each."""
        one, other = self.ends_of(strata.codes)
        is_inside = one == other
        edges = self._edges.view(np.uint64).ravel()[is_inside]
        return edges.view(np.uint32).reshape(-1, 2), one[is_inside]
