"""Rotational sweeps for the best halfspace of random red and blue points, in batches.

Usage: discrepancy.py SECONDS POINTS DIM, where DIM is 2 or 3. One sample is one sweep.
It assumes general position, so unlike Mehler it does nothing about ties or rounding.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray


def best_of_sweeps(points: NDArray[np.float32], signs: NDArray[np.int32], pivots: NDArray[np.int64]) -> int:
    first = points[pivots[:, 0]]
    if points.shape[1] == 2:
        u, v = points[:, 0] - first[:, :1], points[:, 1] - first[:, 1:]
    else:
        axis = points[pivots[:, 1]] - first
        across = np.cross(axis, np.float32([0.3, 0.5, 0.8]))
        u, v = (b @ points.T - (b * first).sum(axis=1, keepdims=True) for b in (across, np.cross(axis, across)))
    # The pivots themselves are at the origin, and can be put on either side.
    rows = np.arange(len(pivots))[:, None]
    others = np.tile(signs, (len(pivots), 1))
    others[rows, pivots] = 0
    above = v > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        order = np.argsort(-u / v, axis=1)
    changes = np.take_along_axis(np.where(above, -others, others), order, axis=1)
    inside = np.cumsum(changes, axis=1, dtype=np.int32) + (others * above).sum(axis=1, keepdims=True, dtype=np.int32)
    either_side = np.maximum(inside.max(axis=1), others.sum(axis=1) - inside.min(axis=1))
    return int((either_side + np.maximum(signs[pivots], 0).sum(axis=1)).max())


def main() -> None:
    seconds, count, dim = float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    random = np.random.default_rng(1)
    points = random.standard_normal((count, dim), dtype=np.float32)
    signs = random.choice(np.int32([-1, 1]), count)
    batch, sweeps, started = max(1, 100_000 // count), 0, time.perf_counter()
    while time.perf_counter() - started < seconds:
        best_of_sweeps(points, signs, random.integers(count, size=(batch, dim - 1)))
        sweeps += batch
    print(json.dumps({"samples": sweeps, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main()
