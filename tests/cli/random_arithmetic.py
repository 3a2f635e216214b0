"""Random rules with expressions, values, definitions and patterns, and their meanings by brute force.

Each formula has its text, and a function from a `Truth` and a binding to its value in every labelling. A variable
runs over every value that it could have, so nothing here joins, plans or writes a row.
"""

import itertools
import json
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from random_rules import SIGNS, Predicate, Task, Truth

ITEMS = [0, 1, 2, 3]
VALUES = range(-2, 7)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "div": operator.floordiv, "mod": operator.mod}


class Formula(NamedTuple):
    text: str
    value: Callable
    binds: tuple = ()


def constant(value):
    return Formula(json.dumps(value), lambda truth, binding: value)


def variable(name):
    return Formula(name, lambda truth, binding: binding[name])


def combined(left, mark, right, function, brackets="({})"):
    text = brackets.format(f"{left.text} {mark} {right.text}")
    return Formula(text, lambda truth, binding: function(left.value(truth, binding), right.value(truth, binding)))


def atom(name, *terms, listed=False):
    def value(truth, binding):
        row = tuple(term.value(truth, binding) for term in terms)
        return truth.atoms[name, listed].get(row, truth.never) * 1

    return Formula(f"{'listed ' * listed}{name}({', '.join(term.text for term in terms)})", value)


def negated(formula):
    return Formula(f"not {formula.text}", lambda truth, binding: 1 - formula.value(truth, binding))


def label_of(name, item):
    def value(truth, binding):
        own = item.value(truth, binding)
        labels = {row[-1]: holds for row, holds in truth.atoms[name, False].items() if row[0] == own}
        return np.select(list(labels.values()), list(labels), next(iter(labels)))

    return Formula(f"{name}({item.text})", value)


def matches(body, truth, outer):
    """Yields each binding of the body's own variables under which it holds in some labelling, with those."""
    if not body:
        yield outer, ~truth.never
        return
    for values in itertools.product(VALUES, repeat=len(body[0].binds)):
        binding = outer | dict(zip(body[0].binds, values, strict=True))
        holds = (body[0].value(truth, binding) + truth.never) > 0
        for wider, rest in matches(body[1:], truth, binding) if holds.any() else ():
            yield wider, holds & rest


def total(name, body, term=None):
    def value(truth, binding):
        found = matches(body, truth, binding)
        return sum((term.value(truth, inner) if term else 1) * holds for inner, holds in found)

    head = f"sum({term.text} for " if term else "count("
    return Formula(f"{head}{name}: {' & '.join(own.text for own in body)})", value)


class ArithmeticTask(Task):
    """`p` has numbers as labels, `s` has text, and `q` is a flag. `w` and `k` are values, and `g` is given."""

    def __init__(self, random):
        self.random, self.counter, self.rules = random, itertools.count(), []
        self.is_open = self.chance(0.3)
        numbers = (0, 1, 2) if self.is_open or self.chance(0.5) else (-1, 2, 3)
        self.predicates = [
            Predicate("p", "one", ("item",), numbers),
            Predicate("q", "flag", ("item",)),
            Predicate("s", "one", ("item",), random.choice([("", "a", "b"), ("a", "ab", "é"), ("a", "b")])),
            Predicate("g", "given", ("item", "item")),
        ]
        self.definitions, self.patterns = [], []
        self.decided, self.is_defining = ["q"], True
        for name in ["d", "e"][: random.choice([0, 0, 1, 2])]:
            self.definitions += [(name, *self.body()) for _ in range(random.randint(1, 2))]
            self.decided.append(name)
        self.is_defining = False
        for name in random.choice(["", "", "", "s", "s", "p", "ps", "ss"]):
            characters = "012" if name == "p" else "aabbé"
            self.patterns.append((name, self.pattern(characters, 3), self.chance(0.4)))
        self.statements = [self.statement() for _ in range(random.randint(0 if self.patterns else 1, 3))]

    @property
    def text(self):
        numbers = "0.." if self.is_open else "0..2" if self.predicates[0].labels[0] == 0 else "-1, 2..3"
        lines = [f"one p(item) of {numbers}", "flag q(item)", "given g(a, b)", "value w(item)", "value k"]
        lines.append(f"one s(item) of {', '.join(map(json.dumps, self.predicates[2].labels))}")
        for name, body, items in reversed(self.definitions):
            lines.append(f"define {name}({items[0].text}): {self.joined(body)}")
        lines += [f"pattern {name} {json.dumps(text)}{' collapsed' * own}" for name, text, own in self.patterns]
        for number, (cost, body, head, joint) in enumerate(self.statements):
            front = f'"rule {number}": ' + (f"cost {cost.text}: " if cost else "")
            lines.append(front + f"{self.joined(body)} -> " * bool(body) + joint.join(own.text for own in head))
        return "\n".join(["scores additive", *lines]) + "\n"

    def joined(self, body):
        """A guard protects an expression wherever it stands."""
        return " & ".join(sorted((own.text for own in body), key=lambda text: sum(map(ord, text)) % 7))

    def pattern(self, characters, depth):
        pick = self.random.choice
        if depth == 0 or self.chance(0.15):
            return pick([*characters, ".", f"[{characters[1:3]}]", f"[^{characters[0]}]", r"\w", r"\d"])
        parts = [self.pattern(characters, depth - 1) for _ in range(2)]
        repeat = pick(["*", "*", "+", "?", "{2}", "{1,}", "{0,2}"])
        return pick(["{}{}", "{}{}.*", "({}|{})", "({}|{}){repeat}", "(?:{}){repeat}{}"]).format(*parts, repeat=repeat)

    def known(self, items, depth=2):
        """A whole number that is known before solving."""
        pick = self.random.choice
        if depth == 0 or self.chance(0.45):
            own = [constant(pick([-1, 0, 1, 1, 2, 3])), Formula("k", lambda truth, binding: truth.tuples["k"])]
            for item in items[:2]:
                own += [item, Formula(f"w({item.text})", lambda t, b, item=item: t.tuples["w"][item.value(t, b)])]
            return pick(own)
        left, mark = self.known(items, depth - 1), pick([*OPERATORS, "abs", "-x", "count", "g"])
        if mark in ("abs", "-x"):
            text, function = (f"abs({left.text})", abs) if mark == "abs" else (f"-({left.text})", operator.neg)
            return Formula(text, lambda truth, binding: function(left.value(truth, binding)))
        if mark in ("count", "g"):
            name = self.new_variable()
            body = [atom("g", left, name, listed=False)._replace(binds=(name.text,))]
            own = total(name.text, body) if mark == "count" else atom("g", left, self.known(items, 0))
            return own._replace(value=lambda truth, binding: int(np.max(own.value(truth, binding))))
        right = constant(pick([2, 3, -2])) if mark in ("div", "mod") else self.known(items, depth - 1)
        return combined(left, mark, right, OPERATORS[mark])

    def new_variable(self):
        return variable(f"v{next(self.counter)}")

    def place(self, items):
        """An argument, which may be no item."""
        if items and self.chance(0.8):
            own = self.random.choice(items)
            return combined(own, "+", constant(self.random.choice([1, -1])), operator.add) if self.chance(0.4) else own
        return self.known(items, 1)

    def literal(self, items):
        name = self.random.choice(["p", "s", *self.decided, self.decided[-1]])
        label = [self.known(items, 1)] if name == "p" and self.chance(0.3) else []
        if label and re.fullmatch(r"-?\d+", label[0].text):
            label = []
        # If a definition's argument were a lone label, it would be an error to pass it a number that is no label.
        if self.is_defining and label and label[0] is items[0]:
            label = [combined(label[0], "+", constant(0), operator.add)]
        if name in "ps" and not label:
            label = [constant(self.random.choice(self.predicates[0 if name == "p" else 2].labels))]
        return atom(name, self.place(items), *label)

    def linear(self, items, depth=2):
        pick = self.random.choice
        form = pick(["label", "atom", "count", "sum", "terms"] + ["+", "-", "*"] * (depth > 0) * 2)
        if form in "+-":
            right = self.linear(items, depth - 1) if self.chance(0.7) else self.known(items, 1)
            return combined(self.linear(items, depth - 1), form, right, OPERATORS[form])
        if form == "*":
            left, right = self.random.sample([self.known(items, 1), self.linear(items, depth - 1)], 2)
            return combined(left, "*", right, operator.mul)
        if form in ("label", "atom"):
            return label_of("p", pick([*items, constant(pick(ITEMS))])) if form == "label" else self.literal(items)
        name = self.new_variable()
        body = [atom("p", name, listed=True)._replace(binds=(name.text,))]
        if self.chance(0.4):
            body.append(atom("g", self.place(items), name))
        if form == "terms":
            return total(name.text, body, self.linear([name, *items], depth - 1) if depth else label_of("p", name))
        own = atom(pick(self.decided), self.place([name]) if self.chance(0.2) else name)
        body.append(negated(own) if self.chance(0.2) else own)
        return total(name.text, body, self.known([name], 1) if form == "sum" else None)

    def side(self, items):
        own = self.linear(items)
        return (
            combined(own, "mod", constant(self.random.choice([2, 2, 3, 5, -3])), operator.mod)
            if self.chance(0.3)
            else own
        )

    def condition(self, items):
        pick = self.random.choice
        form = pick(["literal", "literal", "guard", "labels", "linear", "linear", "linear"])
        if form == "literal":
            return negated(self.literal(items)) if self.chance(0.4) else self.literal(items)
        sign = pick([*SIGNS, "="])
        if form == "labels":
            name, sign = pick("ps"), pick(["=", "!="])
            sides = [label_of(name, pick([*items, constant(pick(ITEMS))])) for _ in range(2)]
            if self.chance(0.3):
                sides[1] = constant(pick(self.predicates[0 if name == "p" else 2].labels))
        elif form == "guard":
            sides = [self.known(items), self.known(items, 1)]
        else:
            sides = [self.side(items), self.side(items) if self.chance(0.3) else self.known(items, 1)]
            if re.fullmatch(r"p\(\w+\)", sides[0].text) and re.fullmatch(r"-?\d+", sides[1].text):
                sign = pick(["<", ">="])  # A label that does not exist would be an error.
        self.random.shuffle(sides)
        return combined(sides[0], sign, sides[1], SIGNS[sign], "{}")

    def body(self):
        """Its conditions, and its variables that stand for items."""
        first, second = self.new_variable(), self.new_variable()
        within = Formula(f"{first.text} in 0..3", lambda truth, binding: binding[first.text] in ITEMS)
        body = [
            self.random.choice([atom("p", first, listed=True), atom("q", first), within])._replace(binds=(first.text,))
        ]
        items = [first]
        if self.chance(0.4):
            after = combined(second, "=", combined(first, "+", constant(1), operator.add), operator.eq, "{}")
            body.append(self.random.choice([after, atom("g", first, second)])._replace(binds=(second.text,)))
            is_item = Formula(f"{second.text} < 4", lambda truth, binding: binding[second.text] < 4)
            body.append(self.random.choice([atom("s", second, listed=True), is_item]))
            items.append(second)
        return body + [self.condition(items) for _ in range(self.random.choice([0, 1, 1, 2]))], items

    def statement(self):
        body, items = self.body() if self.chance(0.65) else ([], [])
        cost = None
        if self.chance(0.3):
            own = self.known(items, 1)
            half = Formula(f"abs({own.text}) / 2", lambda truth, binding: abs(own.value(truth, binding)) / 2)
            cost = self.random.choice([constant(1.5), half])
        head = [self.condition(items) for _ in range(self.random.choice([1, 1, 1, 2, 3]))]
        return cost, body, head, self.random.choice([" & ", " | ", " | "])

    def problem(self):
        def shuffled(items):
            return [(item,) for item in self.random.sample(items, len(items))]

        pairs = self.random.sample(list(itertools.product(ITEMS, repeat=2)), self.random.randint(0, 7))
        values = {"w": {item: self.random.randint(-2, 4) for item in ITEMS}, "k": self.random.randint(0, 3)}
        flags = shuffled(ITEMS)[: self.random.choice([2, 3])]
        return {"p": shuffled(ITEMS), "q": flags, "s": shuffled(ITEMS), "g": pairs} | values

    def line(self, tuples):
        line = super().line({name: rows for name, rows in tuples.items() if name not in "wk"})
        return line | {"w": {"args": list(tuples["w"]), "values": list(tuples["w"].values())}, "k": tuples["k"]}

    def truth(self):
        truth = Truth(self, self.problem())
        truth.atoms["g", False] = truth.atoms["g", True]
        for name, body, items in self.definitions:
            atoms = truth.atoms.setdefault((name, False), {})
            for binding, holds in matches(body, truth, {}):
                row = (binding[items[0].text],)
                atoms[row] = atoms.get(row, truth.never) | holds
        for name, text, is_collapsed in self.patterns:
            labels = next(own.labels for own in self.predicates if own.name == name)
            fits = np.zeros([len(labels)] * len(ITEMS), bool)
            for run in np.ndindex(fits.shape):
                read = [own for own, _ in itertools.groupby(run)] if is_collapsed else run
                fits[run] = bool(re.fullmatch(text, "".join(str(labels[own]) for own in read), re.ASCII))
            key = f"pattern {name}"
            truth.keeps[key] = truth.keeps.get(key, True) & fits[tuple(truth.chosen(name, item) for item in ITEMS)]
        for number, (cost, body, head, joint) in enumerate(self.statements):
            keeps = truth.keeps[f"rule {number}"] = ~truth.never
            for binding, holds in matches(body, truth, {}):
                options = [(own.value(truth, binding) + truth.never) > 0 for own in head]
                broken = holds & ~(np.all if joint == " & " else np.any)(options, axis=0)
                if cost:
                    truth.costs += cost.value(truth, binding) * broken
                else:
                    keeps &= ~broken
        return truth
