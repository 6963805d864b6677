"""The numbers that worked examples take. Reading this does not import SymPy."""

from typing import Literal, NamedTuple


class Number(NamedTuple):
    symbol: str
    axes: int
    least: Literal["positive", "zero"] | None
    help: str


NUMBERS = {
    "X": Number("X", 2, None, "The design, row by row: '1,0; 1,1; 1,2'."),
    "y": Number("y", 1, None, "The responses: '1,2,2'."),
    "d": Number("d", 1, "positive", "The singular values: '2,1/2'."),
    "alpha": Number("α", 1, None, "The true coefficients along the principal directions."),
    "beta0": Number("β₀", 1, None, "The coefficients to shrink toward."),
    "lam": Number("λ", 0, "zero", "The ridge penalty (default 1)."),
    "lam1": Number("λ₁", 0, "zero", "The lasso penalty (default 1)."),
    "sigma": Number("σ", 0, "positive", "The noise's standard deviation (default 1)."),
    "tau": Number("τ", 0, "positive", "The prior's standard deviation (default 1)."),
}
