"""Check R-hat and ESS against ArviZ, and NUTS against NumPyro. Exit with status 1 if they disagree."""

import sys
from dataclasses import replace
from functools import partial

import arviz
import jax
import numpy as np
import numpyro
from numpyro.infer import MCMC, NUTS
from scipy.signal import lfilter

from common import Floats, Problem, generate, heading, probe, row
from network import from_sites, model, rows_first

ESTIMATORS = {
    "rhat": arviz.rhat,
    "ess_bulk": partial(arviz.ess, method="bulk"),
    "ess_tail": partial(arviz.ess, method="tail", prob=(0.05, 0.95)),
    "mcse": arviz.mcse,
}
ESTIMATOR_TOLERANCE = 0.01

CHAINS, WARMUP, DRAWS, ACCEPT = 4, 1000, 4000, 0.95
POINTS = np.linspace(-3, 3, 9, dtype=np.float32)[:, None]
# Over the 27 figures compared, chance exceeds this about once in 600 seeds.
MAX_ERRORS = 4
WRONG_PRIOR_SD = 1.2


def sample_chains() -> dict[str, Floats]:
    """Return chains-by-draws arrays of every awkward kind."""
    rng = np.random.default_rng(0)

    def ar1(phi: float, chains: int = 4, draws: int = 1000) -> Floats:
        return np.asarray(lfilter([1], [1, -phi], rng.normal(size=(chains, draws))))

    return {
        "independent": ar1(0),
        "autocorrelated, 0.9": ar1(0.9),
        "random walk": ar1(1),
        "antithetic, -0.4": ar1(-0.4),
        "antithetic, -0.95": ar1(-0.95),
        "different means": ar1(0.5) + np.arange(4)[:, None],
        "different scales": ar1(0.5) * np.arange(1, 5)[:, None],
        "Cauchy": rng.standard_cauchy(size=(4, 1000)),
        "ties": np.round(ar1(0.7)),
        "2 chains of 21": ar1(0.3, 2, 21),
    }


def check_estimators() -> bool:
    """Compare the estimators on the same draws."""
    heading(f"Ours / ArviZ {arviz.__version__}, on the same draws", "Chains", *ESTIMATORS, "Largest difference")
    agreed = True
    for name, chains in sample_chains().items():
        ours = probe("estimate", samples=chains.tolist())
        pairs = np.array([(ours[key], estimator(chains)) for key, estimator in ESTIMATORS.items()], dtype=float)
        difference = np.max(np.abs(pairs[:, 0] / pairs[:, 1] - 1))
        agreed &= bool(difference < ESTIMATOR_TOLERANCE)
        row(name, *(f"{a:.5g} / {b:.5g}" for a, b in pairs), f"{difference:.0e}")
    stuck = np.ones((4, 100))
    ours = probe("estimate", samples=stuck.tolist())
    with np.errstate(invalid="ignore"):
        cells = [f"{'null' if ours[k] is None else ours[k]} / {float(f(stuck)):g}" for k, f in ESTIMATORS.items()]
    row("never move", *cells, "by design")
    return agreed and all(value is None for value in ours.values())


def our_heads(problem: Problem) -> Floats:
    """Return our predictions as points by heads by chains by draws."""
    reply = problem.ours(
        "nuts", position=problem.start(), chains=CHAINS, warmup=WARMUP, draws=DRAWS, accept=ACCEPT, at=POINTS
    )
    return np.array(reply["heads"]).reshape(CHAINS, len(POINTS), 2, DRAWS).transpose(1, 2, 0, 3)


def numpyro_heads(problem: Problem) -> Floats:
    """Return NumPyro's predictions in the same order."""
    kernel = NUTS(partial(model, problem), target_accept_prob=ACCEPT)
    mcmc = MCMC(kernel, num_warmup=WARMUP, num_samples=DRAWS, num_chains=CHAINS, progress_bar=False)
    mcmc.run(jax.random.PRNGKey(0))
    predict = jax.vmap(lambda sites: rows_first(from_sites(sites), jax.numpy.asarray(POINTS), problem.activation))
    heads = np.array(predict(mcmc.get_samples()), dtype=np.float64)
    return heads.reshape(2, CHAINS, DRAWS, len(POINTS)).transpose(3, 0, 1, 2)


def summarise(heads: Floats) -> tuple[Floats, Floats]:
    """Return each point's mean, epistemic sd and predictive sd, and their Monte Carlo errors."""
    values, errors = [], []
    for mu, sigma in heads:
        spread = (mu - mu.mean()) ** 2
        variances = [spread, spread + sigma**2]
        sds = [np.sqrt(variance.mean()) for variance in variances]
        values.append([mu.mean(), *sds])
        errors.append([arviz.mcse(mu), *(arviz.mcse(v) / (2 * sd) for v, sd in zip(variances, sds, strict=True))])
    return np.array(values), np.array(errors)


def check_nuts() -> bool:
    """Compare the two posteriors, then show that the comparison notices a slightly wrong one."""
    problem = Problem(*generate(30, 1), hidden=(4,), activation="tanh")
    theirs, their_errors = summarise(numpyro_heads(problem))

    def measure(candidate: Problem) -> tuple[Floats, Floats]:
        values, errors = summarise(our_heads(candidate))
        return values, np.abs(values - theirs) / np.hypot(errors, their_errors)

    ours, gaps = measure(problem)
    heading(
        f"Our NUTS / NumPyro {numpyro.__version__}: 30 rows, 4 tanh units, {CHAINS} chains of {DRAWS} draws",
        *("x", "Mean", "Epistemic sd", "Predictive sd", "Largest gap, in Monte Carlo errors"),
    )
    for point, a, b, gap in zip(POINTS[:, 0], ours, theirs, gaps, strict=True):
        row(f"{point:g}", *(f"{p:.4f} / {q:.4f}" for p, q in zip(a, b, strict=True)), f"{gap.max():.1f}")
    control = measure(replace(problem, prior_sd=WRONG_PRIOR_SD))[1].max()
    print(f"\nLargest gap: {gaps.max():.1f}, of {MAX_ERRORS} allowed.", end=" ")
    print(f"With our prior sd set to {WRONG_PRIOR_SD} as a control: {control:.1f}.")
    return bool(gaps.max() < MAX_ERRORS < control)


def main() -> None:
    """Run both checks."""
    numpyro.set_host_device_count(CHAINS)
    failed = [check.__name__ for check in (check_estimators, check_nuts) if not check()]
    if failed:
        sys.exit(f"disagreement in {' and '.join(failed)}")


if __name__ == "__main__":
    main()
