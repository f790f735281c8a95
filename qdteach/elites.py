"""Lesson 4: MAP-Elites (Mouret and Clune 2015)."""

from .core.algorithm import algorithm
from .core.options import BATCH_SIZE, SIGMA, Settings, one_of, real
from .core.search import Search
from .core.variation import along_line


def _check_variation(settings: Settings) -> None:
    if settings.variation == "line":
        settings.search.problem.require("real_vectors", "line variation")


VARIATION = one_of("gaussian", "crossover", "line").then(_check_variation)
LINE_SIGMA = real(0.2, low=0).only_if(lambda settings: settings.variation == "line", "with variation='line'")


@algorithm(blas=False, batch_size=BATCH_SIZE, variation=VARIATION, sigma=SIGMA, line_sigma=LINE_SIGMA)
def map_elites(search: Search, batch_size: int, variation: str, line_sigma: float) -> None:
    """Keep the fittest genome of each cell, and breed from all of them alike.

    `variation` is "gaussian" (the problem's mutation alone), "crossover" (of two elites, then mutation)
    or "line" (Iso+LineDD: a step along the line through two elites, then mutation).
    """
    problem, rng, archive = search.problem, search.rng, search.archive
    search.first_batch(batch_size)  # place random genomes in the empty map
    while search.running:
        parents = archive.sample(rng, batch_size)  # pick random elites
        genomes = parents.genomes
        if variation == "crossover":
            genomes = problem.crossover(rng, genomes, archive.sample(rng, batch_size).genomes)
        elif variation == "line":
            genomes = along_line(rng, genomes, archive.sample(rng, batch_size).genomes, line_sigma)
        children = search.evaluate(problem.mutate(rng, genomes), parents)
        archive.add(children)  # each takes its cell if that is empty or holds a worse elite
