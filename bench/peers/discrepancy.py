"""Rotational sweeps for the best halfspace of random red and blue points, in batches.

    discrepancy.py SECONDS POINTS DIM SCORE

DIM is 2 or 3. One sample is one sweep. SCORE is red_minus_blue, fraction_difference or kulldorff; or it is permutations,
which sorts once for many labellings and counts a sweep for each.
It assumes general position, so unlike Mehler it does nothing about ties or rounding.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

LABELLINGS = 999


def turn(points: Floats, pivots: Indices) -> tuple[Indices, NDArray[np.bool_]]:
    """Returns the order in which each sweep meets the points, and whether they start inside."""
    first = points[pivots[:, 0]]
    if points.shape[1] == 2:
        u, v = points[:, 0] - first[:, :1], points[:, 1] - first[:, 1:]
    else:
        axis = points[pivots[:, 1]] - first
        across = np.cross(axis, np.float32([0.3, 0.5, 0.8]))
        u, v = (b @ points.T - (b * first).sum(axis=1, keepdims=True) for b in (across, np.cross(axis, across)))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.argsort(-u / v, axis=1), v > 0


def weight_inside(weights: Floats, order: Indices, above: NDArray[np.bool_]) -> Floats:
    changes = np.take_along_axis(np.where(above, -weights, weights), order, axis=1)
    return np.cumsum(changes, axis=1) + (above @ weights)[:, None]


def best_difference(weights: Floats, order: Indices, above: NDArray[np.bool_]) -> float:
    inside = weight_inside(weights, order, above)
    return max(inside.max(), weights.sum() - inside.min())


def best_kulldorff(red: Floats, order: Indices, above: NDArray[np.bool_]) -> float:
    """The formula is the same for a halfspace and its complement, one of which has an excess."""
    cases, total = weight_inside(red, order, above), red.sum()
    expected = weight_inside(np.full_like(red, red.mean()), order, above)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nanmax(cases * np.log(cases / expected) + (total - cases) * np.log((total - cases) / (total - expected)))


def best_of_each(signs: NDArray[np.int8], order: Indices, above: NDArray[np.bool_]) -> NDArray[np.int16]:
    """The signs have a column for each labelling, and there is one sweep."""
    changes = signs[order[0]] * np.where(above[0, order[0]], np.int8(-1), np.int8(1))[:, None]
    inside, total = np.cumsum(changes, axis=0, dtype=np.int16), signs[:, 0].sum(dtype=np.int16)
    start = (total - inside[-1]) // 2
    return np.maximum(start + inside.max(axis=0), total - start - inside.min(axis=0))


def main() -> None:
    seconds, count, dim, score = float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
    random = np.random.default_rng(1)
    points, red = random.standard_normal((count, dim), dtype=np.float32), random.choice(np.float32([0, 1]), count)
    batch, best, weights = max(1, 100_000 // count), best_difference, 2 * red - 1
    if score == "fraction_difference":
        weights = red / red.sum() - (1 - red) / (1 - red).sum()
    elif score == "kulldorff":
        best, weights = best_kulldorff, red
    elif score == "permutations":
        batch, best, weights = 1, best_of_each, random.permuted(np.tile(weights.astype(np.int8)[:, None], LABELLINGS), axis=0)
    sweeps, started = 0, time.perf_counter()
    while time.perf_counter() - started < seconds:
        best(weights, *turn(points, random.integers(count, size=(batch, dim - 1))))
        sweeps += batch * weights[0].size
    print(json.dumps({"samples": sweeps, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main()
