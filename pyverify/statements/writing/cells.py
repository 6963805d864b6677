"""The cells of a Jupyter notebook."""

import json
from collections.abc import Iterable

from pyverify.statements.writing.notation import Notation

Cell = dict[str, object]


def markdown_cell(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def code_cell(source: str, displayed: Iterable[Notation] = ()) -> Cell:
    outputs = [
        {
            "output_type": "display_data",
            "metadata": {},
            "data": {"text/plain": formula.text, "text/latex": formula._repr_latex_()},
        }
        for formula in displayed
    ]
    return {
        "cell_type": "code", "metadata": {}, "source": source,
        "execution_count": None, "outputs": outputs,
    }  # fmt: skip


def notebook(cells: Iterable[Cell]) -> str:
    document = {
        "cells": [{"id": f"cell-{k}", **cell} for k, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
