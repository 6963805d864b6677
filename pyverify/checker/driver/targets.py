"""Finds the solver that a target names, and the lines that would import it in a script."""

from __future__ import annotations

import ast
import functools
import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any


def _import_file(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))
    name = "solver_file" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _import_lines(where: str, name: str) -> str | None:
    head, dot, rest = name.partition(".")
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    if where.endswith(".py"):
        path = Path(where).resolve()
        return (
            f"import runpy\nimport sys\n\nsys.path.insert(0, {str(path.parent)!r})\n"
            f"solver = runpy.run_path({str(path)!r})[{head!r}]{dot}{rest}"
        )
    return f"from {where} import {head}\n\nsolver = {name}"


def _origin(module: str, name: str, imports: str | None) -> dict[str, Any]:
    version = getattr(sys.modules.get(module.split(".")[0]), "__version__", None)
    return {"name": f"{module}:{name}", "version": version and str(version), "imports": imports}


def _literal_parameters(estimator: Any) -> str | None:
    try:
        text = repr(estimator.get_params())
        ast.literal_eval(text)
    except (AttributeError, SyntaxError, ValueError):
        return None
    return text


def _origin_of_object(solver: Any) -> dict[str, Any]:
    named = solver if hasattr(solver, "__qualname__") else type(solver)
    module, name = named.__module__, named.__qualname__
    path = getattr(inspect.getmodule(named), "__file__", None)
    installed = path and "site-packages" in path
    imports = _import_lines(module if installed else path, name) if path else None
    if named is not solver:
        arguments = imports and _literal_parameters(solver)
        imports = arguments and f"{imports}(**{arguments})"
    return _origin(module, name, imports)


def load(target: Any) -> tuple[Any, dict[str, Any]]:
    """`target` is the solver itself, `module:name` or `file.py:name`."""
    if not isinstance(target, str):
        return target, _origin_of_object(target)
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise ValueError(f"a target is module:name or file.py:name, not {target!r}")
    if where.endswith(".py"):
        module = _import_file(Path(where).resolve())
    else:
        module = importlib.import_module(where)
    solver = functools.reduce(getattr, name.split("."), module)
    return solver, _origin(where, name, _import_lines(where, name))
