"""What every algorithm promises, tried on awkward problems."""

from functools import lru_cache

import autograd.numpy as anp
import numpy as np
import pytest
from toys import EVERY_METHOD, Bowl, assert_same_run

import qdteach as qd

REINFORCEMENT = {"policy_gradient": "maze", "pga_map_elites": "crawler"}
UNSCALED = Bowl()


@pytest.fixture(params=EVERY_METHOD)
def algorithm(request):
    return EVERY_METHOD[request.param]


def cells_for(algorithm):
    return 100 if algorithm.func is qd.cvt_map_elites else (10, 10)


@pytest.mark.parametrize("budget", [1, 2, 37, 1003])
def test_spends_exactly_the_budget_within_bounds(algorithm, budget):
    problem = Bowl()
    run = algorithm(problem, budget=budget, seed=0, cells=cells_for(algorithm))
    seen = np.concatenate(problem.seen)
    assert run.evaluations == len(seen) == budget
    assert seen.min() >= 2 and seen.max() <= 4
    offered = qd.Archive.for_problem(problem, cells_for(algorithm))
    offered.add(seen, *problem.evaluate(seen.copy()))
    assert sorted(run.archive.fitness) == sorted(offered.fitness)
    assert run.best_fitness == offered.fitness.max()
    np.testing.assert_array_equal(problem.evaluate(run.archive.genomes)[0], run.archive.fitness)
    assert all(
        run.history[column].is_monotonic_increasing for column in ("best_fitness", "coverage", "qd_score")
    )


def test_a_seed_fixes_the_run_and_saving_keeps_it(algorithm, tmp_path):
    first, again, other = (algorithm(Bowl(), budget=900, seed=seed, lineage=True) for seed in (0, 0, 1))
    assert_same_run(first, again)
    assert not np.array_equal(first.archive.genomes, other.archive.genomes)
    first.save(tmp_path / "run")
    assert_same_run(first, qd.load(tmp_path / "run"))
    assert first.ancestry().fitness[-1] == first.best_fitness


@lru_cache(2)
def quality(algorithm, problem):
    runs = [algorithm(problem, budget=2000, seed=seed, cells=cells_for(algorithm)) for seed in range(3)]
    return np.mean([(run.archive.coverage, run.best_fitness / problem.fitness_scale) for run in runs], axis=0)


@pytest.mark.parametrize(
    "scales",
    [
        {"genes": np.array([1e-6, 1e6, 1, 1e3, 1e-3])},
        {"fitness": 1e-14},
        {"fitness": 1e14},
        {"descriptors": np.array([1e-9, 1e9])},
    ],
    ids=["genes", "tiny fitness", "huge fitness", "descriptors"],
)
def test_defaults_are_free_of_scale(algorithm, scales):
    coverage, best = quality(algorithm, UNSCALED)
    scaled_coverage, scaled_best = quality(algorithm, Bowl(**scales))
    assert scaled_coverage > 0.8 * coverage
    assert scaled_best > 3 * best - 0.05


@pytest.mark.parametrize(
    "options", [{"size": 1}, {"size": 1200}, {"flat": True}, {"failing": 0.5}, {"failing": 0.97}]
)
def test_awkward_problems(algorithm, options):
    problem = Bowl(**options)
    run = algorithm(problem, budget=700, seed=0)
    assert run.evaluations == 700 and len(run.archive)
    assert np.isfinite(np.concatenate(problem.seen)).all() and np.isfinite(run.archive.fitness).all()
    assert run.failed == np.isnan(problem.evaluate(np.concatenate(problem.seen))[0]).sum()


def test_all_failures_are_explained(algorithm):
    with pytest.raises(ValueError, match="NaN or not finite"), pytest.warns(match="Still trying"):
        algorithm(Bowl(failing=1.1), budget=300, seed=0)


def test_starts_from_genomes_or_an_earlier_run(algorithm):
    first = algorithm(Bowl(), budget=300, seed=0, start=np.full((1, 5), 3.4))
    assert first.best_fitness == pytest.approx(0)
    later = algorithm(Bowl(), budget=300, seed=1, start=first)
    assert later.evaluations == 300
    assert (
        later.archive.fitness[later.archive.rows_of(first.archive.occupied)] >= first.archive.fitness
    ).all()


def test_a_plain_function_works_or_hears_what_it_lacks(algorithm):
    def hill(x):
        return -anp.sum(x**2), x[0]

    problem = qd.Problem.from_function(hill, genome_size=3, descriptor_bounds=(-2, 2))
    if algorithm.func is qd.aurora:
        with pytest.raises(ValueError, match="lacks raw observations"):
            algorithm(problem, budget=300, seed=0)
    else:
        assert algorithm(problem, budget=300, seed=0).best_fitness > -0.3


def test_other_genomes_work_or_hear_what_they_lack(algorithm):
    problem = qd.Problem.from_function(
        lambda board: (board.trace(), board.sum(), board.sum(axis=0)),
        descriptor_bounds=(0, 9),
        observations=True,
        sample=lambda rng, n: rng.random((n, 3, 3)) < 0.5,
        mutate=lambda rng, boards: boards ^ (rng.random(boards.shape) < 0.1),
    )
    needs_vectors = qd.evolution_strategy, qd.cma_me, qd.cma_mae, qd.omg_mega, qd.cma_mega
    if algorithm.func in needs_vectors or "variation" in algorithm.keywords:
        with pytest.raises(ValueError, match="lacks"):
            algorithm(problem, budget=400, seed=0)
    else:
        run = algorithm(problem, budget=400, seed=0)
        assert (run.best_fitness, run.archive.genomes.dtype) == (3, bool)


@pytest.mark.parametrize("budget", [1, 2, 333])
@pytest.mark.parametrize(("name", "world"), REINFORCEMENT.items())
def test_reinforcement_learners_keep_the_contract(name, world, budget, tmp_path):
    algorithm, problem = getattr(qd, name), getattr(qd.worlds, world)()
    run = algorithm(problem, budget=budget, seed=0)
    assert run.evaluations == budget
    np.testing.assert_allclose(problem.evaluate(run.archive.genomes)[0], run.archive.fitness, atol=1e-3)
    run.save(tmp_path / "run")
    assert_same_run(algorithm(problem, budget=budget, seed=0), qd.load(tmp_path / "run"))
    with pytest.raises(ValueError, match="lacks episodes"):
        algorithm(Bowl(), budget=budget, seed=0)
