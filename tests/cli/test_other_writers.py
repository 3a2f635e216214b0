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


def gurobi_optimum(path):
    model = pytest.importorskip("gurobipy").read(str(path))
    model.optimize()
    return model.ObjVal


READERS = pytest.mark.parametrize("optimum", [highs_optimum, gurobi_optimum])


@READERS
def test_other_solvers_read_an_exported_constant_and_awkward_names(amortix, tmp_path, optimum):
    names = ["e1", "E", "ee", "maximise", "int", "st", "End", "free", "inflow", "1st", "a+b", "Constant", "score"]
    rows = "".join(f" L {name}\n" for name in names)
    columns = "".join(f" {name} gain {j + 1} {name} 2 {names[j - 1]} 2\n" for j, name in enumerate(names))
    limits = "".join(f" limits {name} 3\n" for name in names)
    bounds = "".join(f" BV set {name}\n" for name in names)
    (tmp_path / "ring.mps").write_text(
        f"NAME\nOBJSENSE MAX\nROWS\n N gain\n{rows}COLUMNS\n{columns}"
        f"RHS\n limits gain 2.5\n{limits}BOUNDS\n{bounds}ENDATA"
    )
    amortix.answers("export", "--model", "ring.mps", "-o", "ring.lp")
    # No two neighbours in the ring may both be 1.
    assert optimum(tmp_path / "ring.lp") == pytest.approx(3 + 5 + 7 + 9 + 11 + 13 - 2.5)


@READERS
@pytest.mark.parametrize("stem", ["news", "roles", "tags"])
def test_other_solvers_read_what_is_exported(amortix, examples, tmp_path, stem, optimum):
    source = ["--schema", examples / f"{stem}.schema.json", examples / f"{stem}.jsonl"]
    for number, answer in enumerate(amortix.answers("solve", *source), 1):
        amortix.answers("export", *source, "--problem", number, "-o", "one.lp")
        assert optimum(tmp_path / "one.lp") == pytest.approx(answer["score"])
