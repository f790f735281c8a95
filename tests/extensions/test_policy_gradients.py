from copy import deepcopy

import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from toys import assert_same_run

import qdteach as qd
from qdteach.core.adam import Adam
from qdteach.core.network import Network
from qdteach.extensions import replay_buffer
from qdteach.extensions.critics import TD3
from qdteach.extensions.replay_buffer import ReplayBuffer, recall


def crawl_slowly(policy, genome):
    feet, rewards, contact = np.array([0.5, -0.5, -0.5, 0.5, 0, 0, 0, 0]), [], np.zeros(4)
    for step in range(50):
        [action] = policy(genome, np.append(feet, step / 25 - 1)[None])
        before, feet = feet, np.clip(feet + 0.5 * action, -1, 1)
        grip = np.interp(feet[4:], (-0.25, 0.25), (1, 0))
        rewards.append(grip @ (before - feet)[:4] / max(grip.sum(), 1) - 0.01 * action @ action)
        contact += grip / 50
    return rewards, contact.reshape(2, 2).mean(axis=1)


def test_the_crawler_matches_a_plain_simulation():
    crawler, rng = qd.worlds.crawler(), np.random.default_rng(0)
    genomes = 2 * crawler.sample(rng, 4)
    fitness, descriptors, episodes = crawler.episodes(genomes, rng, 0.0)
    assert crawler.genome_size == 5320
    for row, genome in enumerate(genomes):
        rewards, contact = crawl_slowly(crawler.policy, genome)
        np.testing.assert_allclose(episodes["rewards"][row], rewards, atol=1e-3)
        np.testing.assert_allclose(descriptors[row], contact, atol=1e-3)
        assert crawler.evaluate(genome[None])[0] == fitness[row] == pytest.approx(sum(rewards), abs=1e-2)
    assert (crawler.episodes(genomes, rng, 0.3)[0] != fitness).all()


def batch_of(states, actions, rewards):
    extras = {"states": states[..., None], "actions": actions[..., None], "rewards": rewards}
    return qd.Batch(states, rewards.sum(axis=1), states, np.arange(len(states)), extras)


def test_the_buffer_keeps_the_latest_steps_in_line_and_skips_failures(monkeypatch):
    monkeypatch.setattr(replay_buffer, "MOST_REPLAYED_NUMBERS", 7 * 4)
    buffer, steps = ReplayBuffer(Network((1, 1))), np.arange(12.0).reshape(4, 3)
    batch = batch_of(steps, -steps, steps)
    batch.fitness[-1] = -np.inf
    buffer.add(batch)
    blocks = recall(np.random.default_rng(0), buffer.steps, 6, 1)
    states, actions, rewards, goes_on, next_states = blocks.transpose(1, 0, 2)
    assert set(states.ravel()) == {2, 3, 4, 5, 6, 7, 8}  # the ring ends in mid-episode
    assert (actions == -states).all() and (rewards == states / 8).all()
    assert (goes_on == (states % 3 < 2)).all() and (next_states == states + 1)[goes_on == 1].all()


def test_critics_learn_a_delayed_reward_and_coach_a_policy_towards_it():
    rng, policy = np.random.default_rng(0), Network((1, 8, 1), squash=True)
    td3, actions = TD3(rng, policy, discount=0.5), rng.uniform(-1, 1, (2000, 2))
    # From state -2, the first action becomes the next state, and only that state is rewarded.
    states = np.column_stack([np.full(2000, -2), actions[:, 0]])
    td3.buffer.add(batch_of(states, actions, np.column_stack([np.zeros(2000), actions[:, 0]])))
    td3.train(500)
    values = td3.critic(td3.critics, np.array([[-2, -0.8], [-2, 0.8]], np.float32))
    np.testing.assert_allclose(values[..., 0], [[-0.4, 0.4]] * 2, atol=0.08)
    coached = td3.improved(policy.initial(rng, 3), steps=40, rate=0.05)
    assert (policy(np.vstack([coached, td3.actor]), np.array([[-2.0]])) > 0.8).all()


def mean_value(td3, critic, weights, states):
    return td3.critic(critic, anp.concatenate([states, td3.policy(weights, states)], axis=1)).mean()


def test_the_policy_gradient_agrees_with_autograd():
    rng, policy = np.random.default_rng(0), Network((3, 5, 2), squash=True)
    td3, weights, states = TD3(rng, policy, 0.9), policy.initial(rng, 1)[0], rng.normal(size=(32, 3))
    expected = autograd.grad(mean_value, 2)(td3, td3.critics[0], weights.astype(float), states)
    np.testing.assert_allclose(td3.policy_gradient(weights, states), expected, atol=1e-7)


def test_training_takes_the_papers_steps():
    """Against TD3 written with autograd, on the same minibatches and noise."""
    rng, policy = np.random.default_rng(0), Network((1, 8, 1), squash=True)
    td3 = TD3(rng, policy, discount=0.5)
    td3.buffer.add(batch_of(*rng.uniform(-1, 1, (3, 50, 4))))
    again, actor, twins = deepcopy(rng), td3.actor.astype(float), td3.critics.astype(float)
    slow_actor, slow_twins, adams = actor.copy(), twins.copy(), (Adam(0.002), Adam(0.002))

    def error(twins, pairs, targets):
        return ((td3.critic(twins, pairs) - targets) ** 2).sum() / 2

    for step in range(6):
        steps = np.hstack(recall(again, td3.buffer.steps, 4, 1))
        states, _, rewards, goes_on, next_states = steps[..., None]
        noise = np.clip(0.2 * again.standard_normal((128, 1)), -0.5, 0.5)
        next_actions = np.clip(policy(slow_actor, next_states) + noise, -1, 1)
        future = td3.critic(slow_twins, np.hstack([next_states, next_actions])).min(axis=0)
        twins -= adams[0].step(autograd.grad(error)(twins, steps[:2].T, rewards + 0.5 * goes_on * future))
        if step % 2:
            actor += adams[1].step(autograd.grad(mean_value, 2)(td3, twins[0], actor, states))
            slow_actor += 0.05 * (actor - slow_actor)
            slow_twins += 0.05 * (twins - slow_twins)
    td3.train(3)
    td3.train(3)
    np.testing.assert_allclose(td3.critics, twins, atol=2e-5)
    np.testing.assert_allclose(td3.actor, actor, atol=2e-5)


def test_a_run_does_not_depend_on_the_number_of_cores(monkeypatch):
    def run_on(cores):
        monkeypatch.setattr("qdteach.extensions.critics.worker_count", lambda: cores)
        return qd.pga_map_elites(qd.worlds.crawler(), budget=150, batch_size=20, critic_steps=20, seed=0)

    assert_same_run(run_on(1), run_on(4))


def test_what_does_not_fit_the_networks_is_refused():
    td3 = TD3(np.random.default_rng(0), Network((1, 8, 1), squash=True), 0.9)
    with pytest.raises(ValueError, match="no episode has had any"):
        td3.train(1)
    with pytest.raises(ValueError, match="reshape"):
        td3.improved(np.zeros((2, 7)), 1, 0.1)


def test_carries_on_from_an_earlier_run_with_its_lineage():
    crawler, quick = qd.worlds.crawler(), {"budget": 60, "batch_size": 10, "critic_steps": 2, "seed": 0}
    first = qd.pga_map_elites(crawler, **quick)
    later = qd.pga_map_elites(crawler, start=first, lineage=True, **quick)
    assert later.archive.qd_score >= first.archive.qd_score
    assert later.lineage.parents.max() >= 0
