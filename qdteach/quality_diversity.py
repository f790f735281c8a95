"""Lesson 3: quality diversity without cells. Genomes compete only with those that behave like them."""

import numpy as np

from .core.algorithm import algorithm
from .core.batch import Batch
from .core.kernel import kernel
from .core.neighbours import MOST_NEIGHBOURS, mean_distance, nearest_neighbours
from .core.options import SIGMA, whole
from .core.search import Search
from .deception.evolution import EVOLUTION, GENERATION, evolve
from .novelty import NOVELTY, NoveltyArchive

# Without an archive, the population is the search's only memory.
LARGE_POPULATION = whole().unless_given(lambda settings: 4 * settings.batch_size)


@algorithm(blas=False, **NOVELTY, **EVOLUTION)
def novelty_with_local_competition(
    search: Search, k: int, archive_policy: str, threshold: float, population_size: int, batch_size: int
) -> None:
    """NSLC (Lehman and Stanley 2011): select for being novel, and for beating one's k nearest neighbours."""
    archive = NoveltyArchive(search, k, archive_policy, threshold)

    def score(candidates: Batch) -> np.ndarray:
        distances, rivals = archive.neighbours(candidates)  # (candidates, k): distance and fitness
        novelty = mean_distance(distances)
        wins = (rivals < candidates.fitness[:, None]).sum(axis=1)
        archive.admit(candidates, novelty)
        return -pareto_fronts(novelty, wins)  # front 0 is the best

    evolve(search, score, population_size, batch_size)


@algorithm(
    k=whole(3, maximum=MOST_NEIGHBOURS), batch_size=GENERATION, population_size=LARGE_POPULATION, sigma=SIGMA
)
def dominated_novelty_search(search: Search, k: int, population_size: int, batch_size: int) -> None:
    """DNS (Bahlous-Boldi et al. 2025): select for being far from the k nearest fitter genomes."""
    widths = np.ptp(search.problem.descriptor_bounds, axis=1)

    def score(candidates: Batch) -> np.ndarray:
        return dominated_novelty(candidates.descriptors / widths, candidates.fitness, k)

    evolve(search, score, population_size, batch_size)


def dominated_novelty(descriptors: np.ndarray, fitness: np.ndarray, k: int) -> np.ndarray:
    """Each row's mean distance to its k nearest fitter rows; infinite for the fittest.

    Of equals, the later row counts as fitter. If each counted against the other, as in pyribs and QDax,
    two copies of the best genome would both score 0, and both be lost.
    """
    ranks = np.empty(len(fitness))
    ranks[np.argsort(fitness, kind="stable")] = np.arange(len(fitness))
    distances, _ = nearest_neighbours(descriptors, k, fitness=ranks)  # (rows, k)
    return mean_distance(distances)


def pareto_fronts(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's front: 0 if no row dominates it, 1 if only rows of front 0 do, and so on.

    A row dominates another if it is at least as high on both scores, and higher on one.
    """
    first, second = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    return _deal_into_fronts(first, second, np.lexsort((-second, -first)))


@kernel
def _deal_into_fronts(first: np.ndarray, second: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Rows come highest `first` first, so a front dominates a row if its highest `second` matches the row's."""
    fronts, lows = np.empty(len(order), np.int64), np.empty(len(order))  # minus each front's highest second
    count, previous = 0, -1
    for row in order:
        if previous >= 0 and first[row] == first[previous] and second[row] == second[previous]:
            fronts[row] = fronts[previous]
        else:
            front = int(np.searchsorted(lows[:count], -second[row], side="right"))
            fronts[row], lows[front], count = front, -second[row], max(count, front + 1)
        previous = row
    return fronts
