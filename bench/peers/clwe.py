"""The attacks on continuous LWE in batched float32 NumPy.

    clwe.py SECONDS ATTACK DIM EXAMPLES PERIOD SIGMA [CANDIDATES | SPARSITY]

ATTACK is mean, eigenvector, covariance, random_search, sparse_search or label_only. As in Mehler, a trial draws a secret
and attacks a planted and a uniform instance that share their points. The thresholds are the large-sample ones.
"""

import itertools
import json
import math
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.linalg.blas import ssyrk
from scipy.stats import chi2, norm

Floats = NDArray[np.float32]

SIGNIFICANCE = 0.01
TRACY_WIDOM = 2.02  # exceeded with that probability
BATCH_ENTRIES = 1 << 17

rng = np.random.Generator(np.random.SFC64(1))


class Setting(NamedTuple):
    dim: int
    examples: int
    period: float
    sigma: float
    size: int


class Verdicts(NamedTuple):
    """Each is indexed by trial and then by hypothesis, with planted first."""

    planted: NDArray[np.bool_]
    direction: Floats


# It takes the secrets, and the points by trial, example and coordinate.
Attack = Callable[[Floats, Floats], Verdicts]


def normals(*shape: int) -> Floats:
    return rng.standard_normal(shape, dtype=np.float32)


def unit(v: Floats) -> Floats:
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def project(x: Floats, secrets: Floats) -> Floats:
    return (x @ secrets[:, :, None])[:, :, 0]


def angles(s: Setting, secrets: Floats, x: Floats) -> Floats:
    """2πy′/T by trial, hypothesis and example."""
    turns = (project(x, secrets) + s.sigma * normals(*x.shape[:2])) / s.period
    return 2 * math.pi * np.stack([turns - np.floor(turns), rng.random(turns.shape, dtype=np.float32)], axis=1)


def mean(s: Setting) -> Attack:
    threshold = chi2.isf(SIGNIFICANCE, s.dim)

    def attack(secrets: Floats, x: Floats) -> Verdicts:
        sines = np.sin(angles(s, secrets, x))
        sums = sines @ x
        return Verdicts(np.vecdot(sums, sums) > threshold * np.vecdot(sines, sines), sums)

    return attack


def least_eigenpairs(matrices: list[list[Floats]], threshold: float) -> Verdicts:
    pairs = [[eigh(m, lower=False, subset_by_index=(0, 0), check_finite=False) for m in trial] for trial in matrices]
    return Verdicts(np.array([[value[0] < threshold for value, _ in trial] for trial in pairs]),
                    np.array([[vector[:, 0] for _, vector in trial] for trial in pairs]))


def eigenvector(s: Setting) -> Attack:
    # The spectrum's edge is this curve's least value. The semicircle's would call every large instance planted.
    t, step = np.linspace(0, 1, 20_000, retstep=True)
    root = np.sqrt(1 - t[1:-1] ** 2)
    curve = (s.dim - 0.5) / t[1:-1] + s.examples * t[1:-1] / root / (1 + root)
    curvature = np.diff(curve, 2)[curve.argmin() - 1] / step**2
    threshold = -curve.min() - TRACY_WIDOM * (curvature / 2) ** (1 / 3)
    identity = np.eye(s.dim, dtype=np.float32)

    def attack(secrets: Floats, x: Floats) -> Verdicts:
        cosines = np.cos(angles(s, secrets, x))
        return least_eigenpairs([[(p.T * c) @ p - c.sum() * identity for c in both] for p, both in zip(x, cosines)], threshold)

    return attack


def covariance(s: Setting) -> Attack:
    gap = math.sqrt(s.examples) - math.sqrt(s.dim)
    threshold = gap**2 - TRACY_WIDOM * gap * (s.dim**-0.5 - s.examples**-0.5) ** (1 / 3)
    variance = 1 + s.sigma**2
    layers = s.period * np.arange(-math.ceil(8 / s.period), math.ceil(8 / s.period) + 1, dtype=np.float32)
    weights = np.exp(-layers.astype(float) ** 2 / (2 * variance))

    def attack(secrets: Floats, x: Floats) -> Verdicts:
        centres = rng.choice(layers, x.shape[:2], p=weights / weights.sum()) / variance
        along = centres + s.sigma / math.sqrt(variance) * normals(*x.shape[:2])
        pancakes = x + (along - project(x, secrets))[:, :, None] * secrets[:, None, :]
        return least_eigenpairs([[ssyrk(1.0, p.T) for p in both] for both in zip(pancakes, x)], threshold)

    return attack


def search(s: Setting, count: int, candidates: Callable[[], Floats]) -> Attack:
    threshold = math.sqrt(s.examples / 2) * norm.isf(SIGNIFICANCE / count)
    step = max(1, BATCH_ENTRIES // s.examples)

    def best(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """One projection serves both hypotheses, and the sums over examples are matrix products."""
        v, scaled, cos_y, sin_y = candidates(), 2 * math.pi / s.period * x.T, np.cos(y.T), np.sin(y.T)
        chunks = (v[i:i + step] @ scaled for i in range(0, count, step))
        scores = np.concatenate([np.cos(chunk) @ cos_y + np.sin(chunk) @ sin_y for chunk in chunks])
        return scores.max(axis=0), v[scores.argmax(axis=0)]

    def attack(secrets: Floats, x: Floats) -> Verdicts:
        scores, directions = zip(*map(best, x, angles(s, secrets, x)))
        return Verdicts(np.array(scores) > threshold, np.array(directions))

    return attack


def sparse_secrets(s: Setting) -> Floats:
    signs = np.array(list(itertools.product([1, -1], repeat=s.size)), dtype=np.float32)
    identity = np.eye(s.dim, dtype=np.float32)
    return unit(np.concatenate([signs @ identity[list(support)] for support in itertools.combinations(range(s.dim), s.size)]))


def label_only(s: Setting) -> Attack:
    held_out = s.examples // 2
    threshold = (held_out + math.sqrt(held_out) * norm.isf(SIGNIFICANCE)) / 2

    def attack(secrets: Floats, x: Floats) -> Verdicts:
        labels = np.copysign(np.float32(1), math.pi - angles(s, secrets, x))
        learned = labels[:, :, held_out:] @ x[:, held_out:]
        margins = labels[:, :, :held_out] * (learned @ x[:, :held_out].mT)
        return Verdicts(np.count_nonzero(margins > 0, axis=2) > threshold, learned)

    return attack


def prepare(name: str, s: Setting) -> tuple[Attack, Callable[[int], Floats]]:
    """Returns the attack, and the function that draws secrets."""
    def sphere(count: int) -> Floats:
        return unit(normals(count, s.dim))

    if name == "sparse_search":
        every = sparse_secrets(s)
        return search(s, len(every), lambda: every), lambda count: every[rng.integers(len(every), size=count)]
    if name == "random_search":
        return search(s, s.size, lambda: sphere(s.size)), sphere
    return {"mean": mean, "eigenvector": eigenvector, "covariance": covariance, "label_only": label_only}[name](s), sphere


def main() -> None:
    budget, name, (dim, examples, period, sigma, size, *_) = float(sys.argv[1]), sys.argv[2], [*sys.argv[3:], "0"]
    s = Setting(int(dim), int(examples), float(period), float(sigma), int(size))
    attack, draw = prepare(name, s)
    batch = max(1, BATCH_ENTRIES // (s.examples * max(s.dim, s.size)))
    gains: list[int] = []
    cosines: list[float] = []
    start = time.perf_counter()
    while time.perf_counter() - start < budget or len(gains) < 50:
        secrets = draw(batch)
        planted, direction = attack(secrets, normals(batch, s.examples, s.dim))
        gains.extend(planted[:, 0].astype(int) - planted[:, 1])
        cosines.extend(np.abs(np.vecdot(unit(direction[:, 0]), secrets)))
    print(json.dumps({"samples": len(gains), "seconds": time.perf_counter() - start, "variance": np.var(gains, ddof=1),
                      "advantage": np.mean(gains), "cosine": float(np.mean(cosines))}))


main()
