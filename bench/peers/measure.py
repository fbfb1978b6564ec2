"""The Gaussian measure of a set in batched NumPy, in float32.

    measure.py SECONDS box DIM RHO LOWER UPPER        Genz's separation of variables, for equicorrelated coordinates
    measure.py SECONDS outside DIM RHO HALF_WIDTH     a mixture over the facets of such a box
    measure.py SECONDS KIND ARGUMENTS...              the share of points inside; see `membership`
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from numpy_mc import Floats, normals, rng

Weights = Callable[[], NDArray[np.generic]]


def batch_size(dim: int) -> int:
    return max(256, 65536 // dim)


def equicorrelated(dim: int, rho: float) -> Floats:
    return np.linalg.cholesky((1 - rho) * np.eye(dim) + rho).astype(np.float32)


def box(dim: int, rho: float, lower: float, upper: float) -> Weights:
    factor, size = equicorrelated(dim, rho), 4096

    def weights() -> Floats:
        z, weight = rng.random((dim, size), dtype=np.float32), np.ones(size)
        for k in range(dim):
            centre = factor[k, :k] @ z[:k]
            below = ndtr((lower - centre) / factor[k, k]) if lower > -np.inf else np.float32(0)
            mass = ndtr((upper - centre) / factor[k, k]) - below
            z[k] = ndtri(np.clip(below + z[k] * mass, 1e-37, 1 - 1e-7))
            weight *= mass
        return weight

    return weights


def outside(dim: int, rho: float, half_width: float) -> Weights:
    factor, size, tail = equicorrelated(dim, rho), batch_size(dim), float(ndtr(-half_width))
    correlations, points = factor @ factor.T, np.arange(size)

    def weights() -> Floats:
        x, facets = normals(size, dim) @ factor.T, rng.integers(dim, size=size)
        beyond = ndtri(tail * (1 - rng.random(size, dtype=np.float32)))
        x += correlations[facets] * (beyond - x[points, facets])[:, None]
        return 2 * dim * tail / np.maximum(1, np.count_nonzero(np.abs(x) > half_width, axis=1))

    return weights


def membership(kind: str, dim: int, args: list[float]) -> Callable[[Floats], NDArray[np.bool_]]:
    """The test for a batch of points, one to a column."""
    if kind == "slabs":
        facets = normals(int(args[0]), dim)
        facets /= np.linalg.norm(facets, axis=1, keepdims=True)
        return lambda x: np.abs(facets @ x).max(axis=0) <= args[1]
    if kind == "lp":
        return lambda x: (np.abs(x) if args[0] == 1 else np.abs(x) ** args[0]).sum(axis=0) <= args[1] ** args[0]
    if kind == "ellipsoid":
        axes = np.arange(1, dim + 1, dtype=np.float32)
        return lambda x: axes @ (x * x) <= args[0]
    if kind == "hyperbola":
        return lambda x: x[0] * x[1] > args[0]
    if kind == "ball_or_cube":
        return lambda x: ((x * x).sum(axis=0) <= args[0] ** 2) | (np.abs(x).max(axis=0) <= args[1])
    if kind == "cubic":
        return lambda x: (x * x * x).sum(axis=0) < args[0]
    raise ValueError(f"there is no set {kind}")


def workload(kind: str, dim: int, args: list[float]) -> Weights:
    if kind == "box":
        return box(dim, *args)
    if kind == "outside":
        return outside(dim, *args)
    inside = membership(kind, dim, args)
    return lambda: inside(normals(dim, batch_size(dim)))


def main() -> None:
    weights = workload(sys.argv[2], int(sys.argv[3]), [float(a) for a in sys.argv[4:]])
    samples, total, squares, start = 0, 0.0, 0.0, time.perf_counter()
    while time.perf_counter() - start < float(sys.argv[1]):
        w = weights()
        if w.dtype == np.bool_:
            first = second = float(np.count_nonzero(w))
        else:
            first, second = float(w.sum()), float(w @ w)
        samples, total, squares = samples + w.size, total + first, squares + second
    mean, seconds = total / samples, time.perf_counter() - start
    print(json.dumps({"samples": samples, "seconds": seconds, "mean": mean, "variance": squares / samples - mean * mean}))


if __name__ == "__main__":
    main()
