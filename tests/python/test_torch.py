"""The losses, against plain versions over every labelling and against pytorch-crf."""

import itertools

import numpy as np
import pytest

import amortix

torch = pytest.importorskip("torch")
losses = pytest.importorskip("amortix.torch")

BIO = amortix.Sequence(tags=["O", "B-X", "I-X"], scheme="BIO", at_most={"B-X": 1})
KNAPSACK = amortix.Model.from_arrays([[2, 3, 4, 1, 0], [0, 0, 0, 1, 1]], [3, 1], [7, 1], "minimise")
LINKS = amortix.EntityRelation(
    entity_labels=["a", "b"], relation_labels=["r"], multi_label=True, signatures={"r": {"head": ["a"]}}
)
SOFT = amortix.Rules('one kind(i) of "a", "b"\nflag on(i)\non(i) -> kind(i, "a")\ncost 0.7: on(0) -> on(1)')


def normal(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


class Tags:
    """Each case has the sizes of its parts, an answer's score or None, and the library's call for one example."""

    sizes, shapes = (3,) * 4, ((1, 4, 3), (3, 3), (3,), (3,))

    def score(self, y, scores, steps, starts, ends):
        if y.count(1) > 1 or any(b == 2 and a == 0 for a, b in itertools.pairwise([0, *y])):
            return None
        return scores[0, range(4), y].sum() + steps[y[:-1], y[1:]].sum() + starts[y[0]] + ends[y[-1]]

    def call(self, loss, gold, scores, steps, starts, ends):
        return loss(BIO, scores, [gold], transitions=steps, start_transitions=starts, end_transitions=ends)


class Knapsack:
    sizes, shapes = (2,) * 5, ((1, 5),)

    def score(self, y, costs):
        return -costs[0] @ torch.tensor(y).double() if 3 <= np.dot([2, 3, 4, 1, 0], y) <= 7 and y[3] != y[4] else None

    def call(self, loss, gold, costs):
        return loss(KNAPSACK, costs, [gold])


class Links:
    sizes, shapes = (2,) * 4, ((1, 2, 2), (1, 2, 1))

    def score(self, y, types, links):
        return (
            None
            if y[0] * y[2] or y[1] * y[3]
            else types[0, [0, 1], y[:2]].sum() + links[0, 0, 0] * y[2] + links[0, 1, 0] * y[3]
        )

    def call(self, loss, gold, types, links):
        gold = {"entities": [gold[:2]], "relations": [[gold[2:3], gold[3:]]]}
        return loss(LINKS, types, gold, relation_scores=links, pairs=[[[0, 1], [1, 0]]])


class Soft(Links):
    shapes = ((1, 2, 2), (1, 2))

    def score(self, y, kinds, on):
        score = super().score(y, kinds, on[..., None])
        return None if score is None else score - 0.7 * (y[2] > y[3])

    def call(self, loss, gold, kinds, on):
        return loss(SOFT, {"kind": kinds, "on": on}, {"kind": [gold[:2]], "on": [gold[2:]]})


@pytest.mark.parametrize("case", [Tags(), Knapsack(), Links(), Soft()])
@pytest.mark.parametrize("loss", [losses.negative_log_likelihood, losses.hinge])
def test_a_loss_and_its_gradients_are_those_of_enumeration(case, loss):
    random = np.random.default_rng(0)
    for unknown in [0, 0.5] * 10:
        tensors = [normal(*shape) for shape in case.shapes]
        scores = {y: case.score(list(y), *tensors) for y in itertools.product(*map(range, case.sizes))}
        answers = np.array([y for y in scores if scores[y] is not None])
        scores = torch.stack([own for own in scores.values() if own is not None])
        gold = np.where(random.random(len(case.sizes)) < unknown, -1, random.choice(answers))
        mistakes = torch.tensor(((answers != gold) & (gold >= 0)).sum(axis=1))
        if loss is losses.hinge:
            expected = (scores + mistakes).max() - scores[mistakes == 0].max()
        else:
            expected = scores.logsumexp(0) - scores[mistakes == 0].logsumexp(0)
            assert torch.autograd.gradcheck(lambda *own, gold=gold: case.call(loss, gold, *own), tensors)
        found = case.call(loss, gold, *tensors)
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(torch.autograd.grad(found, tensors), torch.autograd.grad(expected, tensors))


@pytest.mark.parametrize("gives_gold", [False, True])
def test_spo_plus_is_its_definition(gives_gold):
    predicted, true = normal(100, 5), normal(100, 5).detach()
    answers = [y for y in itertools.product([0, 1], repeat=5) if Knapsack().score(y, true) is not None]
    answers = torch.tensor(answers).double()
    best = answers[(true @ answers.T).argmin(dim=1)]
    expected = ((true - 2 * predicted) @ answers.T).amax(dim=1) + ((2 * predicted - true) * best).sum(dim=1)
    found = losses.spo_plus(KNAPSACK, predicted, true, best if gives_gold else None, reduction="none")
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(own @ true[:, 0], predicted) for own in (found, expected)))


def test_without_constraints_the_likelihood_is_pytorch_crfs():
    crf = pytest.importorskip("torchcrf").CRF(5, batch_first=True).double()
    scores, gold, mask = (
        normal(6, 9, 5),
        torch.randint(5, (6, 9)),
        torch.arange(9) < torch.tensor([[9, 1, 2, 5, 9, 3]]).T,
    )
    task, tensors = amortix.Sequence(tags=list("abcde")), [scores, *crf.parameters()]
    found = losses.negative_log_likelihood(
        task, scores, gold, mask=mask, reduction="sum", **dict(crf.named_parameters())
    )
    expected = -crf(scores, gold, mask)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, tensors), torch.autograd.grad(expected, tensors))


def test_probabilities_get_their_own_gradients():
    task = amortix.Rules('scores probabilities\none kind(i) of "a", "b"\nflag on(i)\non(i) -> kind(i, "a")')
    tensors = [(0.1 + 0.8 * torch.rand(shape, dtype=torch.float64)).requires_grad_() for shape in Soft.shapes]
    gold = {"kind": [[0, 1]], "on": [[1, 0]]}
    assert torch.autograd.gradcheck(
        lambda a, b: losses.negative_log_likelihood(task, {"kind": a, "on": b}, gold), tensors
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_goes_there_and_back(dtype):
    scores = torch.tensor([[[0, 1, 2], [0, 0, 1]]], dtype=dtype, requires_grad=True)
    assert amortix.Solver().solve(BIO, scores).tags.tolist() == [[1, 2]]
    losses.hinge(BIO, scores, [[0, 0]]).backward()
    assert (scores.grad.dtype, scores.grad.tolist()) == (dtype, [[[-1, 1, 0], [-1, 0, 1]]])


@pytest.mark.parametrize("loss", [losses.negative_log_likelihood, losses.hinge])
@pytest.mark.parametrize(
    ("gold", "cause"), [([0, 2, 0], "scheme: token 1"), ([1, -1, 1], "no feasible"), ([0, 3, 0], "range")]
)
def test_bad_gold_names_its_example(loss, gold, cause):
    with pytest.raises(ValueError, match=f"problem 1: .*{cause}"):
        loss(BIO, normal(2, 3, 3), [[0, 0, 0], gold])


def test_a_partition_that_is_out_of_reach_names_its_example():
    task = amortix.Rules("flag p(a, b) symmetric\npartition p")
    with pytest.raises(ValueError, match="problem 1: .*out of reach"):
        losses.negative_log_likelihood(task, normal(2, 40, 40).triu(), torch.zeros(2, 40, 40), lengths=[3, 40])


@pytest.mark.parametrize("loss", [losses.negative_log_likelihood, losses.hinge])
@pytest.mark.parametrize("gold", [[[1, 2, 0, 0]], [[1, -1, 0, 0]]])
def test_a_token_with_all_its_tags_masked_takes_no_digits(loss, gold):
    scores = normal(1, 4, 3).detach()
    scores[0, 3] = 0
    expected = loss(BIO, scores, gold).item()
    scores[0, 3] = -1e30
    assert loss(BIO, scores, gold).item() == pytest.approx(expected, rel=1e-12)
    assert expected > 1


def test_spo_plus_keeps_what_is_given_under_the_true_scores():
    task = amortix.Rules("flag x(i)\ngiven ok(i)\nx(i) -> ok(i)")
    scores = {"x": torch.ones(1, 2), "ok": torch.tensor([[True, False]])}
    assert losses.spo_plus(task, scores, torch.tensor([[1.0, 2.0]])) == 0


def test_gold_below_the_diagonal_counts_and_no_gold_is_refused():
    task = amortix.Rules("flag same(a, b) symmetric\npartition same")
    scores = torch.zeros(1, 2, 2)
    assert losses.negative_log_likelihood(task, scores, [[[-1, -1], [1, -1]]]).item() == pytest.approx(np.log(2))
    with pytest.raises(TypeError, match="gold: missing"):
        losses.negative_log_likelihood(task, scores, None)


def test_second_derivatives_are_refused_rather_than_zero():
    with pytest.raises(RuntimeError, match="second derivatives"):
        torch.autograd.functional.hessian(lambda x: losses.negative_log_likelihood(BIO, x, [[0]]), torch.zeros(1, 1, 3))


LOSSES = [losses.negative_log_likelihood, losses.hinge]


def test_a_token_with_the_gold_label_minus_100_is_left_out_of_a_crf():
    crf = pytest.importorskip("torchcrf").CRF(3, batch_first=True).double()
    scores, gold = normal(1, 6, 3), torch.tensor([[-100, 1, -100, 2, 0, -100]])
    task, tensors = amortix.Sequence(tags=list("abc")), [scores, *crf.parameters()]
    found = losses.negative_log_likelihood(task, scores, gold, **dict(crf.named_parameters()))
    expected = -crf(scores[:, [1, 3, 4]], gold[:, [1, 3, 4]])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, tensors), torch.autograd.grad(expected, tensors))


def spo_plus_against_halves(task, scores, gold, **layout):
    true = {name: own.detach() / 2 for name, own in scores.items()} if isinstance(scores, dict) else scores.detach() / 2
    if "relation_scores" in layout:
        layout["true_relation_scores"] = layout["relation_scores"].detach() / 2
    return losses.spo_plus(task, scores, true, gold, **layout)


@pytest.mark.parametrize("loss", [*LOSSES, spo_plus_against_halves])
def test_an_entity_or_a_pair_with_the_gold_label_minus_100_is_as_if_it_were_not_there(loss):
    types, links = normal(1, 3, 2), normal(1, 3, 3, 1) + 2
    relations = torch.zeros(1, 3, 3, 1)
    relations[0, 1, 0] = -100
    found = loss(LINKS, types, {"entities": [[0, 1, -100]], "relations": relations}, relation_scores=links)
    gold = {"entities": [[0, 1]], "relations": [[[0]]]}
    expected = loss(LINKS, types[:, :2], gold, relation_scores=links[:, 0, 1:2], pairs=[[[0, 1]]])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(own, [types, links]) for own in (found, expected)))


@pytest.mark.parametrize("loss", [*LOSSES, spo_plus_against_halves])
def test_a_tuple_with_the_gold_label_minus_100_is_as_if_it_were_not_there(loss):
    task = amortix.Rules('any tag(i) of "a", "b"\nflag on(i)\ncount(i: on(i)) <= 1\ncount(i: tag(i, "a")) <= 1')
    tags, on = normal(1, 2, 2) + 2, normal(1, 2) + 2
    found = loss(task, {"tag": tags, "on": on}, {"tag": [[[0, 1], [-100, -100]]], "on": [[0, -100]]})
    torch.testing.assert_close(
        found, loss(task, {"tag": tags[:, :1], "on": on[:, :1]}, {"tag": [[[0, 1]]], "on": [[0]]})
    )
    with pytest.raises(ValueError, match="only some of its labels are -100"):
        loss(task, {"tag": tags, "on": on}, {"tag": [[[0, 1], [0, -100]]]})


def test_a_variable_with_the_gold_label_minus_100_is_unknown():
    model = amortix.Model.from_arrays([[1, 1, 1]], 1, 1)
    found = losses.negative_log_likelihood(model, torch.zeros(1, 3), [[0, -100, -100]])
    assert found.item() == pytest.approx(-np.log(2 / 3))


FREE = amortix.Rules("flag same(a, b) symmetric")


@pytest.mark.parametrize(
    ("gold", "known"),
    [
        ([[1, 1, 0], [1, 1, 1], [0, 1, 1]], 3),
        ([[0, 1, -1], [0, 0, 1], [0, 0, 0]], 2),
        ([[0, 1, -100], [0, 0, 1], [0, 0, 0]], 2),
        ([[0, 1, -100], [1, 0, 1], [-100, 1, 0]], 2),
        ([[-100, -100, -100], [1, -100, -100], [0, -1, -100]], 2),
    ],
)
def test_a_symmetric_pair_has_one_gold_label_on_whichever_side(gold, known):
    found = losses.negative_log_likelihood(FREE, torch.zeros(1, 3, 3), [gold])
    assert found.item() == pytest.approx(known * np.log(2))


@pytest.mark.parametrize("gold", [[[0, 0], [1, 0]], [[0, -100], [0, 0]]])
def test_two_gold_labels_for_one_symmetric_pair_are_refused(gold):
    with pytest.raises(ValueError, match="give each pair one label"):
        losses.hinge(FREE, torch.zeros(1, 2, 2), [gold])


def test_what_minus_100_leaves_out_may_hold_any_scores():
    scores = torch.tensor([[[0, 0, 1], [0, 0, 2], [3, torch.nan, 0]]])
    gold = [[[-100, 1, -100], [1, -100, -100], [-100] * 3]]
    assert losses.negative_log_likelihood(FREE, scores, gold).item() == pytest.approx(np.log(2))


@pytest.mark.parametrize("loss", [*LOSSES, spo_plus_against_halves])
def test_the_losses_refuse_what_solve_refuses(loss):
    with pytest.raises(ValueError, match="give each pair one score"):
        loss(FREE, normal(1, 3, 3), torch.zeros(1, 3, 3))
    with pytest.raises(ValueError, match="ok was not passed"):
        loss(amortix.Rules("flag x(i)\ngiven ok(i)\nx(i) -> ok(i)"), normal(1, 2), [[0, 0]])


def test_true_scores_of_another_shape_are_refused():
    with pytest.raises(ValueError, match="true_scores: expected the shapes"):
        losses.spo_plus(BIO, normal(2, 2, 3), normal(1, 2, 3), [[0, 0]] * 2)


def test_frames_of_true_scores_and_gold_values_are_read_by_name():
    frame, model = pytest.importorskip("pandas").DataFrame, amortix.Model.from_arrays([[1, 1]], 1, 1)
    true, gold = frame({"x1": [1.0], "x0": [4.0]}), frame({"x1": [0], "x0": [1]})
    assert losses.spo_plus(model, torch.zeros(1, 2), true, gold).item() == 4 - 1


@pytest.mark.parametrize("loss", LOSSES)
def test_a_probability_whose_gradient_would_overflow_is_refused(loss):
    task = amortix.Sequence(tags=["a", "b"], scores="probabilities")
    logits = torch.tensor([[[9, 0]], [[13, 0]]], dtype=torch.float16, requires_grad=True)
    with pytest.raises(ValueError, match="problem 1: .*overflows torch.float16"):
        loss(task, logits.softmax(-1), [[1], [1]])
    with pytest.raises(ValueError, match="overflows torch.float16"):
        loss(amortix.Rules("scores probabilities\nflag on(i)"), (-logits[1]).sigmoid(), [[1, 1]])
    (loss(task, logits[:1].softmax(-1), [[1]]) + loss(task, logits[1:].float().softmax(-1), [[1]])).backward()
    assert logits.grad.flatten().tolist() == pytest.approx([1, -1, 1, -1], abs=0.01)


@pytest.mark.parametrize("loss", [*LOSSES, spo_plus_against_halves])
@pytest.mark.parametrize(
    "transformed",
    [
        lambda loss, scores: torch.vmap(loss)(scores[None]),
        lambda loss, scores: torch.func.grad(loss)(scores),
        lambda loss, scores: torch.autograd.functional.jacobian(loss, scores, vectorize=True),
    ],
)
def test_the_losses_say_that_they_cannot_run_under_vmap(loss, transformed):
    with pytest.raises(RuntimeError, match="amortix's losses cannot .* under .*vmap"):
        transformed(lambda scores: loss(BIO, scores, [[0]]), normal(1, 1, 3))
