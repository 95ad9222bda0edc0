"""A user's table, with the means to find its columns and to read them as numbers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from foragesim.errors import InputError, suggest


@dataclass(frozen=True)
class Sheet:
    """The cells of a table, indexed by their row numbers in the file."""

    source: str
    cells: pd.DataFrame

    def find(self, name: str) -> str | None:
        """The column called `name`, whatever its letter case and spacing."""
        return next((c for c in self.cells if c.strip().lower() == name.strip().lower()), None)

    def require(self, name: str) -> str:
        """The column called `name`, or an error that lists the others."""
        if (column := self.find(name)) is None:
            raise InputError(f'{self.source} has no column "{name}". {suggest(name, self.cells)}')
        return column

    def place(self, position: int) -> str:
        """Where a row is, for an error message."""
        return f"{self.source}, row {self.cells.index[position]}"

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, with NaN for missing values."""
        return self.cells[column].to_numpy(float)

    def text(self, column: str) -> np.ndarray:
        """A column as strings, with "" for missing values."""
        return self.cells[column].fillna("").astype(str).str.strip().to_numpy(object)


def read_table(source: str | Path | pd.DataFrame) -> Sheet:
    """Read a table from a file or a DataFrame."""
    if isinstance(source, pd.DataFrame):
        return Sheet("the DataFrame", source)
    if not Path(source).is_file():
        raise InputError(f"{source}: no such file. Check the path.")
    if Path(source).suffix == ".parquet":
        return Sheet(str(source), pd.read_parquet(source))
    cells = pd.read_csv(source, float_precision="round_trip")
    return Sheet(str(source), cells.set_axis(cells.index + 2))
