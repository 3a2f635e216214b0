"""Reads the columns of a data frame, or of a dict of columns, without importing any library of data frames."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

Table: TypeAlias = Any
"""A pandas frame, or a dict with a list or an array for each column."""


def _is_value(cell: object) -> bool:
    return isinstance(cell, str) or (isinstance(cell, Real) and not isinstance(cell, bool) and not math.isnan(cell))


class Columns:
    def __init__(self, where: str, table: Table) -> None:
        if not isinstance(table, Mapping) and not hasattr(table, "columns"):
            raise TypeError(f"{where}: expected a data frame or a dict of columns, but found {type(table).__name__}")
        self._where, self._table = where, table
        self._names = list(table if isinstance(table, Mapping) else table.columns)
        self._rows: int | None = None

    def take(self, *names: object, nulls: bool = False) -> list[Any]:
        """The cells of the first of these columns that is there. With `nulls`, a cell may be None."""
        name = self._find(names)
        column = self._table[name]
        cells = list(column.tolist() if hasattr(column, "tolist") else column)
        self._rows = len(cells) if self._rows is None else self._rows
        if len(cells) != self._rows:
            raise ValueError(f"{self._where}: the column {name!r} has {len(cells)} cells, and others {self._rows}")
        for row, cell in enumerate(cells):
            # Most cells are of the first two kinds, which are quick to tell.
            if type(cell) is int or (type(cell) is float and not math.isnan(cell)):
                continue
            if not _is_value(cell) and not (nulls and cell is None):
                wanted = "a score, or -inf to forbid it" if nulls else "a number or a string"
                raise ValueError(f"{self._where}[{name!r}][{row}]: expected {wanted}, but found {cell!r}")
        return cells

    def _find(self, names: tuple[object, ...]) -> object:
        """A name in another letter case will do if none is exactly right."""
        for name in map(str, names):
            exact = [own for own in self._names if str(own) == name]
            found = exact or [own for own in self._names if str(own).strip().lower() == name.lower()]
            if len(found) > 1:
                raise ValueError(f"{self._where}: the column {name!r} stands twice")
            if found:
                return found[0]
        raise ValueError(f"{self._where}: the column {names[0]!r} is missing; there are {self._names}")
