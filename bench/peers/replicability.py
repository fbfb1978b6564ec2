"""Learners, chains and covers, simulated in batches with NumPy.

    replicability.py SECONDS table                                the class of examples/replicability/table.yaml
    replicability.py SECONDS listed LEARNER FILE N TOLERANCE      a class whose last row is the target, with uniform points
    replicability.py SECONDS thresholds LEARNER POINTS TARGET N   uniform points, and tolerance 0.05
    replicability.py SECONDS projections LEARNER M P N TOLERANCE  the last projection is the target
    replicability.py SECONDS kneser N                             the colours of a chain under the least-element colouring
    replicability.py SECONDS kneser_table FILE                    the same under a listed colouring with colours below 64
    replicability.py SECONDS barycentric DIM                      the overlap at thickness 0.05
    replicability.py SECONDS caps FILE ANGLE                      the overlap of the caps around the rows of a file
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Outcomes = NDArray[np.integer]
Bits = NDArray[np.bool_]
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


def choose(learner: str, fits: Bits) -> Outcomes:
    """Takes a row for each trial and a column for each hypothesis."""
    return (fits if learner == "first_consistent" else uniform(*fits.shape) * fits).argmax(axis=1)


def listed(learner: str, file: str, n: int, tolerance: float) -> Batch:
    labels = np.loadtxt(file, delimiter=",") > 0
    errs, vote_errs = np.packbits((labels != labels[-1]).T, axis=1), (labels.mean(axis=0) >= 0.5) != labels[-1]

    def batch() -> Outcomes:
        x = rng.integers(len(errs), size=(n, batch_size(n + len(labels))), dtype=np.uint16)
        fits = np.unpackbits(~np.bitwise_or.reduce(errs.take(x, axis=0)), axis=1, count=len(labels))
        chosen = choose(learner, fits.view(np.bool_))
        return np.where(vote_errs.take(x).sum(axis=0) <= tolerance * n, len(labels), chosen) if learner == "majority_first" else chosen

    return batch


def thresholds(learner: str, points: int, target: int, n: int) -> Batch:
    def batch() -> Outcomes:
        # Unsigned differences wrap around, so the least is the distance to the nearest example on that side.
        x = rng.integers(points, size=(n, batch_size(n)), dtype=np.uint16)
        below = np.minimum((np.uint16(target - 2) - x).min(axis=0), target - 1).astype(np.int32)
        if learner == "first_consistent":
            return target - below
        above = np.minimum((x - np.uint16(target - 1)).min(axis=0), points - target + 1).astype(np.int32)
        chosen = rng.integers(target - below, target + above + 1)
        if learner == "random_consistent":
            return chosen
        low, high = sorted((target - 1, (points + 1) // 2))
        return np.where((x - np.uint16(low) < high - low).sum(axis=0, dtype=np.uint16) <= 0.05 * n, 1 + (points + 1) // 2, chosen)

    return batch


def projections(learner: str, m: int, p: float, n: int, tolerance: float) -> Batch:
    def without_vote() -> Outcomes:
        fits = uniform(batch_size(m), m) < (1 - p) ** n
        fits[:, -1] = True
        return choose(learner, fits)

    def with_vote() -> Outcomes:
        size = batch_size(m * n)
        errs = uniform(m - 1, n, size) < p
        wrong = errs.sum(axis=0, dtype=np.int16)
        vote_errors = (2 * wrong + (uniform(n, size) < 0.5) > m).sum(axis=0)
        keys = uniform(m, size)
        keys[:-1] *= ~errs.any(axis=1)
        return np.where(vote_errors <= tolerance * n, m, keys.argmax(axis=0))

    return with_vote if learner == "majority_first" else without_vote


def kneser(n: int) -> Batch:
    def batch() -> Outcomes:
        keys = uniform(n // 2, batch_size(n // 2))
        return 1 + (np.minimum.accumulate(keys) == keys).sum(axis=0)

    return batch


def kneser_table(file: str) -> Batch:
    colours = np.uint64(1) << np.append(0, np.loadtxt(file)).astype(np.uint64)
    n = len(colours).bit_length() - 1

    def batch() -> Outcomes:
        sets = np.cumsum(1 << uniform(batch_size(n), n).argsort(), axis=1)
        return np.bitwise_count(np.bitwise_or.reduce(colours.take(sets), axis=1))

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


def caps(file: str, angle: float) -> Batch:
    centres = np.loadtxt(file, delimiter=",", dtype=np.float32)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)

    def batch() -> Outcomes:
        x = rng.standard_normal((centres.shape[1], batch_size(max(centres.shape))), dtype=np.float32)
        return (centres @ x > np.float32(np.cos(angle)) * np.sqrt(np.einsum("ij,ij->j", x, x))).sum(axis=0, dtype=np.int16)

    return batch


def main() -> None:
    kinds: list[Callable[..., Batch]] = [table, listed, thresholds, projections, kneser, kneser_table, barycentric, caps]
    batch = {kind.__name__: kind for kind in kinds}[sys.argv[2]](*(json.loads(word) if word[0].isdigit() else word for word in sys.argv[3:]))
    counts = np.zeros(8192, dtype=np.int64)
    start = time.perf_counter()
    while (seconds := time.perf_counter() - start) < float(sys.argv[1]):
        counts += np.bincount(batch(), minlength=len(counts))
    shares = counts / counts.sum()
    print(json.dumps({"samples": int(counts.sum()), "seconds": seconds, "variance": (shares * (1 - shares)).max()}))


if __name__ == "__main__":
    main()
