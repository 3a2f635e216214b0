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
        gold = np.where(random.random(len(case.sizes)) < unknown, -100, random.choice(answers))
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
