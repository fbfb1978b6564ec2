"""Plain Monte Carlo on the Boolean cube, batched in NumPy.

    boolean.py SECONDS FUNCTION DIM SIZE stability RHO...
    boolean.py SECONDS FUNCTION DIM SIZE influence
    boolean.py SECONDS FUNCTION DIM SIZE fourier MAX_LEVEL
    boolean.py SECONDS FUNCTION DIM SIZE slices ONES...
    boolean.py SECONDS FUNCTION DIM SIZE regression EXAMPLES KEEP DEGREE EPSILON
    boolean.py SECONDS FUNCTION DIM SIZE greedy_junta EXAMPLES KEEP

FUNCTION is majority or parity (of the first SIZE variables), weighted (weights 1 + i mod SIZE),
tribes (of width SIZE), dnf (the terms of dnf_terms), junta (a random table) or tree (random, of depth SIZE).
Points are Boolean arrays with a row for each variable, unpacked from raw random bits.
"""

import itertools
import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Bits = NDArray[np.bool_]

rng = np.random.SFC64(1)
generator = np.random.Generator(rng)


@dataclass
class Function:
    values: Callable[[Bits], Bits]
    pivots: Callable[[Bits], Bits]


def points(dim: int, batch: int) -> Bits:
    return np.unpackbits(rng.random_raw(dim * batch // 64).view(np.uint8)).view(np.bool_).reshape(dim, batch)


def count(bits: Bits, axis: int) -> NDArray[np.unsignedinteger]:
    return bits.view(np.uint8).sum(axis=axis, dtype=np.min_scalar_type(bits.shape[axis]))


def majority(_dim: int, voters: int) -> Function:
    def pivots(x: Bits) -> Bits:
        ones = count(x[:voters], 0)
        value = ones > voters // 2
        return (x[:voters] == value) & (ones - value == voters // 2)

    return Function(lambda x: count(x[:voters], 0) > voters // 2, pivots)


def weighted(dim: int, size: int) -> Function:
    weights = (1 + np.arange(dim) % size).astype(np.float32)
    quota = weights.sum() / 2

    def margin(x: Bits) -> NDArray[np.float32]:
        return weights @ x.astype(np.float32) - quota

    def pivots(x: Bits) -> Bits:
        m = margin(x)
        return (x == (m >= 0)) & (np.abs(m + 0.25) < weights[:, None])

    return Function(lambda x: margin(x) >= 0, pivots)


def tribes(_dim: int, width: int) -> Function:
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


def parity(_dim: int, size: int) -> Function:
    return Function(lambda x: np.logical_xor.reduce(x[:size]), lambda x: np.ones_like(x[:size]))


def numbers(x: Bits) -> NDArray[np.int32]:
    return (2 ** np.arange(len(x), dtype=np.float32) @ x.astype(np.float32)).astype(np.int32)


def junta(dim: int, _size: int) -> Function:
    table, flips = generator.random(2**dim) < 0.5, 2 ** np.arange(dim, dtype=np.int32)[:, None]

    def pivots(x: Bits) -> Bits:
        point = numbers(x)
        return table.take(point ^ flips) != table.take(point)

    return Function(lambda x: table.take(numbers(x)), pivots)


def tree(dim: int, depth: int) -> Function:
    """Node k has the children 2k and 2k + 1. Each level has variables of its own, so no path asks twice."""
    levels = np.log2(np.arange(2**depth).clip(1)).astype(np.int32)
    asks = levels + depth * generator.integers(dim // depth, size=2**depth, dtype=np.int32)
    leaves = np.repeat(generator.random(2**depth) < 0.5, 2) ^ np.tile([False, True], 2**depth)

    def descend(x: Bits, node: NDArray[np.int32], steps: int) -> Bits:
        columns = np.arange(x.shape[1], dtype=np.int32)
        for _ in range(steps):
            node = 2 * node + x.take(asks.take(node) * x.shape[1] + columns)
        return leaves.take(node)

    def values(x: Bits) -> Bits:
        return descend(x, np.ones(x.shape[1], np.int32), depth)

    def pivots(x: Bits) -> Bits:
        value, node, marks = values(x), np.ones(x.shape[1], np.int32), np.zeros_like(x)
        for left in reversed(range(depth)):
            places = asks.take(node) * x.shape[1] + np.arange(x.shape[1], dtype=np.int32)
            node = 2 * node + x.take(places)
            marks.put(places, descend(x, node ^ 1, left) != value)
        return marks

    return Function(values, pivots)


class Run:
    """Yields the size of a batch until the time is up. Each estimator returns the largest variance of one sample."""

    def __init__(self, budget: float, f: Function, dim: int) -> None:
        self.budget, self.f, self.dim, self.samples, self.seconds = budget, f, dim, 0, 0.0

    def batches(self, size: int = 0) -> Iterator[int]:
        size, start = size or max(256, 2**19 // max(16, self.dim) // 64 * 64), time.perf_counter()
        while self.seconds < self.budget:
            yield size
            self.samples, self.seconds = self.samples + size, time.perf_counter() - start

    def spread(self, hits: NDArray[np.float64] | int) -> float:
        shares = np.divide(hits, self.samples)
        return float(np.max(shares * (1 - shares)))

    def stability(self, *rhos: float) -> float:
        """Noise takes 16 random bits, which all values of rho share."""
        cuts, differ = [np.uint16(round((1 - rho) * 2**15)) for rho in rhos], np.zeros(len(rhos))
        for batch in self.batches():
            x = points(self.dim, batch)
            value, uniform = self.f.values(x), rng.random_raw(x.size // 4).view(np.uint16).reshape(x.shape)
            differ += [np.count_nonzero(value != self.f.values(x ^ (uniform < cut))) for cut in cuts]
        return 4 * self.spread(differ)

    def influence(self) -> float:
        """Counts the pivots of every variable. The variance is that of their total."""
        influences, squares = np.zeros(self.dim), 0.0
        for batch in self.batches():
            pivots = self.f.pivots(points(self.dim, batch))
            influences[: len(pivots)] += count(pivots, 1)
            total = count(pivots, 0).astype(np.float64)
            squares += total @ total
        return float(squares / self.samples - (influences.sum() / self.samples) ** 2)

    def fourier(self, top: int) -> float:
        """Pools the sums of all coefficients: by a histogram and one transform, or up to level 2 by matrix products."""
        if self.dim <= 20:
            sums = np.zeros(2**self.dim)
            for batch in self.batches(max(2**15, len(sums))):
                x = points(self.dim, batch)
                sums += np.bincount(numbers(x), signs(self.f.values(x)), len(sums))
            for i in range(self.dim):
                sums = (np.array([[1.0, 1], [1, -1]]) @ sums.reshape(-1, 2, 2**i)).ravel()
            squares = np.bincount(np.bitwise_count(np.arange(len(sums))), sums**2)[: top + 1]
        else:
            mean, singles, pairs = 0.0, np.zeros(self.dim), np.zeros((self.dim, self.dim) if top == 2 else (0, 0))
            for batch in self.batches():
                x = points(self.dim, batch)
                value, rows = signs(self.f.values(x)), signs(x)
                mean, singles = mean + value.sum(), singles + rows @ value
                if top == 2:
                    pairs += (rows * value) @ rows.T
            squares = np.array([mean**2, singles @ singles, (np.triu(pairs, 1) ** 2).sum()][: top + 1])
        sizes = np.array([float(math.comb(self.dim, level)) for level in range(top + 1)])
        weights = ((squares / self.samples - sizes) / self.samples).clip(0, 1)
        return float((4 * weights * (1 - weights) + 2 * sizes / self.samples).max())

    def slices(self, *ones: int) -> float:
        """A point of a slice has its ones at the least of its random keys, which all the slices share."""
        trues = np.zeros(len(ones))
        for batch in self.batches():
            keys = rng.random_raw(self.dim * batch // 2).view(np.uint32).reshape(batch, self.dim)
            ordered = np.sort(keys)
            trues += [np.count_nonzero(self.f.values(np.ascontiguousarray((keys < ordered[:, k, None]).T))) for k in ones]
        return self.spread(trues)

    def trials(self, learn: Callable[[Bits, Bits], Callable[[Bits], Bits]], examples: int, epsilon: float) -> float:
        successes = 0
        for _ in self.batches(1):
            x, test = points(self.dim, -(-examples // 64) * 64)[:, :examples], points(self.dim, 8192)
            successes += int(np.mean(learn(x, self.f.values(x))(test) != self.f.values(test)) <= epsilon)
        return self.spread(successes)

    def regression(self, examples: int, keep: int, degree: int, epsilon: float) -> float:
        """Solves the normal equations, so it needs more examples than monomials."""
        sets = [np.array(list(itertools.combinations(range(keep), k))).T for k in range(1, degree + 1)]

        def monomials(x: Bits) -> NDArray[np.float32]:
            return signs(np.vstack([np.ones_like(x[:1]), *(np.logical_xor.reduce(x[s]) for s in sets)]))

        def learn(x: Bits, labels: Bits) -> Callable[[Bits], Bits]:
            kept = most_correlated(x, labels, keep)
            a = monomials(x[kept])
            coefficients = scipy.linalg.cho_solve(scipy.linalg.cho_factor(a @ a.T, check_finite=False), a @ signs(labels))
            return lambda test: coefficients @ monomials(test[kept]) >= 0

        return self.trials(learn, examples, epsilon)

    def greedy_junta(self, examples: int, keep: int) -> float:
        """Takes the most correlated variables all at once, which is less work than Mehler's junta learner does."""

        def learn(x: Bits, labels: Bits) -> Callable[[Bits], Bits]:
            kept = most_correlated(x, labels, keep)
            table = np.bincount(numbers(x[kept]), signs(labels), 2**keep) >= 0
            return lambda test: table.take(numbers(test[kept]))

        return self.trials(learn, examples, 0)


def signs(bits: Bits) -> NDArray[np.float32]:
    return (2 * bits.view(np.int8) - 1).astype(np.float32)


def most_correlated(x: Bits, labels: Bits, keep: int) -> NDArray[np.intp]:
    y = signs(labels)
    return np.argsort(-np.abs(x.astype(np.float32) @ (y - y.mean())))[:keep]


def main() -> None:
    budget, kind, dim, size, estimator, *arguments = sys.argv[1:]
    kinds: list[Callable[[int, int], Function]] = [majority, weighted, tribes, dnf, parity, junta, tree]
    run = Run(float(budget), {k.__name__: k for k in kinds}[kind](int(dim), int(size)), int(dim))
    variance = getattr(run, estimator)(*map(json.loads, arguments))
    print(json.dumps({"samples": run.samples, "seconds": run.seconds, "variance": variance}))


if __name__ == "__main__":
    main()
