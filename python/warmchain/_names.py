"""Which column is meant: by an argument such as `categorical`, or by a frame whose columns have moved."""

import numbers
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ._columns import is_from
from ._errors import InputError


def folded(name: str) -> str:
    """The program matches names without regard to case or outer spaces."""
    return name.strip().casefold()


def unused(name: str, taken: Sequence[str]) -> str:
    while folded(name) in map(folded, taken):
        name += "_"
    return name


def chosen(argument: str, given: Any, names: Sequence[str], labels: Sequence[Hashable] | None) -> list[str]:
    """Resolve one or more names or positions, or a mask. labels are the frame's own, and names the program's."""
    if given is None:
        return []
    labels = labels or ()
    if is_from("pandas", given, "Series") and given.dtype.kind == "b" and set(given.index) == set(labels):
        given = given.loc[list(labels)]
    single = isinstance(given, str) or not isinstance(given, Iterable) or (isinstance(given, tuple) and given in labels)
    columns = [given] if single else list(given)
    if any(isinstance(one, bool | np.bool_) for one in columns):
        if len(columns) != len(names) or not all(isinstance(one, bool | np.bool_) for one in columns):
            raise InputError(f"{argument} is a mask, so it needs True or False for each of X's {len(names)} columns")
        return [name for name, marked in zip(names, columns, strict=True) if marked]

    whole = [int(one) for one in columns if isinstance(one, numbers.Integral)]
    by_position = all(-len(names) <= one < len(names) for one in whole)
    by_label = all(one in labels for one in whole)
    if by_position and by_label and {labels[one] for one in whole} != set(whole):
        raise InputError(
            f"{argument}={whole} could be positions or X's integer column names, which are other columns: "
            "give a mask of True and False, or name the columns with text"
        )

    def name_of(one: Any) -> str:
        if isinstance(one, numbers.Integral) and by_position:
            return names[int(one)]
        if one in labels:
            return names[labels.index(one)]
        if isinstance(one, str):
            return one  # for the program to match, or to refuse
        raise InputError(f"{argument} has {one!r}, which is no name or position of X's {len(names)} columns")

    return [name_of(one) for one in columns]


def matched(names: Sequence[str], fitted: Sequence[Hashable] | None, labels: Sequence[Hashable] | None) -> list[str]:
    """Name a new frame's columns by its labels. scikit-learn compares labels with those fitted only if all are text."""
    if fitted is None or labels is None:
        return list(names)
    by_label = dict(zip(map(str, fitted), names, strict=True))
    if by_label.keys() == set(map(str, labels)):
        return [by_label[str(label)] for label in labels]
    if any(isinstance(label, str) for label in (*fitted, *labels)):
        return list(names)  # of which scikit-learn warns
    raise InputError(f"X has the column names {list(labels)}, and those in fit were {list(fitted)}")
