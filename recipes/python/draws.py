"""Look at a run's draws in ArviZ: python draws.py run.zarr

The folder comes from `warmchain export run --format zarr --out run.zarr`.
"""

import sys

import arviz as az


def main(folder: str) -> None:
    tree = az.from_zarr(folder)
    # Hidden units can swap places between chains, so R-hat means something for predictions and little for weights.
    print(az.summary(tree, var_names=["prediction"]))
    print(az.loo(tree))


if __name__ == "__main__":
    main(sys.argv[1])
