"""NumPy records: how compiled code keeps state under field names."""

from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any
"""One row of a `record` type, with its fields as attributes."""

Table: TypeAlias = Any
"""An array of records."""


def record(**fields: Any) -> np.dtype:
    """A record type from `name=type` pairs; `(type, shape)` makes the field an array."""
    return np.dtype(list(fields.items()), align=True)


def single(dtype: np.dtype, **values: Any) -> Table:
    """A table of one record, zero in every field that is not given."""
    table = np.zeros(1, dtype)
    for name, value in values.items():
        table[name] = value
    return table
