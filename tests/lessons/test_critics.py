"""Each conclusion that the critics lab draws."""

import numpy as np
import pytest
from lessons.folded_answers import run_answer

NAME = "labs/critics"


@pytest.fixture
def lab(run_lesson):
    return run_lesson(NAME)


def test_rewards_flow_back_into_discounted_returns(lab):
    assert lab.values == pytest.approx([1.62, 1.8, 2])
    np.testing.assert_allclose(lab.returns[:, 0], lab.fresh["rewards"] @ 0.9 ** np.arange(50), atol=1e-5)


def test_only_the_trained_critic_predicts_returns(lab):
    assert lab.correlations["trained"] > 0.45 > 0.3 > abs(lab.correlations["untrained"])


def test_climbing_the_trained_critic_raises_the_mean_fitness_most(lab):
    means = {name: scores.mean() for name, scores in lab.after.items()}
    assert means.pop("trained critic") > 0.2 + max(means.values())
    changes = lab.after["untrained critic"] - lab.after["no change"]
    assert changes.min() < 0 < changes.max()


def test_the_lower_twin_removes_most_of_the_overestimate(lab):
    assert lab.one_critic > 1.4 and abs(lab.lower_of_two) < 0.2


def test_our_policy_gradient_is_the_librarys(lab):
    assert np.abs(lab.ours).max() > 1e-3
    np.testing.assert_allclose(lab.ours, lab.library, atol=1e-6)


def test_the_critic_earns_the_gain_and_time_takes_part_of_it_back(lab):
    line, pga, untrained = lab.medians["qd_score"]
    [longer] = lab.longer.medians("qd_score")
    assert lab.medians["best_fitness"]["PGA"] > lab.longer.medians("best_fitness").item()
    assert pga > 2 * line > 1.6 * untrained
    assert 0.1 < (longer - line) / (pga - line) < 0.8
    assert lab.medians["coverage"][["Iso+LineDD", "PGA"]].min() > 0.97


def test_a_critic_without_a_future_finds_no_fast_gait(lab):
    best = run_answer(lab, NAME, "discount=0").short_sighted.best_fitness
    assert best < 0.6 * lab.medians["best_fitness"]["PGA"]
