"""The static site: a table of the claims, a page for each, the pitfalls and the slider."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import matplotlib.style
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from pyverify.claims.registry import Claim, notation
from pyverify.derivations import derive
from pyverify.derivations.steps import FOOTER
from pyverify.errors import InputError
from pyverify.output import write_text

from . import gallery, mathml, sample
from .explorer import explorer
from .pages import render

if TYPE_CHECKING:
    from pyverify.claims import ClaimStatus, Verification

_GENERATOR = "pyverify report"
_SIGNATURE = f'<meta name="generator" content="{_GENERATOR}">'.encode()
_OVERVIEWS = ("index", "pitfalls", "explore")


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


def _lean(statement: str) -> Markup:
    code = highlight(f"theorem {statement}", get_lexer_by_name("lean4"), HtmlFormatter(nowrap=True))
    return Markup(code.rstrip())


def _outcome_of_laws(verdict: "ClaimStatus") -> str | None:
    if not verdict.laws:
        return None
    return "failed" if any(law.failure for law in verdict.laws) else "held"


def _pages(verification: "Verification") -> Iterator[tuple[str, str]]:
    verdicts = verification.verdicts
    shared = {
        "generator": _GENERATOR,
        "proofs": verification.proofs,
        "summary": verification.summary,
        "verdicts": verdicts,
        "outcomes": {verdict.claim.id: _outcome_of_laws(verdict) for verdict in verdicts},
        "notation": notation(),
        "sample": sample.DESCRIPTION,
        "pictures": gallery.pictures(verdict.claim.id for verdict in verdicts),
    }
    for name in _OVERVIEWS:
        values = explorer() if name == "explore" else {}
        yield name, render(f"{name}.html", page=name, **shared, **values)
    for before, verdict, after in zip(
        (None, *verdicts), verdicts, (*verdicts[1:], None), strict=False
    ):
        claim = verdict.claim
        page = render(
            "claim.html",
            page=claim.id,
            verdict=verdict,
            before=before,
            after=after,
            derivation=derive(claim.id) if verdict.derivation == "derived" else None,
            scope=FOOTER,
            mathml=mathml,
            lean=_lean,
            **shared,
        )
        yield claim.id, page
