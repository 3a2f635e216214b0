"""Frames in and frames out. A column's distinct ids are read once, and the extension gets only their numbers."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from amortix import _core, _predicates
from amortix._answers import Answers
from amortix._arrays import Array, expect
from amortix._display import MOST_ROWS, Sheet, Shown, counted, number
from amortix._predicates import Part, Predicate
from amortix._questions import Check, Listed, WhatIf
from amortix._rules import Rules
from amortix._tables import Table, cell_texts, find_column
from amortix._tasks import Batch, Output

#: More distinct numbers than this in a column are taken as they are, since they can hardly be labels or constants.
MOST_READ_NUMBERS = 10_000


class _Frame:
    """One predicate's frame, of any library that Narwhals knows."""

    def __init__(self, where: str, table: Table, wanted: list[str]) -> None:
        import narwhals as nw

        self.where = where
        if isinstance(table, Mapping):
            import pandas as pd

            table = pd.DataFrame(table)
        if hasattr(table, "reset_index"):
            levels = [name for name in table.index.names if name is not None]
            table = table.reset_index() if levels or table.ndim == 1 else table
            if not levels and len(wanted) == 1 and find_column(where, list(table.columns), wanted) is None:
                table = self._with_ids_of_index(table, wanted[0])
        self.frame: Any = nw.from_native(table, eager_only=True, pass_through=True)
        expect(where, self.frame, nw.DataFrame, "a data frame or a dict of columns")

    @staticmethod
    def _with_ids_of_index(table: Any, name: str) -> Any:
        """Row numbers are no ids, and a forgotten column must not pass for them."""
        return table if table.index.dtype.kind in "iu" else table.reset_index(names=name)

    def name_of(self, *names: object) -> Any:
        if (found := find_column(self.where, self.frame.columns, names)) is None:
            raise ValueError(f"{self.where}: the column {names[0]!r} is missing; there are {self.frame.columns}")
        return found

    def has(self, name: str) -> bool:
        return find_column(self.where, self.frame.columns, [name]) is not None

    def coded(self, *names: object) -> tuple[Array, Any]:
        """The number of each cell's value, and a series of the distinct values."""
        column = self.frame.get_column(self.name_of(*names))
        if hasattr(native := column.to_native(), "factorize"):
            codes = native.factorize()[0]
        elif str(column.dtype) == "Object":
            raise ValueError(f"{self.where}[{column.name!r}]: expected text, numbers or dates, but found objects")
        else:
            codes = column.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
        if len(codes) and codes.min() < 0:
            raise ValueError(f"{self.where}[{column.name!r}][{codes.argmin()}]: it is empty; give it a value")
        rows = np.empty(codes.max(initial=-1) + 1, np.int64)
        rows[codes] = np.arange(len(codes))
        return codes, column[rows]

    def indices(self, name: str, labels: Sequence[object]) -> Array:
        """The place of each cell's value among the labels."""
        codes, distinct = self.coded(name)
        known, found = {label: index for index, label in enumerate(labels)}, distinct.to_list()
        for label in (own for own in found if own not in known):
            raise ValueError(f"{self.where}[{name!r}]: there is no label {label!r}; there are {list(labels)}")
        return np.array([known[label] for label in found], np.int64)[codes]

    def scores(self, *names: object) -> Array:
        column = self.frame.get_column(self.name_of(*names))
        if len(column) and not column.dtype.is_numeric():
            raise TypeError(f"{self.where}[{column.name!r}]: expected numbers, but found {column.dtype}")
        scores: Array = np.asarray(column.to_numpy(), np.float64)
        if np.isnan(scores).any():
            row = np.isnan(scores).argmax()
            raise ValueError(f"{self.where}[{column.name!r}][{row}]: expected a score, or -inf to forbid it")
        return scores

    def keep_facts(self, predicate: str, taken: list[Any]) -> None:
        """A column that is named after its `given` says which rows hold. Any other that might is refused."""
        import narwhals as nw

        if self.has(predicate) and self.name_of(predicate) not in taken:
            column = self.frame.get_column(self.name_of(predicate))
            if not set(column.unique().to_list()) <= {0, 1}:
                raise ValueError(f"{self.where}[{column.name!r}]: expected only true and false, or 1 and 0")
            self.frame = self.frame.filter(column.cast(nw.Boolean))
        for name, kind in self.frame.schema.items():
            if kind == nw.Boolean and name not in taken and not self.frame.get_column(name).all():
                raise ValueError(f"{self.where}: if the column {name!r} says which rows hold, call it {predicate!r}")


class _Decided(NamedTuple):
    predicate: Predicate
    ids: Any  # It is the user's frame, with only the columns that tell its rows apart.
    problems: Array  # It has the problem of each row.
    places: Array | slice  # It has each row's place in the extension's arrays.
    labels: list[Any]

    def placed(self, where: str, ids: Any, chosen: Array) -> Array:
        """Puts labels where the extension reads them. `ids` says whose each one is, and may have further rows."""
        rows: dict[tuple[Any, ...], int] = {}
        for index, row in enumerate(ids.rows()):
            if rows.setdefault(row, index) != index:
                raise ValueError(f"{where}: the row {row} of {self.predicate.name} stands twice")
        wanted = self.ids.rows()
        for row in (own for own in wanted if own not in rows):
            raise ValueError(f"{where}: expected every row of {self.predicate.name}, but {row} is missing")
        labels = np.empty((1, len(self.ids), *chosen.shape[1:]), np.int32)
        labels[0, self.places] = chosen[[rows[row] for row in wanted]]
        return labels


class FrameBatch:
    """The problems in some frames. All their tuples lie one after another in each array."""

    def __init__(self, task: Rules, tables: Mapping[str, Table], by: str | None) -> None:
        expect("by", by or "", str, "the name of one column")
        tables = task._by_predicate("tables", tables)
        _predicates.expect_facts("tables", task._predicates, tables, "a frame with its columns and no rows")
        for name in set(task._decided()) - tables.keys():
            raise ValueError(f"tables: the predicate {name} was not passed")
        self.by, self.keys, self.decided = by, list[Any](), list[_Decided]()
        self._problems: dict[str, tuple[str, int]] = {}  # It has each key's spelling and problem, by its folded text.
        self._task, self._outputs, self._distinct = task, list[Output](), dict[str, list[Any]]()
        parts = [self._read(own, tables[name]) for name, own in task._predicates.items()]
        problems = len(self.keys) if by else 1
        for part in parts:
            if "counts" in part:
                counts = np.pad(part["counts"], (1, problems - len(part.pop("counts"))))
                part["starts"] = counts.cumsum().astype(np.int32)[None]
        self._read_ids(parts)
        self.batch = Batch({"scores": np.empty((problems, 0, 0)), "predicates": parts}, self._outputs, is_joint=True)

    def _read(self, own: Predicate, table: Table) -> Part:
        if not own.arguments and np.ndim(table) == 0 and not isinstance(table, Mapping):
            self._distinct[own.name] = [np.array([table])]
            return own.absent() | {"sizes": (1,), "args": np.zeros((1, 1, 1), np.int32), "ends_with_value": True}
        frame = _Frame(f"tables[{own.name!r}]", table, own.arguments)
        is_grouped = self.by is not None and (own.is_decided or frame.has(self.by))
        names = [frame.name_of(name) for name in [self.by] * is_grouped + own.arguments]
        if own.kind == "given":
            frame.keep_facts(own.name, names)
        columns = [frame.coded(name) for name in own.arguments]
        part: Part = {"name": own.name, "symmetric": own.symmetric}
        if own.kind == "value":
            columns.append(frame.coded(own.name, "value"))
            part["ends_with_value"] = True
        self._distinct[own.name] = [distinct for _, distinct in columns]
        codes = np.stack([own for own, _ in columns], axis=1, dtype=np.int32)
        problems = self._problems_of(frame, own) if is_grouped else np.zeros(len(codes), np.int64)
        scores, labels = self._scores_of(frame, own)
        if own.kind == "score":
            codes, problems, scores = _tables_of(frame, own, codes, problems, self._outputs)
        order: Array | slice = slice(None)
        if is_grouped:
            order = np.argsort(problems, kind="stable")[np.count_nonzero(problems < 0) :]
            part["counts"] = np.bincount(problems[order])
        part["args"] = np.ascontiguousarray(codes[order])[None]
        part["sizes"] = (part["args"].shape[1],)
        if scores is not None:
            part["scores"] = np.ascontiguousarray(scores[order])[None]
        if own.is_decided:
            places = order if isinstance(order, slice) else np.argsort(order)
            self.decided.append(_Decided(own, frame.frame.select(*dict.fromkeys(names)), problems, places, labels))
            self._outputs += Rules._outputs(own, part)
        return part

    def _problems_of(self, frame: _Frame, own: Predicate) -> Array:
        """Keys are matched as ids are, and come in the order of their first rows. A fact of no problem gets -1."""
        codes, distinct = frame.coded(self.by)
        keys, where = distinct.to_list(), f"{frame.where}[{self.by!r}]"
        problems = np.empty(len(keys), np.int64)
        for code in np.argsort(np.unique(codes, return_index=True)[1]).tolist():
            key = keys[code]
            text = str(int(key) if isinstance(key, float) and key.is_integer() else key).strip()
            if own.is_decided and text.casefold() not in self._problems:
                self._problems[text.casefold()] = text, len(self.keys)
                self.keys.append(key)
            spelling, problems[code] = self._problems.get(text.casefold(), (text, -1))
            if spelling != text:
                raise ValueError(f"{where}: {text!r} and {spelling!r} are two spellings of one key; make them the same")
        if keys and self.keys and problems.max() < 0 and type(keys[0]) is not type(self.keys[0]):
            raise ValueError(f"{where}: expected keys such as {self.keys[0]!r}, but found {keys[0]!r}")
        return problems[codes]

    def _scores_of(self, frame: _Frame, own: Predicate) -> tuple[Array | None, list[Any]]:
        if own.kind == "flag":
            splink = "match_probability" if _core.takes_probabilities(self._task._core) else "match_weight"
            return frame.scores("score", splink)[:, None], []
        if not own.is_decided:
            return None, []
        numerals = sum(str(name).strip()[:1].isdecimal() for name in frame.frame.columns)
        labels = list(range(max(1, numerals))) if own.has_open_labels else own.labels
        return np.stack([frame.scores(label, *["score"] * (len(labels) == 1)) for label in labels], axis=1), labels

    def _read_ids(self, parts: list[Part]) -> None:
        """The cells mean what they would in a table, so 7 and "7" are one id, and two spellings of one are refused."""

        def is_plain(column: Any) -> bool:
            return len(column) > MOST_READ_NUMBERS and np.asarray(column[:1]).dtype.kind in "if"

        cells = {
            name: [cell_texts(f"tables[{name!r}]", _listed(own[:1] if is_plain(own) else own)) for own in columns]
            for name, columns in self._distinct.items()
            if len(columns[0])
        }
        read = _core.read_ids(self._task._core, cells)
        for part in parts:
            part["ids"] = read.get(part["name"], [])
            for index, column in enumerate(self._distinct[part["name"]]):
                if is_plain(column):
                    numbers = np.asarray(column)
                    if not np.isfinite(numbers).all():
                        raise ValueError(f"tables[{part['name']!r}]: expected finite numbers")
                    part["ids"][index] = numbers.astype(np.float64 if numbers.dtype.kind == "f" else np.int64)

    def starting_from(self, start: "FrameAnswers") -> Batch:
        expect("start", start, FrameAnswers, "the answers of solve_frames")
        earlier, labels = {own.predicate.name: own for own in start._source.decided}, []
        for own in self.decided:
            old = earlier.get(name := own.predicate.name)
            if old is None or old.labels != own.labels:
                raise ValueError(f"start: expected answers that have every row and the same labels of {name}")
            labels.append(own.placed("start", old.ids, start._answers.labels[name][0][old.places]))
        return dataclasses.replace(self.batch, arrays=self.batch.arrays | {"labels": labels})

    def labelled_by(self, frames: Any) -> Batch:
        """The frames are like those of an answer, with their rows in any order."""
        frames, labels = self._task._by_predicate("frames", frames), []
        for own in self.decided:
            if (name := own.predicate.name) not in frames:
                raise ValueError(f"frames: the predicate {name} was not passed")
            frame = _Frame(f"frames[{name!r}]", frames[name], own.predicate.arguments)
            ids = frame.frame.select(*map(frame.name_of, own.ids.columns))
            if own.predicate.kind == "any":
                chosen = np.stack([frame.indices(f"{name}_{label}", [False, True]) for label in own.labels], axis=1)
            else:
                chosen = frame.indices(name, own.labels or [False, True])
            labels.append(own.placed(frame.where, ids, chosen))
        return dataclasses.replace(self.batch, arrays=self.batch.arrays | {"labels": labels})

    def frames_of(self, answers: Answers, problem: int | None = None) -> dict[str, Any]:
        """Leaves out the rows of problems that have no answer, and with `problem` those of all others."""
        import narwhals as nw

        frames = {}
        for own in self.decided:
            kept = (
                answers.feasible[own.problems]
                if problem is None
                else answers.feasible[problem] & (own.problems == problem)
            )
            frame = own.ids if kept.all() else own.ids[np.flatnonzero(kept)]
            columns = []
            for name, values, labels in _columns_of(own, answers):
                values = values[own.places] if kept.all() else values[own.places][kept]
                series = nw.new_series(name, values if labels is None else labels, backend=frame.implementation)
                columns.append(series if labels is None else series[values])
            frames[own.predicate.name] = _with_columns(frame, columns)
        return frames


def _listed(column: Any) -> list[Any]:
    return list(column.tolist() if isinstance(column, np.ndarray) else column.to_list())


def _with_columns(frame: Any, columns: list[Any]) -> Any:
    """The columns are matched by position, whatever index a pandas frame has."""
    for own in columns:
        if own.name in frame.columns:
            raise ValueError(f"the answer needs the column {own.name!r} twice; rename the argument in the rules")
    if hasattr(native := frame.to_native(), "assign"):
        return native.assign(**{own.name: own.to_native().array for own in columns})
    return frame.with_columns(columns).to_native()


def _columns_of(own: _Decided, answers: Answers) -> Iterator[tuple[str, Array, list[Any] | None]]:
    """Each has its name and its values or, where those are indices, the labels that they stand for too."""
    name, kind = own.predicate.name, own.predicate.kind

    def spread(title: str, values: Array) -> Iterator[tuple[str, Array, None]]:
        if values.ndim == 1:
            yield title, values, None
        for index, label in enumerate(own.labels if values.ndim > 1 else ()):
            yield f"{title}_{label}", values[:, index], None

    chosen = answers.labels[name][0]
    yield from [(name, chosen, own.labels)] if kind == "one" else spread(name, chosen)
    for end, argument in enumerate(own.predicate.arguments if own.predicate.is_partition else ()):
        yield f"cluster_{argument}", answers.clusters[name][0, :, end], None
    if hasattr(answers, "marginals"):
        marginals = answers.marginals[name][0]
        if kind == "one":
            yield f"{name}_probability", marginals[np.arange(len(chosen)), chosen], None
        yield from spread(f"{name}_probability", marginals)
    if hasattr(answers, "confidence"):
        yield from spread(f"{name}_confidence", answers.confidence[name][0])


def _tables_of(
    frame: _Frame, own: Predicate, codes: Array, problems: Array, outputs: list[Output]
) -> tuple[Array, Array, Array]:
    """A `score` has a row for each combination of labels that scores anything. This gathers each tuple's table."""
    widths = {output.name: output.width for output in outputs if output.field == "labels"}
    shape, entries = [size or widths[name] for name, size in own.parts], []
    for place, ((name, _), size, labels) in enumerate(zip(own.parts, shape, own.labels_of_parts, strict=True), 1):
        entries.append(frame.indices(f"{name}_{place}", labels or range(size)))
    tuples, owners = np.unique(np.column_stack([problems, codes]), axis=0, return_inverse=True)
    cells = owners.ravel() * math.prod(shape) + np.ravel_multi_index(entries, shape)
    if len(np.unique(cells)) < len(cells):
        raise ValueError(f"{frame.where}: a combination of labels stands twice for one tuple")
    tables = np.zeros((len(tuples), math.prod(shape)))
    tables.flat[cells] = frame.scores("score")
    return tuples[:, 1:].astype(np.int32), tuples[:, 0], tables


class FrameAnswers(Shown):
    """The answers of `Solver.solve_frames`.

    Without `by`, the attributes `status`, `feasible`, `score` and `bound` are those of the one problem. With it, they
    are arrays in the order of `keys`.
    """

    def __init__(
        self,
        source: FrameBatch,
        answers: Answers,
        ask: Callable[..., tuple[Answers, Any]],
        audit: Callable[[Batch], list[Check]],
    ) -> None:
        self._source, self._answers, self._ask, self._audit = source, answers, ask, audit
        self.frames: dict[str, Any] = source.frames_of(answers)
        """A frame for each decided predicate, of the library that its table came from.

        It has the table's rows in their order, but none of a problem without an answer. Its columns are `by`, the
        arguments, and the label in a column named after the predicate.
        """
        self.keys: list[Any] = list(source.keys)
        """The value of `by` for each problem."""
        self.status: Any = self._of_problems(answers.status)
        """As in `Answers`."""
        self.feasible: Any = self._of_problems(answers.feasible)
        """As in `Answers`."""
        self.score: Any = self._of_problems(answers.score)
        """As in `Answers`."""
        self.bound: Any = self._of_problems(answers.bound)
        """As in `Answers`."""
        self.log_partition: Any = self._of_problems(getattr(answers, "log_partition", np.full(len(answers), np.nan)))
        """As in `Answers`, or NaN without `marginals`."""
        errors = getattr(answers, "log_partition_error", np.zeros(len(answers)))
        self.log_partition_error: Any = self._of_problems(errors)
        """As in `Answers`."""

    def _of_problems(self, values: Array) -> Any:
        return values if self._source.by else values[0].item()

    def check(self, frames: Table | Mapping[str, Table]) -> list[Check]:
        """Does what `Solver.check` does for these problems, with the labels in frames such as an edited `frames`.

        A frame needs all its predicate's rows, in any order. A task that decides only one predicate needs no dict.
        """
        return self._audit(self._source.labelled_by(frames))

    def what_if(self, literals: str, **call: Any) -> list[WhatIf]:
        """Does what `Solver.what_if` does for these problems. The literals have the frames' own ids."""
        answers, reasons = self._ask(self._source.batch, {"what_if": literals}, call)
        return Listed(
            WhatIf(
                str(answers.status[index]), float(answers.score[index]), self._source.frames_of(answers, index), *own
            )
            for index, own in enumerate(reasons)
        )

    def _sheet(self) -> Sheet:
        own, by = self._answers, self._source.by
        rows = [
            [*map(str, self.keys[k : k + 1]), str(own.status[k]), number(own.score[k]), number(own.bound[k])]
            for k in range(min(len(own), MOST_ROWS))
        ]
        sizes = ", ".join(f"{name} has {counted(len(frame), 'row')}" for name, frame in self.frames.items())
        header = [str(by)] * bool(by) + ["status", "score", "bound"]
        return Sheet(f"Answers to {counted(len(own), 'problem')}; in .frames, {sizes}", header, rows, len(own))

    def __repr__(self) -> str:
        return str(self)
