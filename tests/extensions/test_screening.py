"""`illuminate` and its parts. tests/test_contract.py has what it shares with every algorithm."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from toys import bowl, bowl_problem

import qdteach as qd
from qdteach.extensions import scouts
from qdteach.extensions.hopes import Hopes, Parents
from qdteach.extensions.steps import Bandit
from qdteach.extensions.surrogate import RIDGE, Surrogate
from qdteach.extensions.worth import Worth

STEPS = np.array([1e-3, 1, 50, 2])


@pytest.fixture
def known():
    genomes = 7 + STEPS * np.random.default_rng(0).normal(size=(120, 4))
    x = (genomes - 7) / STEPS
    return genomes, np.column_stack([np.sin(x[:, 0]) + x[:, 1] ** 2, 1e6 * x[:, 2]])


def score(method, problem, budget, seeds=range(3)):
    return np.median([method(problem, budget=budget, seed=seed).archive.qd_score for seed in seeds])


def test_the_model_agrees_with_scikit_learn(known):
    genomes, results = known
    x = (genomes - genomes.mean(axis=0)) / STEPS
    units = STEPS * np.sqrt((x**2).sum(axis=1).mean())
    oracle = KernelRidge(alpha=RIDGE, kernel=lambda a, b: 1 / (1 + ((a - b) ** 2).sum()))
    oracle.fit(genomes / units, results - results.mean(axis=0))
    parents = genomes[:5]
    children = parents[:, None] + STEPS * np.random.default_rng(1).normal(0, 0.5, (5, 3, 4))
    after = oracle.predict(children.reshape(-1, 4) / units).reshape(5, 3, 2)
    expected = after - oracle.predict(parents / units)[:, None]
    errors = Surrogate(genomes, results, STEPS).changes(parents, children) - expected
    assert (np.abs(errors) < 0.005 * results.std(axis=0)).all()


def test_uphill_is_the_models_gradient(known):
    model, genomes = Surrogate(*known, STEPS), known[0][:6]
    nudges = 0.05 * np.diag(STEPS)
    rises = model.changes(genomes, genomes[:, None] + nudges) - model.changes(
        genomes, genomes[:, None] - nudges
    )
    directions = (rises / np.linalg.norm(rises, axis=1, keepdims=True)).transpose(0, 2, 1)
    np.testing.assert_allclose(model.uphill(genomes), directions, atol=0.02)


def test_the_bandit_follows_the_gains_and_keeps_trying_the_rest():
    rng, bandit = np.random.default_rng(0), Bandit(4)
    for paying in (2, 0):
        for _ in range(200):  # it remembers about 50 batches
            arms = bandit.pull(rng, 50)
            bandit.reward(arms, 1e-9 * (arms == paying))
        shares = np.bincount(bandit.pull(rng, 4000)) / 4000
        assert shares[paying] > 0.8 and shares.min() > 0.01


def line_of_elites(fitness, **options):
    archive = qd.Archive(qd.Grid((len(fitness) + 2,), (0, len(fitness) + 2)), **options)
    places = np.arange(len(fitness))
    archive.add(qd.Batch(places[:, None] * 1.0, np.array(fitness, float), places[:, None] + 0.5, places))
    return archive


@pytest.mark.parametrize("floor", [None, 0, 1000])
def test_worth_keeps_the_order_of_fitness_and_values_any_new_cell(floor):
    worth = Worth(line_of_elites([3, 4, 5], fitness_floor=floor))
    values = worth(np.array([-np.inf, -1e12, 3, 4, 5, 6]))
    assert (values[0], values[4]) == (0, 1) and (np.diff(values) > 0).all()
    assert worth.held.tolist() == [*values[2:5], 0, 0]


def test_hopes_go_to_different_empty_cells():
    archive, rng = line_of_elites([1, 1, 1]), np.random.default_rng(0)
    guesses = np.tile([[1, 0.5], [1, 3.5], [0.9, 4.5]], (2, 1, 1))  # a full cell, then two empty ones
    assert Hopes(archive, 1).choose(rng, guesses, np.zeros(2, int), Worth(archive).held, 2).tolist() == [1, 5]


def test_hopes_turn_from_an_arm_whose_promises_fail():
    archive, rng = line_of_elites([1, 1, 1]), np.random.default_rng(0)
    hopes, held, arms = Hopes(archive, 2), Worth(archive).held, np.arange(2)
    guesses = np.array([[[1, 3.5]], [[0.6, 4.5]]])  # arm 0 promises more
    assert Hopes(archive, 2).choose(rng, guesses, arms, held, 1) == 0
    hopes.choose(rng, guesses, arms, held, 2)
    hopes.learn(arms, np.zeros((2, 2)), np.array([0, 4]), np.array([0, 0.6]))
    same_cell = np.array([[[1, 4.5]], [[0.6, 4.5]]])
    assert hopes.choose(rng, same_cell, arms, held, 1) == 1


def test_parents_are_random_new_promising_or_at_a_seldom_visited_edge():
    archive = line_of_elites(np.ones(10))
    parents, rng = Parents(archive), np.random.default_rng(0)
    parents.landed(np.array([2]), np.array([0.5]))
    turns = parents.draw(rng, 1600).ids.reshape(-1, 8)
    assert len(set(turns[:, 0])) == 10
    assert (turns[:, 1:6] == [9, 9, 9, 2, 2]).mean(axis=0).min() > 0.9
    assert np.mean(turns[:, 6:] >= 8) > 0.9  # the empty cells are 10 and 11
    parents.bred(archive[9])
    later = parents.draw(rng, 1600).ids.reshape(-1, 8)
    assert np.mean(later[:, 6:] == 9) < np.mean(turns[:, 6:] == 9) - 0.2


def test_scouts_cross_a_valley_where_no_child_can_win(monkeypatch):
    """Every step from the start loses fitness, and the other cells lie many steps away."""
    moat = qd.Problem.from_function(
        lambda x: (-np.abs(x).sum(axis=1), np.abs(x).min(axis=1)),
        genome_size=6,
        batched=True,
        descriptor_bounds=(0, 10),
        cells=(5,),
    )

    def cells():
        return np.median([len(qd.illuminate(moat, budget=4000, seed=seed).archive) for seed in range(3)])

    with_scouts = cells()
    monkeypatch.setattr(scouts, "MOST", 0)
    assert with_scouts > cells()


def test_scouts_cost_little_while_screened_children_win(monkeypatch):
    with_scouts = score(qd.illuminate, qd.worlds.sphere(30), 2000)
    monkeypatch.setattr(scouts, "MOST", 0)
    assert with_scouts > 0.99 * score(qd.illuminate, qd.worlds.sphere(30), 2000)


def test_a_noisy_problem_gets_no_scouts():
    run = qd.illuminate(bowl_problem(noisy=True), budget=2000, seed=0, batch_size=12)
    assert run.state["scouts"].ids.max() < 12


def test_scouts_keep_their_ancestors(monkeypatch):
    monkeypatch.setattr("qdteach.core.lineage.BYTES_BEFORE_PRUNING", 0)
    monkeypatch.setattr("qdteach.core.ledger.RECENT", 50)
    run = qd.illuminate(bowl_problem(), budget=2000, seed=0, lineage=True)
    assert run.state["scouts"].ids.max() > 1900
    for individual in [*run.archive.ids, *run.state["scouts"].ids]:
        assert run.lineage.ancestry(individual).ids[-1] == individual


@pytest.mark.parametrize("world", [qd.worlds.sphere(30), qd.worlds.plateau(30)], ids=["sphere", "plateau"])
def test_half_the_budget_beats_the_other_methods(world):
    assert score(qd.illuminate, world, 1000) > max(
        score(rival, world, 2000) for rival in (qd.map_elites, qd.cma_me)
    )


@pytest.mark.parametrize("punishment", [np.nan, -1e30])
def test_failures_and_huge_penalties_do_not_blind_it(punishment):
    def fenced(genomes):
        fitness, descriptors = bowl(genomes)
        return np.where(genomes[:, 2] > genomes[:, 3], punishment, fitness), descriptors

    problem = bowl_problem(fenced, genome_size=8, cells=(20, 20), fitness_floor=0)
    assert score(qd.illuminate, problem, 1500) > score(qd.map_elites, problem, 1500)


def test_unbounded_genes_do_not_explode():
    run = qd.illuminate(qd.worlds.maze("hard"), budget=6000, seed=0)
    assert np.abs(run.archive.genomes).max() < 50


def test_it_reaches_a_peak_far_from_where_it_starts():
    shape = {"genome_size": 3, "descriptor_bounds": (-1, 1), "cells": (5,)}
    far = qd.Problem.from_function(lambda x: (-np.abs(x[1:] - 300).sum(), np.sin(x[0])), **shape)
    assert qd.illuminate(far, budget=3000, seed=0).best_fitness > -3


@pytest.mark.parametrize("noisy", [False, True])
def test_text_genomes_get_one_mutation_an_evaluation(noisy):
    calls = []

    def mutate(rng, words):
        calls.extend(words)
        return [word[rng.integers(2) :] + rng.choice(list("abc")) for word in words]

    problem = qd.Problem.from_function(
        lambda word: (word.count("a"), len(word)),
        sample=lambda rng, n: ["b"] * n,
        mutate=mutate,
        descriptor_bounds=(0.5, 5.5),
        cells=(5,),
        noisy=noisy,
    )
    run = qd.illuminate(problem, budget=900, seed=0)
    assert {"a", "aa", "aaa"} <= set(run.archive.genomes) and len(calls) <= 900
