import numpy as np
import pytest
from lessons.folded_answers import run_answer

NAME = "07_stepping_stones"


@pytest.fixture
def lesson(run_lesson):
    return run_lesson(NAME)


def test_the_learners_tree_is_a_tree_and_its_best_line_would_have_been_lost(lesson):
    assert lesson.ancestry(lesson.toy_parents, 4) == [1, 3, 4]
    assert (lesson.parents < np.arange(len(lesson.fitness))).all() and lesson.parents[lesson.line[0]] == -1
    assert any(lesson.is_thrown_away(lesson.fitness, genome) for genome in lesson.line)


def test_objective_search_would_have_thrown_away_most_ancestors(lesson):
    assert lesson.dropped.mean() > 0.5 and lesson.thrown_away(lesson.run).any()


def test_no_intervention_makes_the_maze_unsolvable(lesson):
    solved = np.isfinite(lesson.times).sum()
    assert solved.min() >= 10 and solved["ancestors' cells banned"] >= 14


def test_rejecting_worse_children_slows_the_search_and_so_does_its_control(lesson):
    medians = lesson.times.median()
    assert medians.filter(like="children rejected").min() > 1.5 * medians["MAP-Elites"]


def test_the_ancestor_is_less_fit_and_more_useful(lesson):
    solved, fitness = lesson.restarts.solved, lesson.first_fitness
    assert fitness["ancestor"] < fitness["fittest"] - 30
    assert solved["ancestor"] >= solved.drop("ancestor").max() + 5


def test_first_picks_are_copied_but_not_what_many_mutations_build(lesson):
    medians = lesson.likeness.median()
    assert (
        medians["first pick"] > 0.98 and 0.7 < medians["last pick"] < 0.93 and medians["no selection"] < 0.96
    )
    assert (lesson.likeness["last pick"] < lesson.likeness["first pick"]).sum() >= 9


def test_transfer_solves_more_problems_and_harder_ones(lesson):
    assert (lesson.levels["POET"] > lesson.levels["no transfer"]).sum() >= 9
    poet, without = (np.median([len(run.solved) for run in runs]) for runs in lesson.worlds.values())
    assert poet > 1.3 * without


def test_direct_search_mostly_fails_where_poet_succeeds_and_a_line_gets_much_of_the_way(lesson):
    solved = (lesson.shares == 1).sum()
    assert solved["objective search"] <= 1 and solved["CMA-ES"] <= 1 and solved["straight line"] < 10
    assert lesson.shares["straight line"].median() > 0.4
    assert all(pair.problem.evaluate(pair.genomes[:1])[0] == 1000 for pair in lesson.hardest)


def test_the_film_shows_nearly_equal_poles_and_the_rival_failing(lesson):
    assert lesson.pair.problem.length > 0.8
    assert lesson.rival.best_fitness * 0.02 < 6  # the film's seconds


def test_the_answers_hold(lesson):
    assert run_answer(lesson, NAME, "mine =").copy.fitness[0] > 0.9
    assert min(run_answer(lesson, NAME, "lasted =").lasted) < 5000
    mazes = run_answer(lesson, NAME, "MazeFamily").mazes
    poet, without = ([run.hardest()[0].challenge for run in runs] for runs in mazes.values())
    assert min(poet) < max(without) and min(without) < max(poet)
