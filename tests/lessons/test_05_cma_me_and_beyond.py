"""Each conclusion that lesson 5 draws."""

from functools import partial

import numpy as np
import pytest
from lessons.folded_answers import run_answer

import qdteach as qd
from qdteach.extensions.emitters import emit, make_emitters
from qdteach.extensions.rankings import Thresholds, by_emitter_type

NAME = "05_cma_me_and_beyond"


@pytest.fixture
def lesson(run_lesson):
    return run_lesson(NAME)


def test_the_opening_maps(lesson):
    plain, annealed, gradients = (run.archive.coverage for run in lesson.opening.values())
    assert 1.3 * plain < annealed < gradients and gradients > 0.9


def test_the_cases_worked_by_hand(lesson):
    samples = np.array([[1.0, 1.0], [3.0, 3.0], [1.0, -1.0], [-1.0, 1.0]])
    assert (lesson.learn(np.zeros(2), samples, [0, 1, 2, 3])[1] == 5).all()
    order, stuck = lesson.improvement_order(np.array([99, 80, 20]), [0, 1, 2], np.array([99.5, 70, -np.inf]))
    assert order.tolist() == [2, 1, 0] and not stuck
    assert lesson.thresholds == pytest.approx([27.1, 13.55]) == lesson.in_library.tolist()
    assert 100 * 0.9**7 < 50 < 100 * 0.9**6


def test_our_strategy_stretches_along_the_ridge_and_climbs_it(lesson):
    mean, covariance, _ = lesson.clouds["generation 30"]
    assert covariance[0, 1] > 0.7 * np.sqrt(covariance[0, 0] * covariance[1, 1])
    assert np.abs(mean - 2.5).max() < 0.5


def test_our_emitter_agrees_with_the_library(lesson):
    assert lesson.same_order
    assert 0.9 < np.median(lesson.ours) / np.median(lesson.library) < 1


def test_only_the_optimising_emitter_settles_on_the_hilltop(lesson):
    follow = partial(lesson.show.follow_emitter, lesson.hill, start=(-0.5, -0.5), seed=lesson.SEED)
    kinds = {kind: follow(kind) for kind in ("optimising", "improvement", "random_direction")}
    for kind, (run, frames) in kinds.items():
        at_the_top = [np.abs(frame.outline + 0.1).max() < 0.05 for frame in frames]
        assert any(at_the_top) == (kind == "optimising")
        assert kind == "optimising" or run.archive.coverage > 1.3 * kinds["optimising"][0].archive.coverage


def test_the_best_learning_rate_lies_between_the_ends(lesson):
    for metric in ("qd_score", "coverage"):
        scores = lesson.annealing.medians(metric)
        assert scores.idxmin() == "α = 0" and scores["α = 0.03"] > 1.05 * scores["α = 1"]
    assert lesson.annealing.medians("best_fitness")["α = 0"] > 99.999


def test_thresholds_are_highest_near_the_optimum(lesson):
    run = lesson.annealing.median_run("α = 0.001", "qd_score")
    thresholds = run.state["thresholds"][run.archive.occupied]
    near = np.linalg.norm(run.archive.descriptors - 15 * 2.048, axis=1) < 20
    assert thresholds[near].mean() > 1.3 * thresholds[~near].mean()


def test_cma_mae_wins_the_long_run_and_tuned_line_variation_catches_cma_me(lesson):
    scores = lesson.contest.medians("qd_score")
    assert scores.idxmin() == "MAP-Elites"
    assert scores["CMA-MAE"] > 1.05 * scores.drop("CMA-MAE").max()
    assert scores["Iso+LineDD"] == pytest.approx(scores["CMA-ME"], rel=0.05)
    early = lesson.contest.medians(lambda run: run.history.query("evaluations <= 20_000").qd_score.iloc[-1])
    assert early["CMA-MAE"] < 1.03 * early["CMA-ME"]


def test_cma_me_comes_to_restart_often_and_cma_mae_does_not(lesson):
    def restarts(ranking):
        verdicts = []
        with qd.Search(lesson.sphere, 300_000, cells=lesson.bins, seed=lesson.SEED) as search:
            cma = make_emitters(search, 5, 54)
            rank = ranking(search, cma)
            emit(search, cma, lambda *batch: verdicts.append(rank(*batch)) or verdicts[-1])
        return [half.sum() for half in np.array_split(np.array([stuck for _, stuck in verdicts]), 2)]

    early, late = restarts(partial(by_emitter_type, emitter_type="improvement"))
    assert late > 2 * early
    assert late > 5 * sum(restarts(partial(Thresholds, learning_rate=0.045, threshold_min=None)))


def test_our_voronoi_cells_are_the_librarys(lesson):
    assert np.array_equal(lesson.voronoi.locate(lesson.points), lesson.owners)


def test_cells_from_walks_solve_the_maze_and_those_from_robots_fill_up_but_fail(lesson):
    solved, coverage = lesson.mazes.solved, lesson.mazes.medians("coverage")
    assert solved[["one cell", "random robots"]].max() <= 3
    assert solved[["grid on the end point", "smooth walks"]].min() >= 5
    assert coverage["random robots"] > 0.9 > 0.5 > coverage["smooth walks"]
    walks, grid = lesson.mazes.medians("solved_at")[["smooth walks", "grid on the end point"]]
    assert walks >= grid or lesson.mazes.p_value("smooth walks", "grid on the end point", "solved_at") > 0.05


def test_each_gradient_changes_its_own_number_most(lesson):
    steps = lesson.mix(0.01 * np.eye(3), lesson.gradients)
    changes = np.column_stack(lesson.arm.evaluate(lesson.pose + steps))
    assert changes.argmax(axis=0).tolist() == [0, 1, 2]


def test_the_descriptors_gradients_fill_the_map(lesson):
    coverage, best = lesson.slopes.medians("coverage"), lesson.slopes.medians("best_fitness")
    assert coverage["ours, only ∇β"] > 5 * coverage[["Iso+LineDD", "ours, only ∇f"]].max()
    assert coverage["ours, only ∇β"] > 0.75 * coverage["ours, all three"]
    assert best["ours, only ∇f"] > 99.9 > best["Iso+LineDD"]
    scores = lesson.slopes.values("qd_score")
    np.testing.assert_allclose(scores["ours, all three"], scores["OMG-MEGA"])


def test_emitters_lose_on_coarse_cells_where_illuminate_leads(lesson):
    scores = lesson.coarse.medians("qd_score")
    assert scores["illuminate"] > scores["Iso+LineDD"] > 1.15 * scores[["CMA-ME", "CMA-MAE"]].max()


def test_the_answers_to_the_exercises(lesson):
    thresholds = np.zeros(1)
    for fitness in (80.0, 60.0, 45.0):
        lesson.threshold_order(np.array([fitness]), np.array([0]), None, thresholds, 0.5)
    assert thresholds == 50
    scores = run_answer(lesson, NAME, "tiny_emitter").scores
    assert scores["thresholds"] > scores["improvement"]
    assert 0.6 < run_answer(lesson, NAME, "def wire").bent.archive.coverage < 0.83
