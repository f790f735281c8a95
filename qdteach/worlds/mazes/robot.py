"""Lehman and Stanley's robot, its neural controller and the simulator that drives it.

Robots move in squads. Every inner loop runs over one squad and has no branches, so the processor handles
8 or 16 robots with each instruction. That is why the code is in float32 and avoids `if`.
"""

import numpy as np
from numpy import float32 as f32

from ...core.kernel import kernel

RADIUS = 8.0
GOAL_RADIUS = 5.0
RANGE = 100.0  # how far a rangefinder sees
RAYS = (-90, -45, 0, 45, 90, 180)  # degrees from the heading
TOP_SPEED = 3.0  # units a step, and degrees a step

INPUTS, HIDDEN, OUTPUTS = 11, 4, 2  # the inputs are a constant 1, six rangefinders and four goal radars
GENES = HIDDEN * INPUTS + OUTPUTS * (1 + HIDDEN)
# A weight is its gene times this gain. Inputs that are simply on or off count half, or they would drown
# the rangefinders, whose readings are small in a corridor.
GAINS = np.array(([0.5] + [1.0] * 6 + [0.5] * 4) * HIDDEN + [1.0] * OUTPUTS * (1 + HIDDEN), f32)

SQUAD_SIZE = 64
SQUAD = np.dtype(
    [(name, f32, SQUAD_SIZE) for name in ("x", "y", "cos", "sin", "speed", "turn", "next_x", "next_y", "gap")]
    + [
        ("weights", f32, (GENES, SQUAD_SIZE)),
        ("senses", f32, (INPUTS, SQUAD_SIZE)),
        ("nearness", f32, (len(RAYS), SQUAD_SIZE)),
        ("hidden", f32, (HIDDEN, SQUAD_SIZE)),
        ("actions", f32, (OUTPUTS, SQUAD_SIZE)),
    ]
)
# A wall's nearness along a ray is 1 / distance, times a factor that saves arithmetic: opposite rays share
# one number with opposite signs, and diagonal rays are not normalised. These are the values at full range.
FAINTEST = (np.array([-1, 2**0.5, 1, 2**0.5, 1, -1]) / RANGE).astype(f32)
ZERO, HALF, ONE = f32(0), f32(0.5), f32(1)


@kernel
def clip(value: f32, low: f32, high: f32) -> f32:
    return min(max(value, low), high)


@kernel
def unmasked(value: f32) -> f32:
    """LLVM would store "this or the old value" through a mask, which takes AMD's Zen 3 many times as long."""
    return value + ZERO


@kernel
def sense(squad: np.record, walls: np.ndarray, goal_x: f32, goal_y: f32) -> None:
    """Read the rangefinders and the radars."""
    # Each ray keeps its nearest wall. One that lies behind the ray has the wrong sign, and loses by itself.
    nearness, senses = squad["nearness"], squad["senses"]
    for ray in range(6):
        for i in range(SQUAD_SIZE):
            nearness[ray, i] = FAINTEST[ray]
    for wall in range(len(walls)):
        x, y = walls[wall, 0], walls[wall, 1]
        dx, dy = walls[wall, 2] - x, walls[wall, 3] - y
        for i in range(SQUAD_SIZE):
            # The wall runs from a to b = a + e, in the robot's frame: x ahead, y along the +90 ray.
            cos, sin, to_x, to_y = squad["cos"][i], squad["sin"][i], x - squad["x"][i], y - squad["y"][i]
            ax, ay = to_x * cos + to_y * sin, to_y * cos - to_x * sin
            ex, ey = dx * cos + dy * sin, dy * cos - dx * sin
            bx, by = ax + ex, ay + ey
            scale = ONE / (to_x * dy - to_y * dx)
            ahead, aside = ey * scale, -ex * scale
            # A ray's line crosses the wall when a and b lie on opposite sides of it.
            along = ahead if ay * by < ZERO else ZERO
            across = aside if ax * bx < ZERO else ZERO
            left = ahead - aside if (ax + ay) * (bx + by) < ZERO else ZERO
            right = ahead + aside if (ax - ay) * (bx - by) < ZERO else ZERO
            nearness[0, i] = unmasked(min(nearness[0, i], across))
            nearness[1, i] = unmasked(max(nearness[1, i], left))
            nearness[2, i] = unmasked(max(nearness[2, i], along))
            nearness[3, i] = unmasked(max(nearness[3, i], right))
            nearness[4, i] = unmasked(max(nearness[4, i], across))
            nearness[5, i] = unmasked(min(nearness[5, i], along))
    for ray in range(6):
        for i in range(SQUAD_SIZE):
            senses[1 + ray, i] = FAINTEST[ray] / nearness[ray, i]
    for i in range(SQUAD_SIZE):
        cos, sin, to_x, to_y = (
            squad["cos"][i],
            squad["sin"][i],
            goal_x - squad["x"][i],
            goal_y - squad["y"][i],
        )
        ahead, aside = to_x * cos + to_y * sin, to_y * cos - to_x * sin
        senses[0, i] = ONE
        senses[7, i] = ONE if (-ahead <= aside) & (aside < ahead) else ZERO
        senses[8, i] = ONE if (-aside < ahead) & (ahead <= aside) else ZERO
        senses[9, i] = ONE if (ahead < aside) & (aside <= -ahead) else ZERO
        senses[10, i] = ONE if (aside <= ahead) & (ahead < -aside) else ZERO


@kernel
def think(squad: np.record) -> None:
    """Run each robot's network. Neurons squash with softsign, z / (1 + |z|): like tanh, but cheaper."""
    weights, senses, hidden = squad["weights"], squad["senses"], squad["hidden"]
    for unit in range(HIDDEN):
        for i in range(SQUAD_SIZE):
            total = ZERO
            for source in range(INPUTS):
                total += weights[unit * INPUTS + source, i] * senses[source, i]
            hidden[unit, i] = total / (ONE + abs(total))
    for output in range(OUTPUTS):
        bias = HIDDEN * INPUTS + output * (1 + HIDDEN)
        for i in range(SQUAD_SIZE):
            total = weights[bias, i]
            for source in range(HIDDEN):
                total += weights[bias + 1 + source, i] * hidden[source, i]
            squad["actions"][output, i] = total / (ONE + abs(total))


@kernel
def move(squad: np.record, walls: np.ndarray, goal_x: f32, goal_y: f32) -> None:
    """Accelerate, turn, and step along the old heading unless a wall is in the way or the goal is reached."""
    top, actions = f32(TOP_SPEED), squad["actions"]
    for i in range(SQUAD_SIZE):
        turn = clip(squad["turn"][i] + HALF * clip(actions[0, i], -ONE, ONE), -top, top)
        speed = clip(squad["speed"][i] + HALF * clip(actions[1, i], -ONE, ONE), -top, top)
        cos, sin = squad["cos"][i], squad["sin"][i]
        squad["turn"][i], squad["speed"][i] = turn, speed
        squad["next_x"][i], squad["next_y"][i] = squad["x"][i] + speed * cos, squad["y"][i] + speed * sin
        # For three degrees or less, two terms of each series are exact in float32.
        angle = turn * f32(np.pi / 180)
        sine = angle - angle * angle * angle * f32(1 / 6)
        versine = angle * angle * (HALF - angle * angle * f32(1 / 24))  # 1 - cosine
        squad["cos"][i] = cos - (cos * versine + sin * sine)
        squad["sin"][i] = sin - (sin * versine - cos * sine)
        squad["gap"][i] = f32(RADIUS**2)
    for wall in range(len(walls)):
        x, y = walls[wall, 0], walls[wall, 1]
        dx, dy = walls[wall, 2] - x, walls[wall, 3] - y
        scale = ONE / (dx * dx + dy * dy)
        for i in range(SQUAD_SIZE):
            from_x, from_y = squad["next_x"][i] - x, squad["next_y"][i] - y
            share = clip((from_x * dx + from_y * dy) * scale, ZERO, ONE)  # of the way to the closest point
            off_x, off_y = from_x - share * dx, from_y - share * dy
            squad["gap"][i] = min(squad["gap"][i], off_x * off_x + off_y * off_y)  # squared
    for i in range(SQUAD_SIZE):
        x, y, next_x, next_y = squad["x"][i], squad["y"][i], squad["next_x"][i], squad["next_y"][i]
        arrived = (x - goal_x) * (x - goal_x) + (y - goal_y) * (y - goal_y) < f32(GOAL_RADIUS**2)
        stays = arrived | (squad["gap"][i] < f32(RADIUS**2))
        squad["x"][i], squad["y"][i] = unmasked(x if stays else next_x), unmasked(y if stays else next_y)


@kernel
def drive(
    squad: np.record,
    genomes: np.ndarray,
    walls: np.ndarray,
    places: np.ndarray,
    steps: int,
    paths: np.ndarray,
    senses: np.ndarray,
    actions: np.ndarray,
) -> None:
    """One episode for up to a squad of genomes; `places` holds the start and the goal.

    A `paths` with room for one step gets only the last position. `senses` and `actions` may have room for
    none; otherwise `actions` brings the noise to add to each output, and takes away what the robot did.
    """
    count, goal_x, goal_y = len(genomes), places[1, 0], places[1, 1]
    for i in range(SQUAD_SIZE):
        squad["x"][i], squad["y"][i], squad["cos"][i] = places[0, 0], places[0, 1], ONE
        squad["sin"][i] = squad["speed"][i] = squad["turn"][i] = ZERO
    for i in range(count):
        for gene in range(GENES):
            squad["weights"][gene, i] = GAINS[gene] * genomes[i, gene]
    for step in range(steps):
        sense(squad, walls, goal_x, goal_y)
        think(squad)
        if paths.shape[1] > 1:
            for i in range(count):
                paths[i, step, 0], paths[i, step, 1] = squad["x"][i], squad["y"][i]
        if senses.shape[1] > 0:
            for i in range(count):
                for source in range(INPUTS):
                    senses[i, step, source] = squad["senses"][source, i]
                for output in range(OUTPUTS):
                    actions[i, step, output] += squad["actions"][output, i]
                    squad["actions"][output, i] = actions[i, step, output]
        move(squad, walls, goal_x, goal_y)
    for i in range(count):
        paths[i, -1, 0], paths[i, -1, 1] = squad["x"][i], squad["y"][i]


def simulate(
    genomes: np.ndarray, walls: np.ndarray, places: np.ndarray, steps: int, *records: np.ndarray
) -> None:
    """Drive every genome, filling in the `paths`, `senses` and `actions` of `drive`."""
    memory = np.zeros(SQUAD.itemsize + 64, np.uint8)
    offset = -memory.ctypes.data % 64  # starting on a cache line is worth an eighth of the speed
    squad = memory[offset : offset + SQUAD.itemsize].view(SQUAD)[0]
    for first in range(0, len(genomes), SQUAD_SIZE):
        rows = slice(first, first + SQUAD_SIZE)
        drive(squad, genomes[rows], walls, places, steps, *(record[rows] for record in records))
