"""A star in the plane: the points with r ≤ 1.2·(1 + depth·cos 5θ)."""

import json
import math
import sys
from array import array


def inside(x: float, y: float, depth: float) -> bool:
    return math.hypot(x, y) <= 1.2 * (1 + depth * math.cos(5 * math.atan2(y, x)))


def main() -> None:
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        points = array("f", sys.stdin.buffer.read(request["bytes"]))
        labels = [inside(x, y, request["parameters"]["depth"]) for x, y in zip(points[0::2], points[1::2])]
        print(json.dumps({"id": request["id"], "labels": labels}), flush=True)


if __name__ == "__main__":
    main()
