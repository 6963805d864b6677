"""The cells of a Jupyter notebook."""

import json
from collections.abc import Iterable
from typing import Protocol

Cell = dict[str, object]


class Displayable(Protocol):
    def _repr_markdown_(self) -> str: ...


def markdown_cell(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def code_cell(source: str, result: Displayable | None = None) -> Cell:
    """A cell, with the value of its last line already shown."""
    outputs = []
    if result is not None:
        data = {"text/plain": repr(result), "text/markdown": result._repr_markdown_()}
        outputs.append(
            {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": data}
        )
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
