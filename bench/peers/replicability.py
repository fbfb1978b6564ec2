"""Learners, chains and covers, simulated in batches with NumPy.

    replicability.py SECONDS table                        the class of examples/replicability/table.yaml
    replicability.py SECONDS thresholds POINTS TARGET N   a random consistent threshold
    replicability.py SECONDS projections M P N TOLERANCE  the majority vote, or else a random consistent projection
    replicability.py SECONDS kneser N                     the colours of a chain under the least-element colouring
    replicability.py SECONDS barycentric DIM              the overlap at thickness 0.05
    replicability.py SECONDS caps DIM ANGLE               the overlap of the caps around both ends of each axis
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Outcomes = NDArray[np.integer]
Batch = Callable[[], Outcomes]

rng = np.random.Generator(np.random.SFC64(1))


def uniform(*shape: int) -> NDArray[np.float32]:
    return rng.random(shape, dtype=np.float32)


def batch_size(width: int) -> int:
    return max(64, 2**17 // width)


def table() -> Batch:
    edges = np.cumsum([0.7, 0.15, 0.1], dtype=np.float32)

    def batch() -> Outcomes:
        u = uniform(6, batch_size(6))
        above = [u >= edge for edge in edges]
        errs = [(above[0] & ~above[1]).any(axis=0), (above[1] & ~above[2]).any(axis=0), above[2].any(axis=0)]
        return np.logical_and.accumulate(errs).sum(axis=0)

    return batch


def thresholds(points: int, target: int, n: int) -> Batch:
    def batch() -> Outcomes:
        # Unsigned differences wrap around, so the least is the distance to the nearest example on that side.
        x = rng.integers(points, size=(n, batch_size(n)), dtype=np.uint16)
        above = np.minimum((x - np.uint16(target - 1)).min(axis=0), points - target + 1).astype(np.int32)
        below = np.minimum((np.uint16(target - 2) - x).min(axis=0), target - 1).astype(np.int32)
        return rng.integers(target - below, target + above + 1)

    return batch


def projections(m: int, p: float, n: int, tolerance: float) -> Batch:
    def batch() -> Outcomes:
        size = batch_size(m * n)
        errs = uniform(m - 1, n, size) < p
        wrong = errs.sum(axis=0, dtype=np.int16)
        vote_errors = (2 * wrong + (uniform(n, size) < 0.5) > m).sum(axis=0)
        keys = uniform(m, size)
        keys[1:] *= ~errs.any(axis=1)
        return np.where(vote_errors <= tolerance * n, m, keys.argmax(axis=0))

    return batch


def kneser(n: int) -> Batch:
    def batch() -> Outcomes:
        keys = uniform(n // 2, batch_size(n // 2))
        return 1 + (np.minimum.accumulate(keys) == keys).sum(axis=0)

    return batch


def barycentric(dim: int) -> Batch:
    small = (dim + 1) // 2
    sizes = np.arange(1, small + 1, dtype=np.int16)[:, None]

    def batch() -> Outcomes:
        weights = rng.standard_exponential((dim, batch_size(dim)), dtype=np.float32)
        large = weights[small:].max(axis=0) / 2
        floor = 0.95 * np.maximum(weights[:small].max(axis=0), large)
        return ((weights[:small] >= floor) * sizes).max(axis=0) + (large >= floor)

    return batch


def caps(dim: int, angle: float) -> Batch:
    centres = np.vstack([np.eye(dim), -np.eye(dim)]).astype(np.float32)

    def batch() -> Outcomes:
        x = rng.standard_normal((dim, batch_size(2 * dim)), dtype=np.float32)
        return (centres @ x > np.float32(np.cos(angle)) * np.sqrt(np.einsum("ij,ij->j", x, x))).sum(axis=0, dtype=np.int16)

    return batch


def main() -> None:
    kinds: list[Callable[..., Batch]] = [table, thresholds, projections, kneser, barycentric, caps]
    batch = {kind.__name__: kind for kind in kinds}[sys.argv[2]](*map(json.loads, sys.argv[3:]))
    counts = np.zeros(8192, dtype=np.int64)
    start = time.perf_counter()
    while (seconds := time.perf_counter() - start) < float(sys.argv[1]):
        counts += np.bincount(batch(), minlength=len(counts))
    shares = counts / counts.sum()
    print(json.dumps({"samples": int(counts.sum()), "seconds": seconds, "variance": (shares * (1 - shares)).max()}))


if __name__ == "__main__":
    main()
