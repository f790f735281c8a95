"""The maze as a problem: its geometry, its fitness and its picture."""

import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arguments import choice, number, whole_number
from ...core.palette import BLUE, YELLOW
from ...core.problem import Problem
from ...core.variation import normals
from .published import MAZES
from .robot import GAINS, GENES, GOAL_RADIUS, HIDDEN, INPUTS, OUTPUTS, RADIUS, simulate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_STEPS = 100_000
LARGEST_COORDINATE = 100_000  # beyond this, float32 positions get too coarse for a slow robot


def maze(
    name: str | None = None,
    *,
    walls: Any = None,
    start: Any = None,
    goal: Any = None,
    steps: int | None = None,
) -> "Maze":
    """The published "hard" (default) or "medium" maze, or your own from `walls`, `start` and `goal`.

    A wall is (x1, y1, x2, y2). The robot has radius 8, starts facing along x and moves up to 3 units a step.
    An episode has 400 `steps`, or in proportion more in a maze larger than the published ones.
    With a name, the other arguments replace parts of that maze. Genomes work in every maze.
    """
    given = {"walls": walls, "start": start, "goal": goal}
    parts = {part: value for part, value in given.items() if value is not None}
    if name is None and not parts:
        name = "hard"
    if name is None and len(parts) < len(given):
        raise ValueError('Name a maze, "hard" or "medium", or give all of walls=, start= and goal=.')
    published = {} if name is None else MAZES[choice("The maze's name", name, MAZES)]
    unchanged = not parts and steps is None
    return Maze(**(published | parts), steps=steps, name=f"{name} maze" if unchanged else None)


class Maze(Problem):
    """The descriptor is the robot's final position; fitness is `top_fitness` less its distance to go."""

    quick = True

    def __init__(self, walls: Any, start: Any, goal: Any, steps: int | None = None, name: str | None = None):
        self.walls = _coordinates(walls, (-1, 4), "walls must be a list of (x1, y1, x2, y2)")
        self.start = _coordinates(start, (2,), "start must be (x, y)")
        self.goal = _coordinates(goal, (2,), "goal must be (x, y)")
        places = np.stack([self.start, self.goal])
        _check_room(self.walls, places)
        self._walls, self._places = self.walls.astype(np.float32), places.astype(np.float32)

        corners = np.concatenate([self.walls.reshape(-1, 2), places - RADIUS, places + RADIUS])
        bounds = np.stack([corners.min(axis=0), corners.max(axis=0)], axis=1)
        if steps is None:
            steps = int(400 * max(1, np.hypot(*np.ptp(bounds, axis=1)) / 320))
        self.duration = whole_number("steps", steps)
        number("steps", steps, 1, MOST_STEPS)
        # The published 300, unless part of the maze is further from the goal: fitness would be flat there.
        self.top_fitness = max(300.0, float(np.ceil(np.hypot(*np.abs(bounds.T - self.goal).max(axis=0)))))
        # The name tells mazes apart, so that one's results are never taken to hold in another.
        checksum = zlib.crc32(self._walls.tobytes() + self._places.tobytes(), self.duration)
        super().__init__(
            name=name or f"maze {checksum:08x}",
            genome_shape=GENES,
            sigma=0.5,
            descriptor_bounds=bounds,
            axis_names=("final x", "final y"),
            fitness_name=f"fitness ({self.top_fitness:g} − distance to goal)",
            fitness_floor=0,
            solved_fitness=self.top_fitness - GOAL_RADIUS,
        )

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return normals(rng, whole_number("n", n, minimum=0), GENES)

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._judge(self._drive(genomes, positions=1)[0])

    def paths(self, genomes: np.ndarray) -> np.ndarray:
        """Each robot's position at the start and after every step: (n, steps + 1, 2)."""
        return self._drive(genomes, positions=self.duration + 1)[0]

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        paths = self.paths(genomes)
        return *self._judge(paths), paths

    def fitness_at(self, positions: np.ndarray) -> np.ndarray:
        """The fitness of a robot that ended at each of these (..., 2) positions."""
        return np.maximum(self.top_fitness - self._distance_to_goal(np.asarray(positions)), 0.1)

    def episodes(
        self, genomes: np.ndarray, rng: np.random.Generator, action_noise: float
    ) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """A step's reward is how much nearer the goal it brings the robot; "places" has where it led."""
        noise = normals(rng, len(genomes) * self.duration, OUTPUTS).reshape(-1, self.duration, OUTPUTS)
        noise *= action_noise
        paths, states, actions = self._drive(genomes, self.duration + 1, noise)
        rewards = -np.diff(self._distance_to_goal(paths), axis=1)
        record = {"states": states, "actions": actions, "noise": noise, "rewards": rewards}
        return *self._judge(paths), record | {"places": paths[:, 1:]}

    def backpropagate(self, genome: np.ndarray, states: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        """The gradient by the genes of sum(`pulls` (..., 2) times the outputs for `states` (..., 11))."""
        weights = genome.astype(np.float32) * GAINS
        first = weights[: HIDDEN * INPUTS].reshape(HIDDEN, INPUTS)
        second = weights[HIDDEN * INPUTS :].reshape(OUTPUTS, 1 + HIDDEN)  # each row starts with its bias
        states = states.reshape(-1, INPUTS)
        totals = first @ states.T  # (hidden, states)
        divisors = 1 + np.abs(totals)  # softsign's slope is one over this, squared
        hidden = totals / divisors
        at_outputs = pulls.reshape(-1, OUTPUTS).T.astype(np.float32, order="C")  # (outputs, states)
        at_outputs /= (1 + np.abs(second[:, :1] + second[:, 1:] @ hidden)) ** 2
        at_hidden = second[:, 1:].T @ at_outputs / divisors**2
        by_second = np.column_stack([at_outputs.sum(axis=1), at_outputs @ hidden.T])
        return np.append(at_hidden @ states, by_second).astype(float) * GAINS

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        path = self.paths(np.asarray(genome)[None])[0]
        axes.plot(*path.T, color=BLUE, marker="o", markevery=[-1])
        self.draw_walls(axes)

    def draw_moving(self, genomes: np.ndarray, axes: "Axes", colour: str) -> Callable[[float], None]:
        """The robots drive at once, each leaving a trail."""
        paths = self.paths(genomes)
        trails = np.pad(paths, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)  # NaN lifts the pen
        [trail] = axes.plot(*trails.reshape(-1, 2).T, color=colour, linewidth=1, alpha=0.55)
        [robots] = axes.plot([], [], "o", color=colour, mec="white", markersize=11, zorder=5)
        self.draw_walls(axes)
        axes.set_axis_off()

        def show(time: float) -> None:
            step = round(time * self.duration)
            trail.set_data(*trails[:, np.r_[: step + 1, -1]].reshape(-1, 2).T)
            robots.set_data(*paths[:, step].T)

        return show

    def draw_on_map(self, axes: "Axes") -> None:
        self.draw_walls(axes)

    def draw_walls(self, axes: "Axes") -> None:
        """The walls, the start (a ring) and the goal (a star), with y pointing down as in the paper."""
        # NaN lifts the pen.
        ends = np.pad(self.walls, [(0, 0), (0, 2)], constant_values=np.nan).reshape(-1, 2)
        axes.plot(*ends.T, color="black", linewidth=1.5, solid_capstyle="round", zorder=3)
        axes.plot(*self.start, "o", color="white", markeredgecolor="black", markersize=8, zorder=4)
        axes.plot(*self.goal, "*", color=YELLOW, markeredgecolor="black", markersize=14, zorder=4)
        axes.set_aspect("equal")
        axes.yaxis.set_inverted(True)
        axes.grid(False)

    def _drive(
        self, genomes: np.ndarray, positions: int, noise: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        genomes = self.checked_genomes(genomes)
        count, recorded = len(genomes), 0 if noise is None else self.duration
        paths = np.empty((count, positions, 2), np.float32)
        states = np.empty((count, recorded, INPUTS), np.float32)
        actions = np.empty((count, recorded, OUTPUTS), np.float32)
        if noise is not None:
            actions[:] = noise
        simulate(genomes, self._walls, self._places, self.duration, paths, states, actions)
        paths[~np.isfinite(genomes).all(axis=1)] = np.nan
        return paths, states, actions

    def _judge(self, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ends = paths[:, -1].astype(float)
        return self.fitness_at(ends), ends

    def _distance_to_goal(self, positions: np.ndarray) -> np.ndarray:
        return np.sqrt((positions[..., 0] - self.goal[0]) ** 2 + (positions[..., 1] - self.goal[1]) ** 2)


def _coordinates(value: Any, shape: tuple[int, ...], rule: str) -> np.ndarray:
    try:
        array = np.array(value, dtype=float)
        fits = array.shape == shape or (
            len(shape) == 2 and (array.shape[1:] in ((4,), (2, 2)) or not len(array))
        )
    except (TypeError, ValueError):
        fits = False
    if not fits or not (np.abs(array) <= LARGEST_COORDINATE).all():
        raise ValueError(f"{rule}, in numbers no larger than {LARGEST_COORDINATE:,}; got {value!r:.200}.")
    array = array.reshape(shape if array.size else (0, 4))
    array.flags.writeable = False  # the simulator has its own copy, which an edit would not reach
    return array


def _check_room(walls: np.ndarray, places: np.ndarray) -> None:
    along = walls[:, 2:] - walls[:, :2]  # (walls, 2)
    lengths = (along**2).sum(axis=1)
    if not lengths.all():
        raise ValueError(f"The wall {tuple(walls[lengths.argmin()].tolist())} has no length: move one end.")
    offsets = places[:, None] - walls[:, :2]  # (places, walls, 2)
    shares = np.clip((offsets * along).sum(axis=2) / lengths, 0, 1)
    gaps = np.linalg.norm(offsets - shares[..., None] * along, axis=2)  # (places, walls)
    for name, place, gap, needed in zip(
        ("start", "goal"), places, gaps, (RADIUS, RADIUS - GOAL_RADIUS), strict=True
    ):
        if (gap < needed).any():
            raise ValueError(
                f"The {name} {tuple(place.tolist())} is {gap.min():.3g} from the wall "
                f"{tuple(walls[gap.argmin()].tolist())}, and a robot of radius {RADIUS:g} needs {needed:g}. "
                f"Move the {name} or the wall, or draw the maze larger: the hard one is 200 wide."
            )
