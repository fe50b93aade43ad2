"""Time the same warm-started NUTS job beside NumPyro, with one chain for each core."""

import argparse
import os
import time
from functools import partial

import jax
import numpy as np
import numpyro
from numpyro.infer import NUTS, init_to_value
from numpyro.infer.hmc import HMCState

from common import BIKE_FEATURES, BIKE_ROWS, Floats, Problem, generate, heading, row
from network import model, to_sites

WARM_START_EPOCHS = 300


def read_bike(path: str) -> tuple[Floats, Floats]:
    """Return as many standardised rows as the paper trains on. The target is the last column."""
    table = np.random.default_rng(0).permutation(np.loadtxt(path, delimiter=",", skiprows=1))[:BIKE_ROWS]
    table = ((table - table.mean(axis=0)) / table.std(axis=0)).astype(np.float32)
    return table[:, :-1], table[:, -1]


def time_numpyro(problem: Problem, start: Floats, chains: int, warmup: int, draws: int) -> tuple[float, int]:
    """Return the seconds taken and the longest chain's leapfrog steps.

    This is the loop of MCMC(chain_method="parallel"), spelt out so that it can be compiled before the clock starts.
    """
    kernel = NUTS(partial(model, problem), init_strategy=init_to_value(values=to_sites(problem.unpack(start))))
    states = [kernel.init(jax.random.PRNGKey(chain), warmup, None, (), {}) for chain in range(chains)]
    stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *states)

    def step(state: HMCState, _: None) -> tuple[HMCState, jax.Array]:
        state = kernel.sample(state, (), {})
        return state, state.num_steps

    run = jax.pmap(lambda state: jax.lax.scan(step, state, length=warmup + draws)[1]).lower(stacked).compile()
    began = time.perf_counter()
    steps = np.asarray(run(stacked))
    return time.perf_counter() - began, int(steps.sum(axis=1).max())


def main() -> None:
    """Run both sides."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bike")
    parser.add_argument("--warmup", type=int, default=15)
    parser.add_argument("--draws", type=int, default=5)
    args = parser.parse_args()
    chains = len(os.sched_getaffinity(0))
    numpyro.set_host_device_count(chains)

    problem = Problem(*(read_bike(args.bike) if args.bike else generate(BIKE_ROWS, BIKE_FEATURES)), (16, 16))
    start = np.array(problem.ours("train", position=problem.start(), epochs=WARM_START_EPOCHS)["position"], np.float32)
    ours = problem.ours("nuts", position=start, chains=chains, warmup=args.warmup, draws=args.draws)
    sides = {
        "warmchain": (ours["seconds"], ours["longest"]),
        f"NumPyro {numpyro.__version__}": time_numpyro(problem, start, chains, args.warmup, args.draws),
    }
    data = "Bike" if args.bike else "generated rows of Bike's shape"
    heading(
        f"NUTS on {data}: {chains} x ({args.warmup} + {args.draws}) iterations, a core for each chain",
        *("Sampler", "Seconds", "Leapfrog steps, longest chain", "ms per step", "Against warmchain"),
    )
    for name, (seconds, steps) in sides.items():
        ratio = seconds / steps / (ours["seconds"] / ours["longest"])
        row(name, f"{seconds:.1f}", f"{steps:,}", f"{1e3 * seconds / steps:.3f}", f"{ratio:.2f}x")


if __name__ == "__main__":
    main()
