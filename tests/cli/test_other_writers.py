"""Files that other tools write and read, against the optimum of HiGHS. CI installs those tools."""

import pytest

highspy = pytest.importorskip("highspy")

GAINS = [5, -2, 4.25, 3, 1, 6]
WEIGHTS = [3, 1, 4, 2, 2, 5]


def highs_on(path):
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_rel_gap", 0)
    assert solver.readModel(str(path)) == highspy.HighsStatus.kOk
    return solver


def highs_optimum(path):
    solver = highs_on(path)
    solver.run()
    assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return solver.getObjectiveValue()


def state(x):
    gain = sum(g * v for g, v in zip(GAINS, x, strict=True)) + 7
    weight = sum(w * v for w, v in zip(WEIGHTS, x, strict=True))
    return gain, [weight <= 9, weight >= 4, x[0] + x[1] + x[2] == 1, x[5] - x[1] <= 0]


def with_gurobi(path, maximise):
    gurobi = pytest.importorskip("gurobipy")
    model = gurobi.Model()
    gain, rows = state(list(model.addVars(2, 3, vtype="B", name="x").values()))
    model.setObjective(gain, gurobi.GRB.MAXIMIZE if maximise else gurobi.GRB.MINIMIZE)
    for row in rows:
        model.addConstr(row)
    model.write(str(path))


def with_highs(path, maximise):
    model = highspy.Highs()
    gain, rows = state([model.addBinary() for _ in GAINS])
    model.addConstrs(rows)
    model.setObjective(gain, highspy.ObjSense.kMaximize if maximise else highspy.ObjSense.kMinimize)
    model.writeModel(str(path))


def with_pulp(path, maximise):
    pulp = pytest.importorskip("pulp")
    model = pulp.LpProblem("trip", pulp.LpMaximize if maximise else pulp.LpMinimize)
    gain, rows = state([model.add_variable(f"x_({i},a)", cat="Binary") for i in range(6)])
    model += gain - 7  # PuLP writes no constant
    for row in rows:
        model += row
    (model.writeLP if path.suffix == ".lp" else model.writeMPS)(str(path))
    return 7


def with_pyomo(path, maximise):
    pyomo = pytest.importorskip("pyomo.environ")
    model = pyomo.ConcreteModel()
    model.x = pyomo.Var(range(6), domain=pyomo.Binary)
    gain, rows = state(list(model.x.values()))
    model.gain = pyomo.Objective(expr=gain, sense=pyomo.maximize if maximise else pyomo.minimize)
    model.rows = pyomo.Constraint(range(4), rule=lambda _, i: rows[i])
    model.write(str(path), io_options={"symbolic_solver_labels": True})


@pytest.mark.parametrize("maximise", [True, False])
@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize("write", [with_gurobi, with_highs, with_pulp, with_pyomo])
def test_files_of_other_tools_give_the_optimum_of_highs(amortix, tmp_path, write, suffix, maximise):
    with_highs(tmp_path / "reference.mps", maximise)
    left_out = write(tmp_path / f"model.{suffix}", maximise) or 0
    (answer,) = amortix.answers("solve", "--model", f"model.{suffix}")
    assert answer["score"] + left_out == pytest.approx(highs_optimum(tmp_path / "reference.mps"))


@pytest.mark.parametrize("stem", ["news", "roles"])
def test_highs_reads_what_is_exported(amortix, examples, tmp_path, stem):
    source = ["--schema", examples / f"{stem}.schema.json", examples / f"{stem}.jsonl"]
    for number, answer in enumerate(amortix.answers("solve", *source), 1):
        amortix.answers("export", *source, "--problem", number, "-o", "one.lp")
        assert highs_optimum(tmp_path / "one.lp") == pytest.approx(answer["score"])
