"""pyribs as its tutorials set it up, on any of our problems, with the problem's own step and grid."""

import numpy as np
from ribs import archives, emitters, schedulers

SETUPS = ("CMA-ME", "CMA-MAE", "Iso+LineDD", "Iso+LineDD, small steps")


def grid(problem, seed, **options):
    shape = {"solution_dim": problem.genome_size, "dims": problem.cells, "ranges": problem.descriptor_bounds}
    return archives.GridArchive(**shape, seed=seed, **options)


def scheduler_for(setup, problem, seed):
    archive, step = grid(problem, seed), float(problem.steps.mean())
    if setup.startswith("Iso"):
        options = {"iso_sigma": step / 5 if "small" in setup else step, "line_sigma": 0.2, "batch_size": 100}
        if problem.genome_bounds is not None:
            options["bounds"] = problem.genome_bounds
        first = problem.sample(np.random.default_rng(seed), 100)
        return schedulers.Scheduler(
            archive, [emitters.IsoLineEmitter(archive, initial_solutions=first, seed=seed, **options)]
        )
    if setup == "CMA-ME":  # the lunar lander tutorial
        count, result, options = 5, None, {"ranker": "2imp", "batch_size": 30}
    else:  # the CMA-MAE tutorial
        count, result = 15, archive
        options = {"ranker": "imp", "selection_rule": "mu", "restart_rule": "basic", "batch_size": 36}
        archive = grid(problem, seed, learning_rate=0.01, threshold_min=problem.fitness_floor)
    sources = [
        emitters.EvolutionStrategyEmitter(
            archive, x0=problem.centre, sigma0=step, seed=100 * seed + n, **options
        )
        for n in range(count)
    ]
    return schedulers.Scheduler(archive, sources, result)


def bayesian_scheduler(problem, seed):
    """BOP-Elites with the batch and the restarts of pyribs's example, on one grid."""
    archive, (low, high) = grid(problem, seed), problem.genome_bounds.T
    options = {"lower_bounds": low, "upper_bounds": high, "num_initial_samples": 24, "batch_size": 8}
    emitter = emitters.BayesianOptimizationEmitter(archive, seed=seed, **options)
    return schedulers.BayesianOptimizationScheduler(archive, [emitter])


def qd_scores(scheduler, problem, budgets):
    """The QD-score once each budget is reached. pyribs may finish the batch that passes it."""
    spent, scores = 0, []
    for budget in budgets:
        while spent < budget:
            genomes = problem.clip(scheduler.ask())
            scheduler.tell(*problem.evaluate(genomes))
            spent += len(genomes)
        fitness = scheduler.result_archive.data("objective")
        scores.append(float(np.maximum(fitness - problem.fitness_floor, 0).sum()))
    return scores
