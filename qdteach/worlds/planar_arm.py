"""The planar arm, in the form of Fontaine and Nikolaidis (2021): reach every point, as smoothly as you can."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.arguments import choice, number, whole_number
from ..core.kernel import kernel
from ..core.palette import BLACK, BLUE, GREY, VERMILION
from ..core.problem import Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DAMAGES = ("stuck", "bent")
DAMAGE_ANGLE = np.pi / 4


def arm(n: int = 100) -> "Arm":
    """A chain of `n` links of length 1. The genes are its joint angles, in radians, without bounds."""
    return Arm(n)


class Arm(Problem):
    """The descriptor is where the hand is. Fitness is 100 (1 - variance of the angles): an even curve is best."""

    quick = True

    def __init__(self, n: int) -> None:
        n = whole_number("n", n)
        super().__init__(
            name=f"arm ({n} joints)",
            genome_shape=n,
            sigma=0.1,
            descriptor_bounds=[(-n, n)] * 2,
            cells=(100, 100),
            axis_names=("hand x", "hand y"),
            fitness_name="fitness (smoothness)",
            fitness_floor=0,
        )

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fitness, joints = _pose(self.checked_genomes(genomes))
        return fitness, joints[:, -1].copy()

    def joints(self, genomes: np.ndarray) -> np.ndarray:
        """The positions from the shoulder, at the origin, to the hand: (n, links + 1, 2)."""
        return _pose(self.checked_genomes(genomes))[1]

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        fitness, joints = _pose(self.checked_genomes(genomes))
        return fitness, joints[:, -1].copy(), joints

    def differentiate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        angles = self.checked_genomes(genomes)
        fitness, hands, joints = self.observe(angles)
        slopes = -200 / self.genome_size * (angles - angles.mean(axis=1, keepdims=True))  # (n, links)
        # Turning a joint swings the hand at right angles to the line from that joint to the hand.
        levers = hands[:, None] - joints[:, :-1]  # (n, links, 2)
        return fitness, hands, np.stack([slopes, -levers[..., 1], levers[..., 0]], axis=1)

    def reaching(self, target: Any, *, damage: str | None = None, joint: int = 1) -> "Reaching":
        """The task of putting the hand on `target`, an (x, y) point. Fitness is minus the distance from it.

        damage: what has happened to `joint`, counted from 1 at the shoulder. If "stuck", it stays at 45 degrees
        whatever its gene says. If "bent", it turns 45 degrees more than its gene says.
        """
        damage = None if damage is None else choice("damage", damage, DAMAGES)
        joint = whole_number("joint", joint, maximum=self.genome_size)
        if np.shape(target) != (2,):
            raise ValueError(f"target must be a point, such as (3, 4); got {target!r:.80}.")
        return Reaching(self, np.array([number("target", each) for each in target]), damage, joint)

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        joints = self.joints(np.asarray(genome)[None])[0]
        axes.plot(*joints.T, color=BLUE, marker="o", markersize=min(5, 80 / self.genome_size))
        axes.plot(*joints[0], "s", color="black")
        axes.plot(*joints[-1], "o", color=VERMILION)
        self._frame(axes)

    def draw_moving(self, genomes: np.ndarray, axes: "Axes", colour: str) -> Callable[[float], None]:
        """The arm starts straight, and bends into each pose in turn. Dots mark the places to reach."""
        poses = np.vstack([np.zeros(self.genome_size), self.checked_genomes(genomes)])
        axes.plot(*self.evaluate(genomes)[1].T, "o", color=GREY, markersize=4)
        [links] = axes.plot([], [], color=colour, lw=2.5, marker="o", ms=min(6, 80 / self.genome_size))
        [hand] = axes.plot([], [], "o", color=VERMILION, markersize=9)
        axes.plot(0, 0, "s", color="black")
        self._frame(axes)

        def show(time: float) -> None:
            angles = [np.interp(time, np.linspace(0, 1, len(poses)), joint) for joint in poses.T]
            joints = self.joints(np.array([angles]))[0]
            links.set_data(*joints.T)
            hand.set_data(*joints[-1:].T)

        return show

    def _frame(self, axes: "Axes") -> None:
        limits = 1.05 * self.descriptor_bounds[0]
        axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel="x", ylabel="y")


class Reaching(Problem):
    """Made by `Arm.reaching`."""

    def __init__(self, arm: Arm, target: np.ndarray, damage: str | None, joint: int) -> None:
        self.target, self.damage, self.joint = target, damage, joint
        super().__init__(
            name=f"{arm.name} reaching for ({target[0]:g}, {target[1]:g})"
            + f", joint {joint} {damage}" * bool(damage),
            genome_shape=arm.genome_size,
            sigma=arm.steps,
            descriptor_bounds=arm.descriptor_bounds,
            cells=arm.cells,
            axis_names=arm.axis_names,
            fitness_name="minus the distance to the target",
            fitness_floor=-arm.genome_size - float(np.linalg.norm(target)),
        )

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hands = self.joints(genomes)[:, -1].copy()
        return -np.linalg.norm(hands - self.target, axis=1), hands

    def joints(self, genomes: np.ndarray) -> np.ndarray:
        """Where the joints really are: (n, links + 1, 2)."""
        angles = self.checked_genomes(genomes).copy()
        if self.damage == "stuck":
            angles[:, self.joint - 1] = DAMAGE_ANGLE
        elif self.damage == "bent":
            angles[:, self.joint - 1] += DAMAGE_ANGLE
        return _pose(angles)[1]

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        self.draw_moving(np.asarray(genome)[None], axes, BLUE)(1)

    def draw_moving(self, genomes: np.ndarray, axes: "Axes", colour: str) -> Callable[[float], None]:
        """The arm tries each pose in turn, and leaves a dot where the hand was. A cross marks the damage."""
        poses = self.checked_genomes(genomes)
        fitness, hands = self.evaluate(poses)
        axes.plot(*self.target, "*", color=BLACK, markersize=17, markerfacecolor="none", zorder=4)
        [dots] = axes.plot([], [], "o", color=GREY, markersize=5)
        [links] = axes.plot([], [], color=colour, lw=2.5, marker="o", ms=min(5, 80 / self.genome_size))
        [hand] = axes.plot([], [], "o", color=colour, markersize=10)
        [broken] = axes.plot([], [], "X", color=BLACK, markersize=10, visible=bool(self.damage))
        score = axes.text(0.03, 0.03, "", transform=axes.transAxes)
        axes.plot(0, 0, "s", color=BLACK)
        middle = self.target / 2  # an arm that reaches the target stays within half its length of here
        reach = max(0.6 * self.genome_size, 1.05 * np.abs(self.joints(poses) - middle).max())
        xlim, ylim = middle[:, None] + [-reach, reach]
        axes.set(xlim=xlim, ylim=ylim, aspect="equal", xlabel="x", ylabel="y")

        def show(time: float) -> None:
            place = time * (len(poses) - 1)
            done = int(place + 1e-9) + 1
            angles = [np.interp(place, np.arange(len(poses)), joint) for joint in poses.T]
            [joints] = self.joints(np.array([angles]))
            links.set_data(*joints.T)
            hand.set_data(*joints[-1:].T)
            broken.set_data(*joints[[self.joint - 1]].T)
            dots.set_data(*hands[:done].T)
            score.set_text(f"trial {done}: best " * (len(poses) > 1) + f"miss {-fitness[:done].max():.2f}")

        return show


@kernel
def _pose(angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count, links = angles.shape
    fitness, joints = np.empty(count), np.zeros((count, links + 1, 2))
    for row in range(count):
        heading = x = y = 0.0
        for link in range(links):
            heading += angles[row, link]
            x, y = x + np.cos(heading), y + np.sin(heading)
            joints[row, link + 1, 0], joints[row, link + 1, 1] = x, y
        squares = 0.0
        for link in range(links):
            squares += (angles[row, link] - heading / links) ** 2
        fitness[row] = 100 * (1 - squares / links)
    return fitness, joints
