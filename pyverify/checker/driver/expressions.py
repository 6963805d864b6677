"""Expressions that can be both evaluated and printed, so a saved script shows what really ran.

An adapter writes `MODEL.predict(X_NEW)` once. The driver evaluates it, and a script prints it.
"""

from __future__ import annotations

import copy
import inspect
from collections.abc import Iterable
from typing import Any, Callable, Dict, NamedTuple, Union

# Solvers and their fits are users' objects, of which nothing is known.
Variables = Dict[str, Any]
Helper = Callable[..., object]


class Expression:
    """Its attributes, items and calls are expressions too."""

    def __init__(
        self, text: str, compute: Callable[[Variables], Any], helpers: Iterable[Helper] = ()
    ) -> None:
        self._text, self._compute, self._helpers = text, compute, tuple(helpers)

    def __str__(self) -> str:
        return self._text

    def __getattr__(self, name: str) -> Expression:
        if name.startswith("__"):
            raise AttributeError(name)
        return Expression(
            f"{self}.{name}", lambda v: getattr(self._compute(v), name), self._helpers
        )

    def __getitem__(self, key: int | str) -> Expression:
        return Expression(f"{self}[{key!r}]", lambda v: self._compute(v)[key], self._helpers)

    def __call__(self, /, *arguments: object, **keywords: object) -> Expression:
        listed = [_expression(argument) for argument in arguments]
        named = {key: _expression(value) for key, value in keywords.items()}

        def compute(variables: Variables) -> object:
            values = {key: value._compute(variables) for key, value in named.items()}
            return self._compute(variables)(*(a._compute(variables) for a in listed), **values)

        shown = ", ".join([*map(str, listed), *(f"{key}={named[key]}" for key in named)])
        helpers = (h for part in (self, *listed, *named.values()) for h in part._helpers)
        return Expression(f"{self}({shown})", compute, helpers)


def _expression(value: object) -> Expression:
    if isinstance(value, Expression):
        return value
    return Expression(repr(value), lambda _: copy.deepcopy(value))


def variable(name: str) -> Expression:
    return Expression(name, lambda variables: variables[name])


def helper(function: Helper) -> Expression:
    """A function whose source goes into the script, so it may use no global name but `np`."""
    return Expression(function.__name__, lambda _: function, [function])


def evaluate(expression: Expression, variables: Variables) -> Any:
    return expression._compute(variables)


class Assignment(NamedTuple):
    names: tuple[str, ...]
    value: Expression

    def __str__(self) -> str:
        return f"{', '.join(self.names)} = {self.value}"


Statement = Union[Assignment, Expression]


def assign(names: str, value: Expression) -> Assignment:
    return Assignment(tuple(names.split(", ")), value)


def run(statements: Iterable[Statement], variables: Variables) -> None:
    for statement in statements:
        if isinstance(statement, Assignment):
            value = evaluate(statement.value, variables)
            variables.update(zip(statement.names, value if statement.names[1:] else [value]))
        else:
            evaluate(statement, variables)


def definitions(statements: Iterable[Statement]) -> list[str]:
    """The source of each helper that the statements use."""
    parts = (s.value if isinstance(s, Assignment) else s for s in statements)
    return [inspect.getsource(h) for h in dict.fromkeys(h for e in parts for h in e._helpers)]


SOLVER, MODEL = variable("solver"), variable("model")
X, Y, X_NEW = variable("X"), variable("y"), variable("X_new")
LAM, WEIGHTS, INTERCEPT = variable("lam"), variable("weights"), variable("intercept")
