"""Jobs whose peer is the dynamic program that a careful user would write in NumPy.

Those programs find only the best score. They keep no pointers back, which favours them.
"""

from functools import partial
from typing import Any

import numpy as np
from contest import Forms
from job_parts import Drawn, Job, Random, around, rounded

CHECK_DIGITS = """
one digit(place) of 0..9
value factor(place)
sum(factor(p) * digit(p) for p: listed digit(p)) mod 97 = 1"""

#: For each remainder and digit, this has the remainder before that digit was appended. 68 is the inverse of 10.
EARLIER_REMAINDERS = 68 * (np.c_[:97] - np.arange(10)) % 97


def best_checked(scores: Any) -> float:
    best = np.where(np.arange(97) == 0, 0, -np.inf)
    for own in scores:
        best = (best[EARLIER_REMAINDERS] + own).max(axis=1)
    return float(best[1])


def check_digits(random: Random) -> Drawn:
    scores = around(random, random.integers(10, size=22), 10, 4, 1.25)
    problem = {"digit": {"scores": scores}, "factor": {"values": [10**power % 97 for power in reversed(range(22))]}}
    return problem, Forms(dynamic_program=partial(best_checked, scores))


CODE = """
one symbol(frame) of "", "A".."Z", "0".."9"
pattern symbol "[A-Z]{2}[0-9]{2}[A-Z]{3}" collapsed"""

#: This has a row for each number of characters so far, which says what the last frame may have shown. 0 is the blank.
SHOWN = np.array(
    [np.isin(range(37), [0, *own]) for own in ([], *[range(1, 27)] * 2, *[range(27, 37)] * 2, *[range(1, 27)] * 3)]
)


def best_code(scores: Any) -> float:
    """A character goes on from itself, or begins after the best other symbol of the place before."""
    best, places = np.full(SHOWN.shape, -np.inf), np.arange(len(SHOWN))
    best[0, 0] = 0
    for own in np.where(SHOWN, scores[:, None], -np.inf):
        order = best.argsort(axis=1)
        top, second = best[places, order[:, -1]], best[places, order[:, -2]]
        after_other = np.where(np.arange(37) == order[:, -1:], second[:, None], top[:, None])
        best[1:] = np.maximum(best[1:], after_other[:-1])
        best[:, 0] = top
        best += own
    return float(best[-1].max())


def code(random: Random) -> Drawn:
    """A CTC reader shows each of seven characters for two frames, and then a blank."""
    text = np.r_[random.integers(1, 27, 2), random.integers(27, 37, 2), random.integers(1, 27, 3)]
    scores = around(random, np.outer(text, [1, 1, 0]).ravel(), 37, 4, 1.25)
    return {"symbol": {"scores": scores}}, Forms(dynamic_program=partial(best_code, scores))


def stretches(random: Random, frames: int, labels: int) -> Any:
    """Scores of a label that stays for 10 to 50 frames at a time."""
    truth = random.integers(labels, size=frames).repeat(random.integers(10, 51, frames))[:frames]
    return around(random, truth, labels, 2, 1.5)


SWITCHES = """
one mode(t) of 0..2
define switch(t): listed mode(t) & mode(t - 1, m) & not mode(t, m)
count(t: switch(t)) <= 10"""


def best_with_few_switches(scores: Any) -> float:
    best = np.zeros((11, 3))
    for own in scores:
        best[1:] = np.maximum(best[1:], best[:-1].max(axis=1, keepdims=True))
        best += own
    return float(best.max())


def switches(random: Random) -> Drawn:
    scores = stretches(random, 1000, 3)
    return {"mode": {"scores": scores}}, Forms(dynamic_program=partial(best_with_few_switches, scores))


TURNS = """
one speaker(t) of "A".."D"
score change(t) of speaker(t), speaker(t + 1)
pattern speaker "(A{10,}|B{10,}|C{10,}|D{10,})+"
"""

TURNS_BY_RULES = """
one speaker(t) of "A".."D"
speaker(t, s) & not speaker(t - 1, s) & later in 1..9 -> speaker(t + later, s)
cost 1: speaker(t, s) & listed speaker(t + 1) -> speaker(t + 1, s)"""


def best_turns(scores: Any) -> float:
    """best[t] has each speaker's best score for t frames that end in a turn of ten or more. A change costs 1."""
    totals = np.r_[np.zeros((1, 4)), scores.cumsum(axis=0)]
    best = np.full(totals.shape, -np.inf)
    tens = totals[10:] - totals[:-10]
    best[10] = tens[0]
    for t in range(11, len(totals)):
        best[t] = np.maximum(best[t - 1] + scores[t - 1], best[t - 10].max() - 1 + tens[t - 10])
    return float(best[-1].max())


def turns(random: Random, with_table: bool) -> Drawn:
    scores = stretches(random, 3000, 4)
    table = {"change": {"args": np.arange(2999), "shared": np.eye(4) - 1}} if with_table else {}
    return {"speaker": {"scores": scores}, **table}, Forms(dynamic_program=partial(best_turns, scores))


ALIGNMENT = """
one word(frame) of 0..79
word(0, 0) & word(399, 79)
word(f, w) & listed word(f + 1) -> word(f + 1, w) | word(f + 1, w + 1)"""


def best_alignment(scores: Any) -> float:
    best = np.r_[scores[0, 0], np.full(79, -np.inf)]
    for own in scores[1:]:
        best[1:] = np.maximum(best[1:], best[:-1])
        best += own
    return float(best[-1])


def alignment(random: Random) -> Drawn:
    scores = around(random, np.arange(80).repeat(5), 80, 3, 1.5)
    return {"word": {"scores": scores}}, Forms(dynamic_program=partial(best_alignment, scores))


PROJECTIVE = """
flag governs(head, word)
tree governs projective"""


def best_projective(scores: Any) -> float:
    """Eisner's algorithm, with all spans of one width at once. The root is word 0."""
    size = len(scores)
    # Each chart is indexed by a span's first word and its width. The head is at its left or its right end.
    done_left, done_right, open_left, open_right = np.zeros((4, size, size))
    for width in range(1, size):
        first, cut = np.c_[: size - width], np.arange(width)
        joined = (done_left[first, cut] + done_right[first + cut + 1, width - cut - 1]).max(axis=1)
        open_left[: size - width, width] = joined + scores.diagonal(width)
        open_right[: size - width, width] = joined + scores.diagonal(-width)
        done_left[: size - width, width] = (
            open_left[first, cut + 1] + done_left[first + cut + 1, width - cut - 1]
        ).max(axis=1)
        done_right[: size - width, width] = (done_right[first, cut] + open_right[first + cut, width - cut]).max(axis=1)
    return float(done_left[0, -1])


def projective(random: Random) -> Drawn:
    scores = rounded(random.normal(size=(26, 26)))
    scores[:, 0] = -np.inf
    arcs = np.argwhere(np.isfinite(scores) & ~np.eye(26, dtype=bool))
    problem = {"governs": {"args": arcs, "scores": scores[tuple(arcs.T)]}}
    return problem, Forms(dynamic_program=partial(best_projective, scores))


JOBS = [
    Job("Check digits", 300, CHECK_DIGITS, check_digits),
    Job("CTC code", 300, CODE, code),
    Job("Projective tree", 100, PROJECTIVE, projective),
    Job("Turns, by a pattern", 5, TURNS, partial(turns, with_table=True)),
    Job("Turns, by plain rules", 1, TURNS_BY_RULES, partial(turns, with_table=False)),
    Job("Few switches", 5, SWITCHES, switches),
    Job("Alignment", 5, ALIGNMENT, alignment),
]
