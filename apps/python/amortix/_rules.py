"""A task in the rule language, and which arrays it takes and gives."""

import json
import textwrap
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from amortix import _core, _predicates
from amortix._arrays import expect
from amortix._display import MOST_ROWS, Sheet
from amortix._tables import Columns, Table
from amortix._tasks import Batch, BatchScores, Output, Task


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
    predicate's tuples, its array has one axis for those in place of the arguments' axes. A `value` has numbers
    in the same shape or, without arguments, one number for each problem or one for all. Every `given` and `value` must
    be passed, unless the rules fix its table. A `score` lists its tuples in `args`, and has an array that broadcasts to
    (problems, tuples, labels of its first part, labels of its second part, ...).

    What is broadcast is not copied, and a `score` may have one list in `args` for all problems, in the shape (1,
    tuples, arguments). If its table is a data frame, the index and the columns are matched by name with the labels of
    its last two parts. To say that a predicate has no tuples, pass an array with an axis of size 0. For a `given`, an
    array that is all false will do too, as will an empty list in `args` for each problem.

    A `symmetric` predicate has square matrices, and a `given` one may be true on either side of the diagonal. Any other
    is answered above the diagonal. Below it, each problem must do one of the following, or `ValueError` is raised.

    - It mirrors the scores above, up to rounding.
    - It is blank: all 0, all -inf, all NaN, or filled with the one value that also fills the diagonal.
    - It is all masked. A mask that keeps any cell below the diagonal must be symmetric itself.
    """

    _takes = frozenset({"lengths", "mask", "args"})

    def __init__(self, text: str) -> None:
        expect("text", text, str, "the text of a rules file (read_schema takes a path)")
        self._core = _core.parse_rules(text)
        self._predicates = _predicates.predicates_of(self._core)

    @property
    def schema(self) -> dict[str, Any]:
        """The task as a dict that can be saved as a JSON schema file. Its key "rules" has the text."""
        return dict(json.loads(self._core.schema()))

    @property
    def labels(self) -> dict[str, list[Any]]:
        """The labels of each `one` and `any` predicate, in the order of their scores, unless it has `of 0..`."""
        return {name: list(own.labels) for name, own in self._predicates.items() if own.labels}

    def __repr__(self) -> str:
        return f"Rules({self.schema['rules']!r})"

    def _sheet(self) -> Sheet:
        lines = [line for line in textwrap.dedent(self.schema["rules"]).splitlines() if line.strip()]
        return Sheet("Rules", (), [[line] for line in lines[: 4 * MOST_ROWS]], len(lines))

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Rules, (self.schema["rules"],)

    def _decided(self) -> list[str]:
        return [name for name, own in self._predicates.items() if own.is_decided]

    def _problem_of(self, tables: Mapping[str, Table]) -> dict[str, Any]:
        """Takes from each predicate's table the columns that the extension reads."""
        expect("tables", tables, Mapping, "a dict with a table for each predicate")
        splink = "match_probability" if _core.takes_probabilities(self._core) else "match_weight"
        problem: dict[str, Any] = {}
        for name, table in self._by_predicate("tables", tables).items():
            own = self._predicates[name]
            is_plain_value = not own.arguments and isinstance(table, str | Real)
            columns = Columns(f"tables[{name!r}]", {name: [table]} if is_plain_value else table)
            for argument in own.arguments:
                columns.take(argument)
            for place, (part, _) in enumerate(own.parts, 1):
                columns.take(f"{part}_{place}", is_label=True)
            if own.kind == "score":
                columns.take("score", is_score=True)
            if own.kind == "flag":
                columns.take("score", splink, is_score=True)
            for label in own.labels:
                columns.take(label, *(["score"] if len(own.labels) == 1 else []), is_score=True)
            if own.has_open_labels:
                columns.take_numbered()
            if own.kind == "value":
                columns.take(name, "value")
            if own.kind == "given":
                columns.take_rest()
            problem[name] = columns
        _predicates.expect_facts("tables", self._predicates, problem, "a table with its columns and no rows")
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
        for own in self._predicates.values():
            if own.is_decided and own.named_item:
                raise ValueError(
                    f"scores: the rules name {own.named_item} as an argument of {own.name}, but the arguments of an "
                    "array are its indices; name the index instead, or use solve_frames or solve_problems"
                )
        has_items = bool(tables.keys() - arguments.keys())
        parts: list[dict[str, Any]] = []
        batch = Batch({})
        problems: int | str = "problems"
        for name, own in self._predicates.items():
            part, is_passed = own.absent(), name in tables or name in arguments
            if is_passed and own.kind == "score" and isinstance(problems, int):
                widths = {output.name: output.width for output in batch.outputs if output.field == "labels"}
                part = own.read_tables("scores", problems, tables.get(name), arguments.get(name), widths)
            elif is_passed:
                part, problems = own.read("scores", problems, tables.get(name), arguments.get(name))
            for key in sorted(given.keys() - {"args"}) if is_passed and own.arguments else []:
                # What is not given by predicate speaks of items, which a list of tuples has no axis for.
                of_items = has_items and not isinstance(given[key], Mapping)
                limit = given[key] if of_items else self._by_predicate(key, given[key]).get(name)
                if limit is not None and not (of_items and name in arguments):
                    _predicates.read_padding(key, limit, int(problems), part)
            parts.append(part)
            if own.kind == "score":
                batch.tables.append(part)
            if own.is_decided:
                batch.outputs += self._outputs(own, part)
        empty = "args with an empty list for each problem, or an empty array"
        _predicates.expect_facts("scores", self._predicates, tables | arguments, empty)
        if isinstance(problems, str):
            raise TypeError("scores: missing")
        batch.arrays = {"scores": np.empty((problems, 0, 0)), "predicates": parts}
        return batch

    @staticmethod
    def _outputs(own: _predicates.Predicate, part: _predicates.Part) -> list[Output]:
        labels = own.labels
        if own.has_open_labels:
            labels = list(range(part["scores"].shape[2] if "scores" in part else 1))
        switches = tuple(labels) if own.kind == "any" else ()
        shape = (*part["sizes"], len(switches)) if switches else part["sizes"]
        outputs = [
            Output(
                own.name, shape, np.int32 if own.kind == "one" else bool, len(labels), "labels", switches, (), labels
            )
        ]
        if own.is_partition:
            outputs.append(Output(own.name, (*shape, 2) if "args" in part else shape[:1], np.int32, 0, "clusters"))
        return outputs

    def _check(self, batch: Batch) -> None:
        for part in batch.arrays["predicates"]:
            _predicates.check(part, len(batch))
