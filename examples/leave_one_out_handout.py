"""Writes a handout and a notebook on leave-one-out, with a worked example, to this folder."""

from pathlib import Path

import pyverify

derivation = pyverify.derive("leave-one-out", X=[[1, 0], [1, 1], [1, 2]], y=[1, 2, 2], lam="1/2")
Path("leave-one-out.tex").write_text(derivation.latex(), encoding="utf-8")
Path("leave-one-out.ipynb").write_text(derivation.ipynb(), encoding="utf-8")
print("Wrote leave-one-out.tex and leave-one-out.ipynb")
