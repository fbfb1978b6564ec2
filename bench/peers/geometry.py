"""The geometry estimators in batched float32 NumPy.

    geometry.py SECONDS ESTIMATOR SET DIM SIZE [FACETS]

ESTIMATOR is shells, learning, hermite, area, planes or sections. SET is cube, slabs or l1, and SIZE its half-width or
radius. Each uses the set's structure as Mehler does, but draws fresh vectors for every line, plane and section.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import ssyrk
from scipy.stats import chi

Floats = NDArray[np.floating]
# It returns a row for each sample, with a column for each estimate.
Batch = Callable[[], NDArray[np.generic]]

BATCH_ENTRIES = 1 << 17
QUANTILES = [0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99]
WITHIN = (0.4, 0.6)
SUBSPACE, POINTS = 8, 1024

rng = np.random.Generator(np.random.SFC64(1))


def normals(*shape: int) -> Floats:
    return rng.standard_normal(shape, dtype=np.float32)


def lengths(x: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", x, x))


class Body(NamedTuple):
    kind: str
    dim: int
    size: float
    facets: Floats | None

    @property
    def rows(self) -> int:
        return max(128, BATCH_ENTRIES // self.dim)

    def draw(self) -> Floats:
        return normals(self.rows, self.dim)

    def project(self, x: Floats) -> Floats:
        return x if self.facets is None else x @ self.facets

    def norm(self, projected: Floats, axis: int = -1) -> Floats:
        return np.abs(projected).sum(axis) if self.kind == "l1" else np.abs(projected).max(axis)

    def inside(self, x: Floats) -> NDArray[np.bool_]:
        return self.norm(self.project(x)) <= self.size


def shells(body: Body) -> Batch:
    radii = chi(body.dim).ppf(QUANTILES).astype(np.float32)

    def batch() -> NDArray[np.bool_]:
        x = body.draw()
        return radii <= (body.size * lengths(x) / body.norm(body.project(x)))[:, None]

    return batch


def learning(body: Body) -> Batch:
    """Only the test is timed."""
    median, x = chi(body.dim).median(), body.draw()
    normal = np.where(body.inside(x), 1, -1).astype(np.float32) @ x

    def batch() -> NDArray[np.bool_]:
        x = body.draw()
        inside = body.inside(x)
        return np.stack([inside, inside == (lengths(x) <= median), inside == (x @ normal >= 0)], axis=1)

    return batch


def arcs(body: Body, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Returns the share of each half curve that is outside the slabs, and the number of its parts."""
    plane, facet = np.nonzero(u * u + v * v > body.size**2)
    a, b = u[plane, facet], v[plane, facet]
    half = np.arccos(np.minimum(1, body.size / np.hypot(a, b))) / np.pi
    start = (np.arctan2(b, a) / np.pi - half) % 1
    end = start + 2 * half
    # An arc that passes the period's end comes again before its start. Each plane has its own stretch of the line.
    wraps = end > 1
    plane = np.concatenate([plane, plane[wraps]])
    start, end = np.concatenate([start, start[wraps] - 1]), np.concatenate([end, end[wraps] - 1])
    order = np.argsort(start + 4.0 * plane)
    plane, start, end = plane[order], start[order], end[order]
    reached = np.concatenate([[-1], np.maximum.accumulate(end + 4.0 * plane)[:-1]]) - 4.0 * plane
    fresh = np.clip(end, 0, 1) - np.clip(np.maximum(start, reached), 0, 1)
    return np.bincount(plane, np.maximum(fresh, 0), len(u)), np.bincount(plane, (start > reached) & (start >= 0), len(u))


def area(body: Body) -> Batch:
    def by_curves() -> Floats:
        _, parts = arcs(body, body.project(body.draw()), body.project(body.draw()))
        return (2 * parts / math.sqrt(2 * math.pi))[:, None]

    def by_rays() -> Floats:
        x, n = body.draw(), body.dim
        r = (body.size * lengths(x) / body.norm(x)).astype(np.float64)
        log_density = (n - 1) * np.log(r) - r * r / 2 - (n / 2 - 1) * math.log(2) - math.lgamma(n / 2)
        return (np.exp(log_density) * r * math.sqrt(n) / body.size)[:, None]

    return by_rays if body.kind == "l1" else by_curves


def planes(body: Body) -> Batch:
    def batch() -> Floats:
        x, z = body.draw(), body.draw()
        x *= (math.sqrt(body.dim) / lengths(x))[:, None]
        z -= (np.einsum("ij,ij->i", x, z) / body.dim)[:, None] * x
        z *= (math.sqrt(body.dim) / lengths(z))[:, None]
        density = 1 - arcs(body, body.project(x), body.project(z))[0]
        return ((density >= WITHIN[0]) & (density <= WITHIN[1]))[:, None]

    return batch


def sections(body: Body) -> Batch:
    def batch() -> NDArray[np.bool_]:
        points = normals(POINTS, SUBSPACE)
        points *= (math.sqrt(body.dim) / lengths(points))[:, None]
        bases = np.linalg.qr(normals(16, body.dim, SUBSPACE)).Q.transpose(0, 2, 1)
        maps = body.project(bases.reshape(-1, body.dim)).reshape(16, SUBSPACE, -1)
        density = np.array([np.mean(body.norm(m.T @ points.T, axis=0) <= body.size) for m in maps])
        return ((density >= WITHIN[0]) & (density <= WITHIN[1]))[:, None]

    return batch


def hermite(body: Body, budget: float) -> dict[str, float]:
    """Pools the sums of levels 0 and 2. The variance is that of an endless run, when their noise no longer counts."""
    moments = [np.zeros((body.dim, body.dim), np.float32, order="F") for _ in range(2)]
    signs, batches, start = [0, 0], 0, time.perf_counter()
    while time.perf_counter() - start < budget:
        for half in range(2):
            x = body.draw()
            inside = body.inside(x)
            ssyrk(1, x[inside].T, beta=1, c=moments[half], overwrite_c=True)
            ssyrk(-1, x[~inside].T, beta=1, c=moments[half], overwrite_c=True)
            signs[half] += 2 * int(inside.sum()) - len(x)
        batches += 1
    seconds, count = time.perf_counter() - start, batches * body.rows
    first, second = ((m + np.triu(m, 1).T - s * np.eye(body.dim)) / count for m, s in zip(moments, signs, strict=True))
    weights = [signs[0] * signs[1] / count**2, float(np.sum(first * second)) / 2]
    return {"samples": 2 * count, "seconds": seconds, "variance": max(4 * w * (1 - w) for w in weights)}


def main() -> dict[str, float]:
    budget, estimator, kind, dim, size = float(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]), float(sys.argv[5])
    facets = None
    if kind == "slabs":
        facets = normals(dim, int(sys.argv[6]))
        facets /= lengths(facets.T)
    body = Body(kind, dim, size, facets)
    if estimator == "hermite":
        return hermite(body, budget)
    batch = {f.__name__: f for f in [shells, learning, area, planes, sections]}[estimator](body)
    found, start = [], time.perf_counter()
    while time.perf_counter() - start < budget:
        found.append(batch())
    seconds, values = time.perf_counter() - start, np.concatenate(found).astype(np.float64)
    return {"samples": len(values), "seconds": seconds, "mean": values[:, 0].mean(), "variance": values.var(axis=0).max()}


print(json.dumps(main()))
