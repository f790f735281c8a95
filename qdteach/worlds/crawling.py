"""A control task with a reward at every step: a four-legged crawler, steered by a neural network."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..core.arguments import whole_number
from ..core.kernel import kernel
from ..core.network import Network
from ..core.palette import GREY
from ..core.problem import Problem
from ..core.tiles import aligned_zeros, one_layer
from ..core.variation import normals
from .ground import ground_marks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEGS, STEPS, HIDDEN = 4, 50, 64
STATES, ACTIONS = 2 * LEGS + 1, 2 * LEGS  # each foot's reach and height, and the time; each foot's two speeds
PACE, EFFORT_COST = 0.5, 0.01
START = np.array([0.5, -0.5, -0.5, 0.5, 0, 0, 0, 0, -1], np.float32)


def crawler() -> "Crawler":
    """Low feet grip the ground, so sweeping them back pushes the body forward. There is no other physics."""
    return Crawler()


class Crawler(Problem):
    """Fitness is the distance covered, less a little for effort. The genes are the weights of `policy`.

    The descriptor is how much of the time the front feet, and the hind feet, grip the ground.
    """

    quick = True
    policy: Network

    def __init__(self) -> None:
        self.policy = Network((STATES, HIDDEN, HIDDEN, ACTIONS), squash=True)
        super().__init__(
            name="crawler",
            genome_shape=self.policy.size,
            sigma=0.02,
            descriptor_bounds=[(0, 1)] * 2,
            cells=(16, 16),
            axis_names=("front feet's time on the ground", "hind feet's time on the ground"),
            fitness_name="fitness (distance less effort)",
            fitness_floor=0,
        )

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return self.policy.initial(rng, whole_number("n", n, minimum=0)).astype(float)

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._crawl(genomes, 0.0)[:2]

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The record is each foot's reach and then each foot's height, before every step: (n, steps, 8)."""
        fitness, descriptors, episodes = self._crawl(genomes, 0.0)
        return fitness, descriptors, episodes["states"][..., :-1]

    def episodes(
        self, genomes: np.ndarray, rng: np.random.Generator, action_noise: float
    ) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        if not action_noise:
            return self._crawl(genomes, 0.0)
        noise = normals(rng, len(genomes) * STEPS, ACTIONS).reshape(-1, STEPS, ACTIONS)
        return self._crawl(genomes, action_noise * noise)

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        """A gait diagram: one row a foot, dark while it grips."""
        fitness, _, feet = self.observe(np.asarray(genome)[None])
        axes.imshow(_grip(feet[0, :, LEGS:].T), cmap="Greys", vmin=0, vmax=1, aspect="auto")
        axes.set_yticks(range(LEGS), ["front left", "front right", "hind left", "hind right"])
        axes.set_xlabel(f"step (dark: on the ground); fitness {fitness[0]:.1f}")
        axes.grid(False)

    def draw_moving(self, genomes: np.ndarray, axes: "Axes", colour: str) -> Callable[[float], None]:
        """The first crawler, seen from its side by a camera that follows it. A foot is filled while it grips."""
        episode = self._crawl(genomes[:1], 0.0)[2]
        reach, height = np.split(episode["states"][0, :, :-1], 2, axis=1)  # (steps, legs) each
        strides = episode["rewards"][0] + EFFORT_COST * (episode["actions"][0] ** 2).sum(axis=1)
        travelled = np.cumsum(strides) - strides
        hips = np.array([1.3, 1.1, -1.1, -1.3]) + 1.5j  # points are complex: forwards + 1j * upwards
        feet = hips.real + reach + 0.6j * np.maximum(height + 0.25, 0)
        axes.axhline(0, color="black", linewidth=1)
        axes.plot([-1.5, 1.5], [1.55, 1.55], color=GREY, linewidth=20, solid_capstyle="round", zorder=3)
        axes.plot(1.55, 1.6, "o", color="white", markeredgecolor="black", zorder=3)  # an eye
        legs = [
            axes.plot([], [], "o-", color=colour, lw=4, ms=10, markevery=[-1], alpha=alpha, zorder=layer)[0]
            for alpha, layer in [(0.5, 2), (1, 4)] * 2
        ]
        draw_ground = ground_marks(axes, spacing=2, width=7, unit="")
        axes.set(ylim=(-0.7, 2.2), aspect="equal")

        def show(time: float) -> None:
            step = round(time * (STEPS - 1))
            draw_ground(travelled[step])
            for leg, hip, foot, lift in zip(legs, hips, feet[step], height[step], strict=True):
                bend = np.sqrt(max(0.82**2 - abs(foot - hip) ** 2 / 4, 0))
                points = np.array([hip, (hip + foot) / 2 + 1j * bend * (foot - hip) / abs(foot - hip), foot])
                leg.set(data=(points.real, points.imag), markerfacecolor=colour if lift < 0 else "white")

        return show

    def _crawl(
        self, genomes: np.ndarray, noise: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        count = len(genomes)
        states, actions = (
            np.empty((count, STEPS, STATES), np.float32),
            np.empty((count, STEPS, ACTIONS), np.float32),
        )
        rewards, contact = np.empty((count, STEPS), np.float32), np.zeros((count, 2))
        actions[:] = noise
        _simulate(self.checked_genomes(genomes), states, actions, rewards, contact)
        return (
            rewards.sum(axis=1, dtype=float),
            contact,
            {"states": states, "actions": actions, "rewards": rewards},
        )


@kernel
def _grip(height: np.ndarray) -> np.ndarray:
    """1 below a height of -0.25, and 0 above 0.25."""
    return np.minimum(np.maximum(0.5 - 2 * height, 0.0), 1.0)


@kernel
def _simulate(
    genomes: np.ndarray, states: np.ndarray, actions: np.ndarray, rewards: np.ndarray, contact: np.ndarray
) -> None:
    """`actions` arrives holding the noise to add."""
    weights = aligned_zeros(genomes.shape[1])
    split = (STATES + HIDDEN + 2) * HIDDEN  # each layer is a row of weights for each input, and one of biases
    lower, last = weights[:split].reshape(-1, HIDDEN), weights[split:].reshape(-1, ACTIONS)
    first, second = lower[: STATES + 1], lower[STATES + 1 :]
    hidden, outputs = aligned_zeros(HIDDEN), aligned_zeros(ACTIONS)
    for robot in range(len(states)):
        for gene in range(len(weights)):
            weights[gene] = genomes[robot, gene]
        state = START.copy()
        for step in range(STEPS):
            one_layer(state, first, hidden, HIDDEN, True)
            one_layer(hidden, second, hidden, HIDDEN, True)
            one_layer(hidden, last, outputs, ACTIONS, False)
            for i in range(STATES):
                states[robot, step, i] = state[i]
            effort = push = hold = 0.0
            for i in range(ACTIONS):
                squashed = 1 - 2 / (1 + np.exp(outputs[i] + outputs[i]))  # tanh, at a third of the cost
                action = min(max(squashed + actions[robot, step, i], -1.0), 1.0)
                actions[robot, step, i], effort = action, effort + action * action
                state[i] = min(max(state[i] + PACE * action, -1.0), 1.0)
            for leg in range(LEGS):
                grip = _grip(state[LEGS + leg])
                push, hold = push + grip * (states[robot, step, leg] - state[leg]), hold + grip
                contact[robot, leg // 2] += grip
            # Gripping feet share the body.
            rewards[robot, step] = push / max(hold, 1.0) - EFFORT_COST * effort
            state[-1] += 2 / STEPS
    contact /= 2 * STEPS
