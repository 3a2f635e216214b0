"""Random rules, each with its text and with its meaning worked out by brute force.

A formula's truth is an array with an entry for every labelling of the problem. A variable ranges over every value
that there is, so nothing here joins, indexes or writes a row.
"""

import functools
import itertools
import json
import operator
from typing import NamedTuple

import numpy as np

SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
WEIGHTS = [0, 1, 2, 3, -1, 0.5, 0.1, 0.2]


class Variable(NamedTuple):
    name: str
    sort: str  # "item", "label" or "weight"


ANYTHING = Variable("_", "")


class Predicate(NamedTuple):
    name: str
    kind: str
    sorts: tuple
    labels: tuple = ()
    symmetric: bool = False
    table: tuple = ()


class Literal(NamedTuple):
    predicate: Predicate
    terms: tuple
    negated: bool
    listed: bool

    @property
    def decided(self):
        return self.predicate.kind != "given" and not self.listed


class Comparison(NamedTuple):
    left: object
    sign: str
    right: object


class Scope(NamedTuple):
    word: str
    named: list
    body: list
    weight: object = 1
    sign: str = ""
    limit: object = 0


class Rule(NamedTuple):
    name: str
    cost: object
    body: list
    head: list
    joint: str


def written(part):
    match part:
        case Variable():
            return part.name
        case Literal():
            words = "not " * part.negated + "listed " * part.listed
            return f"{words}{part.predicate.name}({', '.join(map(written, part.terms))})"
        case Comparison():
            return f"{written(part.left)} {part.sign} {written(part.right)}"
        case Scope():
            inside = f"{', '.join(map(written, part.named))}: {' & '.join(map(written, part.body))}"
            weight = f"{written(part.weight)} for " if part.word == "sum" else ""
            return f"{part.word}({weight}{inside})" + (f" {part.sign} {written(part.limit)}" if part.sign else "")
        case Rule():
            cost = "" if part.cost is None else f"cost {written(part.cost)}: "
            body = " & ".join(map(written, part.body)) + "\n  -> " if part.body else ""
            return f'"{part.name}": {cost}{body}{part.joint.join(map(written, part.head)) or "false"}'
        case Predicate():
            text = f"{part.kind} {part.name}({', '.join(part.sorts)})"
            text += " of " + ", ".join(map(written, part.labels)) if part.labels else ""
            rows = ", ".join(f"({', '.join(map(written, row))})" for row in part.table)
            return text + " symmetric" * part.symmetric + (f" = {rows}" if rows else "")
    return json.dumps(part)


def variables(body):
    """Those that the body's literals without `not` bind, in order."""
    literals = [own for own in body if isinstance(own, Literal) and not own.negated]
    terms = [term for own in literals for term in own.terms if isinstance(term, Variable) and term != ANYTHING]
    return list(dict.fromkeys(terms))


class Task:
    def __init__(self, random):
        self.random = random
        self.values = {"item": self.items(), "label": random.choice([["x", "y", "z"], [0, 1, 2]]), "weight": WEIGHTS}
        self.counter = itertools.count()
        self.predicates = [self.decided_predicate(name) for name in "pq"[: random.randint(1, 2)]]
        # The rules may write only labels that exist, though a problem may list any.
        self.constants = self.values | {
            "label": min((own.labels for own in self.predicates if own.labels), key=len, default=self.values["label"])
        }
        for name in "gh":
            sorts = random.choice([("item",), ("label",), ("item", "item"), ("item", "label"), ("label", "label")])
            self.predicates.append(self.given_predicate(name, sorts))
        self.predicates.append(self.given_predicate("w", ("item", "weight")))
        self.rules = [self.rule(f"rule {number}") for number in range(random.randint(1, 4))]

    @property
    def text(self):
        return "\n".join(map(written, [*self.predicates[:2], *self.rules, *self.predicates[2:]])) + "\n"

    def items(self):
        return self.random.choice([[0, 1, 2], [0, 1, 2], ["a", "b", "é"], [-1, 2.5, 2**63 + 1]])

    def truth(self):
        return Truth(self, self.problem())

    def chance(self, probability):
        return self.random.random() < probability

    def decided_predicate(self, name):
        kind, arity = self.random.choice(["one", "any", "flag"]), self.random.randint(1, 2)
        labels = () if kind == "flag" else tuple(self.values["label"][: self.random.randint(1, 3)])
        return Predicate(name, kind, ("item",) * arity, labels, arity == 2 and self.chance(0.3))

    def given_predicate(self, name, sorts):
        own = Predicate(name, "given", sorts, symmetric=sorts == ("item", "item") and self.chance(0.3))
        return own._replace(table=tuple(self.tuples(own, 6, self.constants))) if self.chance(0.5) else own

    def tuples(self, predicate, most, values):
        if "weight" in predicate.sorts:
            return [(item, self.random.choice(WEIGHTS)) for item in self.values["item"] if self.chance(0.9)]
        rows = list(itertools.product(*(values[sort] for sort in predicate.sorts)))
        self.random.shuffle(rows)
        if predicate.symmetric:
            rows = list({frozenset(row): row for row in rows}.values())
        return rows[: self.random.randint(0 if self.chance(0.1) else min(2, most), most)]

    def literal(self, known, negated=False, binds=False, wildcards=True, decided=None):
        """With `binds`, new variables are appended to `known`."""
        predicate = self.random.choice([own for own in self.predicates if not decided or own.kind != "given"])
        if decided is None and self.chance(0.5):
            predicate = self.predicates[0]
        listed = decided is False if predicate.kind != "given" and decided is not None else self.chance(0.2)
        terms = []
        for sort in predicate.sorts + (("label",) if predicate.labels and not listed else ()):
            same = [own for own in known if own.sort == sort]
            is_own_label = len(terms) == len(predicate.sorts)
            if wildcards and self.chance(0.15):
                terms.append(ANYTHING)
            elif binds and self.chance(0.35 if same else 0.8):
                known.append(Variable(f"v{next(self.counter)}", sort))
                terms.append(known[-1])
            elif same and self.chance(0.85):
                terms.append(self.random.choice(same))
            else:
                terms.append(self.random.choice(predicate.labels if is_own_label else self.constants[sort]))
        return Literal(predicate, tuple(terms), negated, listed)

    def comparisons(self, known):
        if not known or self.chance(0.65):
            return []
        left = self.random.choice(known)
        right = self.random.choice([own for own in known if own.sort == left.sort] + self.values[left.sort][:1])
        return [Comparison(left, self.random.choice(list(SIGNS)), right)]

    def scope(self, outer):
        word = self.random.choice(["exists", "count", "count", "sum"])
        while True:
            known = list(outer)
            body = [self.literal(known, binds=True, decided=False) for _ in range(self.random.randint(0, 2))]
            negated = self.chance(0.3)
            if self.chance(0.9):
                body.append(self.literal(known, negated, not negated, wildcards=word == "exists", decided=True))
            local = known[len(outer) :]
            needed = [own for own in local if any(part.decided and own in part.terms for part in body)]
            named = [own for own in local if own in needed or self.chance(0.4)]
            if named and len(local) <= 2:
                break
        body += [self.literal(known, negated=True, decided=False)] * self.chance(0.2) + self.comparisons(known)
        weight = self.random.choice(WEIGHTS) if word == "sum" else 1
        if word == "sum" and named[0].sort == "item":
            weight = Variable(f"v{next(self.counter)}", "weight")
            body.append(Literal(self.predicates[-1], (named[0], weight), False, False))
        self.random.shuffle(body)
        limit = self.random.choice([own for own in outer if own.sort == "weight"] + [0, 1, 1, 1, 2, 0.3])
        return Scope(
            word, named, body, weight, "" if word == "exists" else self.random.choice(["<=", "=", ">="]), limit
        )

    def rule(self, name):
        soft, known = self.chance(0.35), []
        body = [self.literal(known, binds=len(known) < 3, wildcards=not soft) for _ in range(self.random.randint(0, 3))]
        body += [self.literal(known, negated=True)] * self.chance(0.3) + self.comparisons(known)
        cost = self.random.choice([0, 0.5, 1, 2.25]) if soft else None
        for weight in [own for own in known if soft and own.sort == "weight"][:1]:
            cost = weight
            body.append(Comparison(weight, ">=", 0))
        self.random.shuffle(body)
        head = [self.literal(known, self.chance(0.4)) for _ in range(self.random.randint(0 if body else 1, 3))]
        if self.chance(0.5):
            return Rule(name, cost, body, head, self.random.choice([" & ", " | "]))
        scope = self.scope(known)
        return Rule(name, cost, body, [scope] if scope.sign else [*head[:1], scope], " | ")

    def problem(self):
        """The tuples of each predicate that is not fixed."""
        sizes = {"one": 4, "flag": 6, "any": 2, "given": 6}
        return {own.name: self.tuples(own, sizes[own.kind], self.values) for own in self.predicates if not own.table}

    def line(self, tuples):
        """A line of a stream for those tuples, with random scores."""

        def score():
            return (
                None if self.chance(0.03) else self.random.choice([self.random.randint(-2, 2), self.random.gauss(0, 2)])
            )

        line = {name: {"args": rows} for name, rows in tuples.items() if rows or self.chance(0.5)}
        for own in self.predicates:
            if own.kind != "given" and own.name in line:
                line[own.name]["scores"] = [
                    [score() for _ in own.labels] if own.labels else score() for _ in tuples[own.name]
                ]
        return line


class Truth:
    """All labellings of one problem's tuples, with the rules that each keeps and the costs that it pays."""

    def __init__(self, task, tuples):
        self.task, self.tuples = task, tuples
        self.parts = []  # Each is a predicate, a tuple's index, and the label of an `any`.
        for own in task.predicates:
            for index in range(len(tuples[own.name]) if own.kind != "given" else 0):
                self.parts += [(own, index, label) for label in (range(len(own.labels)) if own.kind == "any" else [0])]
        self.sizes = [len(own.labels) if own.kind == "one" else 2 for own, _, _ in self.parts]
        self.never = np.zeros(int(np.prod(self.sizes)), bool)
        self.choices = np.indices(self.sizes).reshape(len(self.sizes), len(self.never))
        self.atoms = {(own.name, listed): {} for own in task.predicates for listed in (False, True)}
        for own in task.predicates:
            for row in own.table or tuples[own.name]:
                self.add_atom(own, True, row, (), ~self.never)
        for (own, index, label), chosen in zip(self.parts, self.choices, strict=True):
            for value in range(len(own.labels)) if own.kind == "one" else [1]:
                last = own.labels[value if own.kind == "one" else label :][:1]
                self.add_atom(own, False, tuples[own.name][index], last, chosen == value)
        self.keeps, self.costs = {}, self.never * 0.0
        for rule in task.rules:
            self.judge(rule)

    def add_atom(self, predicate, listed, row, label, truth):
        for order in [row, row[::-1]] if predicate.symmetric else [row]:
            self.atoms[predicate.name, listed][(*order, *label)] = truth

    def chosen(self, name, *row):
        """The number of the label that each labelling gives to a tuple of a `one` or a `flag`."""
        first = [own.name for own, _, _ in self.parts].index(name)
        return self.choices[first + self.tuples[name].index(row)]

    def bindings(self, body, outer):
        new = [own for own in variables(body) if own not in outer]
        for values in itertools.product(*(self.task.values[own.sort] for own in new)):
            binding, truth = outer | dict(zip(new, values, strict=True)), ~self.never
            for condition in body:
                truth = truth & self.holds(condition, binding)
                if not truth.any():
                    break
            else:
                yield binding, truth

    def holds(self, part, binding):
        def value(term):
            return binding[term] if isinstance(term, Variable) else term

        if isinstance(part, Comparison):
            return SIGNS[part.sign](value(part.left), value(part.right))
        truth = self.never
        if isinstance(part, Literal):
            atoms = self.atoms[part.predicate.name, not part.decided]
            if ANYTHING not in part.terms:
                return atoms.get(tuple(map(value, part.terms)), truth) != part.negated
            for row, own in atoms.items():
                if all(term == ANYTHING or value(term) == given for term, given in zip(part.terms, row, strict=True)):
                    truth = truth | own
            return truth != part.negated
        counted = {}
        for inner, own in self.bindings(part.body, binding):
            key = tuple(inner[name] for name in part.named)
            counted[key] = (inner.get(part.weight, part.weight), counted.get(key, (0, self.never))[1] | own)
            truth = truth | own
        total = sum((weight * own for weight, own in counted.values()), self.never * 0.0)
        return truth if part.word == "exists" else SIGNS[part.sign](total.round(9), value(part.limit))

    def judge(self, rule):
        self.keeps[rule.name] = ~self.never
        for binding, truth in self.bindings(rule.body, {}):
            parts = [self.holds(own, binding) for own in rule.head] or [self.never]
            broken = truth & ~(np.all if rule.joint == " & " else np.any)(parts, axis=0)
            if rule.cost is None:
                self.keeps[rule.name] &= ~broken
            else:
                self.costs += binding.get(rule.cost, rule.cost) * broken

    def scores(self, line, rules=None):
        """The score of each labelling under the named rules, or under all. It is -inf if that is infeasible."""
        rows = []
        for own, index, label in self.parts:
            given = line[own.name]["scores"][index]
            row = given if own.kind == "one" else [0, given[label] if own.kind == "any" else given]
            rows.append([-np.inf if score is None else score for score in row])
        total = np.ravel(functools.reduce(lambda later, row: np.add.outer(row, later), rows[::-1], 0.0)) - self.costs
        for name in self.keeps if rules is None else rules:
            total = np.where(self.keeps[name], total, -np.inf)
        return total

    def index_of(self, labels):
        """The number of the labelling that an answer gives."""
        number = 0
        for (own, index, label), size in zip(self.parts, self.sizes, strict=True):
            given = labels[own.name][index]
            choice = (
                own.labels.index(given) if own.kind == "one" else own.labels[label] in given if own.labels else given
            )
            number = number * size + choice
        return number
