"""The ballistic task (after Cully 2019): throw a ball, and watch it bounce."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..core.kernel import kernel
from ..core.problem import Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRAVITY, TOP_SPEED, SECONDS = 9.81, 200.0, 50
BOUNCE = 0.6  # the share of its vertical speed that the ball keeps
HIGHEST = TOP_SPEED**2 / (2 * GRAVITY)


def ballistic() -> "Ballistic":
    """Two genes from 0 to 1 set a throw's angle and speed. No throw is fitter than another.

    The observation is the ball's position once a second, and the descriptor is the top of its first arc.
    """
    return Ballistic()


class Ballistic(Problem):
    quick = True

    def __init__(self) -> None:
        super().__init__(
            name="ballistic task",
            genome_shape=2,
            genome_bounds=(0, 1),
            descriptor_bounds=[(0, HIGHEST)] * 2,
            cells=(30, 30),
            axis_names=("apex distance (m)", "apex height (m)"),
            fitness_floor=0,
        )

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        velocities = self._velocities(genomes)
        rise_times = velocities[:, 1:] / GRAVITY  # (n, 1)
        apexes = velocities * rise_times * [1, 0.5]
        return np.zeros(len(apexes)), np.minimum(apexes, HIGHEST)  # rounding may add a hair

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return *self.evaluate(genomes), _fly(self._velocities(genomes), np.arange(SECONDS, dtype=float))

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        genomes = np.asarray(genome)[None]
        flight = _fly(self._velocities(genomes), np.linspace(0, SECONDS - 1, 500))[0]
        [line] = axes.plot(*flight.T, linewidth=1)
        axes.plot(*self.observe(genomes)[2][0].T, ".", color=line.get_color(), markersize=4)
        axes.plot(*self.evaluate(genomes)[1][0], "^", color="black")
        self._frame(axes)

    def draw_moving(self, genomes: np.ndarray, axes: "Axes", colour: str) -> Callable[[float], None]:
        """The balls are thrown at once."""
        flights = _fly(self._velocities(genomes), np.linspace(0, SECONDS - 1, 500))
        trails = [axes.plot([], [], "o-", color=colour, lw=1, markevery=[-1], ms=7)[0] for _ in flights]
        self._frame(axes)

        def show(time: float) -> None:
            for trail, flight in zip(trails, flights, strict=True):
                trail.set_data(*flight[: 1 + round(time * (len(flight) - 1))].T)

        return show

    def _frame(self, axes: "Axes") -> None:
        axes.set(xlim=(0, TOP_SPEED * SECONDS), ylim=(0, 1.05 * HIGHEST))
        axes.set(xlabel="distance (m)", ylabel="height (m)")

    def _velocities(self, genomes: np.ndarray) -> np.ndarray:
        angles, speeds = (self.clip(self.checked_genomes(genomes)) * [np.pi / 2, TOP_SPEED]).T
        return np.column_stack([speeds * np.cos(angles), speeds * np.sin(angles)])


@kernel
def _fly(velocities: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The exact (balls, times, 2) positions: each arc is a parabola, lower than the one before."""
    positions = np.empty((len(velocities), len(times), 2))
    for ball in range(len(velocities)):
        upward, take_off = velocities[ball, 1], 0.0
        for step in range(len(times)):
            while upward > 1e-6 and times[step] > take_off + 2 * upward / GRAVITY:
                take_off += 2 * upward / GRAVITY
                upward *= BOUNCE
            aloft = times[step] - take_off
            positions[ball, step, 0] = velocities[ball, 0] * times[step]
            positions[ball, step, 1] = max(aloft * (upward - 0.5 * GRAVITY * aloft), 0.0)
    return positions
