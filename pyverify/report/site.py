"""The static site: a way in, a page for each claim, the pitfalls, the slider and the checks."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import matplotlib.style

from pyverify.claims.glossary import glossary
from pyverify.claims.registry import NOT_PROVED, Claim
from pyverify.course.syllabus import topics
from pyverify.derivations.steps import FOOTER
from pyverify.errors import InputError
from pyverify.output import write_text

from . import gallery, mathml, sample
from .explorer import explorer
from .introduction import introduction
from .lean_source import LeanSource
from .lessons import Lessons, lean, lean_comment
from .pages import render

if TYPE_CHECKING:
    from pyverify.claims import ClaimStatus, Verification

_GENERATOR = "pyverify report"
_SIGNATURE = f'<meta name="generator" content="{_GENERATOR}">'.encode()
_OVERVIEWS = ("index", "notation", "pitfalls", "explore", "checks")


def require_free(folder: Path, claims: Iterable[Claim]) -> None:
    """Raise unless every file that the site would replace was written by an earlier report."""
    if blocked := next((p for p in (folder, *folder.parents) if p.is_file()), None):
        raise InputError(f"{blocked} is a file, and the report needs a folder")
    for name in (*_OVERVIEWS, *(claim.id for claim in claims)):
        path = folder / f"{name}.html"
        if os.path.lexists(path) and not _is_page(path):
            raise InputError(
                f"{path} is not from an earlier report and would be replaced; "
                "move it, or choose another folder"
            )


def _is_page(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(256)


def write_site(verification: "Verification", folder: str | os.PathLike[str]) -> Path:
    """Write the site into `folder`, leaving other files there alone. Returns its first page."""
    folder = Path(folder)
    require_free(folder, (verdict.claim for verdict in verification.verdicts))
    with matplotlib.style.context("default"):
        pages = dict(_pages(verification))  # all of them, so that a failure mixes no two runs
    for name, page in pages.items():
        write_text(folder / f"{name}.html", page)
    return folder / "index.html"


def _outcome_of_laws(verdict: "ClaimStatus") -> str | None:
    if not verdict.laws:
        return None
    return "failed" if any(law.failure for law in verdict.laws) else "held"


def _pages(verification: "Verification") -> Iterator[tuple[str, str]]:
    verdicts = verification.verdicts
    by_id = {verdict.claim.id: verdict for verdict in verdicts}
    lessons = Lessons(verdicts, LeanSource.of(verification.proofs.record))
    shared = {
        "generator": _GENERATOR,
        "proofs": verification.proofs,
        "summary": verification.summary,
        "verdicts": verdicts,
        "syllabus": [
            (topic, members)
            for topic in topics()
            if (members := [by_id[claim.id] for claim in topic.claims if claim.id in by_id])
        ],
        "outcomes": {verdict.claim.id: _outcome_of_laws(verdict) for verdict in verdicts},
        "glossary": glossary(),
        "sample": sample.DESCRIPTION,
        "pictures": gallery.pictures(by_id),
        "scope": FOOTER,
        "not_proved": NOT_PROVED,
        "prose": lessons.prose,
        "link": lessons.link,
        "display": mathml.display,
        "lean": lean,
        "lean_comment": lean_comment,
    }
    own_values = {"index": introduction(), "explore": explorer()}
    for name in _OVERVIEWS:
        yield name, render(f"{name}.html", page=name, **shared, **own_values.get(name, {}))
    for before, verdict, after in zip(
        (None, *verdicts), verdicts, (*verdicts[1:], None), strict=False
    ):
        name, values = verdict.claim.id, lessons.page(verdict)
        yield name, render("claim.html", page=name, before=before, after=after, **shared, **values)
