"""Finds Mathlib and its dependencies on disk. Nothing here downloads or builds them."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import platformdirs

from pyverify.errors import InputError
from pyverify.output import write_text
from pyverify.proofs.record import Dependency

MANIFEST = "lake-manifest.json"


def overrides_file() -> Path:
    """The user's setting: a file for Lake's `--packages` option, which need not exist."""
    default = platformdirs.user_config_path("pyverify") / "lake-packages.json"
    return Path(os.environ.get("PYVERIFY_LAKE_PACKAGES") or default).absolute()


def _entries(manifest: Path, kind: str) -> list[dict[str, Any]]:
    try:
        packages = json.loads(manifest.read_text(encoding="utf-8"))["packages"]
        return [entry for entry in packages if entry["type"] == kind]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{manifest} is not a list of Lake packages: {error!r}") from error


def library_folders(root: Path) -> dict[str, Path]:
    """Where Lake would look for each library that the project pins."""
    setting = overrides_file()
    overrides = _entries(setting, "path") if setting.exists() else []
    moved = {entry["name"]: root / entry["dir"] for entry in overrides}
    return {
        entry["name"]: moved.get(entry["name"], root / ".lake" / "packages" / entry["name"])
        for entry in _entries(root / MANIFEST, "git")
    }


def remember_mathlib(root: Path, mathlib: Path) -> Path:
    """Save the setting that points to a built Mathlib, and return where it was saved."""
    mathlib = mathlib.resolve()
    if not (mathlib / ".lake" / "build" / "lib" / "lean" / "Mathlib").is_dir():
        raise InputError(
            f"{mathlib} is not a built Mathlib: it has no .lake/build/lib/lean/Mathlib"
        )
    # A clone of Mathlib holds its dependencies; one that a project requires lies beside them.
    own_packages = mathlib / ".lake" / "packages"
    packages = own_packages if own_packages.is_dir() else mathlib.parent
    overrides = []
    for entry in _entries(root / MANIFEST, "git"):
        folder = mathlib if entry["name"] == "mathlib" else packages / entry["name"]
        if not folder.is_dir():
            raise InputError(f"Mathlib's dependency {entry['name']} is not in {packages}")
        kept = {key: entry[key] for key in ("name", "scope", "inherited", "configFile")}
        overrides.append({**kept, "type": "path", "dir": str(folder)})
    setting = overrides_file()
    write_text(setting, json.dumps({"version": "1.2.0", "packages": overrides}, indent=1))
    return setting


def describe_libraries(root: Path) -> dict[str, Dependency]:
    folders = library_folders(root)
    return {
        entry["name"]: _describe(folders[entry["name"]], entry["rev"])
        for entry in _entries(root / MANIFEST, "git")
    }


def _describe(folder: Path, pinned: str) -> Dependency:
    # Without its own .git, git would answer for an enclosing repository.
    if not (folder / ".git").exists() or not shutil.which("git"):
        return Dependency(pinned, commit=None, modified=False)

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        return done.stdout.strip()

    changes = git("status", "--porcelain", "--untracked-files=no")
    return Dependency(pinned, git("rev-parse", "--verify", "HEAD") or None, bool(changes))
