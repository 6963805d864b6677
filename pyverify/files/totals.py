"""Rows that sum up other rows. One is left out only if its caption and its numbers both say so."""

import re
from collections.abc import Iterator

import numpy as np

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.files.pieces import Piece

_SUM_WORD = re.compile(r"(?i)total|totaal|sum|somme|gesamt|计|計|итого|Σ|∑")
_ONLY_A_SUM = re.compile(r"(?i)sub-?total|grand total|zwischensumme")
_ROUNDING = 5e-3
_LAST_ROWS = 20
_FEWEST_ROWS_FOR_A_BARE_SUM = 4


class TotalsFilter:
    """`choice` settles the rows in doubt: "keep", "drop", or None to refuse them.

    The first `width` columns of a piece are numeric, and `target` is the place of y among them.
    """

    def __init__(self, choice: str | None, width: int, target: int | None) -> None:
        self._choice, self._width, self._target = choice, width, target
        self._sum, self._subtotal = np.zeros(width), np.zeros(width)
        self._count = 0
        self._least, self._greatest = np.inf, -np.inf
        self._ordinary: set[str] = set()
        """Captions met on rows of data, such as a level called Average."""
        self._unexplained: tuple[int, str] | None = None
        self._top: tuple[int, str, Array] | None = None
        self.left_out: list[int] = []

    def filter(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        if self._choice == "keep":
            yield from pieces
            return
        held = next(pieces, None)
        if held is None:
            return
        for piece in pieces:
            if len(piece.values) < _LAST_ROWS and len(held.values) < 2**20 // max(1, self._width):
                held = _joined(held, piece)  # the rows at the foot are judged together
            else:
                yield self._sift(held, last=False)
                held = piece
        yield self._sift(held, last=True)
        self._check_the_rest()

    def _agrees(self, values: Array, *summaries: Array, tolerance: float = _ROUNDING) -> bool:
        """Whether y and most other values are among the summaries, as rounded for display."""
        near = [np.abs(values - s) <= tolerance * np.abs(s) for s in summaries]
        telling = ~np.isnan(values) & ((values != 0) | (summaries[0] != 0))
        agree = np.any(near, axis=0) & telling
        if self._target is not None and telling[self._target] and not agree[self._target]:
            return False
        return bool(2 * agree.sum() > telling.sum())

    def _add(self, rows: Array) -> None:
        total = rows.sum(axis=0)
        total = np.nansum(rows, axis=0) if np.isnan(total).any() else total
        self._sum, self._subtotal = self._sum + total, self._subtotal + total
        self._count += len(rows)
        y = rows[:, self._target or 0] if self._width else np.empty(0)
        self._least = np.fmin.reduce(y, initial=self._least)
        self._greatest = np.fmax.reduce(y, initial=self._greatest)

    def _is_a_name(self, caption: str, values: Array) -> bool:
        """Max and Min are people too."""
        extreme = {"max": self._greatest, "min": self._least}.get(caption.lower())
        y = values[self._target or 0] if self._width else np.nan
        return extreme is not None and bool(np.abs(y - extreme) > _ROUNDING * np.abs(extreme))

    @np.errstate(all="ignore")
    def _sift(self, piece: Piece, *, last: bool) -> Piece:
        numbers, rows = piece.values[:, : self._width], piece.row_numbers
        captioned = np.flatnonzero(np.isin(rows, list(piece.captions))).tolist()
        foot = len(rows)
        while last and foot and rows[foot - 1] in piece.captions:
            foot -= 1
        start, dropped = 0, []
        for at in (at for at in captioned if at < foot):
            row, caption = int(rows[at]), piece.captions[rows[at]]
            if caption in self._ordinary:
                continue
            self._add(numbers[start:at])
            start = at
            if self._is_subtotal(row, caption, numbers[at]):
                dropped.append(at)
                start, self._subtotal = at + 1, np.zeros(self._width)
        if last and foot == len(rows) > start:
            self._add(numbers[start:-1])
            start = foot - 1
            if self._is_bare_sum(int(rows[-1]), numbers[-1]):
                dropped.append(start)
                start = foot
        self._add(numbers[start:foot])
        dropped += self._summaries_at_the_foot(piece, foot)
        self.left_out += rows[dropped].tolist()
        return piece.take(np.delete(np.arange(len(rows)), dropped)) if dropped else piece

    def _is_subtotal(self, row: int, caption: str, values: Array) -> bool:
        if _SUM_WORD.search(caption):
            if self._count and self._agrees(values, self._subtotal, self._sum):
                return True
            if self._choice == "drop":
                return True
            if _ONLY_A_SUM.search(caption):
                raise _in_doubt(row, caption)
            self._unexplained = self._unexplained or (row, caption)
        if not self._count:
            if self._choice == "drop":
                return True
            self._top = row, caption, values.copy()
        self._ordinary.add(caption)
        return False

    def _is_bare_sum(self, row: int, values: Array) -> bool:
        enough = self._count >= _FEWEST_ROWS_FOR_A_BARE_SUM and np.isfinite(values).sum() > 1
        if not enough or not self._agrees(values, self._sum, tolerance=1e-4):
            return False
        if self._choice is None:
            raise _in_doubt(row, None)
        return True

    def _summaries_at_the_foot(self, piece: Piece, foot: int) -> list[int]:
        """One that agrees with the data vouches for the others, such as a median below a mean."""
        captions = {
            at: piece.captions[piece.row_numbers[at]] for at in range(foot, len(piece.values))
        }
        numbers, places = piece.values[:, : self._width], []
        for at, caption in captions.items():
            if caption in self._ordinary or self._is_a_name(caption, numbers[at]):
                self._add(numbers[at : at + 1])
            else:
                places.append(at)
        summaries = self._sum, self._subtotal, self._sum / self._count
        vouched_for = any(self._agrees(numbers[at], *summaries) for at in places)
        if places and self._choice is None and not vouched_for:
            raise _in_doubt(int(piece.row_numbers[places[0]]), captions[places[0]])
        return places

    @np.errstate(all="ignore")
    def _check_the_rest(self) -> None:
        if self._top and self._count > 2:
            row, caption, values = self._top
            others = self._sum - np.nan_to_num(values)
            if self._agrees(values, others, others / (self._count - 1)):
                raise _in_doubt(row, caption)
        if self._unexplained and len(self.left_out) > 1:
            raise _in_doubt(*self._unexplained)

    def notes(self) -> list[str]:
        if not self.left_out:
            return []
        rows = ", ".join(map(str, self.left_out[:10])) + ", …" * (len(self.left_out) > 10)
        return [f"Left out totals and other summaries: row{'s' * (len(self.left_out) > 1)} {rows}."]


def _joined(first: Piece, second: Piece) -> Piece:
    rows = np.concatenate([first.row_numbers, second.row_numbers])
    values = np.concatenate([first.values, second.values])
    return Piece(rows, values, first.captions | second.captions, second.done)


def _in_doubt(row: int, caption: str | None) -> InputError:
    why = "is the sum of the rows above it" if caption is None else f"is called {caption!r}"
    return InputError(
        f"row {row} {why}, so it may be a total and not an observation. "
        "Pass --totals drop to leave it out, or --totals keep to fit it"
    )
