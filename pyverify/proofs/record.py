"""The proof record: what Lean checked, from which sources, and against which libraries."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pyverify.output import write_text

SHIPPED_RECORD = Path(__file__).with_name("record.json")


@dataclass(frozen=True)
class Theorem:
    name: str
    module: str
    statement: str
    axioms: list[str]


@dataclass(frozen=True)
class Dependency:
    """A library as it was found on disk; `commit` is None outside a git checkout."""

    pinned: str
    commit: str | None
    modified: bool

    @property
    def at_pin(self) -> bool:
        return self.commit == self.pinned and not self.modified


@dataclass(frozen=True)
class Record:
    sources_sha256: str
    lean_version: str
    dependencies: dict[str, Dependency]
    modules: list[str]
    declarations_audited: int
    claims: dict[str, list[Theorem]]

    @classmethod
    def load(cls, path: Path = SHIPPED_RECORD) -> "Record":
        fields = json.loads(path.read_text(encoding="utf-8"))
        fields["dependencies"] = {
            name: Dependency(**entry) for name, entry in fields["dependencies"].items()
        }
        fields["claims"] = {
            claim: [Theorem(**entry) for entry in entries]
            for claim, entries in fields["claims"].items()
        }
        return cls(**fields)

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n")

    def provenance(self) -> str:
        """What the proofs were checked with, naming every library that was off its pin."""
        sentence = f"Checked by Lean {self.lean_version}"
        if mathlib := self.dependencies.get("mathlib"):
            sentence += (
                f" against Mathlib {mathlib.commit[:12] if mathlib.commit else 'of unknown commit'}"
            )
        off_pin = [name for name, library in self.dependencies.items() if not library.at_pin]
        return f"{sentence}." + (f" Not at their pins: {', '.join(off_pin)}." if off_pin else "")
