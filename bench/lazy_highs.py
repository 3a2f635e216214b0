"""HiGHS on a tree, a matching or a clustering, with rows that are added where its last answer violates them."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import highspy
import networkx as nx
import numpy as np

#: A row has its coefficients by column, and its lower and upper limit.
Row = tuple[dict[int, float], float, float]


def optimum(scores: list[float], rows: Iterable[Row], violated: Callable[[Any], Iterable[Row]]) -> tuple[float, float]:
    """Returns the best score, and the seconds within HiGHS. Writing and finding the rows is not counted."""
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        highs.setOptionValue(option, value)
    count, columns = len(scores), np.arange(len(scores), dtype=np.int32)
    highs.addVars(count, np.zeros(count), np.ones(count))
    highs.changeColsCost(count, columns, -np.array(scores))
    highs.changeColsIntegrality(count, columns, np.ones(count, np.uint8))
    spent, new = 0.0, list(rows)
    while True:
        for terms, lower, upper in new:
            highs.addRow(lower, upper, len(terms), np.array(list(terms), np.int32), np.array(list(terms.values())))
        start = time.perf_counter()
        highs.run()
        spent += time.perf_counter() - start
        on = np.array(highs.getSolution().col_value) > 0.5
        if not (new := list(violated(on))):
            return float(np.dot(on, scores)), spent


def sums(keys: Iterable[object], lower: float, upper: float) -> list[Row]:
    """A row over the columns of each key but None."""
    columns: dict[object, dict[int, float]] = defaultdict(dict)
    for column, key in enumerate(keys):
        columns[key][column] = 1.0
    return [(terms, lower, upper) for key, terms in columns.items() if key is not None]


def matching(problem: Any) -> tuple[float, float]:
    rows = [row for side in zip(*problem["match"]["args"], strict=True) for row in sums(side, 0, 1)]
    return optimum(problem["match"]["scores"], rows, lambda _: [])


def tree(problem: Any) -> tuple[float, float]:
    """It has one root word, and a head has each of the first two of its three labels at most once."""
    arcs = [(head, word, label) for head, word in problem["arc"]["args"] for label in range(3)]
    rows = sums((word for _, word, _ in arcs), 1, 1) + sums((head == 0 or None for head, _, _ in arcs), 1, 1)
    rows += sums(((head, label) if label < 2 else None for head, _, label in arcs), 0, 1)

    def violated(on: Any) -> Iterator[Row]:
        for cycle in nx.simple_cycles(nx.DiGraph(arcs[column][:2] for column in np.flatnonzero(on))):
            yield from sums((head in cycle and word in cycle or None for head, word, _ in arcs), 0, len(cycle) - 1)

    return optimum([score for row in problem["arc"]["scores"] for score in row], rows, violated)


def clustering(problem: Any) -> tuple[float, float]:
    pairs = problem["same"]["args"]

    def violated(on: Any) -> Iterator[Row]:
        graph = nx.Graph((*pairs[column], {"column": int(column)}) for column in np.flatnonzero(on))
        part = {item: number for number, items in enumerate(nx.connected_components(graph)) for item in items}
        for column, (a, b) in enumerate(pairs):
            if not on[column] and part.get(a, -1) == part.get(b, -2):
                path = {graph.edges[edge]["column"]: 1.0 for edge in nx.utils.pairwise(nx.shortest_path(graph, a, b))}
                yield path | {column: -1.0}, -1, len(path) - 1

    return optimum(problem["same"]["scores"], [], violated)
