"""The built-in tasks, and which arrays each takes and gives."""

import json
import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from amortix import _core
from amortix._arrays import expect, flags, floats, integers

#: A rules task takes an array for each predicate.
BatchScores: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | None

_Own = TypeVar("_Own", bound="_SchemaTask")


class Layout(TypedDict, total=False):
    """What may come with a batch's scores. docs/python.md has the shapes."""

    lengths: BatchScores
    mask: BatchScores
    args: BatchScores
    spans: ArrayLike | None
    relation_scores: ArrayLike | None
    pairs: ArrayLike | None
    pair_mask: ArrayLike | None


class Output(NamedTuple):
    """One list of labels in an answer."""

    name: str
    shape: tuple[int, ...]
    kind: type
    width: int = 0  # This is the number of labels, if `kind` is an index into them.
    field: str | None = None  # A rules task has a dict of this name, by predicate.

    @property
    def shape_of_scores(self) -> tuple[int, ...]:
        return self.shape if self.kind is bool else (*self.shape, self.width)


@dataclass
class Batch:
    """The extension's inputs, and the lists of labels in one answer."""

    arrays: dict[str, Any]
    outputs: list[Output] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.arrays["scores"])


class Task:
    """What all problems of a stream share: their labels and constraints. It is immutable."""

    _core: _core.Task
    _takes: ClassVar[frozenset[str]] = frozenset()

    def _batch(self, scores: BatchScores, layout: Layout) -> Batch:
        given: dict[str, Any] = {key: value for key, value in layout.items() if value is not None}
        for key in given.keys() - self._takes:
            raise TypeError(f"{key}: {type(self).__name__} takes only scores and {sorted(self._takes)}")
        return self._read(scores, given)

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        raise NotImplementedError


class _SchemaTask(Task):
    _name: ClassVar[str]

    def __init__(self, **schema: Any) -> None:
        def plain(value: Any) -> Any:
            if not hasattr(value, "tolist"):
                raise TypeError(f"a schema cannot hold {type(value).__name__}")
            return value.tolist()

        if schema.setdefault("task", self._name) != self._name:
            raise ValueError(f"task: expected {self._name}, but found {schema['task']}")
        self._core = _core.parse_task(json.dumps(schema, default=plain))
        self._schema: dict[str, Any] = self.schema
        if warning := self._core.warning():
            warnings.warn(warning, stacklevel=2)

    @property
    def schema(self) -> dict[str, Any]:
        """A copy of the schema, as a schema file has it."""
        return dict(json.loads(self._core.schema()))

    def with_rules(self: _Own, text: str) -> _Own:
        """The same task under more rules. They speak of `entity` and `relation`, `role` or `tag`, and of `span`."""
        expect("text", text, str, "the text of a rules file")
        return type(self)(**json.loads(_core.with_rules(self._core, text).schema()))

    def __repr__(self) -> str:
        settings = (f"{key}={value!r}" for key, value in self._schema.items() if key != "task")
        return f"{type(self).__name__}({', '.join(settings)})"

    def __getstate__(self) -> dict[str, Any]:
        return self._schema

    def __setstate__(self, schema: dict[str, Any]) -> None:
        _SchemaTask.__init__(self, **schema)

    def _read_items(self, scores: Any, given: dict[str, Any], labels: str, output: str) -> Batch:
        if scores is None:
            raise TypeError("scores: missing")
        axis = {"tags": "tokens", "roles": "candidates"}.get(output, output)
        arrays = {"scores": floats("scores", scores, ("problems", axis, len(self._schema[labels])))}
        problems, items, _ = arrays["scores"].shape
        if "lengths" in given:
            arrays["lengths"] = integers("lengths", given["lengths"], (problems,), 0, items)
        if "mask" in given:
            arrays["mask"] = flags("mask", given["mask"], (problems, items))
        if "spans" in given:
            arrays["spans"] = integers("spans", given["spans"], (problems, items, 2))
        return Batch(arrays, [Output(output, (items,), np.int32, len(self._schema[labels]))])


class Sequence(_SchemaTask):
    """A tag for each token. The keywords are the keys of a `sequence` schema, such as `tags` and `scheme`."""

    _name = "sequence"
    _takes = frozenset({"lengths", "mask"})

    @classmethod
    def from_id2label(
        cls, id2label: Mapping[int, str] | Mapping[str, str], scheme: str | None, **schema: Any
    ) -> "Sequence":
        """The task of a Hugging Face token classifier. Name the scheme, since tags do not tell BIO from IOB1."""
        if not hasattr(id2label, "items") or not all(isinstance(tag, str) for _, tag in id2label.items()):
            raise TypeError("id2label: expected a dict from ids to the names of tags")
        tags = {int(index): tag for index, tag in id2label.items()}
        if sorted(tags) != list(range(len(id2label))):
            raise ValueError(f"id2label: expected the ids 0 to {len(id2label) - 1}, but found {sorted(tags)}")
        return cls(tags=[tags[index] for index in sorted(tags)], scheme=scheme, **schema)

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        return self._read_items(scores, given, "tags", "tags")


class SemanticRoles(_SchemaTask):
    """A role for each candidate span. The keywords are the keys of a `semantic-roles` schema."""

    _name = "semantic-roles"
    _takes = frozenset({"lengths", "mask", "spans"})

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        if "spans" not in given:
            raise TypeError("spans: missing; each candidate needs its start and end")
        return self._read_items(scores, given, "labels", "roles")


class EntityRelation(_SchemaTask):
    """A type for each entity and labels for pairs. The keywords are the keys of an `entity-relation` schema."""

    _name = "entity-relation"
    _takes = frozenset(Layout.__annotations__) - {"args"}

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        batch = self._read_items(scores, given, "entity_labels", "entities")
        problems, entities, types = batch.arrays["scores"].shape
        if self._schema.get("multi_type"):
            batch.outputs[0] = Output("entities", (entities, types), bool)
        width = len(self._schema.get("relation_labels", []))
        pairs: tuple[int, ...] = (0,)
        if "relation_scores" in given:
            axes: tuple[int | str, ...] = ("pairs",) if "pairs" in given else (entities, entities)
            table = floats("relation_scores", given["relation_scores"], (problems, *axes, width))
            pairs = table.shape[1:-1]
            count = math.prod(pairs)
            batch.arrays["relation_scores"] = table.reshape(problems, count, width)
            if "pairs" in given:
                batch.arrays["pairs"] = integers("pairs", given["pairs"], (problems, count, 2))
            else:
                batch.arrays["pairs"] = np.ascontiguousarray(np.indices(pairs, np.int32).reshape(2, count).T[None])
                batch.arrays["pair_mask"] = ~np.eye(entities, dtype=bool)[None]
            if "pair_mask" in given:
                chosen = flags("pair_mask", given["pair_mask"], (problems, *pairs))
                batch.arrays["pair_mask"] = chosen & batch.arrays.get("pair_mask", True)
        elif given.keys() & {"pairs", "pair_mask"}:
            raise TypeError("relation_scores: missing, though pairs or pair_mask is given")
        several = self._schema.get("multi_label")
        output = Output("relations", (*pairs, width), bool) if several else Output("relations", pairs, np.int32, width)
        batch.outputs.append(output)
        return batch
