"""Random rules with `score` predicates on top of those of random_arithmetic.py."""

import numpy as np
from random_arithmetic import ITEMS, ArithmeticTask

#: Each has its parts, and the argument that each part has for a tuple (a, b).
SHAPES = [
    {"p(a)": ("p", 0, 0), "p(b)": ("p", 1, 0)},
    {"p(a)": ("p", 0, 0), "p(a + 1)": ("p", 0, 1)},
    {"s(a)": ("s", 0, 0), "s(a + 1)": ("s", 0, 1)},
    {"s(b)": ("s", 1, 0), "q(a)": ("q", 0, 0), "p(a)": ("p", 0, 0)},
    {"q(a)": ("q", 0, 0), "q(b)": ("q", 1, 0)},
    {"p(b)": ("p", 1, 0)},
]


class TableTask(ArithmeticTask):
    def __init__(self, random):
        super().__init__(random)
        self.tables = {name: random.choice(SHAPES) for name in ["t", "u"][: random.randint(1, 2)]}
        if self.chance(0.3):
            self.statements = self.statements[:0]

    @property
    def text(self):
        return super().text + "".join(f"score {name}(a, b) of {', '.join(own)}\n" for name, own in self.tables.items())

    def problem(self):
        tuples = super().problem()
        for name, parts in self.tables.items():
            pairs = [(a, 0) for a in ITEMS]
            if "p(b)" in parts or "s(b)" in parts or "q(b)" in parts:
                pairs = self.random.sample([(a, b) for a in ITEMS for b in ITEMS], self.random.randint(0, 7))
            tuples[name] = [pair for pair in pairs if all((pair[k] + d,) in tuples[p] for p, k, d in parts.values())]
        return tuples

    def line(self, tuples):
        line = super().line({name: rows for name, rows in tuples.items() if name not in self.tables})
        sizes = {own.name: len(own.labels) or 2 for own in self.predicates}

        def table(shape):
            if shape:
                return [table(shape[1:]) for _ in range(shape[0])]
            return None if self.chance(0.05) else self.random.choice([0, 1, self.random.gauss(0, 2)])

        for name, parts in self.tables.items():
            shape = [sizes[part] for part, _, _ in parts.values()]
            given = {"shared": table(shape)} if self.chance(0.5) else {"scores": [table(shape) for _ in tuples[name]]}
            line[name] = {"args": tuples[name]} | given
        return line

    def picks(self, truth, name):
        """For each tuple, the labels of its parts in each labelling."""
        parts = self.tables[name].values()
        return [tuple(truth.chosen(p, pair[k] + d) for p, k, d in parts) for pair in truth.tuples[name]]

    def truth(self):
        truth = super().truth()
        plain = truth.scores

        def scores(line, rules=None):
            total = plain(line, rules)
            for name in self.tables:
                for index, labels in enumerate(self.picks(truth, name)):
                    table = line[name]["shared"] if "shared" in line[name] else line[name]["scores"][index]
                    total = total + np.fmax(np.array(table, float), -np.inf)[labels]
            return total

        truth.scores = scores
        return truth
