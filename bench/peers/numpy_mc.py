"""Plain Monte Carlo as a researcher writes it in NumPy, and SciPy's box probability.

Takes the arguments of mkl_mc.c and prints the same JSON, plus:

    numpy_mc.py SECONDS orthant DIM RHO     P(X <= 0) for equicorrelated X, by SciPy
"""

import itertools
import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.stats import multivariate_normal

Floats = NDArray[np.floating]
Batch = Callable[[], tuple[int, NDArray[np.number]]]
Report = dict[str, float | list[float]]

rng = np.random.Generator(np.random.SFC64(1))


def normals(*shape: int) -> Floats:
    return rng.standard_normal(shape, dtype=np.float32)


def stability(dim: int, facets: Floats | None, norm: Callable[[Floats], Floats], size: float, rhos: list[float]) -> Batch:
    def batch() -> tuple[int, NDArray[np.number]]:
        x, z = normals(128, dim), normals(128, dim)
        if facets is not None:
            x, z = x @ facets, z @ facets
        first = norm(x) <= size
        same = [first == (norm(r * x + (1 - r * r) ** 0.5 * z) <= size) for r in rhos]
        return 128, 2 * np.sum(same, axis=1) - 128

    return batch


def clwe(period: float, sigma: float, cosine: float) -> Batch:
    def batch() -> tuple[int, NDArray[np.number]]:
        u, z, w = normals(3, 16384)
        phase = (u + sigma * z) / period
        agree = (phase - np.floor(phase) <= 0.5) == (cosine * u + (1 - cosine**2) ** 0.5 * w >= 0)
        return 16384, np.array([2 * agree.sum() - 16384])

    return batch


def sup_norm(x: Floats) -> Floats:
    return np.abs(x).max(axis=1)


def workload(kind: str, args: list[float]) -> Batch:
    if kind == "normals":
        return lambda: (normals(32768).size, np.zeros(0))
    if kind == "slabs":
        facets = normals(int(args[0]), int(args[1]))
        facets /= np.linalg.norm(facets, axis=0)
        return stability(int(args[0]), facets, sup_norm, args[2], args[3:])
    if kind == "cube":
        return stability(int(args[0]), None, sup_norm, args[1], args[2:])
    if kind == "l1":
        return stability(int(args[0]), None, lambda x: np.abs(x).sum(axis=1), args[1], args[2:])
    return clwe(*args)


def orthant(budget: float, dim: int, rho: float) -> Report:
    """SciPy returns no error estimate, so its variance is the spread over repeats."""
    covariance = (1 - rho) * np.eye(dim) + rho
    values, start = [], time.perf_counter()
    for seed in itertools.count():
        values.append(multivariate_normal.cdf(
            np.zeros(dim), cov=covariance, maxpts=100 * dim, abseps=0, rng=seed))
        if seed >= 15 and time.perf_counter() - start > budget:
            break
    return {"samples": len(values), "seconds": time.perf_counter() - start,
            "means": [np.mean(values)], "variance": np.var(values, ddof=1)}


def main() -> Report:
    budget, kind, args = float(sys.argv[1]), sys.argv[2], [float(a) for a in sys.argv[3:]]
    if kind == "orthant":
        return orthant(budget, int(args[0]), args[1])
    batch, samples, sums, start = workload(kind, args), 0, 0, time.perf_counter()
    while time.perf_counter() - start < budget:
        count, part = batch()
        samples, sums = samples + count, sums + part
    return {"samples": samples, "seconds": time.perf_counter() - start, "means": list(sums / samples)}


if __name__ == "__main__":
    print(json.dumps(main()))
