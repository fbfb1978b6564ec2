"""Plain Monte Carlo for a job on Gaussian space, in batched float32 NumPy.

    plain.py SECONDS JOB.json

It reads the job file that Mehler runs, and tests points for membership. Arrays are inline, NPY or CSV, and points are
columns. A set of facets is projected once, however many mixtures of the points are tested.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import SimpleNamespace as Fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from numpy_mc import Floats, normals

Labels = NDArray[np.bool_]
# It returns a row for each estimate, with a column for each sample.
Batch = Callable[[], NDArray[np.generic]]

BATCH_ENTRIES = 1 << 17
QUANTILES = np.array([0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99])
FORMULAS: dict[str, Callable[[Floats], Labels]] = {
    "x[1] * x[2] + sin(x[3]) < x[4]^3": lambda x: x[0] * x[1] + np.sin(x[2]) < x[3] * x[3] * x[3],
    "max(x) + mean(tanh(x)) < 2.8": lambda x: x.max(axis=0) + np.tanh(x).mean(axis=0) < 2.8,
}


def array(value: str | float | list[float]) -> Floats:
    if not isinstance(value, str):
        return np.asarray(value, np.float32)
    path = Path(sys.argv[2]).parent / value
    return (np.load(path) if path.suffix == ".npy" else np.loadtxt(path, delimiter=",")).astype(np.float32)


def squares(x: Floats) -> Floats:
    return np.einsum("i...,i...->...", x, x)


class Region(NamedTuple):
    holds: Callable[[Floats], Labels]
    facets: Floats | None = None

    def project(self, x: Floats) -> Floats:
        return x if self.facets is None else self.facets @ x

    def inside(self, x: Floats) -> Labels:
        return self.holds(self.project(x))


def unit_rows(count: int, dim: int) -> Floats:
    rows = normals(count, dim)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def region(described: Fields, dim: int) -> Region:
    ((kind, f),) = vars(described).items()
    match kind:
        case "halfspace":
            return Region(lambda y: y[0] <= f.threshold, array(f.normal).reshape(1, dim))
        case "slab":
            return Region(lambda y: np.abs(y[0]) <= f.half_width, array(f.normal).reshape(1, dim))
        case "cube" | "random_slabs":
            return Region(lambda y: np.abs(y).max(axis=0) <= f.half_width, None if kind == "cube" else unit_rows(f.count, dim))
        case "random_halfspaces":
            return Region(lambda y: y.max(axis=0) <= f.threshold, unit_rows(f.count, dim))
        case "polytope":
            return Region(lambda y: y.max(axis=0) <= f.b, array(f.a))
        case "box":
            return Region(lambda x: (x.min(axis=0) >= f.lower) & (x.max(axis=0) <= f.upper))
        case "ball":
            return Region(lambda x: squares(x) <= f.radius**2)
        case "lp_ball":
            return Region(lambda x: (np.abs(x) if f.p == 1 else np.abs(x) ** f.p).sum(axis=0) <= f.radius**f.p)
        case "quadric":
            q = array(f.q)
            return Region(lambda x: np.einsum("ij,ij->j", x, q @ x) <= f.c)
        case "sign_product":
            return Region(lambda x: ~np.logical_xor.reduce(x[: f.count] < 0))
        case "complement":
            part = region(f, dim)
            return Region(lambda y: ~part.holds(y), part.facets)
        case "intersection" | "union":
            parts, join = [region(p, dim) for p in f], np.logical_or if kind == "union" else np.logical_and
            return Region(lambda x: reduce(join, [p.inside(x) for p in parts]))
    return Region(FORMULAS[f])


class Space:
    """A job's set, seen from whitened coordinates."""

    def __init__(self, job: Fields) -> None:
        self.dim, self.set = job.dim, region(job.set, job.dim)
        if hasattr(job, "gaussian"):
            self.set = Region(self.set.holds, self.set.project(np.linalg.cholesky(array(job.gaussian.covariance))))
        self.width = max(self.dim, 0 if self.set.facets is None else len(self.set.facets))
        self.columns = max(64, BATCH_ENTRIES // self.width)

    def draw(self) -> Floats:
        return normals(self.dim, self.columns)

    def radii(self, quantiles: Floats) -> Floats:
        return np.sqrt(chdtri(self.dim, 1 - quantiles)).astype(np.float32)

    def along(self, x: Floats, z: Floats, cosines: list[float], sines: list[float]) -> Labels:
        x, z = self.set.project(x), self.set.project(z)
        return np.array([self.set.holds(c * x + s * z if s else c * x) for c, s in zip(cosines, sines, strict=True)])

    def around(self, x: Floats, z: Floats, points: int) -> Labels:
        angles = 2 * np.pi * np.arange(points) / points
        return self.along(x, z, np.cos(angles).tolist(), np.sin(angles).tolist())


def measure(space: Space, _: Fields) -> Batch:
    return lambda: space.set.inside(space.draw())[None]


def noise_stability(space: Space, f: Fields) -> Batch:
    def batch() -> NDArray[np.int8]:
        labels = space.along(space.draw(), space.draw(), [1, *f.rho], [0, *(math.sqrt(1 - r * r) for r in f.rho)])
        return 2 * (labels[1:] == labels[0]).view(np.int8) - 1

    return batch


def shell_density(space: Space, _: Fields) -> Batch:
    radii = space.radii(QUANTILES)

    def batch() -> Labels:
        x = space.draw()
        y = space.set.project(x / np.sqrt(squares(x)))
        return np.array([space.set.holds(r * y) for r in radii])

    return batch


def cross_section(space: Space, f: Fields) -> Batch:
    def batch() -> Floats:
        x, z = space.draw(), space.draw()
        x *= np.sqrt(space.dim / squares(x))
        z -= np.einsum("ij,ij->j", x, z) / space.dim * x
        z *= np.sqrt(space.dim / squares(z))
        density = space.around(x, z, f.points).mean(axis=0)
        return np.array([density, (density >= f.within[0]) & (density <= f.within[1])])

    return batch


def surface_area(space: Space, f: Fields) -> Batch:
    def batch() -> Floats:
        labels = space.around(space.draw(), space.draw(), math.ceil(2 * math.pi / f.resolution))
        return np.count_nonzero(labels != np.roll(labels, 1, axis=0), axis=0)[None] / math.sqrt(8 * math.pi)

    return batch


def weak_learning(space: Space, _: Fields) -> Batch:
    """Only the test is timed."""
    median, x = space.radii(np.array(0.5)), space.draw()
    normal = x @ np.where(space.set.inside(x), 1, -1).astype(np.float32)

    def batch() -> Labels:
        x = space.draw()
        inside = space.set.inside(x)
        return np.array([~inside, inside == (squares(x) <= median**2), inside == (normal @ x >= 0)])

    return batch


class Report(NamedTuple):
    samples: int
    seconds: float
    # The largest variance of one sample, and the first estimate.
    variance: float
    first: float


def average(batch: Batch, budget: float) -> Report:
    batches, start = [], time.perf_counter()
    while time.perf_counter() - start < budget:
        batches.append(batch())
    seconds, values = time.perf_counter() - start, np.concatenate(batches, axis=1)
    return Report(values.shape[1], seconds, max(row.var(dtype=np.float64) for row in values), values[0].mean(dtype=np.float64))


def hermite(space: Space, budget: float) -> Report:
    """Pools each coefficient of levels 0 to 2 over the run. The variance is a formula: that of f·h is taken as 1."""
    dim, count, start = space.dim, 0, time.perf_counter()
    sums = [0.0, np.zeros(dim), np.zeros((dim, dim))]
    while time.perf_counter() - start < budget:
        x = normals(dim, max(space.columns, 512))
        inside = space.set.inside(x)
        signs, plus, minus = np.where(inside, np.float32(1), np.float32(-1)), x.T[inside], x.T[~inside]
        sums = [sums[0] + float(signs.sum()), sums[1] + x @ signs, sums[2] + (plus.T @ plus - minus.T @ minus)]
        count += len(signs)
    seconds = time.perf_counter() - start
    levels = [(sums[0] ** 2, 1), (np.sum(sums[1] ** 2), dim), (np.sum((sums[2] - sums[0] * np.eye(dim)) ** 2) / 2, dim * (dim + 1) / 2)]
    weights = [(max(0, total / count**2 - terms / count), terms) for total, terms in levels]
    return Report(count, seconds, max(4 * w * (1 - w) + 2 * terms / count for w, terms in weights), weights[0][0])


def main() -> Report:
    budget, job = float(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text(), object_hook=lambda d: Fields(**d))
    for estimator in [measure, noise_stability, shell_density, cross_section, surface_area, weak_learning]:
        if hasattr(job, estimator.__name__):
            return average(estimator(Space(job), getattr(job, estimator.__name__)), budget)
    return hermite(Space(job), budget)


if __name__ == "__main__":
    print(json.dumps(main()._asdict()))
