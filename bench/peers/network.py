"""warmchain's posterior, written in JAX and in NumPyro."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpyro
from jax.scipy.stats import norm
from numpyro import distributions

from common import Floats, Problem

Layers = Sequence[tuple[Any, Any]]
Heads = tuple[jax.Array, jax.Array]

ACTIVATIONS: dict[str, Callable[[jax.Array], jax.Array]] = {"relu": jax.nn.relu, "tanh": jnp.tanh}
MIN_SIGMA, MAX_SIGMA = 1e-3, 1e3


def scale(raw: jax.Array) -> jax.Array:
    """Turn the second output into a standard deviation."""
    return jnp.clip(jnp.exp(raw), MIN_SIGMA, MAX_SIGMA)


def rows_first(layers: Layers, x: jax.Array, activation: str) -> Heads:
    """Return the mean and scale as a network is usually written: x is rows by features."""
    for weights, biases in layers[:-1]:
        x = ACTIVATIONS[activation](x @ weights + biases)
    out = x @ layers[-1][0] + layers[-1][1]
    return out[:, 0], scale(out[:, 1])


def rows_last(layers: Layers, x: jax.Array, activation: str) -> Heads:
    """Return the same with everything transposed, which suits narrow layers."""
    for weights, biases in layers[:-1]:
        x = ACTIVATIONS[activation](weights @ x + biases[:, None])
    out = layers[-1][0] @ x + layers[-1][1][:, None]
    return out[0], scale(out[1])


def log_posterior(problem: Problem, *, transposed: bool) -> Callable[[Layers], jax.Array]:
    """Return the log posterior, with its constants, as a function of the layers."""
    forward = rows_last if transposed else rows_first
    x, y = jnp.asarray(problem.x.T if transposed else problem.x), jnp.asarray(problem.y)

    def density(layers: Layers) -> jax.Array:
        prior = sum(norm.logpdf(leaf, 0, problem.prior_sd).sum() for leaf in jax.tree.leaves(layers))
        return norm.logpdf(y, *forward(layers, x, problem.activation)).sum() + prior

    return density


def model(problem: Problem) -> None:
    """Declare the posterior to NumPyro, with sites w0, b0, w1, and so on."""
    prior = distributions.Normal(0, problem.prior_sd)
    layers = [
        (numpyro.sample(f"w{i}", prior.expand([n, m])), numpyro.sample(f"b{i}", prior.expand([m])))
        for i, (n, m) in enumerate(problem.shapes())
    ]
    mean, sigma = rows_first(layers, jnp.asarray(problem.x), problem.activation)
    numpyro.sample("y", distributions.Normal(mean, sigma), obs=problem.y)


def to_sites(layers: Layers) -> dict[str, Floats]:
    """Name the layers' arrays as model does."""
    return {f"{kind}{i}": array for i, layer in enumerate(layers) for kind, array in zip("wb", layer, strict=True)}


def from_sites(sites: Mapping[str, jax.Array]) -> Layers:
    """Undo to_sites."""
    return [(sites[f"w{i}"], sites[f"b{i}"]) for i in range(len(sites) // 2)]
