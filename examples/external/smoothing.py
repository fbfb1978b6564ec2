"""A small classifier under Gaussian noise. A trial tells which of its classes a noisy copy of one input gets."""

import json
import random
import sys

CLASSES = ["cat", "dog", "bird"]
INPUT = [1.0, 0.2, -0.3, 0.5]
HIDDEN = [[1.0, -0.5, 0.2, 0.4], [-0.6, 1.0, 0.3, 0.1], [0.1, -0.4, 1.0, -0.7], [0.5, 0.5, -0.5, 0.5]]
OUTPUT = [[1.0, -0.5, -0.3, 0.4], [-0.4, 1.0, 0.1, 0.5], [0.1, -0.2, 1.0, -0.3]]


def times(matrix: list[list[float]], vector: list[float]) -> list[float]:
    return [sum(a * x for a, x in zip(row, vector)) for row in matrix]


def classify(x: list[float]) -> str:
    scores = times(OUTPUT, [max(0.0, h) for h in times(HIDDEN, x)])
    return CLASSES[scores.index(max(scores))]


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        source, sigma = random.Random(request["seed"]), request["parameters"]["sigma"]
        votes = [classify([source.gauss(x, sigma) for x in INPUT]) for _ in range(request["count"])]
        values = {name: [vote == name for vote in votes] for name in CLASSES}
        print(json.dumps({"id": request["id"], "values": values}), flush=True)


if __name__ == "__main__":
    main()
