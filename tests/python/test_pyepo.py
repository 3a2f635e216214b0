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


def pyomo_knapsack():
    return pyepo.model.omo.knapsackModel(WEIGHTS, [20, 25], solver="gurobi")


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (knapsack, lambda own: own._model.addConstr(own.x.sum() <= 1)),
        (knapsack, lambda own: own._model.getConstrs()[0].setAttr("RHS", 3)),
        (knapsack, lambda own: own._model.getVars()[0].setAttr("UB", 0)),
        (knapsack, lambda own: own._model.chgCoeff(own._model.getConstrs()[0], own._model.getVars()[0], 99)),
        (pyomo_knapsack, lambda own: own._model.cons.add(own.x[0] <= 0)),
        (pyomo_knapsack, lambda own: own._model.cons[1].set_value(own.x[0] <= 0)),
        (pyomo_knapsack, lambda own: own._model.cons[1].deactivate()),
        (pyomo_knapsack, lambda own: own.x[0].fix(0)),
    ],
)
def test_a_wrapped_model_may_get_new_costs_but_any_other_change_is_refused(make, change):
    theirs, costs = make(), np.random.default_rng(3).random(12)
    ours = OptModel(theirs)
    copy = ours.copy()
    assert solved(theirs, costs) == pytest.approx(solved(ours, costs), abs=1e-6)
    change(theirs)
    for use in ours.solve, copy.solve, ours.to_spec, lambda: pickle.dumps(ours):
        with pytest.raises(ValueError, match="has changed since"):
            use()


def test_a_new_value_of_a_pyomo_parameter_in_a_row_is_refused():
    pyomo = pytest.importorskip("pyomo.environ")
    model = pyomo.ConcreteModel()
    model.x, model.most = pyomo.Var(range(2), domain=pyomo.Binary), pyomo.Param(initialize=1, mutable=True)
    model.few = pyomo.Constraint(expr=model.x[0] + model.x[1] <= model.most)
    model.worth = pyomo.Objective(expr=model.x[0], sense=pyomo.maximize)
    ours = OptModel(model)
    model.most = 2
    with pytest.raises(ValueError, match="has changed since"):
        ours.solve()


def test_a_gurobi_model_may_be_disposed_of_and_a_fixed_variable_keeps_its_value():
    with gurobipy.Model() as model:
        x, two = model.addVar(vtype="B"), model.addVar(lb=2, ub=2)
        model.addConstr(x + two <= 3)
        ours = OptModel(model)
    assert solved(ours, [-1, 5]) == [1, 2, -1 + 2 * 5]


def test_the_sense_cannot_differ_from_that_of_the_wrapped_model():
    theirs = knapsack()
    with pytest.raises(AttributeError, match="set it there"):
        OptModel(theirs).modelSense = pyepo.EPO.MINIMIZE
    theirs.modelSense = pyepo.EPO.MINIMIZE
    with pytest.raises(ValueError, match="make the two agree"):
        OptModel(theirs)


def test_the_dataset_of_binding_constraints_is_told_to_take_the_gurobi_model():
    with pytest.raises(TypeError, match="give optDatasetConstrs the PyEPO model over Gurobi"):
        pyepo.data.dataset.optDatasetConstrs(OptModel(knapsack()), np.ones((1, 2)), np.ones((1, 12)))


def facilities():
    """Only the gains of the customers are predicted. Each needs its site, which has a known cost."""
    from pyepo import dsl

    served, opened = (dsl.Variable(size, vtype=pyepo.EPO.BINARY) for size in (4, 2))
    objective = dsl.Parameter(4) @ served + (np.array([-0.5, -0.75]) @ opened + 3)
    return dsl.Problem(dsl.Maximize(objective), [served - np.eye(2)[[0, 0, 1, 1]] @ opened <= 0, served.sum() <= 3])


@pytest.mark.parametrize("backend", [{"backend": "gurobi"}, {"backend": "pyomo", "solver": "gurobi"}])
@pytest.mark.parametrize("processes", [1, 2])
def test_a_problem_in_pyepos_modelling_language_gets_gurobis_optima_losses_and_regrets(backend, processes):
    true, predicted = torch.rand(2, 8, 4, generator=torch.Generator().manual_seed(0))
    found = []
    for model in OptModel(facilities().compile(**backend)), facilities().compile("gurobi"):
        data = pyepo.data.dataset.optDataset(model, predicted.numpy(), true.numpy())
        batches = torch.utils.data.DataLoader(data, batch_size=8)
        loss = pyepo.func.SPOPlus(model, processes=processes)(predicted, *data[:][1:])
        regrets = [own(torch.nn.Identity(), model, batches) for own in (pyepo.metric.regret, pyepo.metric.unambRegret)]
        found.append([*data.sols.ravel().tolist(), *data.objs.ravel().tolist(), loss.item(), *regrets])
    assert found[0] == pytest.approx(found[1], abs=1e-5)


def test_a_problem_that_is_not_compiled_is_told_how_to_be():
    with pytest.raises(TypeError, match="problem.compile"):
        OptModel(facilities())
