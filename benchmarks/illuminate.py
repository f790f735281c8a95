"""How many evaluations `illuminate` needs to reach the final QD-score of pyribs's best set-up.

python benchmarks/illuminate.py            fourteen problems at three budgets: about six minutes
python benchmarks/illuminate.py bayesian   beside the Bayesian emitter: 15 minutes, and `pip install pymoo`
python benchmarks/illuminate.py overhead   microseconds an evaluation
"""

import sys
from functools import partial

import numpy as np
from pyribs_setups import SETUPS, bayesian_scheduler, qd_scores, scheduler_for
from scipy.stats import gmean
from timing import print_table, side_by_side
from varied_problems import TUNED, UNSEEN, hills, rosenbrock

import qdteach as qd

BUDGETS, SEEDS = (2_000, 20_000, 100_000), range(5)
PATIENCE = 1.5  # a run that is behind at the budget may go on to so many times it


def race(problem, budget, target, seed):
    """The evaluations that `illuminate` needs to reach the target, and its QD-score at the budget."""

    def is_over(run):
        return run.evaluations >= budget and run.archive.qd_score >= target

    history = qd.illuminate(problem, budget=int(PATIENCE * budget), seed=seed, callback=is_over).history
    reached = history.evaluations[history.qd_score >= target]
    return reached.min() if len(reached) else np.inf, np.interp(budget, history.evaluations, history.qd_score)


def margins(problem, budget, target):
    """Budget ÷ evaluations needed, and our QD-score ÷ the target: medians over the seeds."""
    needed, score = np.median([race(problem, budget, target, seed) for seed in SEEDS], axis=0)
    return budget / needed, score / target


def pyribs_scores(problem, seeds=range(5)):
    """Each set-up's QD-scores: (set-ups, seeds, budgets)."""
    return [[qd_scores(scheduler_for(s, problem, seed), problem, BUDGETS) for seed in seeds] for s in SETUPS]


def rows(problems):
    table = []
    for name, make in problems.items():
        problem = make()
        medians = np.median(pyribs_scores(problem), axis=1)
        table.append([margins(problem, *case) for case in zip(BUDGETS, medians.max(axis=0), strict=True)])
        rivals = [SETUPS[best] for best in medians.argmax(axis=0)]
        yield name, problem.genome_size, *map(shown, table[-1], rivals)
    means = gmean(np.maximum(table, [1 / PATIENCE, 0]), axis=0)
    yield "geometric mean", "", *(shown(mean, "the best") for mean in means)


def shown(margin, rival):
    fewer = f"{margin[0]:.2f}×" if margin[0] else f"under {1 / PATIENCE:.2f}×"
    return f"{fewer} ({margin[1]:.3f} of {rival})"


def bayesian_rows(budget=120, seeds=range(3)):
    """Few genes, 10 × 10 cells and few evaluations: where a Gaussian process is at its best.

    The emitter is slow because its pattern searches ask the process about one genome at a time, some 600 times
    for each that it proposes.
    """
    for name, problem in {"hills": hills(), "Rosenbrock": rosenbrock(4)}.items():
        problem.cells = (10, 10)
        runs = [qd_scores(bayesian_scheduler(problem, seed), problem, [budget]) for seed in seeds]
        yield name, problem.genome_size, budget, shown(margins(problem, budget, np.median(runs)), "its score")


def overhead_rows():
    for genes in (6, 30, 100):
        works = [partial(qd.illuminate, qd.worlds.sphere(genes), budget=size, seed=0) for size in BUDGETS]
        works[0]()
        yield genes, *(f"{1e6 * time:.0f}" for time in np.divide(side_by_side(*works, repeats=1), BUDGETS))


if __name__ == "__main__":
    budgets = [f"{budget:,} evaluations" for budget in BUDGETS]
    if sys.argv[1:] == ["bayesian"]:
        print_table(["Problem", "Genes", "Budget", "Budget ÷ evaluations needed"], bayesian_rows())
    elif sys.argv[1:] == ["overhead"]:
        print_table(["µs an evaluation, by genes", *budgets], overhead_rows())
    else:
        for title, problems in {"Tuned on": TUNED, "Unseen": UNSEEN}.items():
            print_table([title, "Genes", *budgets], rows(problems))
