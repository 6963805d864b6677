"""Shows relations between matrix formulas from hypotheses, at every size and rank."""

import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import sympy as sp

from pyverify.limits import MAX_POWER
from pyverify.statements import budget
from pyverify.statements.algebra import totals
from pyverify.statements.algebra.directions import ALL_FAMILIES, Directions, Family, Witness
from pyverify.statements.algebra.letters import SquaredNorm, is_explicit, transposed
from pyverify.statements.algebra.polynomials import (
    Substitution,
    as_linear,
    factors,
    numerator,
    ordered,
    product,
    variables,
)
from pyverify.statements.algebra.signs import Line, Signs, common_direction, symbol_of
from pyverify.statements.algebra.spectral import SpectralAlgebra, n, p
from pyverify.statements.algebra.totals import Known, TotalSigns
from pyverify.statements.errors import StepError

_ZERO = sp.S.Zero
_MAX_PASSES = 4


class Relation(NamedTuple):
    """`sign` is one of = ≠ < ≤ > ≥. Beside a matrix, 0 is the zero matrix."""

    left: sp.Expr
    sign: str
    right: sp.Expr

    @property
    def gap(self) -> sp.Expr:
        """The side that is said to be the greater, less the other."""
        left, right = (self.right, self.left) if self.sign in "<≤" else (self.left, self.right)
        if not (left.is_Matrix or right.is_Matrix):
            return left - right
        sides = [(k, side) for k, side in ((1, left), (-1, right)) if side != 0]
        if not all(side.is_Matrix for _, side in sides):
            raise StepError("a number cannot be compared with a matrix")
        if len({side.shape for _, side in sides}) > 1:
            raise StepError("the shapes differ")
        if all(is_explicit(side) for _, side in sides):
            return reduce(operator.add, (k * side for k, side in sides))
        return sp.MatAdd(*(sp.MatMul(k, side) for k, side in sides))

    @property
    def as_scalar(self) -> "Relation":
        """That a number is =, ≠, ≥ or > 0. This is not for an order between matrices."""
        if self.gap.is_Matrix:
            return Relation(SquaredNorm(self.gap), "=" if self.sign == "=" else ">", _ZERO)
        return Relation(self.gap, {"<": ">", "≤": "≥"}.get(self.sign, self.sign), _ZERO)

    @property
    def is_evident(self) -> bool:
        """Whether the signs of its symbols settle it."""
        if self.sign == "=" or self.gap.is_Matrix or self.gap.has(sp.Sum):
            return False
        if self.sign == "≠":
            return bool(self.gap.is_nonzero)
        return bool(self.gap.is_positive if self.is_strict else self.gap.is_nonnegative)

    @property
    def is_strict(self) -> bool:
        return self.sign in "<>≠"


class Argument(NamedTuple):
    """Why a relation holds. The formulas are in the symbols of a prover's `directions`."""

    left: sp.Expr
    right: sp.Expr
    """The two sides as scalars. A matrix M is taken as aᵀMb, aᵀMa or ‖M‖², as the sign needs."""
    lines: tuple[Line, ...] = ()


def provers(
    hypotheses: Sequence[Relation], families: Sequence[Family] = ALL_FAMILIES
) -> Iterator["Prover"]:
    """One prover for each case. There are several if a hypothesis such as p = 1 leaves at most one
    direction, which may lie in one family or another, or in none."""
    prover = Prover(hypotheses, families)
    if prover.is_contradictory:
        return
    if not prover.sharing_one:
        yield prover
        return
    sharing = prover.sharing_one
    others = [f._replace(equations=()) for f in prover.directions.families if f not in sharing]
    for chosen in sharing:
        yield from provers(hypotheses, [Family(chosen.space, is_single=True), *others])
    yield from provers(hypotheses, others)


class Prover:
    """A hypothesis that it cannot use is left out, which can only make it show less."""

    def __init__(self, hypotheses: Sequence[Relation], families: Sequence[Family]) -> None:
        self._algebra = SpectralAlgebra()
        self.directions = Directions(self._algebra, dict.fromkeys(families))
        self.is_contradictory = False
        self.sharing_one: list[Family] = []
        self._known: list[Known] = []
        sizes = [Relation(size, "≥", sp.S.One) for size in (n, p)]
        # One hypothesis can change what another says, so read them until nothing changes.
        for _ in range(_MAX_PASSES):
            before = self._structure
            self._forget()
            for hypothesis in (*sizes, *hypotheses):
                with suppress(StepError):
                    self._assume(hypothesis)
                budget.check()
            for symbol, power, value in list(self.directions.equations):
                if symbol.is_nonnegative or power == 2:  # which solving for it must not forget
                    with suppress(StepError):
                        self._learn(
                            self.directions.resolved(value), ">" if symbol.is_positive else "≥"
                        )
            if self._structure == before:
                break

    @property
    def _structure(self) -> tuple[object, ...]:
        return *self.directions.families, *self.directions.equations

    @property
    def _signs(self) -> TotalSigns:
        return TotalSigns(self.directions, self._known)

    def _forget(self) -> None:
        self._known, self.sharing_one = [], []
        self.directions.signs, self.directions.bounds, self.directions.witnesses = Signs(), {}, []

    def value(self, scalar: sp.Expr) -> sp.Expr:
        normal = self._algebra.scalar(scalar)
        self._require_divisors(scalar)
        return self.directions.resolved(normal)

    def _require_divisors(self, value: sp.Expr) -> None:
        signs = self._signs
        for divisor in dict.fromkeys(self._algebra.divisors(value)):
            if not signs.is_nonzero(self.directions.resolved(divisor)):
                raise StepError("an inverse may not exist")

    def argument(self, goal: Relation) -> Argument | None:
        if goal.gap.is_Matrix:
            return None if is_explicit(goal.gap) else self._matrix_argument(goal)
        if (ratio := _exponential(goal.gap)) is not None:
            shown = self.argument(Relation(ratio, sign := goal.as_scalar.sign, sp.S.One))
            reason = "Take the exponential of the difference of the sides. This is to be shown."
            lines = shown and (Line(reason, (shown.left, sign, sp.S.One)), *shown.lines)
            return Argument(goal.left, goal.right, lines) if lines else None
        left, right, signs = self.value(goal.left), self.value(goal.right), self._signs
        gap = right - left if goal.sign in "<≤" else left - right
        if goal.sign == "=":
            return Argument(left, right) if signs.is_zero(gap) else None
        if goal.sign == "≠":
            return Argument(left, right) if signs.is_nonzero(gap) else None
        if goal.is_evident:
            return Argument(left, right)
        if found := signs.positive(gap, strictly=goal.is_strict):
            chain = (gap, symbol_of(1, goal.is_strict), _ZERO)
            line = Line("Subtract the lesser side from the greater. This is to be shown.", chain)
            return Argument(left, right, (line, *dict.fromkeys(found.lines)))
        return Argument(left, right) if not goal.is_strict and signs.is_zero(gap) else None

    def _matrix_argument(self, goal: Relation) -> Argument | None:
        rows, columns = goal.gap.shape
        if goal.sign == "≠":
            return self.argument(goal.as_scalar)
        a = _Probe("a", rows, 1)
        b = _Probe("b", columns, 1) if goal.sign == "=" else a
        ends = [] if columns == 1 and goal.sign == "=" else [b]
        left, right = (
            side if side == 0 else sp.Trace(sp.MatMul(transposed(a), side, *ends))
            for side in (goal.left, goal.right)
        )
        if goal.sign != "=":
            sides = (side for side in (goal.left, goal.right) if side != 0)
            if not all(self.argument(Relation(side, "=", transposed(side))) for side in sides):
                return None
            # This loses no case, in this goal or a later one: at a = 0 there is nothing to show.
            self._assume(Relation(a, "≠", _ZERO))
        return self.argument(Relation(left, goal.sign, right))

    def _assume(self, hypothesis: Relation) -> None:
        if is_explicit(gap := hypothesis.gap):
            return
        if gap.is_Matrix and hypothesis.sign not in "=≠":
            self._assume_definite(gap, hypothesis.is_strict)
            return
        if gap.is_Matrix and hypothesis.sign == "=" and self._algebra.is_spectral(gap):
            for family, entry in self._entries(gap):
                if family.is_single:
                    self._learn(entry, "=")
                elif (parts := self._vanishing(family, entry)) is not None:
                    self.directions.replace(family, parts)
        value, sign, _ = hypothesis.as_scalar
        self._learn(self.value(value), sign)

    def _learn(self, value: sp.Expr, sign: str) -> None:
        """Learn that `value` is =, ≠, ≥ or > 0."""
        directions = self.directions
        number, powers = factors(value)
        if number == 0:
            self.is_contradictory |= sign in "≠>"
            return
        if sign in "≠>":
            for base, exponent in powers:
                if exponent > 0:
                    self._learn_nonzero(base)
        if sign == "≠":
            return
        polynomial = self._essence(value, sign)
        if polynomial.is_number:
            self.is_contradictory |= sign == "=" or bool(polynomial < 0)
        elif roots := directions.roots_in(polynomial):
            self._learn_squared(polynomial, roots[0], sign)
        elif not self._learn_termwise(polynomial, sign):
            self._learn_polynomial(polynomial, sign)

    def _essence(self, value: sp.Expr, sign: str) -> sp.Expr:
        """A polynomial with the same sign, without the factors whose sign is known."""
        number, powers = factors(value)
        kept, direction, signs = [], sp.sign(number), TotalSigns(self.directions)
        for base, exponent in powers:
            is_alone = len(powers) == 1 and exponent > 0 and sign != "="
            found = None if is_alone else signs.of(base, strictly=exponent > 0)
            if found and found.direction:
                direction *= found.direction ** (exponent % 2)
            elif sign == "=":
                kept += [(base, 1)] * (exponent > 0)
            elif exponent % 2 or (exponent > 0 and sign == "≥"):
                kept.append((base, 2 - exponent % 2))
        return numerator(direction * product(kept))

    def _learn_nonzero(self, base: sp.Expr) -> None:
        directions = self.directions
        total = directions.totals.get(base)
        if total and total.operation == "product" and total.entry == 0:
            self.directions.replace(total.family, [])
        if base in directions.roots:
            self._learn(directions.roots[base], ">")
        linear = directions.summands(base)
        if linear and linear[0] == 0:
            choices = (
                (family, totals.nonzero_coordinate(directions, family, summand))
                for family, summand in linear[1].items()
                if numerator(summand) != 0
            )
            directions.witnesses.append(Witness(tuple(choices)))
        directions.signs = Signs(directions.signs.bounds, {*directions.signs.nonzero, base, -base})

    def _learn_squared(self, polynomial: sp.Expr, root: sp.Dummy, sign: str) -> None:
        signs = TotalSigns(self.directions)
        a, b, radicand = signs.split(polynomial, root)
        squares = a**2 - b**2 * radicand
        if b == 0:
            self._learn(a, sign)
        elif sign == "=" or signs.positive(-b, strictly=False):
            self._learn(squares, sign)
        elif signs.positive(-a, strictly=False):
            self._learn(-squares, sign)

    def _learn_termwise(self, polynomial: sp.Expr, sign: str) -> bool:
        """If terms of one sign add up to 0, each of them is 0."""
        directions = self.directions
        linear = directions.summands(polynomial)
        if sign == ">" or not linear or linear[0] != 0:
            return False
        summands = linear[1]
        direction = common_direction(directions.signs_in(f).of(s) for f, s in summands.items())
        if direction is None or (sign == "≥" and direction > 0):
            return False
        refinements = {family: self._vanishing(family, s) for family, s in summands.items()}
        for family, refined in refinements.items():
            if refined is not None:
                self.directions.replace(family, refined)
        return None not in refinements.values()

    def _vanishing(self, family: Family, summand: sp.Expr) -> list[Family] | None:
        """The parts of a family in which the summand is 0: one for each factor that can be."""
        number, powers = factors(summand)
        if number == 0:
            return [family]
        signs, d, parts = self.directions.signs_in(family), self._algebra.d, []
        for base in (base for base, k in powers if k > 0 and not signs.is_nonzero(base)):
            equation = totals.solved(self.directions, family, base, _ZERO)
            if not equation and (linear := as_linear(base, d)) and signs.is_nonzero(linear[1]):
                equation = Substitution(d, linear[0], -linear[2] / linear[1])
            if not equation:
                return None
            parts.append(family._replace(equations=(*family.equations, equation)))
        return parts

    def _learn_polynomial(self, polynomial: sp.Expr, sign: str) -> None:
        directions = self.directions
        sums = directions.sums_in(polynomial)
        is_count = set(sums) == variables(polynomial) and all(
            directions.totals[symbol].entry == 1 for symbol in sums
        )
        if is_count and sign == ">":  # between whole numbers
            polynomial, sign = polynomial - 1, "≥"
        sides = (polynomial, -polynomial)[: 1 + (sign == "=")]
        if is_count and sign == "=" and len(sums) == 2 and sums[0] - sums[1] in sides:
            first, second = (directions.totals[symbol].family for symbol in sums)
            directions.as_many[second] = first
        if is_count and 1 - sp.Add(*sums) in sides:
            families = [directions.totals[symbol].family for symbol in sums]
            spaces = {family.space for family in families}
            is_whole = {f for f in directions.families if f.space in spaces} == set(families)
            self.sharing_one = families if is_whole else self.sharing_one
        for side in sides:
            if found := totals.witness(directions, side, strictly=sign == ">"):
                directions.witnesses.append(found)
                self.is_contradictory |= not found.choices
        # A symbol that is also within a sum or a root cannot be solved for.
        within = sp.Tuple(*(x for x in variables(polynomial) if not x.is_Symbol or x.is_Dummy))
        hidden = directions.depends_on(within) - within.atoms(sp.Dummy)
        scalars = [x for x in ordered(variables(polynomial)) if x.is_Symbol and x not in hidden]
        scalars = [x for x in scalars if x not in directions.totals]
        if sign == "=" and self._solve(polynomial, scalars):
            return
        if sign != "=" and not sums:
            self._bound(polynomial, sign == ">")
        self._known.append(Known(polynomial, sign))

    def _solve(self, polynomial: sp.Expr, scalars: Sequence[sp.Symbol]) -> bool:
        signs, solutions = TotalSigns(self.directions), []
        for x in scalars:
            power, a, b = as_linear(polynomial, x) or (0, _ZERO, _ZERO)
            if (
                power
                and signs.is_nonzero(a)
                and not any(e.symbol == x for e in self.directions.equations)
            ):
                solutions.append(Substitution(x, power, -b / a))

        def loses_sign(solution: Substitution) -> bool:
            return bool(
                solution.symbol.is_positive and not signs.positive(solution.value, strictly=True)
            )

        if not solutions:
            return False
        best = min(solutions, key=lambda solution: (loses_sign(solution), solution.power))
        self.directions.equations.append(best)
        return True

    def _bound(self, polynomial: sp.Expr, strictly: bool) -> None:
        signs = self.directions.signs
        for bound in signs.bounds:
            polynomial = bound.apply(polynomial)
        polynomial = self._essence(polynomial, ">" if strictly else "≥")
        found = (
            signs.bound(polynomial, x, strictly=strictly) for x in ordered(variables(polynomial))
        )
        # A bound from below gives the simpler equation.
        if candidates := sorted(filter(None, found), key=lambda b: len(str(sp.denom(b.value)))):
            self.directions.signs = Signs([*signs.bounds, candidates[0]], signs.nonzero)

    def _entries(self, matrix: sp.MatrixExpr) -> list[tuple[Family, sp.Expr]]:
        entries = dict(self._algebra.entries(matrix))
        self._require_divisors(matrix)
        families = (family for family in self.directions.families if family.space in entries)
        return [(f, self.directions.entry_in(f, entries[f.space])) for f in families]

    def _assume_definite(self, matrix: sp.MatrixExpr, strictly: bool) -> None:
        directions = self.directions
        for family, entry in self._entries(matrix):
            signs = directions.signs
            if family.is_single:
                self._learn(entry, ">" if strictly else "≥")
            elif signs.positive(-entry, strictly=not strictly):
                self.directions.replace(family, [])
            elif family not in directions.bounds:
                polynomial = self._essence(entry, ">" if strictly else "≥")
                symbols = [self._algebra.d, *ordered(variables(polynomial))]
                found = (signs.bound(polynomial, x, strictly=strictly) for x in symbols)
                if bound := next(filter(None, found), None):
                    directions.bounds[family] = [bound]


def _exponential(value: sp.Expr) -> sp.Expr | None:
    """Of a sum of whole multiples of logarithms."""
    powers = []
    for term in sp.Add.make_args(value):
        times, logarithm = term.as_independent(sp.log, as_Add=False)
        if not (isinstance(logarithm, sp.log) and times.is_integer):
            return None
        if any(abs(k) > MAX_POWER for k in times.atoms(sp.Integer)):
            return None
        powers.append(logarithm.args[0] ** times)
    return sp.Mul(*powers)


class _Probe(sp.MatrixSymbol):  # type: ignore[misc]
    """A vector of which nothing is known, by which a matrix is tested. Its class keeps it apart
    from a lesson's vector of the same name."""
