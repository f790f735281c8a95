"""What a checkpoint adds to a run, and how long carrying on takes: warm, on one thread, best of five."""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from timing import print_table, side_by_side

import qdteach as qd


def bowl(x):
    return 100 - ((x - 2) ** 2).mean(axis=-1), x.reshape(*x.shape[:-1], 2, -1).mean(axis=-1)


def slopes(x):
    halves = np.repeat(np.eye(2) / 50, 50, axis=1)
    return np.concatenate([(2 - x[:, None]) / 50, np.broadcast_to(halves, (len(x), 2, 100))], axis=1)


def with_facts(x):
    return *bowl(x), {"largest": x.max()}


own = partial(qd.Problem.from_function, genome_size=100, descriptor_bounds=[(-5, 5)] * 2, fitness_floor=0)
SPHERE, MAZE, BATCHED = (
    qd.worlds.sphere(100),
    qd.worlds.maze("hard"),
    own(bowl, batched=True, gradient=slopes),
)
CASES = {
    "MAP-Elites, sphere": partial(qd.map_elites, SPHERE, budget=5_400_000, batch_size=540),
    "CMA-MAE, sphere": partial(qd.cma_mae, SPHERE, budget=5_400_000),
    "CMA-MEGA, sphere": partial(qd.cma_mega, SPHERE, budget=5_400_000),
    "OMG-MEGA, sphere": partial(qd.omg_mega, SPHERE, budget=5_400_000),
    "novelty search, maze": partial(qd.novelty_search, MAZE, budget=200_000),
    "AURORA, maze": partial(qd.aurora, MAZE, budget=60_000),
    "PGA-MAP-Elites, crawler": partial(qd.pga_map_elites, qd.worlds.crawler(), budget=5_000),
    "`illuminate`, a plain function": partial(qd.illuminate, own(bowl), budget=20_000),
    "MAP-Elites, a plain function": partial(qd.map_elites, own(bowl), budget=100_000),
    "MAP-Elites, a plain function with facts": partial(
        qd.map_elites, own(with_facts, facts=True), budget=100_000
    ),
    "MAP-Elites, a batched NumPy function": partial(qd.map_elites, BATCHED, budget=2_000_000),
    "CMA-MAE, the same": partial(qd.cma_mae, BATCHED, budget=1_000_000),
    "CMA-MEGA, the same with its gradients": partial(qd.cma_mega, BATCHED, budget=1_000_000),
    "OMG-MEGA, the same": partial(qd.omg_mega, BATCHED, budget=300_000),
}


def row(name, method, folder):
    paths = (Path(folder, f"{number}.npz") for number in count())
    method(seed=0, checkpoint=(first := next(paths)))
    plain, saved, replayed = side_by_side(
        partial(method, seed=0),
        lambda: method(seed=0, checkpoint=next(paths)),
        partial(method, seed=0, checkpoint=first),
        repeats=5,
    )
    megabytes = Path(f"{first}.journal").stat().st_size / 1e6
    return name, f"{plain:.2f}", f"{saved / plain - 1:+.0%}", f"{replayed:.2f}", f"{megabytes:.0f}"


def rows():
    for name, method in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            yield row(name, method, folder)


if __name__ == "__main__":
    print_table(["Run", "Seconds", "With a checkpoint", "Replay (s)", "Journal (MB)"], rows())
