"""`run`: a scenario goes in, and logs and a summary come out."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from foragesim.engines.ensemble import choose_engine, simulate
from foragesim.engines.preparing import prepare
from foragesim.errors import InputError
from foragesim.progress import progress_bar
from foragesim.results.run import Run
from foragesim.results.storage import check_destination
from foragesim.results.tables import Tables
from foragesim.scenario import Source
from foragesim.scenario.loading import with_named
from foragesim.scenario.manifest import read_manifest
from foragesim.scenario.resolving import own_rules, resolved
from foragesim.worlds import set_up


def run(
    scenario: Source | Run,
    *,
    replicates: int | None = None,
    seed: int | None = None,
    logs: int | str | None = None,
    paths: bool | None = None,
    set: Mapping[str, Any] | None = None,
    engine: str | None = None,
    jobs: int | None = None,
    agent: type | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Run:
    """Simulate a scenario: a file, a shipped name, a run folder, a `Run` or a dictionary.

    `replicates`, `seed`, `logs` and `paths` override the keys of those names, and `set` any key,
    as in {"forager.noise": 0.1}. `engine` is "mesa" or "compiled", by default Mesa for a small
    run; `jobs` is the compiled engine's cores, by default all. Neither changes any result.
    `agent` is a subclass of a Mesa agent. `out` is a folder to write the results to.
    """
    named = {"replicates": replicates, "seed": seed, "logs": logs, "paths": paths}
    changes = with_named(set, named)
    prepared = prepare(scenario.scenario if isinstance(scenario, Run) else scenario, changes)
    if agent is None:
        _require_no_agent(scenario)
    if out is not None:
        check_destination(Path(out), overwrite)
    with progress_bar("Simulating", prepared.replicates, progress) as advance:
        setup = set_up(prepared)
        engine, logged = choose_engine(setup, engine, agent), setup.logged
        ensemble = simulate(setup, engine, logged=logged, jobs=jobs, agent=agent, progress=advance)
    data, inputs = resolved(prepared)
    tables = Tables(setup, ensemble)

    @functools.cache
    def whole(name: str) -> pd.DataFrame:
        return inputs[name].frame() if name in inputs else getattr(tables, name)()

    def fetch(name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return whole(name) if columns is None else whole(name).filter(columns)

    result = Run(
        {
            "name": prepared.name,
            "seed": prepared.seed,
            "engine": engine,
            "logged": logged,
            "agent": agent.__qualname__ if agent else "",
            "scenario": data,
            "rules": own_rules(prepared),
            "inputs": {name: table.source for name, table in inputs.items()},
        },
        fetch,
    )
    if out is not None:
        result.save(out, overwrite)
    return result


def _require_no_agent(source: Source | Run) -> None:
    """A run by a subclass would not be reproduced by the plain agent."""
    stored = isinstance(source, str | Path) and Path(source).is_dir()
    record = read_manifest(Path(str(source))) if stored else getattr(source, "record", {})
    if agent := record.get("agent"):
        raise InputError(
            f"{source if stored else 'this run'} was made by your agent class {agent}. "
            f"Run it from Python, with agent={agent}."
        )
