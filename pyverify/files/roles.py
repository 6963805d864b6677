"""Which columns of a table are the features, the target and the weights."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pyverify.errors import InputError
from pyverify.files.names import find_column, find_columns
from pyverify.files.tables import Table


@dataclass(frozen=True)
class Roles:
    target: str | None
    """None for rows that are only to be predicted."""
    features: Sequence[str] = ()
    """By default, every column without another role."""
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    """Features, although they look like row labels."""
    encode: Sequence[str] = ()
    weights: str | None = None
    split: str | None = None
    """The column that tells held-out rows from the others."""
    drop_missing: bool = False
    totals: str | None = None
    """Whether to "keep" or "drop" a row that may be a total."""


class Places:
    """The roles, as places among the table's columns."""

    def __init__(self, table: Table, roles: Roles) -> None:
        names = table.names

        def optional(name: str | None, option: str) -> int | None:
            return None if name is None else find_column(name, names, option)

        self.target = optional(roles.target, "--target")
        self.weights = optional(roles.weights, "--weights")
        self.split = optional(roles.split, "--test-rows")
        splits = [] if self.split is None else [self.split]
        responses = [at for at in (self.target, self.weights) if at is not None]
        chosen = find_columns(roles.features, names, "--features")
        kept = find_columns(roles.keep, names, "--keep")
        self.encoded = find_columns(roles.encode, names, "--encode")
        ignored = find_columns(roles.ignore, names, "--ignore")
        claimed = Counter([*responses, *{*chosen, *kept, *self.encoded}, *{*ignored, *splits}])
        if twice := [at for at, count in claimed.items() if count > 1]:
            raise InputError(f"column {names[twice[0]]!r} is given two roles")

        self.labels = [] if chosen else [at for at in table.row_labels if at not in claimed]
        self.margins = [] if chosen else list(table.margins)
        left_out = {*responses, *ignored, *splits, *self.labels, *self.margins}
        chosen = chosen or [at for at in range(len(names)) if at not in left_out]
        self.features = list(dict.fromkeys(chosen + kept + self.encoded))
        if not self.features:
            raise InputError("there is no feature column beside the target")
        if unnamed := [at for at in self.features if not names[at]]:
            raise InputError(no_name(unnamed[0]))
        self.by_default = set(self.features) - set(claimed)
        """Features that the user did not name."""
        self.plain = [at for at in self.features if at not in self.encoded]
        self.numeric = self.plain + responses
        self.textual = self.encoded + splits


def no_name(at: int) -> str:
    return f"column {at + 1} has values but no name; name it, or use --features"
