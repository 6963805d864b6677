"""There are enough rows or columns to fill the blocks that a solver may work in."""

from collections.abc import Iterator

from ..problem import SMALL_COLUMNS, SMALL_ROWS, Problem
from .collinear import Collinear
from .column_scales import ColumnScales
from .offset import Offset
from .regime import Alternative, Draft, Regime, Stage

# Each is past a likely size of block, or of a 16-bit index.
ROWS = {"rows": 2049, "more rows": 4097, "most rows": 70_001}


class Large(Regime):
    name = "large"
    variants = ("rows", "rank", "more rows", "more rank", "most rows")
    stage = Stage.SHAPE
    costly = True
    # Rounding errors grow with the rows, and show soonest in single precision.
    mixtures = tuple(
        {"large": "rows", "float32": "all", regime.name: variant}
        for regime in (Collinear, ColumnScales, Offset)
        for variant in regime.variants
    )

    def holds(self, problem: Problem) -> bool:
        return not problem.small

    def shape(self, draft: Draft, variant: str) -> tuple[int, int]:
        wide = draft.mixture.get("wide")
        if variant in ROWS and not wide:
            columns = 1 if variant == "most rows" else draft.pick((2, 3))
            return ROWS[variant] + draft.pick(range(200)), columns
        rank = draft.pick(range(130, 136) if variant == "more rank" else range(65, 70))
        longer = rank + (0 if wide == "square" else draft.pick(range(5, 12)))
        return (rank, longer) if wide else (longer, rank)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        n, p = problem.X.shape
        for most in 8, SMALL_ROWS:
            rows = min(n, most)
            columns = min(p, SMALL_COLUMNS, rows - 2 if n > p else p)
            if p >= n:
                rows = min(rows, columns)
            words = f"on {rows} of the rows" + f" and {columns} of the columns" * (columns < p)
            yield words, problem.part(slice(rows), slice(columns))
            yield words, problem.part(slice(-rows, None), slice(-columns, None))
