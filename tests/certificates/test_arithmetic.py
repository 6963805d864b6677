"""The rounded and the exact building blocks, against rational arithmetic."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array

from pyverify.certificates.balls import Ball, power_of_two_above
from pyverify.certificates.dyadic import DigitMatrix, Dyadic, gram
from pyverify.certificates.enclosure import norm_bounds, sum_above, sum_below
from pyverify.certificates.slices import Sliced
from pyverify.exact import matmul, rational
from pyverify.solvers.error_free import two_sum

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
MATRICES = arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=4), elements=FLOATS)
LAYOUTS = [np.ascontiguousarray, np.asfortranarray, csr_array]


def midpoint(ball):
    return rational(ball.hi) + rational(ball.lo)


def contains(ball, values):
    return (abs(midpoint(ball) - values) <= rational(ball.radius)).all()


def random_ball(rng, size, exponents=0, width=0.0):
    hi = np.ldexp(rng.standard_normal(size), rng.integers(-exponents, exponents + 1, size))
    return Ball(*two_sum(hi, hi * rng.uniform(-1, 1, size) * 2.0**-53), width * abs(hi))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
@pytest.mark.parametrize("exponents", [0, 500])
@pytest.mark.parametrize("width", [0, 1e-20, 3])
def test_ball_operations_contain_their_extremes(operation, exponents, width):
    rng = np.random.default_rng(1)
    a, b = (random_ball(rng, 200, exponents, width) for _ in range(2))
    x, y = (midpoint(c) + rng.choice([-1, 1], 200) * rational(c.radius) for c in (a, b))
    assert contains(operation(a, b), operation(x, y))


def test_reciprocal_is_sound_and_narrow():
    ball = random_ball(np.random.default_rng(2), 200, 100, 1e-30)
    inverse = ball.reciprocal()
    assert contains(inverse, 1 / (midpoint(ball) + rational(ball.radius)))
    assert (inverse.radius < 1e-29 * abs(inverse.hi)).all()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (2, 4096), (1025, 2)])
@pytest.mark.parametrize("largest", [False, True])
@pytest.mark.parametrize("coarse", [False, True])
def test_sliced_products_are_sound_and_narrow(layout, shape, largest, coarse):
    """With entries of one sign just below a power of two, partial sums are as long as can be."""
    rng = np.random.default_rng(3)

    def draw(size):
        return 1 - rng.random(size) / 1000 if largest else rng.standard_normal(size) ** 5

    Z = draw(shape) * np.ldexp(1.0, rng.integers(-40, 40, shape[1]))
    scales = power_of_two_above(abs(Z).max(axis=0))
    sliced = Sliced.of(layout(Z), scales, coarse=coarse)
    for product, matrix, hi in [
        (sliced.times, Z, draw(shape[1]) / scales),
        (sliced.transposed_times, Z.T, draw(shape[0])),
    ]:
        vector = Ball(*two_sum(hi, hi * rng.random(len(hi)) * 2.0**-53), 0 * hi)
        result = product(vector)
        assert contains(result, matmul(rational(matrix), midpoint(vector)))
        assert (result.radius <= (1e-16 if coarse else 1e-20) * (abs(matrix) @ abs(hi)).max()).all()


@pytest.mark.parametrize("n", [2, 16, 128, 1024, 8192])
@pytest.mark.parametrize("coarse", [False, True])
def test_sliced_products_are_sound_when_every_piece_and_rest_is_full(n, coarse):
    """Each remainder is just under half a unit, and all have one sign, so nothing cancels."""
    rng = np.random.default_rng(4)
    width = Sliced.of(np.ones((n, 1)), np.ones(1), coarse=coarse).cuts[0]
    bits = 54 - width - (n - 1).bit_length()

    def nearly_half(size):
        return (1 - rng.random(size) / 64) / 2

    Z = 1 - (rng.integers(1, 9, (n, 2)) - nearly_half((n, 2))) * 2.0**-width
    sliced = Sliced.of(Z, np.ones(2), coarse=coarse)
    for full in range(1, 52 // bits + 2):
        hi = 1 - (1 - nearly_half(n)) * 2.0 ** (1 - min(full * bits, 52))
        result = sliced.transposed_times(vector := Ball(hi, hi * 2.0**-54, 0 * hi))
        assert contains(result, matmul(rational(Z.T), midpoint(vector)))
        assert (result.radius <= 2.0 ** (-82 if coarse else -92) * n * (n + 3)).all()


@pytest.mark.parametrize(("columns", "vector"), [(-499, -499), (-499, 400), (480, 480), (0, -1060)])
def test_sliced_products_are_sound_at_extreme_scales(columns, vector):
    rng = np.random.default_rng(5)
    Z, hi = np.ldexp(rng.random((9, 9)), columns), np.ldexp(rng.random(9), vector)
    sliced = Sliced.of(Z, power_of_two_above(Z.max(axis=0)), coarse=True)
    for product, matrix in (sliced.times, Z), (sliced.transposed_times, Z.T):
        assert contains(product(Ball.exact(hi)), matmul(rational(matrix), rational(hi)))


@given(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300))
def test_directed_sums_are_the_neighbours_of_the_exact_sum(a, b):
    low, high = sum_below(np.array(a), np.array(b)), sum_above(np.array(a), np.array(b))
    assert rational(low) <= rational(a) + rational(b) <= rational(high)
    assert high <= np.nextafter(low, np.inf)


@given(arrays(float, st.integers(1, 5), elements=st.floats(0, 1e300)))
def test_norm_bounds_survive_underflow_and_overflow(sizes):
    lower, upper = norm_bounds(sizes)
    assert rational(lower) ** 2 <= (rational(sizes) ** 2).sum() <= rational(upper) ** 2
    assert upper <= lower * (1 + 1e-14) + 1e-322


@given(MATRICES)
def test_dyadic_numbers_keep_every_float(values):
    numbers = Dyadic.of(values)
    assert (rational(numbers.fractions()) == rational(values)).all()
    assert (numbers.rounded() == values).all()


@given(MATRICES, st.data(), st.sampled_from(LAYOUTS))
def test_digit_products_are_exact(Z, data, layout):
    v, w = (data.draw(arrays(float, size, elements=FLOATS)) for size in Z.shape[::-1])
    product = DigitMatrix.of(layout(Z)) @ Dyadic.of(v)
    assert (rational(product.fractions()) == rational(Z) @ rational(v)).all()
    matrix = gram(layout(Z), Dyadic.of(w))
    assert (rational(matrix.fractions()) == (rational(Z).T * rational(w)) @ rational(Z)).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_digit_products_carry_in_the_longest_sums(sign):
    n, full = 2**17, 2**48 - 1
    row = DigitMatrix.of(np.full((1, n), float(sign * full)))
    assert (row @ Dyadic(np.full(n, full, object))).fractions()[0] == sign * n * full**2
