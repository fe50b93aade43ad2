"""Time the same warm-started NUTS job beside NumPyro, with one chain for each core."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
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


def compile_numpyro(problem: Problem, start: Floats, chains: int, warmup: int, draws: int) -> Callable[[], float]:
    """Return a function that runs the job, and gives the seconds for each leapfrog step of its longest chain.

    This is the loop of MCMC(chain_method="parallel"), spelt out so that it can be compiled before the clock starts.
    """
    kernel = NUTS(partial(model, problem), init_strategy=init_to_value(values=to_sites(problem.unpack(start))))
    states = [kernel.init(jax.random.PRNGKey(chain), warmup, None, (), {}) for chain in range(chains)]
    stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *states)

    def step(state: HMCState, _: None) -> tuple[HMCState, jax.Array]:
        state = kernel.sample(state, (), {})
        return state, state.num_steps

    run = jax.pmap(lambda state: jax.lax.scan(step, state, length=warmup + draws)[1]).lower(stacked).compile()

    def timed() -> float:
        began = time.perf_counter()
        steps = np.asarray(run(stacked))
        return (time.perf_counter() - began) / int(steps.sum(axis=1).max())

    return timed


def main() -> None:
    """Run both sides."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bike")
    parser.add_argument("--warmup", type=int, default=10)
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    chains = len(os.sched_getaffinity(0))
    numpyro.set_host_device_count(chains)

    problem = Problem(*(read_bike(args.bike) if args.bike else generate(BIKE_ROWS, BIKE_FEATURES)), (16, 16))
    start = np.array(problem.ours("train", position=problem.start(), epochs=WARM_START_EPOCHS)["position"], np.float32)
    run_numpyro = compile_numpyro(problem, start, chains, args.warmup, args.draws)
    ours, theirs = [], []
    for _ in range(args.rounds):  # in turn, so that a change in the machine's speed touches both
        result = problem.ours("nuts", position=start, chains=chains, warmup=args.warmup, draws=args.draws)
        ours.append(result["seconds"] / result["longest"])
        theirs.append(run_numpyro())
    ratios = [peer / own for own, peer in zip(ours, theirs, strict=True)]
    data = "Bike" if args.bike else "generated rows of Bike's shape"
    heading(
        f"NUTS on {data}: {chains} x ({args.warmup} + {args.draws}) iterations, a core for each chain",
        *("warmchain, ms a leapfrog step", f"NumPyro {numpyro.__version__}", "Times faster", "Range over the rounds"),
    )
    milliseconds = (f"{1e3 * statistics.median(side):.3f}" for side in (ours, theirs))
    row(*milliseconds, f"{statistics.median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
