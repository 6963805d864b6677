"""Proposes the problems that a fit might solve, and keeps those that chance cannot account for."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyverify.errors import InputError
from pyverify.models import conventions
from pyverify.models.conventions import Convention

from .claim import Claim, without
from .local import Local, Shape
from .readings import Reading

TOOLS: dict[Convention, str] = {
    ("total-weight", "y-deviation"): "glmnet's ridge",
    ("total-weight",): "statsmodels, glum and PoissonRegressor",
    ("double", "total-weight"): "the lasso of scikit-learn and glmnet",
    ("reciprocal",): "scikit-learn's LogisticRegression",
    ("half", "reciprocal"): "scikit-learn's alpha = 1/(2C)",
}
_CHOICES = (
    ("half", "double", "squared"),
    ("reciprocal",),
    ("total-weight", "rows", "mean-weight", "per-row"),
    ("y-deviation",),
)
_EVERY_MIX = (tuple(filter(None, mix)) for mix in itertools.product(*(("", *c) for c in _CHOICES)))
# These two together would cancel λ itself.
_MIXES = sorted((mix for mix in _EVERY_MIX if not {"squared", "reciprocal"} <= set(mix)), key=len)
_RIDGE, _LASSO, _BOTH = np.array([[1.0, 0]]), np.array([[0, 1.0]]), np.eye(2)
_WORTH_A_LOOK = 0.05
_EXACT = 1e-10
_NEAREST = 6


class Candidate(NamedTuple):
    reading: Reading
    claim: Claim
    miss: float
    estimated: int
    """How many penalties were estimated from the coefficients: 0 if the user's λ is kept."""
    spare: int
    """How many more equations it satisfies than that."""
    changes: int


def candidates(reading: Reading, local: Local, claimed: Claim) -> Iterator[Candidate]:
    """For each shape and kind of penalty: the best λ, and the conventions that lead near it."""
    base = Claim(reading.loss, 0.0, intercept=reading.intercept)
    changes = len(reading.remarks) + (reading.loss != claimed.loss)
    zeros = bool((reading.fit[:, :-1] == 0).any() and (reading.fit[:, :-1] >= 0).all())
    for positive in {claimed.positive, zeros}:
        plain = replace(base, positive=positive)
        differs = changes + (positive != claimed.positive)
        miss = local.miss(Shape(), 0, 0, positive=positive)
        yield Candidate(reading, plain, miss, 0, local.evidence(sparse=positive), differs)
        shapes = [Shape(), Shape(standardize=True)]
        for shape in shapes + [Shape(on_intercept=True)] * (reading.intercept and not positive):
            yield from _of_shape(reading, local, claimed, plain, shape, differs)


def _of_shape(
    reading: Reading, local: Local, claimed: Claim, base: Claim, shape: Shape, changes: int
) -> Iterator[Candidate]:
    ratio = claimed.l1_ratio
    kinds = [_RIDGE, _LASSO, _BOTH]
    if 0 < ratio < 1 and not base.positive:
        with suppress(InputError):
            unit = replace(claimed, lam=1.0).objective(reading.observations)
            kinds.insert(0, np.array([[unit.lam, unit.l1]]))
    own_columns = [t for t in claimed.convention if conventions.TERMS[t].group == "columns"]
    columns = own_columns or ["sample-standardized" if "n − 1" in str(reading.remarks) else ""]
    terms = [columns[0] or "standardized"] * shape.standardize
    terms += ["penalized-intercept"] * shape.on_intercept
    changes += shape.standardize != bool(own_columns or reading.scaled)
    changes += shape.on_intercept != ("penalized-intercept" in claimed.convention)

    for rates in kinds:
        if (found := local.estimate(shape, rates, positive=base.positive)) is None:
            continue
        l2, l1 = found
        best = local.miss(shape, l2, l1, positive=base.positive)
        if best > _WORTH_A_LOOK:
            continue
        if len(rates) == 2:  # each of the two penalties has to matter
            alone = (
                local.miss(shape, *pair, positive=base.positive) for pair in ((l2, 0), (0, l1))
            )
            if not (l1 and l2) or min(alone) <= 30 * best:
                continue
        mixed = bool(l1 and l2)
        same = len(rates) == 1 and (mixed or ratio == (l1 > 0))
        claim = replace(base, convention=tuple(terms), l1_ratio=l1 / (l1 + l2), lam=l1 + l2)
        if same:
            claim = replace(claim, l1_ratio=ratio, l1_factor=claimed.l1_factor)
        evidence = local.evidence(sparse=l1 > 0 or base.positive)
        differs, search = changes + (not same), _Search(reading, local, claim, l1 + l2, best)
        own = without(claimed.convention, "columns", "intercept") if same else ()
        if named := search.estimated(own, try_tools=claimed.lam is None and not own):
            yield Candidate(reading, *named, len(rates), evidence - len(rates), differs)
        if claimed.lam and len(rates) == 2:
            for kept, miss in search.keeping_mixed(claimed.lam, l1):
                yield Candidate(reading, kept, miss, 1, evidence - 1, differs)
        elif claimed.lam:
            for kept, miss in search.keeping(claimed.lam):
                extra = set(without(kept.convention, "columns", "intercept")) ^ set(own)
                extra |= {"sample-standardized"} & set(kept.convention) - set(terms)
                yield Candidate(reading, kept, miss, 0, evidence, differs + len(extra))


class _Search:
    """Ways to say that the two plain penalties add up to about `total`."""

    def __init__(
        self, reading: Reading, local: Local, claim: Claim, total: float, best: float
    ) -> None:
        self._observations, self._local, self._claim = reading.observations, local, claim
        self._total, self._best = total, best

    def _with(self, terms: Convention, lam: float) -> Claim:
        convention = conventions.parse([*terms, *self._claim.convention])
        return replace(self._claim, convention=convention, lam=lam)

    def _total_of(self, claim: Claim) -> float:
        try:
            objective = claim.objective(self._observations)
        except InputError:
            return math.nan
        return float(objective.lam + objective.l1)

    def _miss(self, claim: Claim) -> float:
        o = claim.objective(self._observations)
        return self._local.miss(Shape.of(o), float(o.lam), float(o.l1), positive=o.positive)

    def _shortest(self, terms: Convention) -> tuple[int, Claim, float] | None:
        """The λ in this convention with the fewest digits that does as well as the best."""
        power = 1 + ("squared" in terms) - 2 * ("reciprocal" in terms)
        unit = self._total_of(self._with(terms, 1.0))
        if power == 0 or not unit > 0:
            return None
        lam = (self._total / unit) ** (1 / power)
        for digits in range(1, 18):
            claim = self._with(terms, float(f"{lam:.{digits}g}"))
            if self._total_of(claim) > 0 and (miss := self._miss(claim)) <= 2 * self._best + 1e-13:
                return digits, claim, miss
        return None

    def estimated(self, terms: Convention, *, try_tools: bool) -> tuple[Claim, float] | None:
        """In these terms; or in a tool's, if λ is a far rounder number there."""
        if (found := self._shortest(terms) or self._shortest(())) is None:
            return None
        if try_tools and found[0] > 3:
            for other in filter(None, map(self._shortest, TOOLS)):
                if other[0] <= min(found[0] - 3, 3):
                    return other[1:]
        return found[1:]

    def keeping_mixed(self, lam: float, l1: float) -> Iterator[tuple[Claim, float]]:
        """A library's elastic net at this λ, with the shortest `l1_ratio` that fits."""
        ratio = l1 / (2 * lam * self._observations.weight)
        for terms in (("total-weight",), ("total-weight", "y-deviation")):
            for digits in range(1, 4):
                claim = replace(self._with(terms, lam), l1_ratio=round(ratio, digits), l1_factor=2)
                valid = 0 < claim.l1_ratio < 1 and self._total_of(claim) > 0
                if valid and (miss := self._miss(claim)) <= 30 * self._best + _EXACT:
                    yield claim, miss
                    break

    def keeping(self, lam: float) -> Iterator[tuple[Claim, float]]:
        options: dict[float, Claim] = {}
        divisors = ("standardized", "sample-standardized")
        for mix in _MIXES:
            claim = self._with(mix, lam)
            rest = without(claim.convention, "columns")
            others = divisors if rest != claim.convention else ()
            for option in [
                claim,
                *(replace(claim, convention=conventions.parse([*rest, d])) for d in others),
            ]:
                if (total := self._total_of(option)) > 0:
                    options.setdefault(float(f"{total / self._total:.11e}"), option)
        for ratio in sorted(options, key=lambda r: abs(math.log(r or 1e-300)))[:_NEAREST]:
            claim = options[ratio]
            mix, miss = without(claim.convention, "columns", "intercept"), self._miss(claim)
            # Some mix comes near any λ, so an unusual one has to hit it.
            usual = len(mix) < 2 or mix in TOOLS
            close = miss <= (30 if usual else 5) * self._best + _EXACT
            if close and abs(ratio - 1) <= (0.1 if usual else 1e-3):
                yield claim, miss


def ranked(found: list[Candidate]) -> list[Candidate]:
    """Those that fit about as well as any does. One that keeps λ, or has none, comes first."""

    def is_significant(one: Candidate) -> bool:
        if one.spare <= 0:
            return one.changes == 0
        return one.changes == 0 or one.miss ** min(one.spare, 4) <= 1e-5

    found = [one for one in found if one.miss <= _WORTH_A_LOOK and is_significant(one)]
    best = min((one.miss for one in found if one.spare >= 2), default=_WORTH_A_LOOK)
    close = [one for one in found if one.miss <= 30 * best + _EXACT]
    # A penalty too small to matter is no finding.
    unpenalised = min((one.miss for one in close if not one.claim.lam), default=np.inf)
    close = [one for one in close if not one.claim.lam or 5 * one.miss + _EXACT < unpenalised]
    return sorted(
        close, key=lambda one: (one.estimated, one.miss > 3 * best + _EXACT, one.changes, one.miss)
    )
