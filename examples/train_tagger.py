"""Trains a small tagger through BIO and a count, from tags of which some are unknown. It needs `amortix[torch]`."""

import torch

import amortix
from amortix.torch import negative_log_likelihood

task = amortix.Sequence(tags=["O", "B-PER", "I-PER"], scheme="BIO", at_most={"B-PER": 1})
words = torch.tensor([[1, 2, 3, 0], [4, 1, 2, 3]])  # "Ada Lovelace wrote" and "then Ada Lovelace wrote"
gold = torch.tensor([[1, 2, 0, -100], [0, -1, 2, 0]])  # -100 is left out, and -1 is unknown.
model = torch.nn.Embedding(5, 3)
transitions = torch.zeros(3, 3, requires_grad=True)
optimiser = torch.optim.Adam([*model.parameters(), transitions], lr=0.1)

for _ in range(100):
    optimiser.zero_grad()
    negative_log_likelihood(task, model(words), gold, transitions=transitions).backward()
    optimiser.step()

trained = amortix.Sequence(**task.schema, transitions=transitions)
print(amortix.Solver().solve(trained, model(words), mask=words > 0).tags.tolist())
# > [[1, 2, 0, -1], [0, 1, 2, 0]]
