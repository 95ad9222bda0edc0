"""A study's folder: one process writes to it, and it never mixes two studies' results."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from foragesim.errors import InputError
from foragesim.results.storage import check_destination, claim_folder, to_json
from foragesim.scenario.manifest import MANIFEST, damaged, read_manifest

DEFAULT_PARENT = "studies-out"
JOURNAL, REPORT = "unfinished.sqlite", "report.html"
_LOCK, _DRAFT = ".lock", ".draft"
WORKING_FILES = (_LOCK, _DRAFT, JOURNAL, f"{JOURNAL}-journal")


def default_folder(name: str, identity: dict[str, str]) -> Path:
    """The folder that already holds this very study, or else a new one."""
    for path in sorted(Path(DEFAULT_PARENT).glob(f"*/{MANIFEST}")):
        with contextlib.suppress(InputError, OSError):
            manifest = read_manifest(path.parent, "study")
            same_name = Path(str(manifest.get("name"))).stem == Path(name).stem
            if same_name and manifest.get("identity") == identity:
                return path.parent
    return claim_folder(DEFAULT_PARENT, name)


@contextlib.contextmanager
def claim(out: Path, identity: dict[str, str], overwrite: bool) -> Iterator[dict[str, Any]]:
    """Hold `out` against other processes. Yields its manifest, which is empty for a new study.

    The system frees the lock when a process dies, however that happens.
    """
    _earlier(out, identity, overwrite)  # first, so that no lock is left among other files
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{out} is in use by another study. Wait for that one, or choose another folder."
        ) from None
    with lock:
        manifest = _earlier(out, identity, overwrite)
        if not manifest:
            # The manifest goes last, so whatever a kill leaves is still known to be ours.
            for name in sorted(_held(out), key=lambda name: name == MANIFEST):
                (out / name).unlink()
        yield manifest


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(_DRAFT)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # the journal may be deleted next
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_manifest(out: Path, manifest: dict[str, Any]) -> None:
    with replacing(out / MANIFEST) as draft:
        draft.write_text(to_json(manifest), "utf-8")


def _held(out: Path) -> set[str]:
    return {path.name for path in out.iterdir()} - {_LOCK, _DRAFT} if out.exists() else set()


def _earlier(out: Path, identity: dict[str, str], overwrite: bool) -> dict[str, Any]:
    """The manifest of results to resume. Raises an error if `out` holds any others."""
    if out.is_dir() and not _held(out) and any(out.iterdir()):
        return {}  # a study that was stopped before it wrote anything
    if overwrite or not (out / MANIFEST).is_file() or read_manifest(out, None)["kind"] != "study":
        check_destination(out, overwrite)
        return {}
    manifest = read_manifest(out, "study")
    if not isinstance(recorded := manifest.get("identity"), dict):
        raise damaged(out, f'{MANIFEST} lacks "identity"')
    for part in identity | recorded:
        if identity.get(part) != recorded.get(part):
            raise InputError(
                f"{out} holds results from before {part} changed, and the two cannot be mixed. "
                "Choose another folder, or --overwrite."
            )
    return manifest
