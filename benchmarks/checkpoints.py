"""What a checkpoint adds to a run, and how long carrying on takes: warm, on one thread, best of five."""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

from timing import print_table, side_by_side

import qdteach as qd

SPHERE, MAZE = qd.worlds.sphere(100), qd.worlds.maze("hard")
ONE_AT_A_TIME = qd.Problem.from_function(
    lambda x: (-(x @ x), x[:2]), genome_size=30, descriptor_bounds=[(-5, 5)] * 2
)
CASES = {
    "MAP-Elites, sphere": partial(qd.map_elites, SPHERE, budget=2_000_000, batch_size=540),
    "CMA-MAE, sphere": partial(qd.cma_mae, SPHERE, budget=1_000_000),
    "novelty search, maze": partial(qd.novelty_search, MAZE, budget=200_000),
    "`illuminate`, a plain function": partial(qd.illuminate, ONE_AT_A_TIME, budget=20_000),
    "CMA-MEGA, sphere (gradients are kept)": partial(qd.cma_mega, SPHERE, budget=1_000_000),
    "AURORA, maze (paths are kept)": partial(qd.aurora, MAZE, budget=30_000),
    "OMG": partial(qd.omg_mega, SPHERE, budget=500_000),
    "PGA": partial(qd.pga_map_elites, qd.worlds.crawler(), budget=5_000),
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
