"""A table's columns in their roles, as rows that the solvers and certificates can sum over."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Chunk, Rows
from pyverify.errors import InputError
from pyverify.files.coding import Feature, same_level
from pyverify.files.columns import Fault, NumberColumn
from pyverify.files.counters import RowCounters, ambiguity_of
from pyverify.files.names import find_column, folded, listing, shell_word
from pyverify.files.pieces import Piece, PieceReader, PieceStore
from pyverify.files.roles import Places, Roles, no_name
from pyverify.files.tables import BATCH_VALUES, Table, reading
from pyverify.files.totals import TotalsFilter
from pyverify.solvers.problem import require_factorisable

MAX_FAULTS_SHOWN = 30
_MISSING = "the value is missing. Use --drop-missing to leave out such rows."

Progress = Callable[[str, float], object]


class Dataset(Rows):
    """Reads the table once on creation, so that every fault in it is found before any fit.

    `progress` gets each pass's name and the fraction done.
    """

    names: tuple[str, ...]
    features: tuple[Feature, ...]
    levels: dict[str, list[str]]
    """Those of each encoded column, among the rows that are used."""
    target: str | None
    weights: str | None
    dropped_rows: list[int]
    """The numbers in the file of the rows left out, as totals or for a missing value."""
    notes: list[str]
    """What was left out or assumed, for the user to read."""

    def __init__(
        self,
        table: Table,
        roles: Roles,
        progress: Progress = lambda task, done: None,
        *,
        like: "Dataset | None" = None,
    ) -> None:
        self._like = like
        self._chosen: NDArray[np.bool_] | None = None
        self._table, self._roles, self._progress = table, roles, progress
        with reading(table.path):
            self._places = places = Places(table, roles)
            self.target, self.weights = (
                None if at is None else table.names[at] for at in (places.target, places.weights)
            )
            require_factorisable(table.n_rows or 0, len(places.features))
            textual = places.textual + places.margins
            self._reader = PieceReader(table, places.numeric, textual, places.features)
            self._place = {at: place for place, at in enumerate(self._reader.columns)}
            self._faults: dict[int, Fault] = {}
            if like:
                for column in self._reader.numbers.values():
                    column.follow(like._number_column(column.name))
            self._first_pass()

    def _number_column(self, name: str) -> NumberColumn:
        return self._reader.numbers[find_column(name, self._table.names, "")]

    def alike(self, table: Table, *, with_target: bool) -> "Dataset":
        """Another file's rows, with the same features in the same order and units."""
        columns = list(dict.fromkeys(feature.column for feature in self.features))
        target, weights = (self.target, self.weights) if with_target else (None, None)
        with reading(table.path):
            places = [
                find_column(name, table.names, "the model needs every feature") for name in columns
            ]
            names = {name: table.names[at] for name, at in zip(columns, places, strict=True)}
        roles = Roles(
            target,
            features=list(names.values()),
            encode=[names[column] for column in self.levels],
            weights=weights,
            drop_missing=self._roles.drop_missing,
            totals=self._roles.totals,
        )
        other = Dataset(table, roles, self._progress, like=self)
        with reading(table.path):
            for column, levels in self.levels.items():
                if new := sorted(set(other.levels[names[column]]) - set(levels)):
                    raise InputError(
                        f"column {column!r} has {listing(new)}, but the model knows only "
                        f"{listing(levels)}"
                    )
            for theirs in other._reader.numbers.values():
                if theirs.measure != (ours := self._number_column(theirs.name).measure):
                    raise InputError(
                        f"column {theirs.name!r} has {theirs.measure}, but was fitted on {ours}"
                    )
            other.use_features([Feature(names[column], level) for column, level in self.features])
        return other

    def rows_with(self, value: str) -> NDArray[np.bool_]:
        """Which rows have this value in the column that splits them."""
        assert self._places.split is not None
        column, place = self._reader.levels[self._places.split], self._place[self._places.split]
        codes = [code for level, code in column.levels.items() if same_level(level, value)]
        if not codes:
            raise InputError(
                f"--test-rows: column {column.name!r} has {listing(list(column.levels))}, "
                f"but no {value!r}"
            )
        return np.concatenate(
            [np.isin(p.values[:, place], codes) for p in self._pieces("Splitting")]
        )

    def row_numbers(self) -> NDArray[np.int64]:
        """Of the rows that are used, as the file has them."""
        return np.concatenate([piece.row_numbers for piece in self._pieces("Reading")])

    def subset(self, chosen: NDArray[np.bool_]) -> "Dataset":
        """The chosen rows; the others count as dropped."""
        part = copy.copy(self)
        part._chosen, part.n_rows = chosen, int(chosen.sum())
        if self._chosen is not None:
            part._chosen = self._chosen.copy()
            part._chosen[self._chosen] = chosen
        part.dropped_rows = sorted(self.dropped_rows + self.row_numbers()[~chosen].tolist())
        return part

    def _first_pass(self) -> None:
        places, names = self._places, self._table.names
        target = None if places.target is None else self._place[places.target]
        totals = TotalsFilter(self._roles.totals, len(places.numeric), target)
        counters = RowCounters([names[at] for at in places.plain])
        self._store = PieceStore(use_disk=self._table.slow_to_read)
        met: dict[int, set[float]] = {at: set() for at in places.encoded}
        self.n_rows, self.dropped_rows = 0, []
        try:
            for piece in totals.filter(self._reader.pieces()):
                counters.observe(piece.values)
                piece = self._without_missing(piece)
                for at, codes in met.items():
                    codes.update(np.unique(piece.values[:, self._place[at]]).tolist())
                self.n_rows += len(piece.values)
                self._store.add(piece)
                self._progress("Reading", piece.done)
        except InputError as error:
            self._raise([str(error), *self._column_problems()])

        self.notes = [f"Column {at + 1} holds row labels and was left out." for at in places.labels]
        features, ambiguities = self._without_counters(counters)
        self._raise(self._column_problems() + ambiguities)
        if not self.n_rows:
            raise InputError(
                "every row has a missing value" if self.dropped_rows else "it has no rows of data"
            )
        self.notes += self._reader.notes() + totals.notes()
        self.levels = {names[at]: self._levels(at, codes) for at, codes in met.items()}
        if dropped := len(self.dropped_rows):
            total = self.n_rows + dropped
            self.notes.append(f"Dropped {dropped:,} of {total:,} rows for missing values.")
        self.dropped_rows = self._unusable = sorted(self.dropped_rows + totals.left_out)
        if repeated := [n for n, k in Counter(names[at] for at in features).items() if k > 1]:
            raise InputError(
                f"{names.count(repeated[0])} columns are named {repeated[0]!r}; rename them"
            )
        self.use_features(
            [
                Feature(names[at], level)
                for at in features
                for level in self.levels.get(names[at], [None])
            ]
        )
        require_factorisable(self.n_rows, self.n_columns)

    def use_features(self, features: Sequence[Feature]) -> None:
        """Make X of these, in this order: some of the features that were found on creation."""
        if not features:
            raise InputError("there is no feature column beside the target")
        self.features, self.names = tuple(features), tuple(feature.name for feature in features)
        self.n_columns = len(features)
        if (repeated := Counter(self.names).most_common(1)[0])[1] > 1:
            raise InputError(f"{repeated[1]} columns are named {repeated[0]!r}; rename them")
        columns = {self._table.names[at]: at for at in self._places.features}
        self._sources = np.array([self._place[columns[feature.column]] for feature in features])
        self._codes = np.array(
            [
                np.nan
                if level is None
                else self._reader.levels[columns[name]].levels.get(level, -1)
                for name, level in features
            ]
        )

    def _without_missing(self, piece: Piece) -> Piece:
        places = self._places
        used = len(places.numeric) + len(places.textual)
        for at in places.margins:
            if self._reader.levels[at].levels:
                raise InputError(no_name(at))
        if places.weights is not None:
            negative = piece.values[:, [self._place[places.weights]]] < 0
            self._note_faults(negative, piece, [places.weights], "the weight is negative.")
        values, columns = piece.values[:, :used], list(self._place)[:used]
        if np.isfinite(values).all():
            return piece
        self._note_faults(np.isinf(values), piece, columns, "the value is not finite.")
        missing = np.isnan(values)
        if not self._roles.drop_missing:
            self._note_faults(missing, piece, columns, _MISSING)
        incomplete = missing.any(axis=1)
        self.dropped_rows += piece.row_numbers[incomplete].tolist()
        return piece.take(~incomplete)

    def _note_faults(self, faulty: Any, piece: Piece, columns: list[int], problem: str) -> None:
        for place in np.flatnonzero(faulty.any(axis=0)):
            row = int(piece.row_numbers[faulty[:, place].argmax()])
            fault = self._faults.setdefault(columns[place], Fault(row, problem))
            fault.count += int(faulty[:, place].sum()) * (fault.problem == problem)

    def _column_problems(self) -> list[str]:
        problems = []
        for at, column in sorted(self._reader.columns.items()):
            if fault := column.fault or self._faults.get(at):
                where = f"row {fault.row}, " * bool(fault.row) + f"column {column.name!r}"
                more = f" ({fault.count:,} such cells)" * (fault.count > 1)
                advice = column.advice()
                if fault.problem == _MISSING and at in self._places.encoded:
                    advice = " If a word such as NA is a level here, pass --not-missing NA."
                problems.append(f"{where}: {fault.problem}{advice}{more}")
        if problems and any(fault.problem == _MISSING for fault in self._faults.values()):
            problems += [note for note in self._table.notes() if "fewer fields" in note]
        return problems

    @staticmethod
    def _raise(problems: list[str]) -> None:
        if len(problems) > MAX_FAULTS_SHOWN:
            problems[MAX_FAULTS_SHOWN:] = [f"and {len(problems) - MAX_FAULTS_SHOWN:,} more."]
        if problems:
            raise InputError("\n  ".join(problems))

    def _without_counters(self, counters: RowCounters) -> tuple[list[int], list[str]]:
        """The features less those that number the rows, and the ambiguities about others."""
        places, ambiguities = self._places, []
        features = list(places.features)
        for place, verdict in counters.verdicts().items():
            at = places.plain[place]
            name = self._table.names[at]
            if at not in places.by_default or len(features) == 1:
                continue
            # R calls row labels X when it reads them, and writes new ones before them.
            if verdict == "label" or (name == "X" and at - 1 in places.labels):
                features.remove(at)
                self.notes.append(
                    f"Column {name!r} only counts the rows and was left out; "
                    f"--keep {shell_word(name)} makes it a feature."
                )
            elif verdict == "time" or self._reader.numbers[at].kind == "date":
                self.notes.append(f"Column {name!r} rises by 1 a row, and was kept as a trend.")
            else:
                ambiguities.append(ambiguity_of(name))
        return features, ambiguities

    def _levels(self, at: int, codes: set[float]) -> list[str]:
        name, options = self._table.names[at], self._table.options
        levels = sorted(k for k, code in self._reader.levels[at].levels.items() if code in codes)
        spellings: dict[str, str] = {}
        for level in levels:
            if (other := spellings.setdefault(folded(level).rstrip("."), level)) != level:
                raise InputError(
                    f"column {name!r} has both {other!r} and {level!r}; "
                    "spell them alike if they are one value, or further apart if they are two"
                )
        if "None" in levels and "None" not in options.not_missing and not self._like:
            if self._roles.drop_missing and not self.dropped_rows:
                raise InputError(
                    f"column {name!r} has 'None', and nothing else is missing. Pass --missing None "
                    "to drop those rows, or --not-missing None if it is a level"
                )
            self.notes.append(f"'None' is a level of {name!r}; --missing None says otherwise.")
        return levels

    def _pieces(self, task: str) -> Iterator[Piece]:
        """One pass over the rows that are used."""
        end = 0
        for piece in self._store if self._store.complete else self._reader.pieces():
            if self._unusable and not self._store.complete:
                piece = piece.take(~np.isin(piece.row_numbers, self._unusable))
            if self._chosen is not None:
                start, end = end, end + len(piece.values)
                piece = piece.take(self._chosen[start:end])
            yield piece
            self._progress(task, piece.done)

    def chunks(self, task: str) -> Iterator[Chunk]:
        target, weights = self._places.target, self._places.weights
        for piece in self._pieces(task):
            # Indicators multiply a piece's width, so they are made for a few rows at a time.
            step = max(1, BATCH_VALUES // self.n_columns)
            for start in range(0, len(piece.values), step):
                values = piece.values[start : start + step]
                y = np.zeros(len(values)) if target is None else values[:, self._place[target]]
                w = None if weights is None else values[:, self._place[weights]]
                yield self._matrix(values), y, w

    def _matrix(self, values: Array) -> Array:
        indicators = ~np.isnan(self._codes)
        if not indicators.any() and (np.diff(self._sources) == 1).all():
            return values[:, self._sources[0] : self._sources[-1] + 1]
        X = values[:, self._sources]
        X[:, indicators] = X[:, indicators] == self._codes[indicators]
        return X
