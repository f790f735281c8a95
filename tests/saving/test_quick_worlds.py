"""A quick world's results are worked out again. Any other problem's are kept."""

from functools import partial

import numpy as np
import pytest
from toys import assert_same_run

import qdteach as qd
from qdteach.core.request import joined
from qdteach.worlds.planar_arm import Arm

RNG = np.random.default_rng(0)
QUICK = {
    "sphere": (partial(qd.worlds.sphere, 20), qd.omg_mega),
    "arm": (partial(qd.worlds.arm, 8), qd.cma_mega),
    "maze": (qd.worlds.maze, partial(qd.policy_gradient, batch_size=40)),
    "crawler": (qd.worlds.crawler, partial(qd.pga_map_elites, critic_steps=4, policy_steps=2)),
    "ballistic": (qd.worlds.ballistic, qd.aurora),
    "images": (qd.worlds.images, qd.map_elites),
    "melodies": (qd.worlds.melodies, qd.map_elites),
    "folds": (qd.worlds.protein_folds, qd.illuminate),
}


def after(evaluations):
    return lambda run: run.evaluations >= evaluations


@pytest.mark.parametrize("name", QUICK)
def test_it_carries_on_exactly_from_a_tiny_journal(name, tmp_path, recwarn):
    world, call = QUICK[name][0](), partial(QUICK[name][1], budget=420, seed=0)
    path, journal = tmp_path / "run.npz", tmp_path / "run.npz.journal"
    assert call(world, checkpoint=path, callback=after(200)).evaluations < 420
    journal.write_bytes(journal.read_bytes()[:-11])
    assert_same_run(call(world, checkpoint=path), unbroken := call(world))
    longer = call(world, checkpoint=path, budget=500)
    assert_same_run(call(world, checkpoint=path, budget=500), longer)
    assert_same_run(call(world, checkpoint=path), unbroken)
    assert journal.stat().st_size < 8 * 500 and not recwarn


@pytest.mark.parametrize("name", QUICK)
def test_a_result_depends_on_its_genome_alone_and_leaves_it_unchanged(name):
    world = QUICK[name][0]()
    genomes = world.checked_genomes(world.sample(np.random.default_rng(0), 37))
    before = genomes.copy()
    for want in {None, "observations", "gradients", "episodes"} & {None, *world.abilities}:
        parts = [piece for part in np.split(genomes, [1, 20]) for piece in world.results(part, want, RNG)]
        np.testing.assert_equal(joined(parts)[:2], next(world.results(genomes, want, RNG))[:2])
    np.testing.assert_array_equal(genomes, before)


class Trembling(Arm):
    def evaluate(self, genomes):
        return Arm.evaluate(self, genomes + np.random.default_rng().normal(0, 0.01, genomes.shape))


def patched(joints):
    arm = qd.worlds.arm(joints)
    arm.evaluate = partial(Trembling.evaluate, arm)
    return arm


@pytest.mark.parametrize("make", [Trembling, patched])
def test_a_changed_world_keeps_its_results(make, tmp_path):
    call = partial(qd.map_elites, make(4), budget=200, seed=0, checkpoint=tmp_path / "run.npz")
    assert_same_run(call(), call())


def test_results_that_were_told_are_kept(tmp_path):
    begin = partial(qd.ask_tell, qd.map_elites, qd.worlds.arm(4), budget=80, checkpoint=tmp_path / "run.npz")
    lab = begin()
    while lab.running:
        lab.tell(*Trembling(4).evaluate(lab.ask()))
    assert_same_run(begin().run, lab.run)


def test_another_mutation_is_noticed(tmp_path):
    call, arm = partial(qd.map_elites, seed=0, checkpoint=tmp_path / "run.npz"), qd.worlds.arm(4)
    first = call(arm, budget=200)
    arm.mutate = lambda rng, genomes: genomes + rng.uniform(-0.1, 0.1, genomes.shape)
    with pytest.warns(UserWarning, match="exactly"):
        later = call(arm, budget=400)
    assert later.evaluations == 400 and later.history[: len(first.history)].equals(first.history)
