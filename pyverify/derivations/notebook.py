"""Writes a derivation as a notebook. The cells are the lesson's own code, cut at each step, so a
student who changes a formula has SymPy check the change."""

import ast
import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyverify.derivations import formats
from pyverify.derivations.numbers import as_literal

if TYPE_CHECKING:
    from pyverify.derivations.steps import Derivation, Section, Step

Cell = dict[str, Any]

_HOW_TO = (
    f"{formats.NOTATION} Each code cell has SymPy check its formulas before it shows them. "
    "Change one into something false and the cell raises `StepError`."
)
# `yield Step("reason", facts…, cites=…)` becomes `display(facts…)`.
_OPENING = re.compile(r'yield Step\((\s*)(?:f?"[^"]*"\s*)+,\s*')
_CITATION = re.compile(r',\s*cites="[^"]*"')
_SHARED_STEP = re.compile(r"yield (.+)")


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str, steps: "list[Step] | None" = None) -> Cell:
    outputs = [
        {
            "output_type": "display_data",
            "metadata": {},
            "data": {"text/plain": repr(fact), "text/latex": fact._repr_latex_()},
        }
        for step in steps or []
        for fact in step.facts
    ]
    return {
        "cell_type": "code", "metadata": {}, "source": source,
        "execution_count": None, "outputs": outputs,
    }  # fmt: skip


def _displaying(source: str) -> str:
    source = _CITATION.sub("", _OPENING.sub(r"display(\1", source))
    return _SHARED_STEP.sub(r"display(*\1.facts)", source)


def _section_cells(section: "Section", first_number: int) -> Iterator[Cell]:
    lines, offset = inspect.getsourcelines(section.script)
    function: Any = ast.parse(textwrap.dedent("".join(lines))).body[0]
    pieces, start = [], function.body[0].lineno - 1
    for statement in function.body:
        if any(isinstance(node, ast.Yield) for node in ast.walk(statement)):
            code = textwrap.dedent("".join(lines[start : statement.end_lineno])).strip()
            pieces.append((_displaying(code), range(offset + start, offset + statement.end_lineno)))
            start = statement.end_lineno

    used = {
        node.id
        for code, _ in pieces
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Name)
    }
    local = set(section.script.__code__.co_varnames)
    names = textwrap.fill(", ".join(sorted(used & set(section.script.__globals__) - local)), 84)
    setup = f"from {section.script.__module__} import (\n{textwrap.indent(names, '    ')}\n)"
    if section.numbers:
        setup += "\nfrom pyverify.derivations.numbers import exact\n"
        setup += "".join(
            f'\n{k} = exact("{k}", {as_literal(k, v)})' for k, v in section.numbers.items()
        )
    yield _code(f"from IPython.display import display\n\n{setup}")

    numbered = list(enumerate(zip(section.steps, section.lines, strict=True), first_number))
    for code, span in pieces:
        steps = {number: step for number, (step, line) in numbered if line in span}
        for number, step in steps.items():
            note = f" *{formats.Prose(step.note).markdown}*" if step.note else ""
            yield _markdown(f"**{number}.** {step.reason.markdown}{note}")
        yield _code(code, list(steps.values()))


def ipynb(derivation: "Derivation") -> str:
    general, *examples = derivation.sections
    cells = [
        _markdown(f"{formats.heading_markdown(derivation)}\n\n{formats.Prose(_HOW_TO).markdown}")
    ]
    cells += _section_cells(general, 1)
    for example in examples:
        cells.append(_markdown(f"## {formats.EXAMPLE_HEADING}"))
        cells += _section_cells(example, len(general.steps) + 1)
    document = {
        "cells": [{"id": f"cell-{k}", **cell} for k, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
