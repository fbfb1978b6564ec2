"""An attack on continuous LWE: the sum of sin(2πy′/T)·x leans toward the secret."""

import json
import math
import sys
from array import array
from statistics import NormalDist


def chi_square_quantile(probability: float, dof: int) -> float:
    """Wilson and Hilferty's approximation."""
    spread = 2 / (9 * dof)
    return dof * (1 - spread + NormalDist().inv_cdf(probability) * math.sqrt(spread)) ** 3


def lean(rows: "array[float]", dim: int, period: float) -> list[float]:
    """For a uniform instance, the result is a standard Gaussian vector."""
    weights = [math.sin(2 * math.pi * y / period) for y in rows[dim :: dim + 1]]
    length = math.hypot(*weights)
    return [sum(w * x for w, x in zip(weights, rows[i :: dim + 1])) / length for i in range(dim)]


def main() -> None:
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        rows = array("f", sys.stdin.buffer.read(request["bytes"]))
        direction = lean(rows, request["dim"], request["period"])
        square = sum(x * x for x in direction)
        planted = square > chi_square_quantile(1 - request["significance"], request["dim"])
        reply = {"id": request["id"], "planted": planted, "direction": direction, "values": {"square": square}}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
