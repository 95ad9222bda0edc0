"""Every feature as a user meets it: from the command line, cold and warm, and from Python."""

import contextlib
import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import foragesim as fs
from benchmarks.timing import best_time

ARENA, MEADOW = "physarum/11r-vs-16r", "insect/fig4"
HEADINGS = ("work", "first use", "command", "Python")
GITTINS = {"forager.rule": "gittins", "forager.discount": 0.99}
HYPERCUBE = """scenario = "physarum/11e-vs-16e"
method = "simulated"
replicates = 1000
hypercube = {{ cells = {cells}, forager.noise = [0, 1] }}
"""


def job(work: str, command: str, source: str, **options: object) -> tuple:
    """A command line, and the Python call that it makes."""
    flags = [f"--set {key}={value}" for key, value in options.get("set", {}).items()]
    flags += [f"--{key} {value}" for key, value in options.items() if key != "set"]
    line = f"{command} {source} {' '.join(flags)}"

    def call() -> None:
        result = getattr(fs, command)(source, **options)
        if "logs" in options:
            assert len(result.events) > len(result.moves) > 0
        if command == "play" and "out" not in options:
            result.save("page.html", overwrite=True)

    return work, line, call


JOBS = (
    job("`run` Physarum, 20 replicates (Mesa)", "run", ARENA, replicates=20),
    job("`run` Physarum, 1 million", "run", ARENA, replicates=10**6),
    job("`run` Physarum, 100,000, all logged", "run", ARENA, replicates=10**5, logs="all"),
    job("`run` Gittins at 0.99, 10,000", "run", ARENA, set=GITTINS),
    job(
        "`run` Gittins at 0.99, 1,000 on arms of 310",
        "run",
        ARENA,
        replicates=1000,
        set=GITTINS | {"arena.length": 310, "arena.left.rewards": 110, "arena.right.rewards": 160},
    ),
    job("`run` insect, 100 × 1,000 encounters", "run", MEADOW),
    job("`run` insect, 10,000 × 1,000", "run", MEADOW, replicates=10**4),
    job("`run` shared meadow, 1,000", "run", "insect/shared-meadow", replicates=1000),
    job("`solve` random arms of 31", "solve", ARENA),
    job("`solve` even arms of 3,100", "solve", "physarum/8e-vs-16e", set={"arena.length": 3100}),
    job("`optimise` 100 flowers", "optimise", MEADOW),
    job("`optimise` 10,000 flowers", "optimise", MEADOW, set={"meadow.flowers": 10**4}),
    job("`score` 1,000 moves, all rules", "score", "moves-1000.csv"),
    job("`score` 10,000 moves in a workbook", "score", "moves-10000.xlsx"),
    job("`score` 1 million moves", "score", "moves-1000000.csv"),
    job("`power`, one treatment", "power", ARENA),
    job("`play` Physarum", "play", ARENA),
    job("`play` 30,000 encounters", "play", MEADOW, set={"encounters": 30_000}),
    job("`play` 30 events as a GIF", "play", ARENA, events="1:30", out="film.gif"),
    job("`study`, 100 cells × 1,000", "study", "study-100.toml"),
    job("`study`, 1,000 cells × 1,000", "study", "study-1000.toml"),
)


def write_inputs() -> None:
    log = fs.run(ARENA, seed=7, replicates=25_000, logs="all").moves
    log = log[["replicate", "choice", "reward"]].rename(columns={"replicate": "sequence"})
    for size in (1000, 10**6):
        log.head(size).to_csv(f"moves-{size}.csv", index=False)
    log.head(10_000).to_excel("moves-10000.xlsx", index=False)
    for cells in (100, 1000):
        Path(f"study-{cells}.toml").write_text(HYPERCUBE.format(cells=cells))


def tidy() -> None:
    """Remove the last results, or a study would resume and a film be refused."""
    for folder in ("runs", "studies-out"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("film.gif").unlink(missing_ok=True)


def command_time(line: str, cache: str) -> float:
    tidy()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-m", "foragesim", *shlex.split(line)]
    command += ["--no-open"] * line.startswith("play")
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def rows() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        for number, (work, line, call) in enumerate(JOBS):
            cold, warm = (command_time(line, f"cache-{number}") for _ in range(2))
            with contextlib.redirect_stderr(io.StringIO()):
                python = best_time(lambda call=call: (tidy(), call()), 1)
            yield work, *(f"{s:.0f} s" if s >= 10 else f"{s:.2g} s" for s in (cold, warm, python))
