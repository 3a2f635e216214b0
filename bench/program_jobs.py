"""Jobs whose peers are general solvers. Each program is the tightest of the usual ones that are compact."""

from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
from contest import Forms, Network, Program
from job_parts import Drawn, Job, Random, around, places_by, rounded
from scipy import ndimage, spatial

TRACKING = """
flag cell(d)
flag enters(d)
flag leaves(d)
flag splits(d)
flag moves(d, e)
listed cell(d) -> enters(d) + count(c: moves(c, d)) = cell(d)
listed cell(d) -> leaves(d) + count(e: moves(d, e)) = cell(d) + splits(d)
listed cell(d) -> leaves(d) + splits(d) <= cell(d)"""


def film(random: Random, frames: int, cells: int) -> Drawn:
    """Cells drift, die and divide among false detections. Each may move to its four nearest in the next frame."""
    side = 14 * np.sqrt(cells)
    alive, detections, evidence = random.uniform(0, side, (cells, 2)), [], []
    for _ in range(frames):
        dust = random.uniform(0, side, (cells // 8, 2))
        detections.append(np.r_[alive, dust])
        evidence.append(np.r_[random.normal(2, 1, len(alive)), random.normal(-1, 1, len(dust))])
        alive = np.repeat(alive, random.choice(3, len(alive), p=[0.02, 0.96, 0.02]), axis=0)
        alive = alive + random.normal(0, 2, alive.shape)
    frame_of = np.repeat(np.arange(frames), [len(own) for own in detections])
    moves, distances = [], []
    for frame in range(frames - 1):
        far, near = spatial.cKDTree(detections[frame + 1]).query(detections[frame], 4)
        sources, targets = np.flatnonzero(frame_of == frame), np.flatnonzero(frame_of == frame + 1)
        moves.append(np.c_[sources.repeat(4), targets[near.ravel()]])
        distances.append(far.ravel())
    pairs = np.concatenate(moves)
    scores = {
        "cell": rounded(np.concatenate(evidence)),
        "enters": np.where(frame_of > 0, -5, 0),
        "leaves": np.where(frame_of < frames - 1, -5, 0),
        "splits": rounded(random.normal(-3, 1, len(frame_of))),
        "moves": rounded(random.normal(2 - np.concatenate(distances) ** 2 / 8)),
    }
    program = Program()
    cell, enters, leaves, splits, move = map(program.add, scores.values())
    out_of, into = places_by(pairs[:, 0]), places_by(pairs[:, 1])
    for d in range(len(frame_of)):
        before, after = move[into.get(d, [])], move[out_of.get(d, [])]
        program.row([cell[d], enters[d], *before], 0, 0, [-1, 1] + [1] * len(before))
        program.row([cell[d], splits[d], leaves[d], *after], 0, 0, [-1, -1, 1] + [1] * len(after))
        program.row([cell[d], splits[d], leaves[d]], upper=0, weights=[-1, 1, 1])
    problem = {name: {"scores": own} for name, own in scores.items()}
    problem["moves"]["args"] = pairs
    return problem, Forms(program)


REVIEWERS = """
flag reviews(person, paper)
given expert(person)
listed reviews(_, p) -> count(r: reviews(r, p)) = 3
listed reviews(_, p) -> count(r: reviews(r, p) & expert(r)) >= 1
listed reviews(r, _) -> count(p: reviews(r, p)) <= 6"""


def reviewers(random: Random) -> Drawn:
    """Each of 1,000 papers has 24 candidates among 600 people, a third of whom are experts."""
    demand = random.gamma(4, 1, 600)
    people = np.stack([random.choice(600, 24, replace=False, p=demand / demand.sum()) for _ in range(1000)])
    scores, program = rounded(random.random(people.shape) + demand[people] / 20), Program()
    reviews = program.add(scores)
    for own, candidates in zip(reviews, people, strict=True):
        program.row(own, 3, 3)
        program.row(own[candidates < 200], 1)
    for places in places_by(people.ravel()).values():
        program.row(reviews.ravel()[places], upper=6)
    args = np.c_[people.ravel(), np.arange(1000).repeat(24)]
    return {"reviews": {"args": args, "scores": scores.ravel()}, "expert": {"args": np.arange(200)}}, Forms(program)


ROSTER = """
one duty(nurse, day) of "free", "morning", "evening", "night"
given staff(duty, nurses) = ("morning", 8), ("evening", 7), ("night", 3)
listed duty(_, d) & staff(s, k) -> count(n: duty(n, d, s)) = k
duty(n, d, "night") -> not duty(n, d + 1, "morning") & not duty(n, d + 1, "evening")
duty(n, d, "evening") -> not duty(n, d + 1, "morning")
listed duty(n, d) & listed duty(n, d + 5) -> exists(e: duty(n, e, "free") & e in d..d + 5)
listed duty(n, _) -> count(d: duty(n, d, "free")) >= 9
listed duty(n, _) -> count(d: duty(n, d, "night")) <= 6"""


def roster(random: Random) -> Drawn:
    """Thirty nurses have wishes for each day of four weeks."""
    wishes = rounded(random.normal(size=(30, 28, 4)) + random.normal([0.4, 0.4, 0, -0.7], 0.6, (30, 1, 4)))
    program = Program()
    duty = program.add_choices(wishes)
    for day, (shift, nurses) in product(range(28), {1: 8, 2: 7, 3: 3}.items()):
        program.row(duty[:, day, shift], nurses, nurses)
    for own in duty:
        for today, tomorrow in zip(own, own[1:], strict=False):
            program.row([today[3], *tomorrow[1:3]], upper=1)
            program.row([*today[2:], tomorrow[1]], upper=1)
        for first in range(28 - 5):
            program.row(own[first : first + 6, 0], 1)
        program.row(own[:, 0], 9)
        program.row(own[:, 3], upper=6)
    return {"duty": {"args": list(np.ndindex(30, 28)), "scores": wishes.reshape(-1, 4)}}, Forms(program)


def picture(random: Random, side: int, labels: int, border: float) -> tuple[Any, Any, Program, Any]:
    """Noisy scores of blobs, the pairs of neighbours, and the program in which neighbours pay for differing."""
    blobs = ndimage.gaussian_filter(random.normal(size=(labels, side, side)), (0, 2.5, 2.5)).argmax(axis=0)
    scores, pixels, program = (
        around(random, blobs.ravel(), labels, 1.4),
        np.arange(side**2).reshape(side, side),
        Program(),
    )
    pairs = np.r_[np.c_[pixels[:-1].ravel(), pixels[1:].ravel()], np.c_[pixels[:, :-1].ravel(), pixels[:, 1:].ravel()]]
    chosen = program.add_choices(scores)
    differs = program.add(np.full((len(pairs), labels), -border))
    for own in np.stack([chosen[pairs[:, 0]], chosen[pairs[:, 1]], differs], axis=-1).reshape(-1, 3):
        program.row(own, upper=0, weights=[1, -1, -1])
    return scores, pairs, program, chosen


AREA = """
one part(pixel) of "ground", "figure"
given beside(p, q)
value area
cost 0.75: beside(p, q) & part(p, l) -> part(q, l)
count(p: part(p, "figure")) = area"""


def area(random: Random) -> Drawn:
    scores, pairs, program, chosen = picture(random, 32, 2, 0.75)
    program.row(chosen[:, 1], 400, 400)
    return {"part": {"scores": scores}, "beside": {"args": pairs}, "area": 400}, Forms(program)


POTTS = """
one region(pixel) of 0..3
score border(p, q) of region(p), region(q)"""


def potts(random: Random) -> Drawn:
    scores, pairs, program, _ = picture(random, 40, 4, 0.75)
    table = np.where(np.eye(4), 0, -0.75)
    factors = [([p], own) for p, own in enumerate(scores)] + [(own, table) for own in pairs.tolist()]
    problem = {"region": {"scores": scores}, "border": {"args": pairs, "shared": table}}
    return problem, Forms(program, Network([4] * len(scores), factors))


def near_pairs(points: Any) -> list[tuple[int, int]]:
    """Each point is paired with its three nearest. A pair stands once, with its smaller index first."""
    near = spatial.cKDTree(points).query(points, [2, 3, 4])[1].tolist()
    return sorted({(min(p, q), max(p, q)) for p, own in enumerate(near) for q in own})


KEYPOINTS = """
one image(point) of 0..
score shape(p, q) of image(p), image(q)
listed image(k) -> count(p: image(p, k)) = 1"""


def keypoints(random: Random) -> Drawn:
    """Twenty-five points have moved a little. Each should keep its offsets to its three nearest neighbours."""
    before = random.random((25, 2))
    after, scores = before + random.normal(0, 0.03, before.shape), around(random, np.arange(25), 25, 1.5)
    pairs = near_pairs(before)
    slips = [np.linalg.norm(after[:, None] - after - (before[p] - before[q]), axis=-1) for p, q in pairs]
    tables, program = rounded(np.exp(-np.square(slips) / 0.02)), Program()
    image = program.add_choices(scores)
    for own in image.T:
        program.row(own, 1, 1)
    for (p, q), both in zip(pairs, program.add(tables), strict=True):
        for own in np.r_[np.c_[image[p], both], np.c_[image[q], both.T]]:
            program.row(own, 0, 0, [-1] + [1] * 25)
    factors = [([p], own) for p, own in enumerate(scores)] + list(zip(map(list, pairs), tables, strict=True))
    problem = {"image": {"scores": scores}, "shape": {"args": pairs, "scores": tables}}
    return problem, Forms(program, Network([25] * 25, factors, all_different=True))


SLATE = """
flag shown(item)
value price(item)
given genre(item, g)
given maker(item, m)
count(i: shown(i)) = 10
sum(price(i) for i: shown(i)) <= 400
genre(_, g) -> count(i: shown(i) & genre(i, g)) <= 3
maker(_, m) -> count(i: shown(i) & maker(i, m)) <= 1"""


def goods(random: Random, count: int) -> tuple[Any, Any, Any]:
    """Each item's appeal, price and genre. The dear items and the commonest genre appeal most."""
    prices, genres = random.integers(5, 100, count), np.minimum(random.geometric(0.3, count), 8)
    return random.normal(prices / 75 + 0.5 * (genres == 1)), prices, genres


def slate(random: Random) -> Drawn:
    appeal, prices, genres = goods(random, 100)
    makers, program = random.integers(40, size=100), Program()
    shown = program.add(rounded(appeal))
    program.row(shown, 10, 10)
    program.row(shown, upper=400, weights=prices)
    for keys, most in (genres, 3), (makers, 1):
        for places in places_by(keys).values():
            program.row(shown[places], upper=most)
    facts = {"genre": {"args": list(enumerate(genres))}, "maker": {"args": list(enumerate(makers))}}
    return {"shown": {"scores": rounded(appeal)}, "price": {"values": prices}, **facts}, Forms(program)


ORDERED_SLATE = """
flag shown(item, slot)
value price(item)
given genre(item, g)
listed shown(_, s) -> count(i: shown(i, s)) = 1
listed shown(i, _) -> count(s: shown(i, s)) <= 1
sum(price(i) for i, s: shown(i, s)) <= 400
genre(_, g) & first in 0..8 -> count(i, s: shown(i, s) & genre(i, g) & s in first..first + 1) <= 1"""


def ordered_slate(random: Random) -> Drawn:
    """Later slots are seen less, and neighbouring slots must differ in genre."""
    appeal, prices, genres = goods(random, 50)
    scores, program = rounded(np.outer(appeal, 1 / np.sqrt(np.arange(1, 11)))), Program()
    shown = program.add_choices(scores.T).T
    program.row(shown, upper=400, weights=np.c_[prices])
    for own in shown:
        program.row(own, upper=1)
    for places, first in product(places_by(genres).values(), range(9)):
        program.row(shown[places, first : first + 2], upper=1)
    facts = {"price": {"values": prices}, "genre": {"args": list(enumerate(genres))}}
    return {"shown": {"args": list(np.ndindex(50, 10)), "scores": scores.ravel()}, **facts}, Forms(program)


PAIRING = """
flag partners(a, b) symmetric
listed partners(a, _) -> count(b: partners(a, b)) = 1"""


def pairing(random: Random) -> Drawn:
    """Two hundred people want partners who live near them."""
    pairs, program = np.transpose(np.triu_indices(200, 1)), Program()
    scores = rounded(-spatial.distance.pdist(random.uniform(0, 100, (200, 2))))
    partners = program.add(scores)
    for person in range(200):
        program.row(partners[(pairs == person).any(axis=1)], 1, 1)
    return {"partners": {"args": pairs, "scores": scores}}, Forms(program)


RANKING = """
flag above(a, b)
acyclic above"""


def ranking(random: Random) -> Drawn:
    """A noisy judge compares all pairs of 40 items. The heaviest verdicts that fit one order are kept."""
    merit, (first, second), program = random.normal(size=40), np.triu_indices(40, 1), Program()
    leads = rounded(random.normal(merit[first] - merit[second], 1.5))
    precedes = np.zeros((40, 40), int)
    precedes[first, second] = program.add(leads)
    program.fixed[int(program.add(-leads[leads < 0].sum()))] = 1
    for a, b, c in combinations(range(40), 3):
        program.row([precedes[a, b], precedes[b, c], precedes[a, c]], 0, 1, [1, 1, -1])
    args = np.where(np.c_[leads > 0], np.c_[first, second], np.c_[second, first])
    return {"above": {"args": args, "scores": abs(leads)}}, Forms(program)


SUDOKU = """
one digit(square) of 1..9
given house(h, square)
house(h, _) & d in 1..9 -> count(s: digit(s, d) & house(h, s)) = 1"""


def sudoku(random: Random) -> Drawn:
    """A classifier has read 35 squares of a solved grid. The others are blank."""
    squares = np.arange(81).reshape(9, 9)
    houses = np.r_[squares, squares.T, squares.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)]
    solved = np.stack([np.roll(np.arange(9), 3 * row + row // 3) for row in range(9)])
    for _ in range(2):
        solved = solved[random.permuted(np.arange(9).reshape(3, 3), axis=1).ravel()].T
    scores, program = around(random, random.permutation(9)[solved.ravel()], 9, 5, 1.25), Program()
    scores[random.choice(81, 46, replace=False)] = 0
    digit = program.add_choices(scores)
    for house, own in product(houses, range(9)):
        program.row(digit[house, own], 1, 1)
    return {"digit": {"scores": scores}, "house": {"args": np.c_[np.arange(27).repeat(9), houses.ravel()]}}, Forms(
        program
    )


INVOICE = """
one field(number) of "other", "line", "subtotal", "tax", "due"
value cents(number)
count(n: field(n, "subtotal")) = 1 & count(n: field(n, "tax")) = 1 & count(n: field(n, "due")) = 1
sum(cents(n) for n: field(n, "line")) = sum(cents(n) for n: field(n, "subtotal"))
sum(cents(n) for n: field(n, "due"))
  = sum(cents(n) for n: field(n, "subtotal")) + sum(cents(n) for n: field(n, "tax"))"""


def invoice(random: Random) -> Drawn:
    """Ten lines and their totals stand among 15 other numbers."""
    lines = random.integers(50, 80_000, 10)
    totals = [lines.sum(), lines.sum() // 5, lines.sum() + lines.sum() // 5]
    cents = np.r_[random.integers(50, 2 * lines.sum(), 15), lines, totals]
    scores, program = around(random, np.repeat(range(5), [15, 10, 1, 1, 1]), 5, 3), Program()
    field = program.add_choices(scores)
    for own in field.T[2:]:
        program.row(own, 1, 1)
    program.row(field[:, 1:3], 0, 0, np.outer(cents, [1, -1]))
    program.row(field[:, 2:], 0, 0, np.outer(cents, [1, 1, -1]))
    return {"field": {"scores": scores}, "cents": {"values": cents}}, Forms(program)


PARITY = """
flag flipped(bit)
given covers(check, bit)
value parity(check)
listed parity(c) -> count(b: flipped(b) & covers(c, b)) mod 2 = parity(c)"""


def parity(random: Random) -> Drawn:
    """One code has 402 bits, and 201 checks of six bits each. A problem asks for the likeliest flips."""
    code = np.random.default_rng(1)
    checks = np.concatenate([code.permutation(402).reshape(-1, 6) for _ in range(3)])
    risks, program = code.uniform(0.005, 0.05, 402), Program()
    syndrome = (random.random(402) < risks)[checks].sum(axis=1) % 2
    scores = rounded(np.log(risks / (1 - risks)))
    flipped = program.add(scores)
    for bits, wanted in zip(checks, syndrome, strict=True):
        for wrong in np.array([own for own in product((0, 1), repeat=6) if sum(own) % 2 != wanted]):
            program.row(flipped[bits], upper=wrong.sum() - 1, weights=2 * wrong - 1)
    covers = np.c_[np.arange(len(checks)).repeat(6), checks.ravel()]
    return {"flipped": {"scores": scores}, "covers": {"args": covers}, "parity": {"values": syndrome}}, Forms(program)


TRIPLES = """
flag together(a, b) symmetric
partition together at most 3"""


def triples(random: Random) -> Drawn:
    """Each of 2,000 points has a score with its three nearest. The program packs the clusters that could gain."""
    pairs = near_pairs(random.random((2000, 2)))
    scores, program = dict(zip(pairs, rounded(random.normal(0.3, 1, len(pairs))), strict=True)), Program()
    clusters: set[tuple[int, ...]] = set(pairs)
    for places in places_by(np.ravel(pairs)).values():
        clusters |= {tuple(sorted({*pairs[i // 2], *pairs[j // 2]})) for i, j in combinations(places, 2)}
    gains = {own: sum(scores.get(pair, 0) for pair in combinations(own, 2)) for own in sorted(clusters)}
    members = [(point, int(v)) for own, gain in gains.items() if gain > 0 for v in [program.add(gain)] for point in own]
    for places in places_by(point for point, _ in members).values():
        program.row([members[place][1] for place in places], upper=1)
    return {"together": {"args": pairs, "scores": list(scores.values())}}, Forms(program)


JOBS = [
    Job("Cell tracks", 1, TRACKING, partial(film, frames=50, cells=50)),
    Job("Reviewers", 1, REVIEWERS, reviewers),
    Job("Roster", 3, ROSTER, roster),
    Job("Picture of a given area", 3, AREA, area),
    Job("Potts picture", 2, POTTS, potts),
    Job("Keypoints", 2, KEYPOINTS, keypoints),
    Job("Slate", 100, SLATE, slate),
    Job("Ordered slate", 10, ORDERED_SLATE, ordered_slate),
    Job("Pairing", 1, PAIRING, pairing),
    Job("Ranking", 2, RANKING, ranking),
    Job("Sudoku", 50, SUDOKU, sudoku),
    Job("Invoice", 30, INVOICE, invoice),
    Job("Parity checks", 20, PARITY, parity),
    Job("Clusters of three", 1, TRIPLES, triples),
]
