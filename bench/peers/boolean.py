"""Plain Monte Carlo on the Boolean cube, batched in NumPy.

    boolean.py SECONDS stability FUNCTION DIM SIZE RHO...
    boolean.py SECONDS influence FUNCTION DIM SIZE

FUNCTION is majority, weighted (weights 1 + i mod SIZE), tribes (of width SIZE) or dnf (the terms of dnf_terms).
Points are Boolean arrays with a row for each variable, unpacked from raw random bits. Noise takes 16 random bits,
which all values of rho share. The influence is that of every variable, and the variance is that of their total.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.bool_]

rng = np.random.SFC64(1)


@dataclass
class Function:
    values: Callable[[Bits], Bits]
    pivots: Callable[[Bits], Bits]


def points(dim: int, batch: int) -> Bits:
    return np.unpackbits(rng.random_raw(dim * batch // 64).view(np.uint8)).view(np.bool_).reshape(dim, batch)


def count(bits: Bits, axis: int) -> NDArray[np.unsignedinteger]:
    return bits.view(np.uint8).sum(axis=axis, dtype=np.min_scalar_type(bits.shape[axis]))


def majority(dim: int) -> Function:
    def pivots(x: Bits) -> Bits:
        ones = count(x, 0)
        value = ones > dim // 2
        return (x == value) & (ones - value == dim // 2)

    return Function(lambda x: count(x, 0) > dim // 2, pivots)


def weighted(dim: int, size: int) -> Function:
    weights = (1 + np.arange(dim) % size).astype(np.float32)
    quota = weights.sum() / 2

    def margin(x: Bits) -> NDArray[np.float32]:
        return weights @ x.astype(np.float32) - quota

    def pivots(x: Bits) -> Bits:
        m = margin(x)
        return (x == (m >= 0)) & (np.abs(m + 0.25) < weights[:, None])

    return Function(lambda x: margin(x) >= 0, pivots)


def tribes(width: int) -> Function:
    def pivots(x: Bits) -> Bits:
        grouped = x.reshape(-1, width, x.shape[1])
        ones = count(grouped, 1)
        full = count(ones == width, 0)
        rising, falling = (ones == width - 1) & (full == 0), (ones == width) & (full == 1)
        return ((rising[:, None] & ~grouped) | falling[:, None]).reshape(x.shape)

    return Function(lambda x: x.reshape(-1, width, x.shape[1]).all(axis=1).any(axis=0), pivots)


def dnf_terms(dim: int, width: int) -> NDArray[np.int64]:
    """Overlapping terms, true about half of the time. boolean_test.go has the same."""
    term, place = np.ogrid[: 7 * 2**width // 10, :width]
    return (term * 37 + place * (1 + term % 29)) % dim


def dnf(dim: int, width: int) -> Function:
    terms = dnf_terms(dim, width)
    has = np.zeros((dim, len(terms)), np.float32)
    has[terms, np.arange(len(terms))[:, None]] = 1

    def pivots(x: Bits) -> Bits:
        ones = count(x[terms], 1)
        holds = ones == width
        full = count(holds, 0)
        # At a false point a variable must complete a term, and at a true one it must be in every term that holds.
        uses = has @ (holds | (ones == width - 1) & (full == 0)).astype(np.float32)
        return (uses >= np.maximum(full, 1)) & (x == (full > 0))

    return Function(lambda x: x[terms].all(axis=1).any(axis=0), pivots)


def main() -> None:
    budget, estimator, kind, dim, size = float(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]), int(sys.argv[5])
    cuts = [np.uint16(round((1 - float(rho)) * 2**15)) for rho in sys.argv[6:]]
    f = {"majority": lambda: majority(dim), "weighted": lambda: weighted(dim, size), "tribes": lambda: tribes(size), "dnf": lambda: dnf(dim, size)}[kind]()
    batch = max(256, 2**19 // dim // 64 * 64)

    samples, sums, squares, influences = 0, np.zeros(max(1, len(cuts))), 0.0, np.zeros(dim)
    start = time.perf_counter()
    while (seconds := time.perf_counter() - start) < budget:
        x = points(dim, batch)
        if estimator == "stability":
            value, uniform = f.values(x), rng.random_raw(dim * batch // 4).view(np.uint16).reshape(dim, batch)
            sums += [batch - 2 * np.count_nonzero(value != f.values(x ^ (uniform < cut))) for cut in cuts]
        else:
            pivots = f.pivots(x)
            influences += count(pivots, 1)
            total = count(pivots, 0).astype(np.float64)
            sums, squares = sums + total.sum(), squares + total @ total
        samples += batch
    means = sums / samples
    variance = (1 - means**2).max() if cuts else squares / samples - means[0] ** 2
    print(json.dumps({"samples": samples, "seconds": seconds, "variance": variance, "means": means.tolist()}))


if __name__ == "__main__":
    main()
