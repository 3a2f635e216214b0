"""Times marginals and losses against pytorch-crf, and SPO+ training against PyEPO with Gurobi, on one thread.

usage: training.py STREAMS
"""

import gzip
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gurobipy
import numpy as np
import pyepo
import torch
from torchcrf import CRF
from whole_runs import arrays_of, race, seconds

import amortix
import amortix.torch
from amortix.pyepo import OptModel

BATCH, EXAMPLES, FEATURES, EPOCHS = 32, 1024, 5, 5


def against_crf(streams: Path) -> None:
    """Batches have sentences of like lengths, which spares pytorch-crf its padding."""
    task: Any = amortix.read_schema(streams / "bio-ewt.schema.json")
    lines = list(map(json.loads, gzip.decompress((streams / "bio-ewt.jsonl.gz").read_bytes()).splitlines()))
    lines.sort(key=lambda line: len(line["tokens"]))
    plain, solver = amortix.Sequence(tags=task.schema["tags"]), amortix.Solver()
    crf = CRF(len(task.schema["tags"]), batch_first=True)

    def each_batch(step: Callable[[Any, Any, Any], object], size: int) -> Callable[[], float]:
        batches = []
        for first in range(0, len(lines), size):
            arrays = arrays_of(lines[first : first + size], "tokens")
            scores = torch.tensor(arrays["scores"], requires_grad=True)
            batches.append(
                (scores, scores.argmax(dim=2), torch.arange(scores.shape[1]) < torch.tensor(arrays["lengths"])[:, None])
            )
        return partial(seconds, lambda: [step(*batch) for batch in batches])

    def theirs(scores: Any, gold: Any, mask: Any) -> None:
        (-crf(scores, gold, mask)).backward()

    def ours(scores: Any, gold: Any, mask: Any) -> None:
        amortix.torch.negative_log_likelihood(plain, scores, gold, mask=mask, **dict(crf.named_parameters())).backward()

    for size in BATCH, 256:
        marginals = each_batch(lambda scores, _, mask: solver.solve(task, scores, mask=mask, marginals=True), size)
        race(
            f"bio-ewt in batches of {size}, marginals with counts against pytorch-crf",
            marginals,
            each_batch(theirs, size),
            5,
        )
        race(
            f"bio-ewt in batches of {size}, loss and backward pass against pytorch-crf",
            each_batch(ours, size),
            each_batch(theirs, size),
            5,
        )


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
    }
    results = {name: train(data, loss, OptModel(model)) for name, loss in losses.items()}
    for name, (epoch, regret) in results.items():
        ratio = results["PyEPO with Gurobi"][0] / epoch
        print(f"{path.stem}, {name}: {1e3 * epoch:.3g} ms an epoch, {ratio:.3g} times as fast; regret {regret:.4f}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    gurobipy.setParam("OutputFlag", 0)
    against_crf(Path(sys.argv[1]))
    for stem in "knapsack-energy", "path-grid":
        against_pyepo(Path(sys.argv[1]) / f"{stem}.lp")
