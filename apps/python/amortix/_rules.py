"""A task in the rule language, and which arrays it takes and gives."""

import functools
import json
import math
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

import numpy as np

from amortix import _core, _symmetric
from amortix._arrays import Array, Shape, expect, flags, floats, integers
from amortix._tables import Columns, Table
from amortix._tasks import Batch, BatchScores, Output, Task


class _Predicate(NamedTuple):
    kind: str
    arguments: list[str]
    labels: list[Any]
    symmetric: bool
    is_partition: bool


def _axes(given: Any) -> int:
    return int(given.ndim if hasattr(given, "ndim") else np.ndim(given))


def _expect_plain_padding(part: dict[str, Any]) -> None:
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


class Rules(Task):
    """A task that is written in the rule language, for constraints that no built-in task has.

    `text` declares predicates, which are the kinds of statement to decide, and gives the rules that they must keep. It
    may be indented as a whole. A faulty text raises `ValueError`, with the line and the column.

    ```python
    task = amortix.Rules('''
        flag match(left, right)
        listed match(a, _) -> count(b: match(a, b)) <= 1
    ''')
    amortix.Solver().solve(task, {"match": [[[2.0, 1.0]]]}).labels["match"]  # [[[True, False]]]
    ```

    `Solver.solve` takes a dict with an array of scores for each predicate, or a plain array if the task decides only
    one. An array has an axis for the problems and one for each argument, whose values are the indices along that axis.
    A `one` or an `any` has a last axis for its labels. The array of a `given` predicate has booleans. If `args` lists a
    predicate's tuples, its array has one axis for those in place of the arguments' axes. Every `given` predicate
    must be passed, unless the rules fix its table.

    A `symmetric` predicate has square matrices, and is answered above their diagonals. Below its diagonal, a matrix of
    scores must mirror what is above, or be blank.
    """

    _takes = frozenset({"lengths", "mask", "args"})

    def __init__(self, text: str) -> None:
        expect("text", text, str, "the text of a rules file (read_schema takes a path)")
        self._core = _core.parse_rules(text)
        #: These are the predicates that a problem lists, with the decided ones first.
        self._predicates = {name: _Predicate(*rest) for name, *rest in _core.predicates(self._core)}

    @property
    def schema(self) -> dict[str, Any]:
        """The task as a dict that can be saved as a JSON schema file. Its key "rules" has the text."""
        return dict(json.loads(self._core.schema()))

    @property
    def labels(self) -> dict[str, list[Any]]:
        """The labels of each `one` and `any` predicate, in the order of their scores."""
        return {name: list(own.labels) for name, own in self._predicates.items() if own.labels}

    def __repr__(self) -> str:
        return f"Rules({self.schema['rules']!r})"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Rules, (self.schema["rules"],)

    def _decided(self) -> list[str]:
        return [name for name, own in self._predicates.items() if own.kind != "given"]

    def _expect_all(self, key: str, passed: Container[str], empty: str) -> None:
        """No answer shows that facts were forgotten, so they must not count as empty."""
        for name, own in self._predicates.items():
            if own.kind == "given" and name not in passed:
                raise ValueError(f"{key}: the predicate {name} was not passed; if it has no tuples, pass {empty}")

    def _problem_of(self, tables: Mapping[str, Table]) -> dict[str, Any]:
        """Takes from each predicate's table the columns that the extension reads."""
        expect("tables", tables, Mapping, "a dict with a table for each predicate")
        splink = "match_probability" if _core.takes_probabilities(self._core) else "match_weight"
        problem: dict[str, Any] = {}
        for name, table in self._by_predicate("tables", tables).items():
            own, columns = self._predicates[name], Columns(f"tables[{name!r}]", table)
            for argument in own.arguments:
                columns.take(argument)
            if own.kind == "flag":
                columns.take("score", splink, is_score=True)
            for label in own.labels:
                columns.take(label, *(["score"] if len(own.labels) == 1 else []), is_score=True)
            if own.kind == "given":
                columns.take_rest()
            problem[name] = columns
        self._expect_all("tables", problem, "a table with its columns and no rows")
        return problem

    def _by_predicate(self, key: str, given: Any) -> dict[str, Any]:
        """A task that decides only one predicate needs no dict."""
        if given is not None and not isinstance(given, Mapping):
            if len(self._decided()) > 1:
                raise TypeError(f"{key}: expected a dict by predicate, with keys among {list(self._predicates)}")
            given = {self._decided()[0]: given}
        for name in (given or {}).keys() - self._predicates.keys():
            raise ValueError(f"{key}: expected a predicate among {list(self._predicates)}, but found {name!r}")
        return {name: own for name, own in (given or {}).items() if own is not None}

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        tables = self._by_predicate("scores", scores)
        arguments = self._by_predicate("args", given.get("args"))
        if not tables:
            raise TypeError("scores: missing")
        has_items = bool(tables.keys() - arguments.keys())
        parts: list[dict[str, Any]] = []
        batch = Batch({})
        problems: int | str = "problems"
        for name, own in self._predicates.items():
            part: dict[str, Any] = {"name": name, "sizes": (0,), "symmetric": False}
            is_passed = name in tables or name in arguments
            if is_passed:
                part, problems = self._read_tuples(name, problems, tables.get(name), arguments.get(name))
            for key in sorted(given.keys() - {"args"}) if is_passed else []:
                # What is not given by predicate speaks of items, which a list of tuples has no axis for.
                of_items = has_items and not isinstance(given[key], Mapping)
                limit = given[key] if of_items else self._by_predicate(key, given[key]).get(name)
                if limit is not None and not (of_items and name in arguments):
                    self._read_padding(key, limit, int(problems), part)
            parts.append(part)
            if own.kind != "given":
                switches = tuple(own.labels) if own.kind == "any" else ()
                shape = (*part["sizes"], len(switches)) if switches else part["sizes"]
                kind = np.int32 if own.kind == "one" else bool
                batch.outputs.append(Output(name, shape, kind, len(own.labels), "labels", switches))
            if own.is_partition:
                batch.outputs.append(
                    Output(name, (*shape, 2) if name in arguments else shape[:1], np.int32, 0, "clusters")
                )
        self._expect_all("scores", tables | arguments, "args with an empty list for each problem, or an empty array")
        batch.arrays = {"scores": np.empty((int(problems), 0, 0)), "predicates": parts}
        return batch

    def _check(self, batch: Batch) -> None:
        for part in batch.arrays["predicates"]:
            is_symmetric_matrix = part["symmetric"] and "args" not in part
            if is_symmetric_matrix:
                _symmetric.expect_one_value(part, len(batch))
            if "facts" in part:  # The extension lists the tuples of a `given` that its mask keeps.
                holds = part.pop("facts") & part.get("mask", True)
                part["mask"] = np.ascontiguousarray(holds | holds.swapaxes(1, 2)) if is_symmetric_matrix else holds
            if "args" in part:
                _expect_plain_padding(part)

    def _read_tuples(self, name: str, problems: int | str, table: Any, arguments: Any) -> tuple[dict[str, Any], int]:
        """Returns the extension's arrays for one predicate, and the number of problems."""
        own = self._predicates[name]
        part: dict[str, Any] = {"name": name, "symmetric": own.symmetric}
        shape: Shape = (problems, *own.arguments)
        if arguments is not None:
            if isinstance(arguments, list) and all(type(tuples) is list and not tuples for tuples in arguments):
                arguments = np.empty((len(arguments), 0, len(own.arguments)), np.int32)
            shape = (problems, "tuples", len(own.arguments))
            part["args"] = integers(f"args[{name!r}]", arguments, shape, names=own.arguments)
            shape = part["args"].shape[:2]
        if own.kind != "given":
            if table is None:
                raise TypeError(f"scores[{name!r}]: missing, though its args are given")
            table = floats(f"scores[{name!r}]", table, (*shape, len(own.labels)) if own.labels else shape, own.labels)
            shape = table.shape[: len(shape)]
            part["scores"] = table.reshape(len(table), math.prod(table.shape[1 : len(shape)]), len(own.labels) or 1)
        elif table is not None:
            part["facts"] = flags(f"scores[{name!r}]", table, shape)
            shape = part["facts"].shape
        part["sizes"] = tuple(map(int, shape[1:]))
        if own.symmetric and len(set(part["sizes"])) > 1:
            raise ValueError(f"scores[{name!r}]: a symmetric predicate needs square matrices, but found {shape[1:]}")
        if math.prod(part["sizes"]) >= 2**30:
            raise ValueError(f"scores[{name!r}]: a problem of the shape {shape[1:]} is too large")
        return part, int(shape[0])

    @staticmethod
    def _read_padding(key: str, given: Any, problems: int, part: dict[str, Any]) -> None:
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
