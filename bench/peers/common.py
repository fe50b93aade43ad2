"""What the comparisons share: generated rows, calls into warmchain, and Markdown tables."""

import json
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

BIKE_ROWS, BIKE_FEATURES = 11_379, 12


def generate(rows: int, features: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Return normal inputs and a nonlinear target whose noise depends on them."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, features))
    first, last = x[:, 0], x[:, -1]
    waves = np.sin(2 * x + np.arange(features)) @ (1 / np.arange(1, features + 1))
    y = waves + 0.3 * first * last + (0.2 + 0.1 * np.tanh(last)) * rng.normal(size=rows)
    return x.astype(np.float32), y.astype(np.float32)


def probe(operation: str, **request: object) -> dict[str, Any]:
    """Run one operation of bench/peers/probe, which bench/run.sh puts on PATH."""
    text = json.dumps(request, default=lambda array: array.ravel().tolist())
    done = subprocess.run(["probe", operation], input=text, stdout=subprocess.PIPE, text=True, check=True)
    reply: dict[str, Any] = json.loads(done.stdout)
    return reply


@dataclass(frozen=True)
class Problem:
    """A network with mean and scale heads, and its rows."""

    x: Floats
    y: Floats
    hidden: tuple[int, ...]
    activation: str = "relu"
    prior_sd: float = 1.0

    def shapes(self) -> list[tuple[int, int]]:
        """Return each layer's inputs and outputs."""
        return list(pairwise((self.x.shape[1], *self.hidden, 2)))

    def start(self) -> Floats:
        """Return small random parameters, in warmchain's order."""
        rng = np.random.default_rng(1)
        layers = [rng.normal(size=(n + 1) * m) * 0.7 / np.sqrt(n) for n, m in self.shapes()]
        return np.concatenate(layers).astype(np.float32)

    def unpack(self, position: Floats) -> list[tuple[Floats, Floats]]:
        """Cut warmchain's flat vector into each layer's inputs-by-outputs matrix and biases."""
        layers = []
        for n, m in self.shapes():
            weights, biases, position = np.split(position, [n * m, (n + 1) * m])
            layers.append((weights.reshape(m, n).T, biases))
        return layers

    def ours(self, operation: str, **request: object) -> dict[str, Any]:
        """Run one operation of bench/peers/probe on this problem."""
        spec = {
            "inputs": self.x.shape[1],
            "hidden": self.hidden,
            "activation": self.activation,
            "likelihood": "gaussian",
            "prior_sd": self.prior_sd,
        }
        return probe(operation, spec=spec, x=self.x, y=self.y, **request)


def heading(title: str, *columns: str) -> None:
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |")
