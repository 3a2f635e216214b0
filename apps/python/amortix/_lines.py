"""Turns problems that are given as Python objects into the lines of a stream."""

import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

Problem: TypeAlias = Mapping[str, Any] | str | bytes
"""One problem for `Solver.solve_problems`: a dict, or its JSON as text or bytes."""


def _plain(value: Any) -> object:
    """Stands in for a value that JSON lacks. Text does for most, since most such values are in ignored fields."""
    if hasattr(value, "tolist") and hasattr(value, "keys") and any(isinstance(key, str) for key in value.keys()):  # noqa: SIM118
        return "a series with names"  # As a list, it would be read by position.
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "columns"):  # As a list, a frame would be the names of its columns.
        return "a data frame"
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="backslashreplace")
    is_ordered = hasattr(value, "__len__") and isinstance(value, Iterable) and not isinstance(value, set | frozenset)
    return list(value) if is_ordered else str(value)


def _line(problem: Problem) -> bytes:
    if not isinstance(problem, str | bytes | bytearray):
        problem = json.dumps(problem, default=_plain, skipkeys=True)
    line = problem.encode(errors="surrogatepass") if isinstance(problem, str) else bytes(problem)
    # Each item is one line and gets one answer, even if it is blank.
    return line.replace(b"\r", b" ").replace(b"\n", b" ").strip().removeprefix("\ufeff".encode()).strip() or b"null"


def stream_of(problems: Iterable[Problem]) -> bytes:
    return b"\n".join(map(_line, problems))
