"""OptModel, against PyEPO's own models over Gurobi."""

import pickle

import numpy as np
import pytest

import amortix

pyepo = pytest.importorskip("pyepo")
torch = pytest.importorskip("torch")
gurobipy = pytest.importorskip("gurobipy")
OptModel = pytest.importorskip("amortix.pyepo").OptModel

WEIGHTS = np.random.default_rng(0).integers(1, 9, (2, 12))


def knapsack():
    return pyepo.model.grb.knapsackModel(WEIGHTS, [20, 25])


def pairs():
    path = pyepo.model.grb.shortestPathModel((4, 4))
    return [
        (OptModel(amortix.Model.from_arrays(WEIGHTS, None, [20, 25])), knapsack()),
        (OptModel(knapsack()._model), knapsack()),
        (OptModel(pyepo.model.omo.knapsackModel(WEIGHTS, [20, 25], solver="gurobi")), knapsack()),
        (OptModel(path, binary=True), path),
    ]


def solved(model, costs):
    model.setObj(costs)
    solution, objective = model.solve()
    return [*solution, objective]


def test_every_kind_of_model_and_each_copy_of_it_has_gurobis_optima():
    random = np.random.default_rng(1)
    for ours, theirs in pairs():
        assert (ours.modelSense, ours.num_cost) == (theirs.modelSense, theirs.num_cost)
        first = np.eye(ours.num_cost)[0]
        for own in ours, ours.copy(), ours.rebuild(), pickle.loads(pickle.dumps(ours.to_spec())).build():
            for costs in random.random((5, ours.num_cost)):
                assert solved(own.addConstr(first, 0), costs) == pytest.approx(
                    solved(theirs.addConstr(first, 0), costs)
                )
                assert solved(own, torch.tensor(costs)) == pytest.approx(solved(theirs, costs), abs=1e-6)


def test_a_rebuilt_model_brings_its_diagram():
    model = OptModel(knapsack())
    for costs in np.random.default_rng(2).random((2000, 12)):
        solved(model, costs)
    rebuilt = pickle.loads(pickle.dumps(model.to_spec())).build()
    solved(rebuilt, np.ones(12))
    [cache] = rebuilt._compiled.solver.statistics()["caches"]
    assert (cache["diagram_queries"], cache["compile_work"]) == (1, 0)


@pytest.mark.parametrize("processes", [1, 2])
def test_pyepos_own_loss_is_the_same_over_either_solver(processes):
    true, predicted = torch.rand(2, 16, 12, generator=torch.Generator().manual_seed(0))
    found = []
    for model in OptModel(knapsack()), knapsack():
        data = pyepo.data.dataset.optDataset(model, true.numpy(), true.numpy())
        found.append(pyepo.func.SPOPlus(model, processes=processes)(predicted, *data[:][1:]))
    torch.testing.assert_close(*found)


def test_what_amortix_cannot_see_is_refused():
    with pytest.raises(ValueError, match="binary=True"):
        OptModel(pyepo.model.grb.shortestPathModel((3, 3)))
    with pytest.raises(ValueError, match="lazy|its own way"):
        OptModel(pyepo.model.grb.tspDFJModel(5))
    with pytest.raises(RuntimeError, match="infeasible"):
        OptModel(knapsack()).addConstr(np.ones(12), -1).solve()


def test_a_new_cost_replaces_that_of_a_fixed_pyomo_variable():
    pyomo = pytest.importorskip("pyomo.environ")
    model = pyomo.ConcreteModel()
    model.x = pyomo.Var(range(2), domain=pyomo.Binary)
    model.x[0].fix(1)
    model.worth = pyomo.Objective(expr=5 * model.x[0] + model.x[1], sense=pyomo.maximize)
    ours = OptModel(model)
    ours.setObj([2, 1])
    assert ours.solve()[1] == 3
    assert model.x[0].fixed
