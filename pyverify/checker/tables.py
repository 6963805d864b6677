"""Problems made of the user's own data."""

from collections.abc import Iterator, Sequence

from pyverify.data import Rows, as_rows
from pyverify.errors import InputError
from pyverify.limits import MAX_TABLE_COLUMNS, MAX_TABLE_ENTRIES

from .problem import Problem
from .results import Note
from .trials import Trial

# Beyond these, the exact answers take minutes.
# λ and the intercept option. A solver whose options fix one of them gets each problem once.
SETTINGS = ((1.0, True), (1e-3, True), (1e3, True), (1.0, False))


def own_problems(data: object) -> list[Problem]:
    if isinstance(data, Rows):
        rows = data
    elif isinstance(data, tuple | list) and len(data) in (2, 3):
        rows = as_rows(*data, *[None] * (3 - len(data)))
    else:
        raise InputError("data must be (X, y) or (X, y, weights)")
    if rows.n_rows * rows.n_columns > MAX_TABLE_ENTRIES or rows.n_columns > MAX_TABLE_COLUMNS:
        raise InputError(
            f"the data have {rows.n_rows:,} rows and {rows.n_columns:,} columns; exact answers "
            f"are limited to {MAX_TABLE_ENTRIES:,} entries and {MAX_TABLE_COLUMNS} columns, "
            "so take a part"
        )
    X, Y, weights, _ = rows.load()
    y = Y if rows.n_targets else Y[:, 0]
    return [Problem(X, y, lam, weights, intercept) for lam, intercept in SETTINGS]


def tried_on(trials: Sequence[Trial | None]) -> Iterator[tuple[Note, bool]]:
    """What became of the user's data, and whether none of it could be judged."""
    if trials:
        outcomes = [trial.status if trial else "out of scope" for trial in trials]
        detail = ", ".join(f"{outcomes.count(word)} {word}" for word in dict.fromkeys(outcomes))
        judged = any(trial and trial.judged for trial in trials)
        if not any(trials):
            detail = "the solver does not take its size, its weights or its magnitudes"
        yield Note("tried" if judged else "not judged", "your data", detail), not judged
