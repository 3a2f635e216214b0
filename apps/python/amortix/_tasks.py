"""The built-in tasks, and which arrays each takes and gives."""

import json
import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from amortix import _core, _predicates
from amortix._arrays import expect, flags, floats, integers
from amortix._display import Sheet, Shown, shortened
from amortix._sealed import Sealed

BatchScores: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | None
"""An array, a tensor or nested lists with a row for each problem. `Rules` takes a dict of those, by predicate."""

_Own = TypeVar("_Own", bound="_SchemaTask")

#: These name the columns of a frame of spans, and of one of pairs.
SPAN, PAIR = ("start", "end"), ("head", "tail")


class Layout(TypedDict, total=False):
    """The keywords that describe a batch beside its scores, for `Solver.solve` and all that take the same arrays.

    Each is optional, and one that the task does not take raises `TypeError`. The items are the task's tokens,
    candidates or entities.
    """

    lengths: BatchScores
    """The number of real items in each problem, in the shape (problems,). The items after those are padding.

    For `Rules`, it limits every axis of every predicate without `args`. It may also be a dict by predicate, whose
    arrays may have the shape (problems, axes).
    """
    mask: BatchScores
    """Whether each item is real, in the shape (problems, items). A `Sequence` passes over the tokens that are not.

    For `Rules`, it applies to every axis of every predicate without `args`. It may also be a dict by predicate, whose
    arrays may have all the axes of that predicate's tuples.
    """
    args: BatchScores
    """A dict that lists a predicate's tuples as whole numbers, in the shape (problems, tuples, arguments).

    That predicate's scores then have one axis for the tuples. A tuple whose arguments are all -1 is padding, and any
    other negative argument raises `ValueError`, unless `mask` or `lengths` leaves its tuple out. A `given` predicate
    that is listed here needs no other array.
    """
    facts: Mapping[str, ArrayLike] | None
    """For a built-in task with rules, a dict with an array for each of their `given`, `value` and `score` predicates.

    The arrays are as for `Rules`. Each axis after the problems' runs over the items, with their padding. List any
    other predicate's tuples in `args`.
    """
    evidence: ArrayLike | None
    """For a network, each variable's observed state or else -1, in the shape (problems, variables)."""
    spans: ArrayLike | None
    """The first token and the exclusive end of each item, in the shape (problems, items, 2).

    `SemanticRoles` needs them, and so does `EntityRelation` under `overlap` or under rules that use `span`.
    """
    relation_scores: ArrayLike | None
    """For `EntityRelation`, the scores of the pairs, in the shape (problems, heads, tails, labels).

    Heads and tails both run over the entities, and the diagonal is left out. With `pairs`, the shape is (problems,
    pairs, labels) instead.
    """
    pairs: ArrayLike | None
    """The (head, tail) entities of each pair, in the shape (problems, pairs, 2). A negative index marks padding."""
    pair_mask: ArrayLike | None
    """Whether each pair is to be labelled, in the shape of `relation_scores` without its last axis.

    The pairs of a masked entity are always left out.
    """


class Output(NamedTuple):
    """One list of labels in an answer."""

    name: str
    shape: tuple[int, ...]
    kind: type
    width: int = 0  # This is the number of labels, if `kind` is an index into them.
    field: str | None = None  # A rules task has a dict of this name, by predicate.
    switches: tuple[object, ...] = ()  # The last axis runs over these labels, if each is on or off by itself.
    states: tuple[int, ...] = ()  # A network's variables have so many each.
    names: Any = ()  # These are the names of the labels, or of a model's variables.

    @property
    def shape_of_scores(self) -> tuple[int, ...]:
        return self.shape if self.kind is bool else (*self.shape, self.width)


@dataclass
class Batch:
    """The extension's inputs, and the lists of labels in one answer."""

    arrays: dict[str, Any]
    outputs: list[Output] = field(default_factory=list)
    tables: list[_predicates.Part] = field(default_factory=list)
    is_joint: bool = False  # All problems' tuples then lie one after another, in arrays of one row.

    def __len__(self) -> int:
        return len(self.arrays["scores"])

    def tables_in_full(self) -> list[tuple[str, tuple[int, ...]]]:
        """Prepares for marginals or gradients, and returns the name and the shape of those for each `score`."""
        for part in self.tables:
            _predicates.spread_tables(part)
        return [(part["name"], part["table_shape"]) for part in self.tables]


class Task(Sealed, Shown):
    """The labels and constraints that many problems share. A `Solver` takes any task, and a task never changes.

    This is the base class of `Sequence`, `SemanticRoles`, `EntityRelation`, `Rules` and `Model`. Make one of those.
    """

    _core: _core.Task
    _takes: ClassVar[frozenset[str]] = frozenset()

    def _batch(self, scores: BatchScores, layout: Layout) -> Batch:
        batch = self._unchecked_batch(scores, layout)
        self._check(batch)
        return batch

    def _unchecked_batch(self, scores: BatchScores, layout: Layout) -> Batch:
        """Its shapes and types are right. A loss marks more of it as padding before `_check` looks at its values."""
        if not layout:
            return self._read(scores, {})
        given: dict[str, Any] = {key: value for key, value in layout.items() if value is not None}
        for key in given.keys() - self._takes:
            raise TypeError(f"{key}: {type(self).__name__} takes only scores and {sorted(self._takes)}")
        return self._read(scores, given)

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        raise NotImplementedError

    def _check(self, batch: Batch) -> None:
        """Makes sure that the extension will pass over nothing but padding, or raises."""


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
        self._predicates = _predicates.predicates_of(self._core)

    @property
    def schema(self) -> dict[str, Any]:
        """A copy of the task's settings, as a dict that can be saved as a JSON schema file for `read_schema`."""
        return dict(json.loads(self._core.schema()))

    def with_rules(self: _Own, text: str) -> _Own:
        """Returns a copy of the task that also keeps the rules in `text`, which is in the rule language.

        A `Sequence` has the predicate `tag(i, label)`, and `SemanticRoles` has `role(i, label)`. `EntityRelation` has
        `entity(i, label)` and `relation(head, tail, label)`. The last two tasks also have `span(i, start, end)`.
        Pass the rules' own `given` and `value` predicates as `facts`. A faulty text raises `ValueError`.
        """
        expect("text", text, str, "the text of a rules file")
        return type(self)(**json.loads(_core.with_rules(self._core, text).schema()))

    def __repr__(self) -> str:
        settings = (f"{key}={value!r}" for key, value in self._schema.items() if key != "task")
        return f"{type(self).__name__}({', '.join(settings)})"

    def _sheet(self) -> Sheet:
        def text(value: Any) -> str:
            return shortened(list(map(str, value))) if isinstance(value, list) else str(value)

        rows = [[key, text(value)] for key, value in self._schema.items() if key not in ("task", "rules")]
        rows += [["rule", line.strip()] for line in self._schema.get("rules", "").splitlines() if line.strip()]
        return Sheet(type(self).__name__, (), rows)

    def __getstate__(self) -> dict[str, Any]:
        return self._schema

    def __setstate__(self, schema: dict[str, Any]) -> None:
        _SchemaTask.__init__(self, **schema)

    def _settings(self) -> Container[str]:
        return set(vars(self).get("_schema", ()))

    def _read_items(self, scores: Any, given: dict[str, Any], labels: str, output: str) -> Batch:
        if scores is None:
            raise TypeError("scores: missing")
        axis = {"tags": "tokens", "roles": "candidates"}.get(output, output)
        names = self._schema[labels]
        arrays = {"scores": floats("scores", scores, ("problems", axis, len(names)), names)}
        problems, items, _ = arrays["scores"].shape
        if "lengths" in given:
            arrays["lengths"] = integers("lengths", given["lengths"], (problems,), 0, items)
        if "mask" in given:
            arrays["mask"] = flags("mask", given["mask"], (problems, items))
        if "spans" in given:
            arrays["spans"] = integers("spans", given["spans"], (problems, items, 2), names=SPAN)
        batch = Batch(arrays, [Output(output, (items,), np.int32, len(names), names=names)])
        if self._predicates or "facts" in given or "args" in given:
            batch.arrays["facts"] = self._read_facts(given, problems, items)
            batch.tables = [own for own in batch.arrays["facts"] if "tables" in own]
        return batch

    def _read_facts(self, given: dict[str, Any], problems: int, items: int) -> list[_predicates.Part]:
        tables, arguments = given.get("facts", {}), given.get("args", {})
        for key, own in ("facts", tables), ("args", arguments):
            expect(key, own, Mapping, "a dict by predicate")
            for name in own.keys() - self._predicates.keys():
                raise ValueError(f"{key}: expected a predicate among {list(self._predicates)}, but found {name!r}")
        empty = "args with an empty list for each problem"
        _predicates.expect_facts("facts", self._predicates, {*tables, *arguments}, empty)
        parts = []
        for name, predicate in self._predicates.items():
            if predicate.kind == "score":
                part = predicate.read_tables("facts", problems, tables.get(name), arguments.get(name), {})
            else:
                part = predicate.read("facts", problems, tables.get(name), arguments.get(name))[0]
            if "args" not in part and set(part["sizes"]) - {items}:
                raise ValueError(
                    f"facts[{name!r}]: expected axes that run over the {items} items, but found {part['sizes']}; "
                    "list other tuples in args"
                )
            parts.append(part)
        return parts

    def _check(self, batch: Batch) -> None:
        for part in batch.arrays.get("facts", ()):
            if "args" not in part and part["sizes"]:
                if "lengths" in batch.arrays:
                    _predicates.read_padding("lengths", batch.arrays["lengths"], len(batch), part)
                if "mask" in batch.arrays:
                    part["item_mask"] = batch.arrays["mask"]
                if not isinstance(self, Sequence):
                    part["renumbers"] = True
            _predicates.check(part, len(batch))
            if "args" in part and "mask" in batch.arrays and not isinstance(self, Sequence):
                _predicates.renumber(part, self._predicates[part["name"]].are_items, batch.arrays["mask"])


class Sequence(_SchemaTask):
    """The task of giving a tag to each token, as in named-entity recognition.

    `Solver.solve` takes scores in the shape (problems, tokens, tags), and gives `Answers.tags`. Of the keywords, only
    `tags` is required. An unknown keyword or tag raises `ValueError`.

    - `tags` lists the names of the tags, in the order of a token's scores.
    - `scheme` says which tags may follow which: "BIO", "IOB1", "BIOES", "BILOU" or "BMES".
    - `transitions` is a matrix whose entry `[a][b]` is added wherever tag b follows tag a, as in a CRF. -inf forbids
        that step.
    - `start_transitions` and `end_transitions` have a score for each tag on the first token, and on the last.
    - `at_most` and `at_least` are dicts from tags to how many tokens may, or must, have them.
    - `references` is a dict from a tag to another that it needs on some other token.
    - `continuations` is a dict from a tag to another that it needs on an earlier token.
    - `scores` is "additive", for logits or log-probabilities, or else "probabilities". Without it, a first batch that
        looks like probabilities is refused. Transitions are always additive.
    - `rules` is the text of further rules, as `with_rules` takes it.
    """

    _name = "sequence"
    _takes = frozenset({"lengths", "mask", "facts", "args"})

    @classmethod
    def from_id2label(
        cls, id2label: Mapping[int, str] | Mapping[str, str], scheme: str | None, **schema: Any
    ) -> "Sequence":
        """Makes the task of a Hugging Face token classifier from its `config.id2label`.

        `scheme` is a name such as "BIO", or None for no scheme. You must give it, since the tags alone do not tell BIO
        from IOB1. Other keywords go to `Sequence`. Raises `ValueError` unless the ids count from 0 without a gap.
        """
        if not hasattr(id2label, "items") or not all(isinstance(tag, str) for _, tag in id2label.items()):
            raise TypeError("id2label: expected a dict from ids to the names of tags")
        tags = {int(index): tag for index, tag in id2label.items()}
        if sorted(tags) != list(range(len(id2label))):
            raise ValueError(f"id2label: expected the ids 0 to {len(id2label) - 1}, but found {sorted(tags)}")
        return cls(tags=[tags[index] for index in sorted(tags)], scheme=scheme, **schema)

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        return self._read_items(scores, given, "tags", "tags")


class SemanticRoles(_SchemaTask):
    """The task of giving roles to the candidate spans of one predicate, such as a verb, so that no two roles overlap.

    `Solver.solve` takes scores in the shape (problems, candidates, labels) with `spans`, and gives `Answers.roles`. Of
    the keywords, `labels` and `no_role` are required. An unknown keyword or label raises `ValueError`.

    - `labels` lists the roles and `no_role`, in the order of a candidate's scores.
    - `no_role` is the label of a span without a role.
    - `unique` lists the labels that one span at most may have.
    - `references` is a dict from a label, such as "R-ARG0", to another that it needs on some other span.
    - `continuations` is a dict from a label, such as "C-ARG0", to another that it needs on a span that ends before it.
    - `scores` is "additive", for logits or log-probabilities, or else "probabilities". Without it, a first batch that
        looks like probabilities is refused.
    - `rules` is the text of further rules, as `with_rules` takes it.
    """

    _name = "semantic-roles"
    _takes = frozenset({"lengths", "mask", "spans", "facts", "args"})

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        if "spans" not in given:
            raise TypeError("spans: missing; each candidate needs its start and end")
        return self._read_items(scores, given, "labels", "roles")


class EntityRelation(_SchemaTask):
    """The task of giving a type to each entity and a label to each pair, so that relations join only types that fit.

    `Solver.solve` takes scores in the shape (problems, entities, types) with `relation_scores`, and gives
    `Answers.entities` and `Answers.relations`. Of the keywords, only `entity_labels` is required. An unknown keyword or
    label raises `ValueError`.

    - `entity_labels` and `relation_labels` list the types and the labels of a pair, in the order of their scores.
    - `no_relation` is the label of an unrelated pair.
    - `no_entity` is the type of a candidate that is no entity, and so is in no relation.
    - `signatures` gives the types that a relation may join, as in
        `{"born_in": {"head": ["person"], "tail": ["place"]}}`. A missing side allows any type. Of a list of such dicts,
        one must hold.
    - `symmetric` lists the relations that hold in both directions or in neither, where both are scored.
    - `one_direction=True` lets any other relation hold only if the reverse pair is unrelated. Under `multi_label`, this
        holds for each label apart.
    - `overlap` says which entities may share tokens: "any", the default, "nested" or "none". The last two need
        `no_entity`, and `spans` with the scores.
    - `multi_label=True` lets a pair have any number of labels. Each gains its score minus `threshold`, which is 0 by
        default and is in log-odds for probabilities.
    - `multi_type=True` lets an entity have any number of types, each of which gains its score.
    - `scores` is "additive", for logits or log-probabilities, or else "probabilities". Without it, a first batch that
        looks like probabilities is refused.
    - `rules` is the text of further rules, as `with_rules` takes it.
    """

    _name = "entity-relation"
    _takes = frozenset(Layout.__annotations__) - {"evidence"}

    def _read(self, scores: BatchScores, given: dict[str, Any]) -> Batch:
        batch = self._read_items(scores, given, "entity_labels", "entities")
        problems, entities, types = batch.arrays["scores"].shape
        if self._schema.get("multi_type"):
            batch.outputs[0] = Output(
                "entities", (entities, types), bool, switches=tuple(self._schema["entity_labels"])
            )
        labels = self._schema.get("relation_labels", [])
        width = len(labels)
        pairs: tuple[int, ...] = (0,)
        if "relation_scores" in given:
            axes: tuple[int | str, ...] = ("pairs",) if "pairs" in given else (entities, entities)
            table = floats("relation_scores", given["relation_scores"], (problems, *axes, width), labels)
            pairs = table.shape[1:-1]
            count = math.prod(pairs)
            batch.arrays["relation_scores"] = table.reshape(problems, count, width)
            if "pairs" in given:
                batch.arrays["pairs"] = integers("pairs", given["pairs"], (problems, count, 2), names=PAIR)
            else:
                batch.arrays["pairs"] = np.ascontiguousarray(np.indices(pairs, np.int32).reshape(2, count).T[None])
                batch.arrays["pair_mask"] = ~np.eye(entities, dtype=bool)[None]
            if "pair_mask" in given:
                chosen = flags("pair_mask", given["pair_mask"], (problems, *pairs))
                batch.arrays["pair_mask"] = chosen & batch.arrays.get("pair_mask", True)
        elif given.keys() & {"pairs", "pair_mask"}:
            raise TypeError("relation_scores: missing, though pairs or pair_mask is given")
        if self._schema.get("multi_label"):
            batch.outputs.append(Output("relations", (*pairs, width), bool, switches=tuple(labels)))
        else:
            batch.outputs.append(Output("relations", pairs, np.int32, width, names=labels))
        return batch
