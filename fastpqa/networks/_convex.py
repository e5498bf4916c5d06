"""Convexified modularity maximisation (CMM; Chen, Li and Xu 2018) and its regularised form.

Both maximise <Y, A - d d' / 2m> over positive semidefinite Y with entries in [0, 1] and a unit
diagonal, and then cluster the rows of Y C by k-medoids. C holds degrees in CMM, and counts of
common neighbours in RCMM.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy import linalg, sparse

from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_threads
from fastpqa.networks._convex_kernels import find_medoids, manhattan, mix_rows
from fastpqa.networks._method import Method
from fastpqa.networks._net import Net, compact
from fastpqa.networks._splitting import guess_k

SOLVERS = ("auto", "admm", "lowrank")
AUTO_ADMM_NODES, MAX_ADMM_NODES = 300, 2000

_ITERATIONS = 200  # Part of the method: the published results are those of this iterate.
_RESTARTS = 100
_CONVERGED = 3e-6
_SLICE_ENTRIES = 2**16


class Convex(Method):
    """Rounding sees only landmarks: every node after ADMM, and a sample after the low-rank solver,
    where each node is counted with the landmark most like it."""

    most_groups = 500

    def __init__(
        self,
        net: Net,
        regularised: bool,
        solver: str,
        allowed: Sequence[int] | None,
        seed: int,
        workers: int | None,
    ) -> None:
        self._seed, self._workers = seed, workers
        n, rng = net.n_nodes, np.random.default_rng(derive_seed(seed, "convex"))
        self.first_guess = guess_k(net, rng)
        if solver == "admm" or (solver == "auto" and n <= AUTO_ADMM_NODES):
            self._rows, self.objective = solve_admm(net)
            right = np.eye(n)
            landmarks = proxies = np.arange(n)
        else:
            k = max([self.first_guess, *(allowed or ())])
            rank = min(max(32 * (k // 16 + 1), 64), 256)
            self._rows, self.objective = solve_low_rank(net, rank, rng)
            right = self._rows
            landmarks = _pick_landmarks(right, max(400, 4 * k), rng)
            proxies = self._by_rows(
                right, lambda rows: (rows @ right[landmarks].T).argmax(axis=1), len(landmarks)
            )
        # Y is rows @ right.T, and C is root.T @ root.
        root = net.matrix if regularised else sparse.diags_array(np.maximum(net.volumes, 2) ** 0.5)
        pooled = root @ sparse.csr_array((np.ones(n), (np.arange(n), proxies)), (n, len(landmarks)))
        self._basis = ((pooled.T @ root).astype(right.dtype) @ right).T
        self._points = self._rows[landmarks] @ self._basis
        between = self._by_rows(
            self._points, lambda rows: manhattan(rows, self._points), len(landmarks)
        )
        self._distances = between.astype(np.float64)
        self._costs = np.ascontiguousarray((pooled.T @ pooled) @ self._distances)
        self._counts = np.bincount(proxies, minlength=len(landmarks))

    def partitions(self, ks: Sequence[int]) -> Iterator[np.ndarray]:
        return map(self._round, ks)

    def _round(self, k: int) -> np.ndarray:
        seed = derive_seed(self._seed, f"medoids {k}")
        runs = map_threads(
            partial(find_medoids, self._distances, self._costs, self._counts, k, seed),
            range(_RESTARTS),
            workers=self._workers if len(self._counts) > AUTO_ADMM_NODES else 1,
            description="Rounding",
        )
        centres = self._points[min(runs, key=lambda run: run[0])[1]]
        nearest = self._by_rows(
            self._rows,
            lambda rows: manhattan(rows @ self._basis, centres).argmin(axis=1),
            len(self._counts),
        )
        return compact(nearest)

    def _by_rows(
        self, matrix: np.ndarray, function: Callable[[np.ndarray], np.ndarray], width: int
    ) -> np.ndarray:
        """Apply `function` to slices of rows, small enough for the cache and for Ctrl-C."""
        step = _SLICE_ENTRIES // width
        slices = [matrix[start : start + step] for start in range(0, len(matrix), step)]
        return np.concatenate(
            map_threads(function, slices, workers=self._workers, description="Rounding")
        )


def solve_admm(net: Net) -> tuple[np.ndarray, float]:
    """Y, and its objective on the scale of modularity."""
    if net.n_nodes > MAX_ADMM_NODES:
        raise ValueError(
            f"ADMM decomposes an n x n matrix {_ITERATIONS} times, so it takes at most "
            f"{MAX_ADMM_NODES:,} nodes, not {net.n_nodes:,}. Use the solver 'lowrank'."
        )
    ends = net.volumes.sum()
    reward = net.matrix.toarray() - np.outer(net.volumes, net.volumes) / ends
    boxed = dual = np.zeros_like(reward)
    with progress_bar("ADMM", _ITERATIONS) as report:
        for iteration in range(_ITERATIONS):
            values, vectors = linalg.eigh(boxed - dual + reward, driver="evd")
            factor = vectors[:, values > 0] * np.sqrt(values[values > 0])
            solution = factor @ factor.T
            boxed = np.clip(solution + dual, 0, 1)
            np.fill_diagonal(boxed, 1)
            dual = dual + solution - boxed
            report(iteration + 1)
    return solution, float(np.vdot(solution, reward) / ends)


def solve_low_rank(net: Net, rank: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Non-negative unit rows V such that Y = V V', and the objective on the same scale."""
    rows = rng.random((net.n_nodes, rank), np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    links, degrees = net.links.astype(np.float32), net.volumes.astype(np.float32)
    ends = float(net.volumes.sum())
    with progress_bar("Low-rank solver", _ITERATIONS) as report:
        for iteration in range(_ITERATIONS):
            if mix_rows(*net[:2], links, degrees, ends, rows, degrees @ rows) < _CONVERGED:
                break
            report(iteration + 1)
    inner = np.sum(net.matrix.astype(np.float32) @ rows * rows, dtype=np.float64)
    return rows, float(inner / ends - np.square(degrees @ rows / ends).sum())


def _pick_landmarks(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Half are typical nodes. The rest are those least like them, so that small groups get one."""
    pool = rng.permutation(len(rows))[: 16 * count]
    if len(pool) <= count:
        return pool
    candidates = rows[pool]
    picked = list(range(count // 2))
    likeness = np.full(len(pool), -np.inf, np.float32)
    for position in range(count):
        if position == len(picked):
            picked.append(int(likeness.argmin()))
        np.maximum(likeness, candidates @ candidates[picked[position]], out=likeness)
    return pool[picked]
