"""Time one gradient beside JAX's jitted one, and check that they agree."""

import sys
import time
from statistics import median
from typing import Any

import jax
import numpy as np

from common import BIKE_FEATURES, BIKE_ROWS, Floats, Problem, generate, heading, row
from network import log_posterior

SHAPES = [
    (BIKE_ROWS, BIKE_FEATURES, (16, 16)),
    (30_730, 9, (16, 16)),
    (1_052, 5, (16, 16)),
    (BIKE_ROWS, BIKE_FEATURES, (16, 16, 16, 16)),
    (BIKE_ROWS, BIKE_FEATURES, (64, 64)),
]
ROUNDS, SECONDS = 5, 0.3
# Both sides work in float32, and a row at a ReLU's kink can round to either side of it.
TOLERANCE = 1e-4


class Peer:
    """JAX's compiled value and gradient in one layout."""

    def __init__(self, problem: Problem, position: Floats, *, transposed: bool) -> None:
        """Compile, so that no timing includes it."""
        self.transposed = transposed
        self.layers = jax.device_put([(w.T if transposed else w, b) for w, b in problem.unpack(position)])
        self.call = jax.jit(jax.value_and_grad(log_posterior(problem, transposed=transposed)))
        self.value, self.slopes = self.call(self.layers)

    def milliseconds(self) -> float:
        """Return the median time of a call."""
        times, end = [], time.perf_counter() + SECONDS
        while (start := time.perf_counter()) < end:
            jax.block_until_ready(self.call(self.layers))
            times.append(time.perf_counter() - start)
        return 1e3 * median(times)

    def errors(self, ours: dict[str, Any]) -> tuple[float, float]:
        """Return the relative differences from our value and gradient."""
        flat = np.concatenate([np.append(w if self.transposed else w.T, b) for w, b in self.slopes])
        gradient = np.linalg.norm(flat - np.array(ours["gradient"])) / np.linalg.norm(flat)
        return abs(ours["value"] / float(self.value) - 1), float(gradient)


def compare(rows: int, features: int, hidden: tuple[int, ...]) -> bool:
    """Print one shape's row, and return whether both layouts agree with us."""
    problem = Problem(*generate(rows, features), hidden)
    position = problem.start()
    peers = [Peer(problem, position, transposed=transposed) for transposed in (False, True)]
    samples = []
    for _ in range(ROUNDS):
        ours = problem.ours("gradient", position=position, seconds=SECONDS)
        timing = ours["timing"]
        samples.append([timing["ms_per_gradient"], timing["share_of_peak"], *(p.milliseconds() for p in peers)])
    ms, share, usual, last = np.median(samples, axis=0)
    errors = np.max([peer.errors(ours) for peer in peers], axis=0)
    row(
        f"{rows:,} x {features}, {','.join(map(str, hidden))}",
        f"{ms:.4g} ({timing['kernel']})",
        f"{share:.0%}",
        *(f"{peer:.4g} ({peer / ms:.2f}x)" for peer in (usual, last)),
        *(f"{error:.0e}" for error in errors),
    )
    return bool(np.all(errors < TOLERANCE))


def main() -> None:
    """Compare every shape."""
    heading(
        f"One gradient on one core, in ms, beside JAX {jax.__version__}",
        *("Rows x features, hidden", "warmchain", "Of peak", "JAX", "JAX, rows last"),
        *("Value differs by", "Gradient differs by"),
    )
    agreed = [compare(*shape) for shape in SHAPES]
    if not all(agreed):
        sys.exit(f"a value or gradient differs from JAX's by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
