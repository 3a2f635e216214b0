"""Learns the costs of shortest paths with PyEPO, on amortix in place of Gurobi. It needs `amortix[pyepo]`, gurobipy."""

import pyepo
import torch

from amortix.pyepo import OptModel

model = OptModel(pyepo.model.grb.shortestPathModel((5, 5)), binary=True)  # This is the one changed line.
features, costs = pyepo.data.shortestpath.genData(500, 5, (5, 5), deg=4, seed=0)
batches = torch.utils.data.DataLoader(pyepo.data.dataset.optDataset(model, features, costs), batch_size=32)
predictor = torch.nn.Linear(5, model.num_cost)
optimiser, loss = torch.optim.Adam(predictor.parameters(), lr=0.03), pyepo.func.SPOPlus(model)

for _ in range(10):
    for x, *truth in batches:
        optimiser.zero_grad()
        loss(predictor(x), *truth).backward()
        optimiser.step()

print("The regret is below 5%:", pyepo.metric.regret(predictor, model, batches) < 0.05)
# > The regret is below 5%: True
