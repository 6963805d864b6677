"""Finds the solver that a target names, and says from where a script could import it."""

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


def _origin(module: str, name: str, where: str | None, arguments: str = "") -> dict[str, object]:
    """`where` is the module or the file from which a script could get `name`, if there is one."""
    version = getattr(sys.modules.get(module.split(".")[0]), "__version__", None)
    origin: dict[str, object] = {"name": f"{module}:{name}", "version": version and str(version)}
    if where and all(part.isidentifier() for part in name.split(".")):
        place = str(Path(where).resolve()) if where.endswith(".py") else where
        origin["source"] = [place, name, arguments]
    return origin


def _literal_parameters(estimator: Any) -> str | None:
    try:
        text = repr(estimator.get_params())
        ast.literal_eval(text)
    except (AttributeError, SyntaxError, ValueError):
        return None
    return text


def _origin_of_object(solver: Any) -> dict[str, object]:
    named = solver if hasattr(solver, "__qualname__") else type(solver)
    module, name = named.__module__, named.__qualname__
    path = getattr(inspect.getmodule(named), "__file__", None)
    installed = path and "site-packages" in path
    where = module if installed else path
    if named is solver:
        return _origin(module, name, where)
    arguments = _literal_parameters(solver)
    return _origin(module, name, arguments and where, f"(**{arguments})")


def load(target: object) -> tuple[object, dict[str, object]]:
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
    return solver, _origin(where, name, where)
