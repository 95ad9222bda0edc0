"""A run folder's manifest, which makes the folder a scenario in its own right."""

import json
from pathlib import Path
from typing import Any

from foragesim.decisions.rules import RULES
from foragesim.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"


def read_manifest(folder: Path, kind: str | None = "run") -> dict[str, Any]:
    """The manifest of a results folder that this release can open."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a finished {kind} folder: it has no {MANIFEST}.")
    try:
        manifest = json.loads(path.read_text("utf-8-sig"))
        version, found = int(manifest["format"]), manifest["kind"]
    except (ValueError, KeyError, TypeError):
        raise damaged(folder, f"{MANIFEST} is not a foragesim manifest") from None
    if version > FORMAT:
        raise InputError(
            f"{folder} is in format {version}, and this release reads up to format {FORMAT}. "
            "Upgrade foragesim."
        )
    if kind not in (found, None):
        raise InputError(f"{folder} holds a {found}, but a {kind} folder is needed.")
    return manifest


def damaged(folder: Path, cause: str) -> InputError:
    """The error for a results folder that has been altered."""
    return InputError(f"{folder} is damaged: {cause}. Restore it from a copy, or make it again.")


def stored_scenario(folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The scenario of a run folder, and the source hashes of the users' rules that it ran."""
    manifest = read_manifest(folder)
    scenario, rules = manifest.get("scenario"), manifest.get("rules")
    if not isinstance(scenario, dict) or not isinstance(rules, dict):
        raise damaged(folder, f"{MANIFEST} lacks its scenario or its rules")
    return scenario, rules


def require_same_rule(name: str, source_hash: str) -> None:
    """Raise an error unless the user's rule `name` is loaded, just as it was recorded."""
    if name not in RULES:
        raise InputError(f'it ran your own rule "{name}". Supply that again with --plugin FILE.')
    if RULES[name].source_hash != source_hash:
        raise InputError(
            f'rule "{name}" has been edited since this run, which it would not reproduce. Supply '
            f"the old version, or add --set forager.rule={name} to run the new one."
        )
