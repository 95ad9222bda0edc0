"""Writing results so that none are lost, and half-written ones never look whole."""

import contextlib
import json
import math
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

import foragesim
from foragesim.errors import InputError
from foragesim.scenario.manifest import FORMAT, MANIFEST, damaged, read_manifest

_ROW_GROUP = 2**20


def free_path(parent: str | Path, name: str, suffix: str = "") -> Path:
    """`parent/name`, made safe as a file name, and numbered if that is taken."""
    stem = re.sub(r"[^\w.+-]+", "-", Path(name).name.removesuffix(".toml"))[:80].strip(".-")
    path, number = Path(parent, f"{stem or 'results'}{suffix}"), 1
    while os.path.lexists(path):
        number += 1
        path = Path(parent, f"{stem or 'results'}-{number}{suffix}")
    return path


def claim_folder(parent: str | Path, name: str) -> Path:
    """Make an empty folder at a `free_path`, which no simultaneous run can take."""
    Path(parent).mkdir(parents=True, exist_ok=True)
    while True:
        with contextlib.suppress(FileExistsError):
            (path := free_path(parent, name)).mkdir()
            return path


def check_destination(out: Path, overwrite: bool) -> None:
    """Refuse a folder in which writing results would destroy something, or could not work."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, but a folder is needed. Choose another name.")
    if out.resolve() == Path.cwd():
        raise InputError("results need a folder of their own. Name a new one, not the current one.")
    held = {path.name for path in out.iterdir()} if out.exists() else set()
    if held and MANIFEST not in held:
        raise InputError(f"{out} holds other files. Choose a new or empty folder.")
    if held and not overwrite:
        raise InputError(f"{out} already holds results. Choose another folder, or --overwrite.")
    if held and (others := held - {MANIFEST, *read_manifest(out, None).get("files", ())}):
        raise InputError(f"{out} also holds {min(others)}, which is not a result. Move it first.")
    try:
        existing = next(folder for folder in out.resolve().parents if folder.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}. Choose another.") from None


@contextlib.contextmanager
def new_folder(
    out: Path, kind: str, contents: dict[str, Any], overwrite: bool = False
) -> Iterator[Path]:
    """A hidden folder to fill. Once it is whole it gains a manifest and becomes `out`."""
    check_destination(out, overwrite)
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".unfinished-") as scratch:
        folder = Path(scratch, "new")
        folder.mkdir()
        yield folder
        files = sorted(path.name for path in folder.iterdir())
        manifest = {**provenance(kind), **contents, "files": files}
        (folder / MANIFEST).write_text(to_json(manifest), "utf-8")
        check_destination(out, overwrite)
        try:
            if target.exists():
                target.rename(Path(scratch, "old"))
            folder.rename(target)
        except BaseException:
            if not target.exists() and Path(scratch, "old").exists():
                shutil.move(Path(scratch, "old"), target)
            raise


def provenance(kind: str) -> dict[str, Any]:
    """The head of a manifest."""
    versions = {"foragesim": foragesim.__version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("mesa", "numba", "numpy", "scipy")}
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return {"format": FORMAT, "kind": kind, "created": created, "versions": versions}


def to_json(data: Any) -> str:
    """Strict JSON, in which a number that does not exist is null."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {str(key): clean(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [clean(inner) for inner in value]
        if hasattr(value, "tolist"):
            return clean(value.tolist())
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps(clean(data), indent=2)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    text = [name for name, kind in table.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
    pq.write_table(
        pa.Table.from_pandas(table, preserve_index=False, nthreads=1),
        path,
        row_group_size=_ROW_GROUP,
        use_dictionary=text,
        write_statistics=False,
        write_page_checksum=True,
    )


def read_parquet(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """A stored table, or those of `columns` that it has."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns).to_pandas(split_blocks=True, self_destruct=True)
    except (OSError, pa.ArrowException):
        raise damaged(path.parent, f"{path.name} is missing or unreadable") from None


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """A CSV file in which a spreadsheet will take no text for a formula."""

    def as_text(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r"))
        return f"'{value}" if risky else value

    def cells(column: pd.Series) -> pa.Array:
        numeric = pd.api.types.is_numeric_dtype(column)
        return pa.array(column if numeric else column.map(as_text).astype("string"))

    columns = [cells(column) for _, column in table.items()]
    pyarrow.csv.write_csv(pa.table(columns, [str(as_text(name)) for name in table]), path)
