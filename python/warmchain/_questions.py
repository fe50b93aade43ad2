"""The flags and answers of `effect` and `suggest`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._errors import InputError
from ._tables import Answer

Ranges = Mapping[str, Any]
Rules = str | Iterable[str]


def limit_flags(ranges: Ranges | None, where: Rules | None) -> list[str]:
    """A tuple is (low, high) or (low, high, step), a list or set has labels, and anything else is the one value."""

    def spelled(name: str, value: Any) -> str:
        if isinstance(value, tuple | list) and not any(isinstance(one, str | bool) for one in value):
            if isinstance(value, tuple) or len(value) == 2:
                return ":".join(map(str, value))
            raise InputError(f"the range of {name!r} is to be (low, high), (low, high, step), or labels as text")
        if isinstance(value, set):
            value = sorted(value, key=str)
        return "|".join(map(str, value)) if isinstance(value, tuple | list) else str(value)

    rules = [where] if isinstance(where, str) else list(where or ())
    spans = [f"--range={name}={spelled(name, value)}" for name, value in (ranges or {}).items()]
    return spans + [f"--where={rule}" for rule in rules]


def columns_of(entries: Sequence[Mapping[str, Any]], keys: Iterable[str]) -> Answer:
    """Turn JSON objects into columns, leaving out the keys that none has."""
    answer = {}
    for key in keys:
        values = [entry.get(key) for entry in entries]
        if any(isinstance(value, str) for value in values):
            answer[key] = np.array(values, object)
        elif any(value is not None for value in values):
            answer[key] = np.array(values, int if key in {"rows", "no_overlap"} else float)
    return answer


def settings_of(suggestions: Sequence[Mapping[str, Any]], names: Sequence[str]) -> Answer:
    own = columns_of(suggestions, ("score", "mean", "q5", "q95"))
    own["flags"] = np.array([";".join(one["flags"]) for one in suggestions], object)
    values = columns_of([one["values"] for one in suggestions], names)
    return {f"input_{name}" if name in own else name: column for name, column in values.items()} | own
