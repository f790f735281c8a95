"""Differentiable quality diversity (Fontaine and Nikolaidis 2021): steps made of gradients."""

import numpy as np

from ..core.algorithm import algorithm
from ..core.autodiff import check_slopes
from ..core.batch import Batch
from ..core.options import BATCH_SIZE, above_zero, real, whole
from ..core.problem import Problem
from ..core.search import Search
from .cma_es import CMAES
from .emitters import Origins
from .rankings import Thresholds, by_emitter_type


@algorithm("real_vectors", "gradients", blas=False, batch_size=BATCH_SIZE, sigma=above_zero())
def omg_mega(search: Search, batch_size: int, sigma: float | None) -> None:
    """Step from random elites up the fitness gradient, and either way along each descriptor's gradient.

    `sigma` is the typical length of each part of a step. A parent's gradients cost one evaluation.
    """
    rng, archive = search.rng, search.archive
    first = with_slopes(search.first_batch(batch_size, want="gradients"))
    sigma = sigma or step_across_map(search.problem, first)
    while search.running:
        elites = archive.sample(rng, batch_size)
        parents = search.evaluate_all(elites.genomes, elites, want="gradients")
        archive.add(parents)
        gradients = directions(search, parents)  # (batch, 1 + axes, genes)
        coefficients = rng.normal(0, sigma, gradients.shape[:2])
        coefficients[:, 0] = np.abs(coefficients[:, 0])  # never downhill in fitness
        archive.add(search.evaluate(parents.genomes + mixed(coefficients, gradients), elites))


@algorithm(
    "real_vectors",
    "gradients",
    emitters=whole().unless_given(lambda settings: min(1 + settings.search.first_budget // 10_000, 15)),
    batch_size=whole(35, minimum=2),
    sigma=above_zero(),
    learning_rate=real(low=0, high=1),
    threshold_min=real().only_if(lambda settings: settings.learning_rate is not None, "with a learning_rate"),
)
def cma_mega(
    search: Search,
    emitters: int,
    batch_size: int,
    sigma: float | None,
    learning_rate: float | None,
    threshold_min: float | None,
) -> None:
    """Each emitter walks one genome over the map, while CMA-ES learns how to mix the gradients there.

    `sigma` is the coefficients' first step, and `batch_size` counts an emitter's branches.
    A `learning_rate` ranks the branches by CMA-MAE's thresholds, which makes this CMA-MAEGA.
    """
    rng, archive, problem = search.rng, search.archive, search.problem
    first = with_slopes(search.first_batch(batch_size, want="gradients"))
    steps = np.full(1 + len(problem.descriptor_bounds), sigma or step_across_map(problem, first))
    cma = CMAES(emitters, batch_size, steps)  # over coefficients, not genes
    if learning_rate is None:
        rank = by_emitter_type(search, cma, "improvement")
    else:
        rank = Thresholds(search, cma, learning_rate, threshold_min)
    origins = Origins(search, cma)
    genomes = origins.elites.genomes  # one for each emitter
    while search.running:
        points = search.evaluate_all(genomes, origins.elites, want="gradients")
        archive.add(points)
        gradients = directions(search, points)  # (emitters, 1 + axes, genes)
        tried = cma.ask(rng) @ gradients  # (emitters, batch, genes)
        tried += points.genomes[:, None]
        branches = search.evaluate_all(tried.reshape(-1, problem.genome_size), origins.parents)
        outcome = archive.add(branches)
        order, stuck = rank(branches, outcome)
        cma.tell(order)
        genomes = points.genomes + mixed(cma.mean, gradients)  # the weighted mean of the best branches
        stuck |= cma.degenerate() | points.failed
        if stuck.any():
            genomes[stuck], _ = origins.renew(stuck, outcome)
            cma.restart(stuck, 0.0)


def mixed(coefficients: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    """c₀ ∇f + c₁ ∇β₁ + ..., for each of (n, 1 + axes) coefficients and (n, 1 + axes, genes) gradients."""
    return (coefficients[:, None] @ gradients)[:, 0]


def directions(search: Search, batch: Batch) -> np.ndarray:
    """The gradients at unit length, (n, 1 + axes, genes): only their directions can be compared.

    A gene with a wider range takes a larger share. Where there is no slope, a random direction stands in.
    """
    shares = gene_shares(search.problem)
    slopes = batch.extras["gradients"] * shares
    lengths = np.sqrt(np.einsum("nag,nag->na", slopes, slopes))
    level = ~((lengths > 0) & (lengths < np.inf))
    if level.any():
        slopes[level] = search.rng.standard_normal((level.sum(), len(shares)))
        lengths[level] = len(shares) ** 0.5
    slopes *= shares
    slopes /= lengths[..., None]
    return slopes


def with_slopes(batch: Batch) -> Batch:
    """`batch`, unless its results vary while their gradients are all zero."""
    check_slopes(np.column_stack([batch.fitness, batch.descriptors]), batch.extras["gradients"], levels=2)
    return batch


def step_across_map(problem: Problem, batch: Batch) -> float:
    """The step that crosses a seventh of the map along the gradients of `batch`."""
    slopes = np.linalg.norm(batch.extras["gradients"][:, 1:] * gene_shares(problem), axis=2)  # (n, axes)
    maps_per_unit = np.median((slopes / np.ptp(problem.descriptor_bounds, axis=1)).max(axis=1))
    longest = 3 * np.linalg.norm(problem.steps)  # three mutations, where the descriptors are nearly level
    return float(1 / max(7 * maps_per_unit, 1 / longest))


def gene_shares(problem: Problem) -> np.ndarray:
    return problem.steps / problem.steps.max()
