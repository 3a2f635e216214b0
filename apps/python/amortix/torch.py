"""Losses for training a PyTorch model through the constraints of any task.

Each loss takes the task, the scores and the `Layout` keywords of `Solver.solve`, with tensors as the scores. It returns
a tensor on their device, though the work is done on the CPU. There are no second derivatives, and the losses raise
`RuntimeError` under `torch.vmap` and the other transforms of `torch.func`.

- `gold` has the correct labels, in the shape that `Answers` gives them. If there are several arrays, it is a dict with
    the keys "entities" and "relations", or with the names of the predicates. A label of -100 leaves its token, entity,
    pair or tuple out, as `mask` does. Any other negative label is unknown, and so is an array that the dict leaves out.
- Where a part has several labels that are on or off, all of them must be -100, or none. A model's variable cannot be
    left out, so there -100 is unknown too.
- The gold label of a `symmetric` pair may stand on either side of the diagonal, with -1 on the other. Two labels that
    differ raise `ValueError`, unless the whole matrix is 0 below its diagonal.
- The work is done in double precision. A probability so small that its gradient would overflow the tensor's type raises
    `ValueError`. In float16 that begins near 0.000015, so prefer logits there.
- The tables of a `score` predicate get gradients too, whether they are among the scores or in `facts`.
- `reduction` is "mean" or "sum" over the examples, or "none" for a loss for each.
- `solver` is a `Solver` with options of your own, such as `threads`. Calls that name none share one.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import torch

from amortix import _core, _symmetric
from amortix._arrays import LEFT_OUT, Array, expect, floats, integers
from amortix._models import Model
from amortix._rules import Rules
from amortix._solver import Solver
from amortix._tasks import Batch, Layout, Output, Sequence, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["hinge", "negative_log_likelihood", "spo_plus"]

Reduction: TypeAlias = Literal["mean", "sum", "none"]
"""How the losses of a batch's examples are combined. "none" keeps one for each."""
Tensors: TypeAlias = torch.Tensor | Mapping[str, torch.Tensor]
"""A tensor of scores or, for `Rules`, a dict with one for each predicate."""

_LABELS = ("entities", "relations", "roles", "tags", "ones")
_TRANSITIONS = ("transitions", "start_transitions", "end_transitions")

#: It serves every call that names no solver, so that a class is compiled once.
_shared_solver = Solver()


def negative_log_likelihood(
    task: Task,
    scores: Tensors,
    gold: Any,
    *,
    transitions: torch.Tensor | None = None,
    start_transitions: torch.Tensor | None = None,
    end_transitions: torch.Tensor | None = None,
    reduction: Reduction = "mean",
    solver: Solver | None = None,
    **layout: "Unpack[Layout]",
) -> torch.Tensor:
    """Returns minus the logarithm of the gold answer's probability among all answers that keep the constraints.

    For a `Sequence` with transitions and no other constraint, this is the loss of a CRF. Unknown gold labels are summed
    over. Only a `Sequence` takes `transitions`, in the shape (tags, tags), and `start_transitions` and
    `end_transitions`, in the shape (tags,). They are added to the task's own, and get gradients too.

    Raises `ValueError`, with the example's index, if the gold labels break the constraints, or if the sum over all
    answers is too costly to compute. `hinge` needs no such sum.
    """
    steps = (transitions, start_transitions, end_transitions)
    return _loss(task, scores, layout, gold, reduction, solver, steps=steps)


def hinge(
    task: Task,
    scores: Tensors,
    gold: Any,
    *,
    cost: float = 1.0,
    transitions: torch.Tensor | None = None,
    start_transitions: torch.Tensor | None = None,
    end_transitions: torch.Tensor | None = None,
    reduction: Reduction = "mean",
    solver: Solver | None = None,
    **layout: "Unpack[Layout]",
) -> torch.Tensor:
    """Returns the structured hinge loss: by how much the best answer beats the gold one if each mistake earns `cost`.

    Unknown gold labels are filled in with the best that fit, and count as no mistake. The transitions are as for
    `negative_log_likelihood`. This loss needs only best answers, so it works wherever `Solver.solve` does.

    Raises `ValueError` if the gold labels break the constraints, or if an optimum is not proven within the solver's
    time limit.
    """
    if not 0 <= cost < 1e100:
        raise ValueError(f"cost: expected a finite number, 0 or more, but found {cost}")
    steps = (transitions, start_transitions, end_transitions)
    return _loss(task, scores, layout, gold, reduction, solver, steps=steps, cost=float(cost))


def spo_plus(
    task: Task,
    scores: Tensors,
    true_scores: Tensors,
    gold: Any = None,
    *,
    true_relation_scores: torch.Tensor | None = None,
    reduction: Reduction = "mean",
    solver: Solver | None = None,
    **layout: "Unpack[Layout]",
) -> torch.Tensor:
    """Returns the SPO+ loss of Elmachtoub and Grigas, for a model that predicts the scores of a decision problem.

    It is a convex upper bound on the regret, which is the true score that is lost by deciding with the predicted
    `scores` instead of `true_scores`. Both have the same shape. A label that the true scores forbid is forbidden under
    the predicted ones too. With `relation_scores`, give `true_relation_scores` as well.

    `gold` is the optimum under the true scores, and giving it spares a solve for each example. Raises `ValueError` if
    the task takes probabilities, or if no optimum is proven for an example.
    """
    _expect_usable(task, reduction)
    if _core.takes_probabilities(task._core):
        raise ValueError("task: SPO+ needs scores that add up, and not probabilities")
    if (layout.get("relation_scores") is None) != (true_relation_scores is None):
        raise TypeError("relation_scores, true_relation_scores: expected both or neither")
    if isinstance(task, Rules):  # What is given holds under the true scores too.
        scores = task._by_predicate("scores", scores)
        givens = {name: own for name, own in scores.items() if name not in task._decided()}
        true_scores = givens | task._by_predicate("true_scores", true_scores)
        for name in scores.keys() - true_scores.keys():
            raise TypeError(f"true_scores[{name!r}]: missing")
    true_layout: Layout = layout.copy()
    if true_relation_scores is not None:
        true_layout["relation_scores"] = true_relation_scores
    if gold is None:
        answers = (solver or _shared_solver).solve(task, true_scores, **true_layout)
        for index in np.flatnonzero(answers.status != "optimal"):
            cause = "infeasible" if answers.status[index] == "infeasible" else "not solved within the time limit"
            raise ValueError(f"problem {index}: under its true scores it is {cause}")
        labels = {key: own for key, own in vars(answers).items() if key in _LABELS}
        gold = answers.labels if isinstance(task, Rules) else labels
    truth = task._unchecked_batch(true_scores, true_layout)
    return _loss(task, scores, layout, gold, reduction, solver, cost=0.0, truth=truth)


def _expect_usable(task: Task, reduction: Reduction) -> None:
    expect("task", task, Task, "a task or a model")
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"reduction: expected mean, sum or none, but found {reduction!r}")
    if torch._C._are_functorch_transforms_active():
        raise RuntimeError(
            "amortix's losses cannot run under torch.vmap or another transform of torch.func; "
            'pass the whole batch with reduction="none", and differentiate with torch.autograd'
        )


def _score_places(batch: Batch) -> list[tuple[dict[str, Any], str]]:
    """The dict and the key under which a batch has each of its arrays of scores."""
    holders = batch.arrays.get("predicates", [batch.arrays])
    return [(own, key) for own in holders for key in ("scores", "relation_scores") if key in own]


def _reflect(batch: Batch, truth: Batch) -> None:
    """SPO+ is the hinge loss without a cost, under twice the predicted scores less the true ones."""
    for (holder, key), (true_holder, _) in zip(_score_places(batch), _score_places(truth), strict=True):
        predicted, true = holder[key], true_holder[key]
        out = true.astype(np.result_type(predicted, true))
        holder[key] = np.subtract(2 * predicted, true, out=out, where=~np.isinf(true))


def _shapes(batch: Batch) -> list[tuple[int, ...]]:
    return [
        own[key].shape if "tables" in own else (len(batch), *own.get("sizes", own[key].shape[1:]))
        for own, key in _score_places(batch)
    ]


def _is_scores(given: object) -> bool:
    return isinstance(given, torch.Tensor) and given.is_floating_point()


class _Known(torch.autograd.Function):  # type: ignore[misc]
    """A loss whose gradients have been found with its values. They have a row for each example."""

    @staticmethod
    def forward(ctx: Any, found: tuple[Array, list[Array], float, Reduction], *tensors: torch.Tensor) -> torch.Tensor:
        values, ctx.gradients, slope, reduction = found
        ctx.likes = [(own.ndim, own.dtype, own.device) for own in tensors]
        ctx.factor = slope / max(1, len(values)) if reduction == "mean" else slope
        if reduction != "none":
            values = np.asarray(values.sum() / (1 if reduction == "sum" else max(1, len(values))))
        return torch.from_numpy(values).to(tensors[0].device, torch.promote_types(tensors[0].dtype, torch.float32))

    @staticmethod
    def backward(ctx: Any, outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError("amortix's losses have no second derivatives, so create_graph cannot be used")
        outer = outer.cpu()
        try:
            weights = ctx.factor * np.array(outer.tolist())
        except RuntimeError as error:  # A tensor that vmap has batched has no values of its own.
            raise RuntimeError("amortix's losses cannot be differentiated under vmap; use vectorize=False") from error
        results = []
        for own, (axes, dtype, device) in zip(ctx.gradients, ctx.likes, strict=True):
            if own.ndim > axes:  # All examples share this tensor.
                weighted = np.tensordot(np.broadcast_to(weights, len(own)), own, 1)
            else:
                weighted = np.empty(own.shape, np.float64 if dtype == torch.float64 else np.float32)
                np.multiply(own.T, weights, out=weighted.T)
            results.append(torch.from_numpy(weighted).to(device, dtype))
        return None, *results


def _loss(
    task: Task,
    scores: Any,
    layout: Layout,
    gold: Any,
    reduction: Reduction,
    solver: Solver | None,
    *,
    steps: tuple[torch.Tensor | None, ...] = (None,) * 3,
    cost: float | None = None,
    truth: Batch | None = None,
) -> torch.Tensor:
    """With a cost it is the hinge, and otherwise the likelihood. With the true scores too, it is SPO+."""
    _expect_usable(task, reduction)
    batch = task._unchecked_batch(scores, layout)
    table_shapes = batch.tables_in_full()
    if truth is not None:
        truth.tables_in_full()
    if truth is not None and _shapes(truth) != _shapes(batch):
        raise ValueError(
            f"true_scores: expected the shapes of the scores, {_shapes(batch)}, but found {_shapes(truth)}"
        )
    outputs = [own for own in batch.outputs if own.field != "clusters"]
    tensors = _scores_of(task, scores, layout, outputs)
    # Only a model's variable for its constant can be missing from the scores.
    omitted = (
        _core.constant_variable(task._core)
        if isinstance(task, Model) and tensors[0].shape[1] < len(task.variables)
        else None
    )
    values, gradients = np.empty(len(batch)), [np.empty((len(batch), *own.shape_of_scores)) for own in outputs]
    known = _gold_arrays(task, gold, len(batch), outputs, omitted)
    for index, part in enumerate(batch.arrays.get("predicates", [])[: len(outputs)]):
        if part["symmetric"] and "args" not in part:
            known[index] = _symmetric.mirrored_gold(part, known[index])
    for each in [batch] if truth is None else [batch, truth]:
        if not isinstance(task, Model):  # A variable cannot be left out, so its label is only unknown.
            _leave_out(each, outputs, known)
        task._check(each)
    if truth is not None:
        _reflect(batch, truth)
    of_tables = [np.empty((len(batch), *shape)) for _, shape in table_shapes]
    arrays = {"values": values, "gradients": gradients + of_tables}
    core = _with_transitions(task, steps)
    of_steps = np.zeros((len(batch), outputs[0].width, outputs[0].width)) if steps[0] is not None else None
    with (solver or _shared_solver)._sessions.one() as turn:
        _core.find_losses(turn, core, batch.arrays | {"labels": known}, arrays | {"transitions": of_steps}, cost)

    if omitted is not None:
        gradients[0] = np.delete(gradients[0], omitted, axis=1)
    if any(own is not None for own in steps):
        gradients += [of_steps, *_at_ends(gradients[0], batch)]  # type: ignore[list-item]
        tensors += steps
    if _core.takes_probabilities(task._core):
        gradients[: len(outputs)] = map(_by_probability, gradients, tensors, (own.kind is bool for own in outputs))
        for gradient, tensor in zip(gradients, tensors[: len(outputs)], strict=False):
            _expect_in_range(gradient, tensor, len(batch) if reduction == "mean" else 1)
    pairs = [pair for pair in zip(gradients, tensors, strict=True) if _is_scores(pair[1])]
    tables: Any = task._by_predicate("scores", scores) if isinstance(task, Rules) else layout.get("facts") or {}
    for (name, _), gradient in zip(table_shapes, of_tables, strict=True):
        if _is_scores(table := tables[name]):
            tensor = table.expand(gradient.shape)  # Autograd sums the gradient over what is broadcast.
            is_probability = _core.takes_probabilities(task._core)
            pairs.append((_by_probability(gradient, tensor, False) if is_probability else gradient, tensor))
    if not pairs:
        raise TypeError("scores: expected tensors of floats")
    found = (values, [own for own, _ in pairs], 1.0 if truth is None else 2.0, reduction)
    return _Known.apply(found, *(own for _, own in pairs))


def _scores_of(task: Task, scores: Any, layout: Layout, outputs: list[Output]) -> list[Any]:
    if isinstance(task, Rules):
        return list(map(task._by_predicate("scores", scores).get, (own.name for own in outputs)))
    expect("scores", scores, torch.Tensor, "a tensor")
    return [scores, layout.get("relation_scores")][: len(outputs)]


def _gold_arrays(task: Task, gold: Any, examples: int, outputs: list[Output], omitted: int | None) -> list[Array]:
    names = [own.name for own in outputs]
    if not isinstance(gold, Mapping):
        if any(math.prod(own.shape) > 0 for own in outputs[1:]):
            raise TypeError(f"gold: expected a dict with the keys {names}")
        gold = {names[0]: gold}
    if all(own is None for own in gold.values()):
        raise TypeError("gold: missing")
    for name in gold.keys() - names:
        raise ValueError(f"gold: expected keys among {names}, but found {name!r}")
    arrays = []
    for own in outputs:
        given = gold.get(own.name)
        if given is None:
            arrays.append(np.full((examples, *own.shape), -1, np.int32))
            continue
        shape = (examples, *own.shape) if omitted is None else (examples, "variables")
        columns = task._names_for(given) if isinstance(task, Model) else own.switches
        if _is_scores(given) or (isinstance(given, np.ndarray) and given.dtype.kind == "f"):
            # Other solvers give solutions as floats, which may be a little off.
            near = floats("gold", given, shape)
            given = np.rint(near)
            if not abs(near - given).max(initial=0) < 1e-4:
                raise ValueError("gold: expected whole numbers")
            given = given.astype(np.int32)
        array = integers(f"gold[{own.name!r}]" if len(names) > 1 else "gold", given, shape, names=columns)
        if omitted is not None and array.shape[1] != own.shape[0]:
            array = integers("gold", np.insert(array, omitted, -1, axis=1), (examples, *own.shape))
        arrays.append(array)
    return arrays


def _leave_out(batch: Batch, outputs: list[Output], known: list[Array]) -> None:
    """Masks each token, entity, pair or tuple whose gold label is -100."""
    if "predicates" in batch.arrays:
        masks = [(part, "mask") for part in batch.arrays["predicates"]]
    else:
        masks = [(batch.arrays, "mask"), (batch.arrays, "pair_mask")]
    for output, gold, (holder, key) in zip(outputs, known, masks, strict=False):
        is_kept = gold != LEFT_OUT
        if is_kept.all():
            continue
        if output.switches:
            is_kept, has_any = is_kept.all(axis=-1), is_kept.any(axis=-1)
            for place in np.argwhere(is_kept != has_any)[:1].tolist():
                raise ValueError(
                    f"gold[{output.name!r}]{place}: only some of its labels are -100; "
                    "set all of them to -100 to leave it out, or use -1 for a label that is unknown"
                )
        holder[key] = is_kept & holder.get(key, True)


def _with_transitions(task: Task, steps: tuple[torch.Tensor | None, ...]) -> _core.Task:
    if all(own is None for own in steps):
        return task._core
    if not isinstance(task, Sequence):
        raise TypeError("transitions: only a Sequence takes them")
    tags = len(task._schema["tags"])
    shapes = ((tags, tags), (tags,), (tags,))
    lists: list[Any] = [
        [] if own is None else floats(name, own, shape).tolist()
        for name, own, shape in zip(_TRANSITIONS, steps, shapes, strict=True)
    ]
    return _core.plus_transitions(task._core, *lists)


def _at_ends(gradient: Array, batch: Batch) -> list[Array]:
    """The gradient of each example's first token, and of its last."""
    examples, tokens, tags = gradient.shape
    if tokens == 0:
        return [np.zeros((examples, tags))] * 2
    is_real = batch.arrays.get("mask", True) & (
        np.arange(tokens) < batch.arrays.get("lengths", np.full(examples, tokens))[:, None]
    )
    return [
        gradient[np.arange(examples), own]
        for own in (is_real.argmax(axis=1), tokens - 1 - is_real[:, ::-1].argmax(axis=1))
    ]


def _by_probability(gradient: Array, given: Any, is_switch: bool) -> Array:
    """The task has taken the logarithms of its probabilities, or their log-odds."""
    if not _is_scores(given):
        return gradient
    p = floats("scores", given, gradient.shape)
    divisor = p * (1 - p) if is_switch else p
    return np.asarray(np.divide(gradient, divisor, out=np.zeros_like(gradient), where=(gradient != 0) & (divisor > 0)))


def _expect_in_range(gradient: Array, given: Any, divisor: int) -> None:
    """A probability's gradient is about its reciprocal. If that overflows, a softmax before it turns it into NaN."""
    if not (_is_scores(given) and given.requires_grad and torch.is_grad_enabled()):
        return
    for problem in np.nonzero(abs(gradient) > torch.finfo(given.dtype).max * divisor)[0][:1]:
        raise ValueError(
            f"problem {problem}: a probability is so near 0 that its gradient overflows {given.dtype}; "
            "compute the probabilities in a wider type, as in logits.float().softmax(-1), "
            "or give the logits to a task with additive scores"
        )
