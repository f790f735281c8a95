"""What an emitter wants: the order in which its children are handed to CMA-ES, and when it gives up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.archive import REJECTED, Outcome
from ..core.batch import Batch
from ..core.kernel import kernel
from ..core.search import Search
from .cma_es import CMAES

Verdict = tuple[np.ndarray, np.ndarray]  # each emitter's children, best first, and whether it is stuck
Ranking = Callable[[Batch, Outcome], Verdict]

PATIENCE = 10  # generations before an emitter's gains are judged
MEAGRE = 0.03  # the share of its average gain at which it gives up
DEPTH = 3  # thresholds start this many times as far below the best fitness as the lower quartile is


class Generation(NamedTuple):
    """How the children fared, as (emitters, batch_size) arrays."""

    fitness: np.ndarray
    status: np.ndarray  # NEW > IMPROVED > REJECTED
    gain: np.ndarray  # over the cell's elite
    progress: np.ndarray  # along the emitter's direction on the map


def by_improvement(children: Generation) -> Verdict:
    """New cells first, then improved cells, then the rejected; within each group, by gain."""
    return np.lexsort((-children.gain, -children.status)), (children.status == REJECTED).all(axis=1)


def by_direction(children: Generation) -> Verdict:
    """The same groups; within each, by progress along a random direction."""
    return np.lexsort((-children.progress, -children.status)), (children.status == REJECTED).all(axis=1)


def by_fitness(children: Generation) -> Verdict:
    """Fitness alone, whatever the archive made of the child."""
    return np.argsort(-children.fitness, axis=1), is_flat(children.fitness)


EMITTER_TYPES = {
    "improvement": [by_improvement],
    "random_direction": [by_direction],
    "optimising": [by_fitness],
    "mixed": [by_improvement, by_direction],
}


def by_emitter_type(search: Search, cma: CMAES, emitter_type: str) -> Ranking:
    """CMA-ME's ranking. The emitters take the type's rules in turn, and a new direction at each start."""
    rules, shape = EMITTER_TYPES[emitter_type], (cma.emitters, cma.batch_size)
    widths = np.ptp(search.archive.cells.bounds, axis=1)
    directions, progress = np.zeros((cma.emitters, len(widths))), np.zeros(shape)

    def rank(children: Batch, outcome: Outcome) -> Verdict:
        if by_direction in rules:
            fresh = cma.age == 0
            directions[fresh] = search.rng.standard_normal((fresh.sum(), len(widths))) / widths
            np.einsum("eba,ea->eb", children.descriptors.reshape(*shape, -1), directions, out=progress)
        columns = [each.reshape(shape) for each in (children.fitness, outcome.status, outcome.gain, progress)]
        order, stuck = np.empty(shape, np.int64), np.empty(cma.emitters, bool)
        for turn, rule in enumerate(rules):
            own = slice(turn, None, len(rules))
            order[own], stuck[own] = rule(Generation(*(column[own] for column in columns)))
        return order, stuck

    return rank


class Thresholds:
    """CMA-MAE's ranking: by how far a child's fitness is above the threshold of its cell."""

    def __init__(self, search: Search, cma: CMAES, learning_rate: float, threshold_min: float | None) -> None:
        self.search, self.cma, self.rate, self.given = search, cma, learning_rate, threshold_min is not None
        self.start, self.elites_seen = threshold_min or 0.0, 0
        self.thresholds = search.state["thresholds"] = np.full(search.archive.cells.count, self.start)
        self.wins = np.zeros(len(self.thresholds), np.int64)  # how often each threshold has been beaten
        self.gains = np.zeros((cma.emitters, 2))  # each emitter's average gain: recent, and since its start

    def __call__(self, children: Batch, outcome: Outcome) -> Verdict:
        self.start_below_the_elites(children)
        margins = raise_thresholds(self.thresholds, outcome.cells, children.fitness, self.rate)
        np.add.at(self.wins, outcome.cells[margins > 0], 1)
        margins = margins.reshape(self.cma.emitters, -1)
        return np.argsort(-margins, axis=1), is_flat(margins) | has_stalled(self.gains, margins, self.cma.age)

    def start_below_the_elites(self, children: Batch) -> None:
        """Without a `threshold_min`, move the thresholds to where a start well below the elites would put them."""
        archive = self.search.archive
        if self.given or len(archive) <= 1.1 * self.elites_seen:
            return
        fitness = np.concatenate([archive.fitness, children.successes.fitness])
        best = fitness.max()
        start = best - (DEPTH * (best - np.quantile(fitness, 0.25)) or max(abs(best), 1))
        if start < self.start or not self.elites_seen:
            self.thresholds += (start - self.start) * (1 - self.rate) ** self.wins
            self.start = start
        self.elites_seen = len(archive)


@kernel
def raise_thresholds(
    thresholds: np.ndarray, cells: np.ndarray, fitness: np.ndarray, rate: float
) -> np.ndarray:
    """t ← t + α (f − t), for each child that beats its cell's threshold t. Returns the children's margins."""
    margins = fitness - thresholds[cells]  # all against the thresholds as they were; -inf for a failure
    winners = margins > 0
    # Winners that share a cell each count with their mean fitness, so that their order does not matter.
    means = mean_of_own_cell(fitness[winners], cells[winners], len(thresholds))
    for winner, cell in enumerate(cells[winners]):
        thresholds[cell] += rate * (means[winner] - thresholds[cell])
    return margins


@kernel
def mean_of_own_cell(values: np.ndarray, cells: np.ndarray, cell_count: int) -> np.ndarray:
    """For each value, the mean of those in its cell."""
    leaders = np.empty(cell_count, np.int32)  # left unfilled, so that a large map costs no more time
    sums, counts, means = np.zeros(len(cells)), np.zeros(len(cells)), np.empty(len(cells))
    for i, cell in enumerate(cells):
        leaders[cell] = i
    for i, cell in enumerate(cells):
        sums[leaders[cell]] += values[i]
        counts[leaders[cell]] += 1
    for i, cell in enumerate(cells):
        means[i] = sums[leaders[cell]] / counts[leaders[cell]]
    return means


@kernel
def has_stalled(gains: np.ndarray, margins: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Update each emitter's recent and lifelong mean gain, and say where the first is meagre beside the second.

    Without this, an emitter can wander among a few worn-out cells for ever, with margins that are never flat.
    """
    for emitter, age in enumerate(ages):
        gain = np.maximum(margins[emitter], 0).sum()
        gains[emitter, 0] += max(1 / (age + 1), 0.3) * (gain - gains[emitter, 0])
        gains[emitter, 1] += 1 / (age + 1) * (gain - gains[emitter, 1])
    return (ages >= PATIENCE) & (gains[:, 0] <= MEAGRE * gains[:, 1])


@kernel
def is_flat(values: np.ndarray) -> np.ndarray:
    """Which rows hold nothing to rank: their values are the same, to within rounding."""
    return np.array([row.min() >= row.max() - 1e-12 * abs(row.max()) for row in values])
