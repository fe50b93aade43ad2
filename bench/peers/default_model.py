"""Time the gradient of the model that fit chooses beside JAX's, and check that they agree."""

import sys
import time
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln
from jax.scipy.stats import norm
from scipy.special import ndtr

from common import BIKE_FEATURES, BIKE_ROWS, Floats, generate, heading, probe, row
from network import scale

ROUNDS, SECONDS, TOLERANCE = 5, 0.3, 1e-4


def shapes(spec: dict[str, Any], features: int) -> list[tuple[int, ...]]:
    """Return the shapes of the parameters, in warmchain's order: the layers, then each curve's steps and loadings."""
    layers = [shape for n, m in pairwise((features, *spec["hidden"], 2)) for shape in ((m, n), (m,))]
    rank, units = spec["curve_rank"], spec["hidden"][0]
    return layers + [shape for knots in spec["curves"] for shape in ((knots - 1, rank), (rank, units))]


def learned_scale(groups: jax.Array, prior: dict[str, float], fan_in: int) -> jax.Array:
    """Return the log prior of each row of weights, whose variance is inverse-gamma and integrated out."""
    a, b, n = prior["a"], prior["b"] / fan_in, groups.shape[1]
    constant = gammaln(a + n / 2) - gammaln(a) + a * jnp.log(b) - n / 2 * jnp.log(2 * jnp.pi)
    return jnp.sum(constant - (a + n / 2) * jnp.log(b + jnp.sum(groups**2, axis=1) / 2))


def log_posterior(spec: dict[str, Any], x: Floats, positions: Floats, y: Floats) -> Callable[[list[Any]], jax.Array]:
    """Write the curves as a product with fixed ramps, which JAX runs faster than a lookup."""
    features, segments, scales = x.shape[1], spec["curves"][0] - 1, spec["scales"]
    passed = np.clip(positions[:, :, None] - np.arange(segments), 0, 1)
    ramps = np.where(np.arange(segments) < segments // 2, 1 - passed, passed).reshape(len(x), -1)
    ramps *= 2 / np.sqrt(spec["curve_rank"] * segments)
    dense = 2 * (len(spec["hidden"]) + 1)

    def density(parameters: list[Any]) -> jax.Array:
        weights, biases = parameters[:dense:2], parameters[1:dense:2]
        steps, loadings = jnp.stack(parameters[dense::2]), jnp.stack(parameters[dense + 1 :: 2])
        z = x @ weights[0].T + biases[0] + ramps @ (steps @ loadings).reshape(features * segments, -1)
        for w, b in zip(weights[1:], biases[1:], strict=True):
            step = jnp.clip((z + 3) / 6, 0, 1)
            z = (z * step**2 * (3 - 2 * step)) @ w.T + b
        prior = norm.logpdf(steps).sum() + norm.logpdf(jnp.concatenate(biases), 0, spec["prior_sd"]).sum()
        prior += learned_scale(weights[0].T, scales["input"], features)
        prior += learned_scale(loadings.reshape(features, -1), scales["curve"], features)
        prior += sum(learned_scale(w.reshape(1, -1), scales["hidden"], w.shape[1]) for w in weights[1:-1])
        for output, kind in enumerate(("location", "shape")):
            prior += learned_scale(weights[-1][output : output + 1], scales[kind], weights[-1].shape[1])
        return norm.logpdf(y, z[:, 0], scale(z[:, 1])).sum() + prior

    return density


def milliseconds(call: Callable[[], object]) -> float:
    """Return the median time of a call."""
    times, end = [], time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end:
        jax.block_until_ready(call())
        times.append(time.perf_counter() - start)
    return 1e3 * median(times)


def compare(rows: int, features: int) -> bool:
    """Print one shape's row, and return whether JAX agrees with us."""
    spec = probe("default", rows=rows, features=features)["spec"]
    x, y = generate(rows, features)
    positions = (ndtr(x) * (spec["curves"][0] - 1)).astype(np.float32)
    rng = np.random.default_rng(1)
    parameters = [(0.2 * rng.normal(size=shape)).astype(np.float32) for shape in shapes(spec, features)]
    flat = np.concatenate([part.ravel() for part in parameters])
    compiled, held = jax.jit(jax.value_and_grad(log_posterior(spec, x, positions, y))), jax.device_put(parameters)
    value, slopes = compiled(held)
    samples = []
    for _ in range(ROUNDS):
        ours = probe("gradient", spec=spec, x=np.hstack([x, positions]), y=y, position=flat, seconds=SECONDS)
        timing = ours["timing"]
        samples.append([timing["ms_per_gradient"], timing["share_of_peak"], milliseconds(lambda: compiled(held))])
    ms, share, peer = np.median(samples, axis=0)
    gradient = np.concatenate([part.ravel() for part in slopes])
    error = max(abs(ours["value"] / value - 1), np.linalg.norm(gradient - ours["gradient"]) / np.linalg.norm(gradient))
    hidden = ",".join(map(str, spec["hidden"]))
    row(
        f"{rows:,} x {features}, {hidden}",
        f"{ms:.4g}",
        f"{share:.0%}",
        f"{peer:.4g} ({peer / ms:.2f}x)",
        f"{error:.0e}",
    )
    return bool(error < TOLERANCE)


def main() -> None:
    """Compare a usual table and a large one."""
    heading(
        f"The default model's gradient on one core, in ms, beside JAX {jax.__version__}",
        *("Rows x features, hidden", "warmchain", "Of peak", "JAX", "Value or gradient differs by"),
    )
    agreed = [compare(rows, BIKE_FEATURES) for rows in (4000, BIKE_ROWS)]
    if not all(agreed):
        sys.exit(f"a value or gradient differs from JAX's by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
