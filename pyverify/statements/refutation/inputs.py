"""Draws inputs for a statement, and adjusts them so that they meet its hypotheses."""

import itertools
import operator
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq, fmpq_mat
from hypothesis import assume
from hypothesis import strategies as st

from pyverify.statements.refutation import matrices
from pyverify.statements.refutation.evaluation import Evaluation, Input, UndefinedError, hadamard
from pyverify.statements.refutation.matrices import Array, array, entries
from pyverify.statements.refutation.numbers import ONE, ZERO, NotComputableError, Roots, sign
from pyverify.statements.syntax import (
    SIZES,
    SYMBOLS,
    Comparison,
    Node,
    Statement,
    Symbol,
    declared,
    free_symbols,
    walk,
)

_MOST_ROWS = 24

# Hypothesis shrinks toward the front of each list.
_SMALL = [fmpq(k) for k in (0, 1, -1, 2, -2, 3, -3)]
_MODERATE = [fmpq(*k) for k in ((1, 1), (2, 1), (3, 1), (4, 1), (1, 2), (1, 4), (3, 2), (9, 10))]
_EXTREME = [fmpq(10) ** (side * k) for k in (1, 2, 3, 4, 6, 9, 12) for side in (1, -1)]

_small = st.sampled_from(_SMALL)
_whole = st.sampled_from(_MODERATE[:4])
_positive = st.one_of(
    st.sampled_from(_MODERATE),
    st.sampled_from(_MODERATE + _EXTREME),
    st.builds(fmpq, st.integers(1, 40), st.integers(1, 40)),
)
_scale = st.one_of(st.just(ONE), _positive)
_size = st.one_of(st.sampled_from([ZERO, ONE]), _positive)


def _vector(draw: st.DrawFn, length: int, entry: st.SearchStrategy[fmpq] = _small) -> Array:
    return array([draw(entry) for _ in range(length)])


def _reflection(normal: Array) -> Array:
    """An orthogonal matrix of fractions."""
    length = normal @ normal
    mirrored = np.outer(normal, normal) * (length and 2 / length)
    return array(matrices.identity(len(normal)) - mirrored)


def _diagonal(values: Array, n: int, p: int) -> Array:
    matrix = np.full((n, p), ZERO, dtype=object)
    np.fill_diagonal(matrix, values)
    return matrix


def _number(symbol: Symbol, positive: st.SearchStrategy[fmpq]) -> st.SearchStrategy[fmpq]:
    if symbol.kind == "integer":
        return _small.filter(lambda k: symbol.allows(sign(k)))
    sides = st.sampled_from([side for side in (1, 0, -1) if symbol.allows(side)])
    return st.builds(operator.mul, positive, sides) if symbol.sign else _small


def _own_values(
    draw: st.DrawFn, statement: Statement, at: Input, positive: st.SearchStrategy[fmpq]
) -> Input:
    """Adds the sizes and symbols that a lesson has brought in."""
    nodes = list(walk(statement.sides))
    for size in (size for size in statement.sizes if size not in SIZES):
        at = at.changed(size, fmpq(draw(st.integers(1, max(map(at.size, SIZES))))))
    assume(all(at.size(size) >= 0 for node in nodes for size in node.shape))
    symbols = [
        node.symbol for node in nodes if node.op == "symbol" and node.name in statement.symbols
    ]
    own = [symbol for symbol in dict.fromkeys(symbols) if symbol not in SYMBOLS.values()]
    bases: dict[tuple[str, int], Array] = {}
    for symbol in sorted(own, key=lambda symbol: bool(symbol.shape or symbol.subscript)):
        sizes = list(map(at.size, symbol.shape))
        if symbol.kind in ("orthonormal", "complement"):
            rows, columns = (*sizes, 1)[:2]
            assume(columns <= rows)
            if (key := (symbol.letter, rows)) not in bases:
                bases[key] = _reflection(_vector(draw, rows))
            start = rows - columns if symbol.kind == "complement" else 0
            value = bases[key][:, start : start + columns].reshape(sizes)
        elif len(sizes) == 2:
            value = _vector(draw, sizes[0] * sizes[1]).reshape(sizes)
            if symbol.kind:
                value = value + value.T if symbol.kind == "symmetric" else value @ value.T
        elif sizes or symbol.subscript:
            length = sizes[0] if sizes else _most_terms(nodes, at)
            if len(at.values.get(symbol.name, ())) > length:
                continue
            value = _vector(draw, length, _number(symbol, positive))
        else:
            value = at.values.get(symbol.name) or draw(_number(symbol, positive))
        at = at.changed(symbol.name, value)
    return at


def _most_terms(nodes: Sequence[Node], at: Input) -> int:
    counts = (Evaluation(at)(node.args[1]) for node in nodes if node.op in ("sum", "diag"))
    return int(max([1, *counts]))


@st.composite
def inputs(draw: st.DrawFn, statement: Statement, shapes: Sequence[tuple[int, int]]) -> Input:
    """X has small whole entries, or else is built from an SVD with any singular values."""
    names = [name for name in statement.symbols if name in SYMBOLS]
    n, p = draw(st.sampled_from(shapes) | st.sampled_from(shapes[-3:]))
    values = {"n": fmpq(n), "p": fmpq(p)}
    # Small whole numbers alone make the coincidences in which a determinant is 0.
    is_plain = draw(st.integers(0, 2)) == 0
    scale, positive = (st.just(ONE), _whole) if is_plain else (_scale, _positive)
    bases = {"n": matrices.identity(n), "p": matrices.identity(p)}
    if "X" in names:
        if not is_plain and draw(st.integers(0, 2)):
            bases = {"n": _reflection(_vector(draw, n)), "p": _reflection(_vector(draw, p))}
            singular_values = _vector(draw, min(n, p), _size)
            if draw(st.integers(0, 3)) == 3:  # many bounds are reached only where all are equal
                singular_values[1:] = singular_values[0]
            values["X"] = bases["n"] @ _diagonal(singular_values, n, p) @ bases["p"].T
        else:
            values["X"] = _vector(draw, n * p).reshape(n, p) * draw(scale)
    for name in (name for name in names if name not in values):
        symbol = SYMBOLS[name]
        if symbol.shape:
            basis = bases[symbol.shape[0]]
            values[name] = basis @ _vector(draw, len(basis)) * draw(scale)
        else:
            values[name] = draw(positive) if symbol.positive else draw(_small) * draw(scale)
    if "X" in names and not is_plain and draw(st.integers(0, 3)) == 3:
        # Other units for X, with penalties to match: chance would seldom make both tiny at once.
        unit = draw(st.sampled_from(_EXTREME))
        values["X"] = values["X"] * unit
        values |= {name: values[name] * unit**2 for name in ("lam", "mu") if name in values}
    is_skewed = n <= 3 and "sigma" in names and draw(st.booleans())
    at = Input(values, "skewed" if is_skewed else "signs")
    return at if statement.is_standard else _own_values(draw, statement, at, positive)


def allowed_shapes(hypotheses: Sequence[Comparison]) -> list[tuple[int, int]]:
    """The (n, p) that the hypotheses on sizes alone allow, the smallest first."""
    on_sizes = [h for h in hypotheses if set(free_symbols(*h.sides)) <= set(SIZES)]
    shapes = sorted(
        itertools.product(range(1, _MOST_ROWS + 1), repeat=2), key=lambda s: (max(s), min(s))
    )
    return [(n, p) for n, p in shapes if meets(Input({"n": fmpq(n), "p": fmpq(p)}), on_sizes)]


def meets(at: Input, comparisons: Sequence[Comparison]) -> bool:
    """A hypothesis that has no value is not met, and one on entry j must hold for every j."""
    sides = [side for comparison in comparisons for side in comparison.sides]
    places = [at]
    for index in frozenset[str]().union(*(side.free for side in sides)) - at.values.keys():
        symbols = (node for node in walk(sides) if node.op == "symbol" and node.symbol.subscript)
        count = min((len(at.values[node.name]) for node in symbols), default=1)
        places += [at.changed(index, fmpq(k)) for k in range(2, count + 1)]
    try:
        return all(all(map(Evaluation(place).holds, comparisons)) for place in places)
    except (UndefinedError, NotComputableError):
        return False


def adjusted(at: Input, wanted: Sequence[Comparison], seed: int) -> Input | None:
    """An input that meets all of `wanted`, made by changing one symbol for each that fails.

    Chance alone would seldom meet an equation, or come near the edge of an inequality.
    """
    for count, comparison in enumerate(wanted, 1):
        if meets(at, [comparison]):
            continue
        symbols = [symbol for symbol in declared(*comparison.sides).values() if not symbol.kind]
        random.Random(seed).shuffle(symbols)
        changes = itertools.chain(
            (change for symbol in symbols for change in _changes(at, comparison, symbol)),
            (change for symbol in symbols for change in _other_numbers(at, comparison, symbol)),
        )
        found = next((change for change in changes if meets(change, wanted[:count])), None)
        if found is None:
            return None
        at = found
    return at


def _other_numbers(at: Input, comparison: Comparison, symbol: Symbol) -> Iterator[Input]:
    """Scaling cannot take a number to 0, away from it or past it."""
    if not symbol.shape:
        with suppress(UndefinedError, NotComputableError):
            for change in _solved(at, comparison, symbol.name):
                if all(symbol.allows(sign(x)) for x in entries(change.values[symbol.name])):
                    yield change


def _changes(at: Input, comparison: Comparison, symbol: Symbol) -> Iterator[Input]:
    if (name := symbol.name) == "X":
        with suppress(UndefinedError, NotComputableError):
            yield from _along_chord(at, comparison)
        yield from (at.changed("X", X) for X in _designs(at))
    if comparison.sign == "!=":
        return
    with suppress(UndefinedError, NotComputableError):
        if comparison.sign == "==" and symbol.shape:
            yield from _solved(at, comparison, name)
    with suppress(UndefinedError, NotComputableError):
        for factor in _scalings(at, comparison, name):
            for nudge in (ONE, fmpq(99, 100), fmpq(101, 100))[
                : 1 if "==" in comparison.sign else 3
            ]:
                yield at.changed(name, at.values[name] * (factor * nudge))
    if len(symbol.shape) == 1 and len(at.values[name]):
        yield at.changed(name, _reflection(at.values[name])[0])  # a unit vector


def _designs(at: Input) -> Iterator[Array]:
    """Matrices with orthogonal columns or rows, of length 1 and of other lengths."""
    X, n, p = at.values["X"], at.size("n"), at.size("p")
    orthonormal = _reflection(X[:, 0]) @ _diagonal(array(ONE), n, p) @ _reflection(X[-1])
    yield from (orthonormal, hadamard(n, p), orthonormal * 2, orthonormal * 3)


def _along_chord(at: Input, comparison: Comparison) -> Iterator[Input]:
    """A line through one rational solution of an equation such as ‖X‖² = p meets another. Without
    it, the only solutions found would be the orthogonal designs."""
    if comparison.sign != "==" or comparison.left.shape:
        return
    for start in _designs(at):
        direction = at.values["X"] - start
        gaps = (_gap(at.changed("X", start + direction * t), comparison)[0] for t in range(4))
        if next(gaps) == 0:
            once, twice, thrice = gaps
            if thrice == 3 * (twice - once) and twice != 2 * once:
                yield at.changed("X", start + direction * (1 - 2 * once / (twice - 2 * once)))
            return


def _gap(at: Input, comparison: Comparison) -> Array:
    evaluate = Evaluation(at)
    gap = entries(evaluate(comparison.left) - evaluate(comparison.right))
    if not all(isinstance(entry, fmpq) for entry in gap):
        raise NotComputableError
    return array(gap)


def _solved(at: Input, comparison: Comparison, name: str) -> Iterator[Input]:
    """Solve an equation for a symbol, in the hope that it is linear in it."""
    start, gap = array(at.values[name]), _gap(at, comparison)
    if start.size > 12:
        return
    steps = (step.reshape(start.shape) for step in matrices.identity(start.size))
    slopes = [_gap(at.changed(name, start + step), comparison) - gap for step in steps]
    reduced, rank = fmpq_mat(array([*slopes, -gap]).T.tolist()).rref()
    move = array([ZERO] * (start.size + 1))
    for row in reduced.tolist()[:rank]:
        move[row.index(ONE)] = row[-1]
    yield at.changed(name, start + move[:-1].reshape(start.shape))


def _scalings(at: Input, comparison: Comparison, name: str) -> Iterator[fmpq]:
    """Factors t for a symbol that close the gap, if that is linear in t, in t² or in 1/t."""
    once, twice = (_gap(at.changed(name, at.values[name] * t), comparison) for t in (1, 2))
    changing = [(a, b) for a, b in zip(once, twice, strict=True) if a != b]
    for exponent in (1, 2, -1) if changing else ():
        a, b = changing[0]
        power = 1 - a * (fmpq(2) ** exponent - 1) / (b - a)
        if power > 0:
            root = Roots().of(power) if exponent == 2 else power**exponent
            yield root if isinstance(root, fmpq) else _fraction_near_root(power)


def _fraction_near_root(square: fmpq) -> fmpq:
    return fmpq((square.p * square.q * 10**6).isqrt(), square.q * 10**3)
