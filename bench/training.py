"""Times marginals and losses against pytorch-crf, and SPO+ training against PyEPO with Gurobi, on one thread.

usage: training.py STREAMS
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gurobipy
import numpy as np
import pyepo
import torch
from measure import Timing, arrays_of, race, race_table, read, row, table, timed
from torchcrf import CRF

import amortix
import amortix.torch
from amortix.pyepo import OptModel

BATCH, EXAMPLES, FEATURES, EPOCHS = 32, 1024, 5, 10


def against_crf(streams: Path) -> None:
    """Batches have sentences of like lengths, which spares pytorch-crf its padding."""
    task, lines = read(streams, "bio-ewt")
    lines.sort(key=lambda line: len(line["tokens"]))
    plain, solver = amortix.Sequence(tags=task.schema["tags"]), amortix.Solver()
    torch.manual_seed(0)
    crf = CRF(len(task.schema["tags"]), batch_first=True)
    learnt = amortix.Sequence(**plain.schema | dict(crf.named_parameters()))

    def each_batch(step: Callable[[Any, Any, Any], float], size: int) -> Timing:
        batches = []
        for first in range(0, len(lines), size):
            arrays = arrays_of(lines[first : first + size], "tokens")
            scores = torch.tensor(arrays["scores"], requires_grad=True)
            batches.append(
                (scores, scores.argmax(dim=2), torch.arange(scores.shape[1]) < torch.tensor(arrays["lengths"])[:, None])
            )
        return timed(lambda: sum(step(*batch) for batch in batches))

    def backward(loss: Any) -> float:
        loss.backward()
        return float(loss.detach())

    def theirs(scores: Any, gold: Any, mask: Any) -> float:
        return backward(-crf(scores, gold, mask))

    def ours(scores: Any, gold: Any, mask: Any) -> float:
        options = {"mask": mask, "reduction": "sum", **dict(crf.named_parameters())}
        return backward(amortix.torch.negative_log_likelihood(plain, scores, gold, **options))

    def our_tags(scores: Any, _: Any, mask: Any) -> float:
        return float((solver.solve(learnt, scores, mask=mask).tags + 1).sum())

    def their_tags(scores: Any, _: Any, mask: Any) -> float:
        with torch.no_grad():
            return float(sum(sum(own) + len(own) for own in crf.decode(scores, mask)))

    def marginals(scores: Any, _: Any, mask: Any) -> float:
        return float(solver.solve(task, scores, mask=mask, marginals=True).log_partition.sum())

    race_table("crf")
    for size in BATCH, 256:
        jobs = [each_batch(step, size) for step in (our_tags, their_tags, ours, theirs, marginals)]
        race(f"Batches of {size}: a CRF's best tags", jobs[0], "pytorch-crf", jobs[1])
        race(f"Batches of {size}: a CRF's loss and backward pass", jobs[2], "pytorch-crf", jobs[3], tolerance=1e-4)
        # No CRF keeps counts, so this one is timed beside the last, and its result cannot be compared.
        race(f"Batches of {size}: marginals under BIO and counts", jobs[4], "The same pass", jobs[3], tolerance=None)


class GurobiModel(pyepo.model.grb.optGrbModel):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        self.path = path
        super().__init__()

    def _getModel(self) -> tuple[Any, dict[int, Any]]:
        model = gurobipy.read(self.path)
        model.Params.Threads = 1
        return model, dict(enumerate(model.getVars()))


def train(data: list[Any], loss: Callable[..., Any], model: Any) -> tuple[float, float]:
    """Returns the seconds of an epoch, and the regret as a share of the optima."""
    torch.manual_seed(0)
    predictor = torch.nn.Linear(FEATURES, model.num_cost)
    optimiser = torch.optim.SGD(predictor.parameters(), lr=0.2)
    batches = list(zip(*(own.split(BATCH) for own in data), strict=True))
    start = time.perf_counter()
    for features, *truth in batches * EPOCHS:
        optimiser.zero_grad()
        loss(predictor(features), *truth).backward()
        optimiser.step()
    return (time.perf_counter() - start) / EPOCHS, pyepo.metric.regret(
        predictor, model, torch.utils.data.DataLoader(torch.utils.data.TensorDataset(*data), BATCH)
    )


def against_pyepo(path: Path) -> None:
    """The costs are Elmachtoub and Grigas's: a noisy polynomial of random features."""
    model, random = amortix.read_model(path), np.random.default_rng(0)
    features = random.normal(size=(EXAMPLES, FEATURES))
    costs = ((features @ random.integers(0, 2, (FEATURES, len(model.variables))) / FEATURES**0.5 + 3) ** 4 + 1) / 3.5**4
    costs *= random.uniform(0.5, 1.5, costs.shape)
    best = amortix.Solver().solve(model, costs)
    data = [torch.tensor(own, dtype=torch.float32) for own in (features, costs, best.ones, best.score[:, None])]
    losses: dict[str, Callable[..., Any]] = {
        "PyEPO with Gurobi": pyepo.func.SPOPlus(GurobiModel(str(path))),
        "PyEPO with OptModel": pyepo.func.SPOPlus(OptModel(model)),
        "amortix.torch": lambda predicted, true, gold, _: amortix.torch.spo_plus(model, predicted, true, gold),
        "Squared error, with no solver": lambda predicted, true, *_: torch.nn.functional.mse_loss(predicted, true),
    }
    results = {name: train(data, loss, OptModel(model)) for name, loss in losses.items()}
    for name, (epoch, regret) in results.items():
        ratio = results["PyEPO with Gurobi"][0] / epoch
        row(f"`{path.stem}`", name, 1e3 * epoch, ratio, f"{regret:.2%}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    gurobipy.setParam("OutputFlag", 0)
    against_crf(Path(sys.argv[1]))
    table("spo", "Model", "Loss", "An epoch, ms", "Times as fast", "Regret")
    for stem in "knapsack-energy", "path-grid":
        against_pyepo(Path(sys.argv[1]) / f"{stem}.lp")
