"""A checkout's Lean sources, and Lake run on them."""

import hashlib
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pyverify.errors import MissingToolError
from pyverify.proofs.libraries import MANIFEST, library_folders, overrides_file
from pyverify.watchdog import start_watchdog

THEORY = "Ridge"
_MATHLIB_IMPORT = re.compile(r"^(?:public |meta )*import (Mathlib\S*)", re.MULTILINE)
_HOW_TO_GET_MATHLIB = (
    "run `lake exe cache get` in the checkout, or name a built Mathlib once with "
    "`pyverify prove --mathlib DIR`"
)


class LeanTimeoutError(Exception):
    def __init__(self, seconds: float, output: str) -> None:
        super().__init__(f"Lean was stopped at its time limit of {seconds:g} s")
        self.output = output


@dataclass(frozen=True)
class LeanProject:
    root: Path

    @classmethod
    def at(cls, folder: Path) -> "LeanProject | None":
        return cls(folder.resolve()) if (folder / "lean" / f"{THEORY}.lean").is_file() else None

    @classmethod
    def beside_package(cls) -> "LeanProject | None":
        """The checkout that pyverify is running from; an installed wheel has none."""
        return cls.at(Path(__file__).parents[2])

    @property
    def record_path(self) -> Path:
        return self.root / "pyverify" / "proofs" / "record.json"

    def _lean_files(self) -> list[Path]:
        found = (path.relative_to(self.root) for path in (self.root / "lean").rglob("*.lean"))
        return [path for path in found if not any(part.startswith(".") for part in path.parts)]

    def _text(self, name: str | Path) -> str:
        return (self.root / name).read_text(encoding="utf-8")

    def modules(self) -> list[str]:
        """The module of every Lean file: the theory's under lean/, the checker's under its own."""
        names = (".".join(path.with_suffix("").parts[1:]) for path in self._lean_files())
        return sorted(name.removeprefix("checker.") for name in names)

    def sources_sha256(self) -> str:
        """Hashes text, not bytes, so that a checkout with Windows line ends agrees."""
        digest = hashlib.sha256()
        sources = sorted(path.as_posix() for path in self._lean_files())
        for name in ("lakefile.lean", "lean-toolchain", MANIFEST, *sources):
            digest.update(f"{name}\0{self._text(name)}\0".encode())
        return digest.hexdigest()

    def lake(
        self, *arguments: str, stdin: str = "", seconds: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        """After `seconds`, ends Lake and all that it started, and raises `LeanTimeoutError`."""
        setting, pipe = overrides_file(), subprocess.PIPE
        command = ["lake", *([f"--packages={setting}"] if setting.exists() else []), *arguments]
        with subprocess.Popen(
            command, cwd=self.root, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT,
            encoding="utf-8", errors="replace", start_new_session=True,
        ) as process:  # fmt: skip
            watchdog = start_watchdog(process.pid)
            try:
                with suppress(subprocess.TimeoutExpired):
                    output, _ = process.communicate(stdin, timeout=seconds)
                    return subprocess.CompletedProcess(command, process.returncode, output)
            finally:
                watchdog.communicate(b"\n")
            raise LeanTimeoutError(seconds or 0, process.communicate()[0])

    def require_tools(self, seconds: float | None = None) -> None:
        """Raise unless a build could start at once, with no download and no build of Mathlib."""
        missing = []
        if shutil.which("lake") is None:
            missing.append("Lean is not on PATH: install it with elan")
        absent = [name for name, at in library_folders(self.root).items() if not at.is_dir()]
        if absent:
            what = "Mathlib" if "mathlib" in absent else f"Mathlib's dependency {absent[0]}"
            missing.append(f"{what} is missing: {_HOW_TO_GET_MATHLIB}")
        if missing:
            raise MissingToolError(". ".join(missing))

        texts = map(self._text, self._lean_files())
        imports = sorted({module for text in texts for module in _MATHLIB_IMPORT.findall(text)})
        probe = imports and self.lake("build", "--no-build", *imports, seconds=seconds)
        if probe and probe.returncode != 0:
            raise MissingToolError(
                f"Mathlib is not built for this Lean: {_HOW_TO_GET_MATHLIB}. Lake ended with:\n"
                + "\n".join(probe.stdout.splitlines()[-5:])
            )
