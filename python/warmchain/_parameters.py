"""The estimators' arguments, which are the flags of `warmchain fit`."""

import datetime as dt
import numbers
import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ._tables import listed

#: The arguments that name any number of columns.
SEVERAL_COLUMNS = ("categorical", "ignore", "increasing", "decreasing", "series")
# The arguments that are not passed on as they are.
_OWN = {"budget", "random_state", "out", "flags", "warm_start", "keep_run", "verbose", *SEVERAL_COLUMNS}
#: The arguments that name one column.
ONE_COLUMN = ("group", "time", "exposure", "event", "treatment")
_RENAMED = {"target_transform": "transform"}

Columns = str | int | Iterable[Hashable]


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """None asks for the program's default. `warmchain fit --help` says what each flag means."""

    effort: float | None = None
    #: Seconds, a timedelta, or text such as "2m".
    budget: float | str | dt.timedelta | None = None
    random_state: int | np.random.RandomState | None = 0
    threads: int | None = None

    #: Names, positions or a mask.
    categorical: Columns | None = None
    ignore: Columns | None = None
    increasing: Columns | None = None
    decreasing: Columns | None = None
    group: str | int | None = None
    time: str | int | None = None
    series: Columns | None = None
    treatment: str | int | None = None
    date_order: str | None = None
    test_size: float | None = 0
    val_size: float | None = None

    #: The widths of the hidden layers; () or "none" is a linear model.
    hidden: Sequence[int] | int | str | None = None
    activation: str | None = None
    prior: str | None = None
    prior_sd: float | None = None
    standardize: bool | None = None
    inputs: str | None = None

    trials: int | None = None
    candidates: int | None = None
    chains: int | None = None
    epochs: int | None = None
    schedule: str | None = None
    best_epoch: str | None = None
    init: str | None = None

    sampler: str | None = None
    warmup: int | None = None
    draws: int | None = None
    thin: int | None = None
    keep_draws: int | str | None = None
    preconditioner: str | None = None
    energy_variance: float | None = None
    decoherence_length: float | None = None
    sample_on: str | None = None
    preset: str | None = None

    #: A folder in which to leave the run, for the command line. force replaces a run that is there.
    out: str | os.PathLike[str] | None = None
    force: bool | None = None
    #: Any other flags, such as ["--executor", "slurm"], which also needs an out that every node can see.
    flags: Sequence[str] | None = None
    #: Have a second fit continue the first one's chains, as --from does.
    warm_start: bool = False
    #: Whether to keep the chains and the training rows: by default in memory, but not in a pickle.
    keep_run: bool | None = None
    #: True prints fit's notes and progress on standard error. A function is given each line.
    verbose: bool | Callable[[str], object] = False

    def _flag_names(self) -> dict[str, str]:
        names = (one.name for one in fields(self) if one.name not in _OWN)
        return {name: "--" + _RENAMED.get(name, name).replace("_", "-") for name in names}

    def _given_flags(self) -> list[str]:
        values = {flag: getattr(self, name) for name, flag in self._flag_names().items() if name not in ONE_COLUMN}
        values |= {"--seed": seed_of(self.random_state), "--budget": _duration(self.budget)}
        return [*flags_of(values), *(self.flags or ())]

    def _runs_on_slurm(self) -> bool:
        words = [part for word in self.flags or () for part in word.split("=", 1)]
        return ("--executor", "slurm") in pairwise(words)

    def _option_names(self) -> dict[str, str]:
        """What an error is to call each of the program's options."""
        names = {flag.removeprefix("--"): name for name, flag in self._flag_names().items()}
        names |= {name: name for name in ("budget", "out", "horizon", "by", *SEVERAL_COLUMNS)}
        names |= {name: name for name in ("against", "at", "each", "where")}
        names |= {"seed": "random_state", "from": "warm_start", "weight": "sample_weight", "target": "y"}
        names |= {"class": "label", "range": "ranges", "task classification": "WarmchainClassifier"}
        return names | {"task regression": "WarmchainRegressor"}

    def _in_arguments(self, note: str) -> str:
        """A note is kept with the run, in the command line's words: add which arguments its flags are."""
        words = " ".join(word.strip("`().,;:").partition("=")[0] for word in note.split()) + " "
        named = [f"--{flag} is {name}" for flag, name in self._option_names().items() if f"--{flag} " in words]
        return f"{note} (in Python, {', '.join(named)})" if named else note


def flags_of(values: dict[str, Any]) -> list[str]:
    def spelled(value: Any) -> str:
        return (listed(value) or "none") if np.ndim(value) else str(value)

    return [f"{flag}={spelled(value)}" for flag, value in values.items() if value is not None]


def seed_of(random_state: object) -> int:
    if isinstance(random_state, numbers.Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _duration(budget: float | str | dt.timedelta | None) -> str | None:
    if isinstance(budget, dt.timedelta):
        budget = budget.total_seconds()
    return budget if budget is None or isinstance(budget, str) else f"{budget:f}s"
