"""TD3 (Fujimoto, van Hoof and Meger 2018): learn what actions are worth from steps that others took.

The compiled functions take BLOCK steps at a time, as a table with a column for each.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

import numpy as np

from ..core.adam import climb
from ..core.backpropagation import Tape, backward, forward, pull_on_inputs
from ..core.kernel import borrowed, kernel
from ..core.network import Network
from ..core.tiles import BLOCK, aligned_zeros
from ..core.workers import worker_count
from ..core.ziggurat import fill_with_normals
from .replay_buffer import ReplayBuffer, recall

CRITIC_LAYERS, CRITIC_RATE, MINIBATCH, TAU = (64, 64), 0.002, 4 * BLOCK, 0.05
POLICY_STATES = BLOCK  # for each child, at each step
MEAN = np.full(BLOCK, 1 / BLOCK, np.float32)


class Learner(NamedTuple):
    """A network in training."""

    tape: Tape
    weights: np.ndarray
    target: np.ndarray  # a copy of the weights that follows them slowly
    gradient: np.ndarray  # summed since the last step
    averages: np.ndarray  # Adam's

    @classmethod
    def of(cls, tape: Tape, weights: np.ndarray) -> "Learner":
        size = len(weights)
        return cls(tape, weights, weights.copy(), aligned_zeros(size), np.zeros((2, size), np.float32))


Twins = tuple[Learner, Learner]


class TD3:
    """Twin critics Q(state, action), a greedy actor that climbs them, and a slow target copy of each."""

    def __init__(self, rng: np.random.Generator, policy: Network, discount: float) -> None:
        self.rng, self.policy, self.discount, self.buffer = rng, policy, discount, ReplayBuffer(policy)
        self.critic = Network((policy.sizes[0] + policy.sizes[-1], *CRITIC_LAYERS, 1))
        self.critics, self.actor = self.critic.initial(rng, 2), policy.initial(rng, 1)[0]  # weights
        self._actor, self._trained = Learner.of(policy.tape(), self.actor), 0
        tape = self.critic.tape()  # the twins take turns on it
        self._twins = Learner.of(tape, self.critics[0]), Learner.of(tape, self.critics[1])
        self._has_two_cores = worker_count() > 1

    def train(self, steps: int) -> None:
        first, self._trained, discount = self._trained + 1, self._trained + steps, np.float32(self.discount)
        train(self.rng, self.buffer.steps, self._actor, self._twins, discount, first, self._trained)

    @contextmanager
    def training(self, steps: int) -> Iterator["TD3"]:
        """Train, on a second core if there is one. Meanwhile the block may use the networks as they stood."""
        coach = copy(self)
        coach.actor, coach.critics = self.actor.copy(), self.critics.copy()
        coach.rng = np.random.default_rng(self.rng.integers(2**63))
        with ThreadPoolExecutor(1) as thread:
            trained = thread.submit(self.train, steps)
            if not self._has_two_cores:
                trained.result()
            yield coach
            trained.result()

    def improved(self, genomes: np.ndarray, steps: int, rate: float) -> np.ndarray:
        """Copies of `genomes`, each moved some steps towards actions that the critic values more."""
        children = np.array(genomes, np.float32, order="C").reshape(len(genomes), self.policy.size)
        blocks = recall(self.rng, self.buffer.steps, len(children) + steps, 0)
        critic = Learner.of(self.critic.tape(), self.critics[0])
        improve(children, self.policy.tape(), critic, blocks, steps, float(rate))
        return children

    def policy_gradient(self, weights: np.ndarray, states: np.ndarray) -> np.ndarray:
        """The gradient, by a policy's weights, of the first critic's mean value of its actions in 32 states."""
        pupil = Learner.of(self.policy.tape(), np.array(weights, np.float32).reshape(self.policy.size))
        table = np.array(states, np.float32).reshape(BLOCK, self.policy.sizes[0]).T.copy()
        add_policy_gradient(pupil, Learner.of(self.critic.tape(), self.critics[0]), table)
        return pupil.gradient


@kernel
def train(
    rng: np.random.Generator,
    past: np.ndarray,
    actor: Learner,
    twins: Twins,
    discount: float,
    first: int,
    last: int,
) -> None:
    actor, twins = borrowed((actor, twins))  # the same arrays, with less bookkeeping
    for step in range(first, last + 1):
        minibatch = recall(rng, past, MINIBATCH // BLOCK, actor.tape.inputs)
        for block in range(len(minibatch)):
            add_critic_gradients(rng, actor, twins, minibatch[block], discount)
        for twin in twins:
            learn(twin, step, CRITIC_RATE)
        if step % 2 == 0:  # delayed updates: the actor and the targets move half as often
            for block in range(len(minibatch)):
                add_policy_gradient(actor, twins[0], minibatch[block])
            learn(actor, step // 2, CRITIC_RATE)
            for learner in (actor, *twins):
                follow(learner.target, learner.weights)


@kernel
def add_critic_gradients(
    rng: np.random.Generator, actor: Learner, twins: Twins, steps: np.ndarray, discount: float
) -> None:
    """A step is worth its reward, plus the lower of the twins' values for the actor's next action."""
    actor, twins, steps = borrowed((actor, twins, steps))
    n = actor.tape.inputs
    states, actions, next_states = steps[:n], steps[n : -n - 2], steps[-n:]
    rewards, goes_on = steps[-n - 2], steps[-n - 1]

    next_actions = smoothed(rng, forward(actor.tape, actor.target, next_states))
    future = np.full(BLOCK, np.inf, np.float32)
    for twin in twins:
        np.minimum(future, forward(twin.tape, twin.target, next_states, next_actions)[0], future)
    for twin in twins:
        values = forward(twin.tape, twin.weights, states, actions)[0]
        errors = rewards + discount * goes_on * future - values
        backward(twin.tape, twin.weights, errors, twin.gradient)


@kernel
def add_policy_gradient(pupil: Learner, critic: Learner, steps: np.ndarray) -> None:
    """The chain rule, from the critic's mean value back to the actions, and on to the weights that chose them."""
    pupil, critic, states = borrowed((pupil, critic, steps[: pupil.tape.inputs]))
    forward(critic.tape, critic.weights, states, forward(pupil.tape, pupil.weights, states))
    backward(critic.tape, critic.weights, MEAN, critic.gradient[:0])  # the critic itself learns nothing here
    by_actions = pull_on_inputs(critic.tape, critic.weights, len(states))
    backward(pupil.tape, pupil.weights, by_actions, pupil.gradient)


@kernel
def improve(
    children: np.ndarray, policy: Tape, critic: Learner, blocks: np.ndarray, steps: int, rate: float
) -> None:
    for child in range(len(children)):
        weights, size = children[child], children.shape[1]
        pupil = Learner(policy, weights, weights, aligned_zeros(size), np.zeros((2, size), np.float32))
        for step in range(steps):
            add_policy_gradient(pupil, critic, blocks[child + step])  # no two children see the same series
            learn(pupil, step + 1, rate)


@kernel
def smoothed(rng: np.random.Generator, actions: np.ndarray) -> np.ndarray:
    """Target smoothing, in place: a little noise, so that no narrow peak of a critic's error is of any use."""
    values, noise = actions.ravel(), np.empty(actions.size)
    fill_with_normals(rng, noise)
    for i in range(len(values)):
        values[i] = min(max(values[i] + min(max(0.2 * noise[i], -0.5), 0.5), -1.0), 1.0)
    return actions


@kernel
def learn(learner: Learner, step: int, rate: float) -> None:
    _, weights, _, gradient, averages = borrowed(learner)
    climb(weights, gradient, averages, step, rate)
    for i in range(len(gradient)):
        gradient[i] = 0


@kernel
def follow(target: np.ndarray, weights: np.ndarray) -> None:
    for i in range(len(weights)):
        target[i] += np.float32(TAU) * (weights[i] - target[i])
