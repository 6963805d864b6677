"""A table's columns in their roles, as rows that the solvers and certificates can sum over."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyverify.data import Chunk, Rows
from pyverify.errors import InputError
from pyverify.files.names import find_column, find_columns, folded
from pyverify.files.tables import Piece, Table, reading
from pyverify.solvers.problem import require_factorisable

MAX_LEVELS = 1_000
MAX_KEPT_VALUES = 2**24
"""Data up to this size stay in memory; beyond it, each pass reads the file again."""

Progress = Callable[[str, float], object]


@dataclass(frozen=True)
class Roles:
    target: str
    features: Sequence[str] = ()
    """By default, every column without another role."""
    ignore: Sequence[str] = ()
    encode: Sequence[str] = ()
    weights: str | None = None
    drop_missing: bool = False


class Dataset(Rows):
    """Reads the table once on creation, so that every fault in it is found before any fit.

    `notes` says what was left out. `progress` gets each pass's name and the fraction done.
    """

    names: tuple[str, ...]

    def __init__(
        self, table: Table, roles: Roles, progress: Progress = lambda task, done: None
    ) -> None:
        self._table, self._drop_missing, self._progress = table, roles.drop_missing, progress
        self.notes: list[str] = []
        self._kept: list[Piece] | None = None
        with reading(table.path):
            self._assign(roles)
            self._survey()

    def _assign(self, roles: Roles) -> None:
        names = self._table.names
        responses = [find_column(roles.target, names, "--target")]
        if roles.weights is not None:
            responses.append(find_column(roles.weights, names, "--weights"))
        chosen = find_columns(roles.features, names, "--features")
        encoded = find_columns(roles.encode, names, "--encode")
        ignored = find_columns(roles.ignore, names, "--ignore")
        claimed = Counter([*responses, *{*chosen, *encoded}, *ignored])
        if (twice := claimed.most_common(1)[0])[1] > 1:
            raise InputError(f"column {names[twice[0]]!r} is given two roles")

        if not chosen:
            labels = [at for at in self._table.row_labels if at not in claimed]
            self.notes += [f"Column {at + 1} holds row labels and was left out." for at in labels]
            left_out = {*responses, *ignored, *labels}
            chosen = [at for at in range(len(names)) if at not in left_out]
        self._features = list(dict.fromkeys(chosen + encoded))
        if not self._features:
            raise InputError("there is no feature column beside the target")
        if unnamed := [at for at in self._features if not names[at]]:
            raise InputError(
                f"column {unnamed[0] + 1} has values but no name; name it, or use --features"
            )
        self._textual = encoded
        self._numeric = [at for at in self._features if at not in encoded] + responses
        self.target = names[responses[0]]
        self.weights = None if roles.weights is None else names[responses[1]]

    def _survey(self) -> None:
        table = self._table
        if table.n_rows == 0:
            raise InputError("it has no rows of data")
        require_factorisable(table.n_rows, len(self._features))
        levels: list[set[str]] = [set() for _ in self._textual]
        keep = table.n_rows * len(self._numeric) <= MAX_KEPT_VALUES or table.in_memory
        kept, self.n_rows = [], 0
        for piece in self._complete_pieces("Reading"):
            self.n_rows += len(piece.numbers)
            kept += [piece] if keep else []
            for at, seen, labels in zip(self._textual, levels, piece.labels, strict=True):
                seen.update(pc.unique(labels).to_pylist())
                if len(seen) > MAX_LEVELS:
                    raise InputError(
                        f"column {table.names[at]!r} has more than {MAX_LEVELS:,} different "
                        "values, the limit for --encode"
                    )
        if self.n_rows == 0:
            raise InputError("every row has a missing value")
        if dropped := table.n_rows - self.n_rows:
            self.notes.append(f"Dropped {dropped:,} of {table.n_rows:,} rows for missing values.")

        self._kept = kept if keep else None
        self._levels = dict(zip(self._textual, map(sorted, levels), strict=True))
        self.names = tuple(name for at in self._features for name in self._feature_names(at))
        self.n_columns = len(self.names)
        if (repeated := Counter(self.names).most_common(1)[0])[1] > 1:
            raise InputError(f"{repeated[1]} columns are named {repeated[0]!r}; rename them")

    def _feature_names(self, at: int) -> list[str]:
        name = self._table.names[at]
        if at not in self._levels:
            return [name]
        spellings: dict[str, str] = {}
        for level in self._levels[at]:
            if (other := spellings.setdefault(folded(level).rstrip("."), level)) != level:
                raise InputError(
                    f"column {name!r} has both {other!r} and {level!r}; "
                    "spell them alike if they are one value, or further apart if they are two"
                )
        return [f"{name}={level}" for level in self._levels[at]]

    def _complete_pieces(self, task: str) -> Iterator[Piece]:
        done = 0
        for piece in self._table.pieces(self._numeric, self._textual):
            done += len(piece.numbers)
            piece = self._without_missing(piece)
            if self.weights is not None:
                negative = piece.numbers[:, -1:] < 0
                self._refuse(negative, piece, self._numeric[-1:], "the weight is negative.")
            yield piece
            self._progress(task, done / self._table.n_rows)

    def _without_missing(self, piece: Piece) -> Piece:
        if np.isfinite(piece.numbers).all() and not any(c.null_count for c in piece.labels):
            return piece
        self._refuse(np.isinf(piece.numbers), piece, self._numeric, "the value is not finite.")
        missing = np.column_stack([np.isnan(piece.numbers), *map(pc.is_null, piece.labels)])
        if not self._drop_missing:
            problem = "the value is missing. Use --drop-missing to leave out such rows."
            self._refuse(missing, piece, self._numeric + self._textual, problem)
        whole = ~missing.any(axis=1)
        labels = [column.filter(whole) for column in piece.labels]
        return Piece(piece.row_numbers[whole], piece.numbers[whole], labels)

    def _refuse(self, faulty: Any, piece: Piece, columns: Sequence[int], problem: str) -> None:
        if faulty.any():
            row, place = np.unravel_index(faulty.argmax(), faulty.shape)
            name = self._table.names[columns[place]]
            raise InputError(f"row {piece.row_numbers[row]}, column {name!r}: {problem}")

    def chunks(self, task: str) -> Iterator[Chunk]:
        plain = len(self._features) - len(self._textual)
        for piece in self._kept or self._complete_pieces(task):
            # Indicators multiply a piece's width, so they are made for a few rows at a time.
            step = max(1, MAX_KEPT_VALUES // 8 // self.n_columns)
            for start in range(0, len(piece.numbers), step):
                numbers = piece.numbers[start : start + step]
                labels = [column[start : start + step] for column in piece.labels]
                X = self._with_indicators(numbers, labels) if labels else numbers[:, :plain]
                yield X, numbers[:, plain], None if self.weights is None else numbers[:, -1]

    def _with_indicators(self, numbers: Any, labels: Sequence[pa.Array]) -> Any:
        columns = dict(zip(self._numeric, numbers.T, strict=True))
        for (at, levels), column in zip(self._levels.items(), labels, strict=True):
            codes = np.asarray(pc.index_in(column, pa.array(levels)))
            columns[at] = codes[:, None] == np.arange(len(levels))
        return np.column_stack([columns[at] for at in self._features])
