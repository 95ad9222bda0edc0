"""The results of a run, in memory and in a run folder."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from foragesim.errors import InputError
from foragesim.results.storage import new_folder, read_parquet, write_csv, write_parquet
from foragesim.scenario.manifest import damaged, read_manifest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = ("summary", "groups", "series", "replicates", "events", "moves", "paths", "flowers")
_RECORD = {"name": str, "seed": int, "engine": str, "logged": int, "agent": str}
_RECORD |= {"scenario": dict, "rules": dict, "inputs": dict}


class Run:
    """Tidy tables of one run. A table that does not apply to the run is empty."""

    def __init__(self, record: dict[str, Any], fetch: Callable[..., pd.DataFrame]) -> None:
        self.record = record
        """What the manifest says: name, seed, engine, logged, agent, scenario, rules, inputs."""
        self.folder: Path | None = None
        """Where the run is stored, if it is."""
        self._fetch = fetch
        self._table = functools.cache(fetch)

    @property
    def seed(self) -> int:
        return self.record["seed"]

    @property
    def engine(self) -> str:
        return self.record["engine"]

    @property
    def logged(self) -> int:
        """How many replicates, from the first, have rows in `events`, `moves` and `paths`."""
        return self.record["logged"]

    @property
    def scenario(self) -> dict[str, Any]:
        """The scenario with every default filled in. It can be run again as it is."""
        from foragesim.scenario.resolving import with_tables

        return with_tables(self.record["scenario"], self._table)

    @property
    def summary(self) -> pd.DataFrame:
        """By measure, over all foragers: the mean, its standard error and a 95% interval."""
        return self._table("summary").set_index("measure")

    @property
    def groups(self) -> pd.DataFrame:
        """The summary of each group of foragers."""
        return self._table("groups")

    @property
    def series(self) -> pd.DataFrame:
        """The measures in successive windows of the replicates."""
        return self._table("series")

    @property
    def replicates(self) -> pd.DataFrame:
        """A row for every replicate and group."""
        return self._table("replicates")

    @property
    def events(self) -> pd.DataFrame:
        """A row for every event of the logged replicates."""
        return self._table("events")

    @property
    def moves(self) -> pd.DataFrame:
        """A row for every decision of the logged replicates, with what the forager knew."""
        return self._table("moves")

    @property
    def paths(self) -> pd.DataFrame:
        """Benefit and cost after every sample, if the scenario sets `paths`."""
        return self._table("paths")

    @property
    def flowers(self) -> pd.DataFrame:
        """The flowers of the first replicate."""
        return self._table("flowers")

    def columns(self, table: str, names: Sequence[str]) -> pd.DataFrame:
        """Those of `names` that a table has. From a folder, no other column is read."""
        return self._fetch(table, names)

    def plot(self) -> "Figure":
        from foragesim.plots.runs import plot_run

        return plot_run(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        groups = self.groups.groupby("group", sort=False) if len(self.groups) else ()
        return {
            "summary": self.summary.to_dict("index"),
            "groups": {
                name: rows.drop(columns="group").set_index("measure").to_dict("index")
                for name, rows in groups
            },
            "replicates": self.record["scenario"]["replicates"],
            **{key: self.record[key] for key in ("seed", "engine", "logged", "scenario")},
            "folder": self.folder and str(self.folder),
        }

    def save(self, out: str | Path, overwrite: bool = False) -> Path:
        """Write a run folder, which can be opened, scored, played and run again."""
        with new_folder(Path(out), "run", self.record, overwrite) as folder:
            for name in (*TABLES, *self.record["inputs"]):
                if len(table := self._table(name)):
                    write_parquet(table, folder / f"{name}.parquet")
            write_csv(self._table("summary"), folder / "summary.csv")
            self.plot().savefig(folder / "figure.png", pil_kwargs={"compress_level": 3})
        self.folder = Path(out)
        return self.folder

    def __repr__(self) -> str:
        replicates = self.record["scenario"]["replicates"]
        return f"{self.record['name']}: {replicates:,} replicates, seed {self.seed}\n{self.summary}"


def open_run(folder: str | Path) -> Run:
    """Open a run folder. Its tables are read when they are first used."""
    path = Path(folder)
    if not path.is_dir():
        raise InputError(f"{folder}: no such run folder. Check the path.")
    manifest, home = read_manifest(path), path.resolve()
    for key, kind in (_RECORD | {"files": list}).items():
        if not isinstance(manifest.get(key), kind):
            raise damaged(path, f'its manifest lacks "{key}"')
    for name in manifest["files"]:
        if str(name).endswith(".parquet") and not (path / name).is_file():
            raise damaged(path, f"{name} is missing")

    def fetch(name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        stored = f"{name}.parquet" in manifest["files"]
        return read_parquet(home / f"{name}.parquet", columns) if stored else pd.DataFrame()

    run = Run({key: manifest[key] for key in _RECORD}, fetch)
    run.folder = path
    return run
