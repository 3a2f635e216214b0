"""The arrays of one predicate of the rule language, in the form that the extension reads."""

import functools
import math
from collections.abc import Container, Mapping, Sequence, Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from amortix import _core, _symmetric
from amortix._arrays import Array, Shape, broadcast_floats, by_name, columns_of, flags, floats, integers, numbers

#: The arrays of one predicate, with its name and the sizes of its tuples' axes.
Part: TypeAlias = dict[str, Any]


class Predicate(NamedTuple):
    name: str
    kind: str
    arguments: list[str]
    labels: list[Any]
    symmetric: bool
    is_partition: bool
    has_open_labels: bool
    parts: list[tuple[str, int]]
    are_items: list[bool]
    named_item: str
    labels_of_parts: Sequence[Sequence[object]] = ()

    @property
    def is_decided(self) -> bool:
        return self.kind in ("one", "any", "flag")

    def absent(self) -> Part:
        return {"name": self.name, "sizes": (0,), "symmetric": False}

    def read(self, key: str, problems: int | str, table: Any, arguments: Any) -> tuple[Part, int | str]:
        """Also returns the number of problems, once that is known. `key` is the keyword that has the table."""
        where = f"{key}[{self.name!r}]"
        part: Part = {"name": self.name, "symmetric": self.symmetric}
        shape: Shape = (problems, *self.arguments)
        if arguments is not None:
            if not self.arguments:
                raise TypeError(f"args[{self.name!r}]: expected none, since it is one value for the whole problem")
            if isinstance(arguments, list) and all(type(tuples) is list and not tuples for tuples in arguments):
                arguments = np.empty((len(arguments), 0, len(self.arguments)), np.int32)
            shape = (problems, "tuples", len(self.arguments))
            part["args"] = integers(f"args[{self.name!r}]", arguments, shape, names=self.arguments)
            shape = part["args"].shape[:2]
        if table is None and self.kind != "given":
            raise TypeError(f"{where}: missing, though its args are given")
        if self.is_decided:
            width: Shape = ("labels",) if self.has_open_labels else (len(self.labels),) if self.labels else ()
            names = range(len(columns)) if self.has_open_labels and (columns := columns_of(table)) else self.labels
            table = floats(where, table, shape + width, names)
            shape = table.shape[: len(shape)]
            if width and table.shape[-1] == 0:
                raise ValueError(f"{where}: expected at least one label along the last axis")
            tuples = math.prod(table.shape[1 : len(shape)])
            part["scores"] = table.reshape(len(table), tuples, table.shape[-1] if width else 1)
        elif self.kind == "value":
            is_for_all = not self.arguments and _axes(table) == 0
            table = numbers(where, [table] if is_for_all else table, (1,) if is_for_all else shape)
            shape = shape if is_for_all else table.shape
            part["values" if table.dtype.kind == "f" else "whole_values"] = table
        elif table is not None:
            part["facts"] = flags(where, table, shape)
            shape = part["facts"].shape
        part["sizes"] = tuple(map(int, shape[1:]))
        if self.symmetric and len(set(part["sizes"])) > 1:
            raise ValueError(f"{where}: a symmetric predicate needs square matrices, but found {shape[1:]}")
        if math.prod(part["sizes"]) >= 2**30:
            raise ValueError(f"{where}: a problem of the shape {shape[1:]} is too large")
        return part, shape[0]

    def read_tables(self, key: str, problems: int, table: Any, arguments: Any, widths: Mapping[str, int]) -> Part:
        """Reads a `score`. `widths` has the number of labels of each predicate whose labels are open."""
        where, labels = f"{key}[{self.name!r}]", tuple(size or widths[name] for name, size in self.parts)
        if arguments is None or table is None:
            raise TypeError(f"{where}: a score needs both its tables, and its tuples in args")
        is_for_all = isinstance(arguments, Sized) and len(arguments) == 1 and _axes(arguments) == 3
        part = self._replace(kind="given").read(key, 1 if is_for_all else problems, None, arguments)[0]
        whole = (problems, *part["sizes"], *labels)
        if columns_of(table) is not None:
            names = [own or range(size) for own, size in zip(self.labels_of_parts, labels, strict=True)]
            table = np.asarray(by_name(where, table, *names[:-3:-1]), np.float64)
        given, part["tables"] = broadcast_floats(where, table, whole)
        part["scores"] = given.reshape(*given.shape[:2], math.prod(labels))
        part["table_shape"] = (part["tables"][1], *labels) if _axes(table) > len(labels) else labels
        if given.shape[1] == 1:
            part["shared"] = True
        return part


def predicates_of(task: _core.Task) -> dict[str, Predicate]:
    """These are the predicates that a problem lists, with the decided ones first."""
    predicates = [Predicate(*own) for own in _core.predicates(task)]
    labels = {own.name: own.labels if own.kind == "one" else [False, True] for own in predicates}
    return {
        own.name: own._replace(labels_of_parts=[labels.get(name, ()) for name, _ in own.parts]) for own in predicates
    }


def expect_facts(key: str, predicates: dict[str, Predicate], passed: Container[str], empty: str) -> None:
    """No answer shows that facts were forgotten, so they must not count as empty."""
    for name, own in predicates.items():
        if not own.is_decided and name not in passed:
            advice = f"; if it has no tuples, pass {empty}" if own.arguments else ""
            raise ValueError(f"{key}: the predicate {name} was not passed{advice}")


def check(part: Part, problems: int) -> None:
    """Makes sure that the extension will pass over nothing but padding, or raises."""
    is_symmetric_matrix = part["symmetric"] and "args" not in part
    if is_symmetric_matrix:
        _symmetric.expect_one_value(part, problems)
    if "facts" in part:  # The extension lists the tuples of a `given` that its mask keeps.
        holds = part.pop("facts") & part.get("mask", True)
        part["mask"] = np.ascontiguousarray(holds | holds.swapaxes(1, 2)) if is_symmetric_matrix else holds
    if "args" in part:
        _expect_plain_padding(part)


def renumber(part: Part, are_items: list[bool], mask: Array) -> None:
    """Counts the items in `args` without the masked ones, as the extension does, and drops the tuples of those."""
    arguments = np.broadcast_to(part["args"], (len(mask), *part["args"].shape[1:])).copy()
    numbers = np.where(np.pad(mask, ((0, 0), (0, 1))), np.pad(mask.cumsum(axis=1) - 1, ((0, 0), (0, 1))), -1)
    for column in np.flatnonzero(are_items):
        own = arguments[..., column]
        own[:] = np.where(own < mask.shape[1], np.take_along_axis(numbers, own.clip(-1, mask.shape[1]), axis=1), own)
    part["args"] = arguments


def spread_tables(part: Part) -> None:
    """Gives each tuple a table of its own, if the user's array has an axis for them that only repeats one."""
    if part.get("shared") and part["tables"][1] != 1:
        del part["shared"]
        part["scores"] = part["scores"].repeat(part["tables"][1], axis=1)


def read_padding(key: str, given: Any, problems: int, part: Part) -> None:
    """Adds `lengths` or a `mask` to a predicate's arrays. Either is for all its axes alike, or for each apart."""
    where, sizes = f"{key} of {part['name']}", part["sizes"]
    if key == "lengths":
        shape = (problems,) if _axes(given) == 1 else (problems, len(sizes))
        lengths = integers(where, given, shape, 0, max(sizes))
        if lengths.ndim == 2 and (lengths > sizes).any():
            raise ValueError(f"{where}: expected at most {sizes}, which are the sizes of its axes")
        part[key] = np.ascontiguousarray(np.broadcast_to(lengths.T, (len(sizes), problems)).T)
    elif _axes(given) == 2 and len(sizes) > 1 and len(set(sizes)) == 1:
        part["item_mask"] = flags(where, given, (problems, sizes[0]))
    else:
        part[key] = flags(where, given, (problems, *sizes))


def _axes(given: Any) -> int:
    return int(given.ndim if hasattr(given, "ndim") else np.ndim(given))


def _expect_plain_padding(part: Part) -> None:
    """The extension takes every tuple with a negative argument for padding, so such a tuple must be nothing else."""
    arguments: Array = part["args"]
    columns, lowest = arguments.transpose(2, 0, 1), arguments.min(initial=0)
    if lowest >= 0:
        return
    if lowest == -1 and len(columns) > 1 and all((own ^ columns[0]).min() >= 0 for own in columns[1:]):
        return  # The signs agree within each tuple, as they do in most padded batches.
    listed = part.get("mask", True)
    if "lengths" in part:
        listed = listed & (np.arange(arguments.shape[1]) < part["lengths"])
    least, most = functools.reduce(np.minimum, columns), functools.reduce(np.maximum, columns)
    wrong = listed & (least < 0) & ((least != -1) | (most != -1))
    if len(columns) == 1:  # A lone -1 before a real tuple may well be a value, as in the offsets -1, 0 and 1.
        precedes_real = np.logical_or.accumulate((listed & (least >= 0))[:, ::-1], axis=1)[:, ::-1]
        wrong |= listed & (least < 0) & precedes_real
    if wrong.any():
        problem, place = np.argwhere(wrong)[0]
        raise ValueError(
            f"args[{part['name']!r}][{problem}][{place}]: {arguments[problem, place].tolist()} has a negative "
            "argument, which an array cannot hold; pad at the end with tuples that are all -1, "
            "and give negative values to solve_problems or solve_tables"
        )
