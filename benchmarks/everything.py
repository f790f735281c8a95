"""Time every algorithm, world, plot, widget, command and lesson: cold and warm, at the usual size and ten times it.

usage: python benchmarks/everything.py [algorithms] [features] [worlds] [plots] [commands] [lessons]

It starts with an empty numba cache, as a new install does, so a "first call" includes whatever compiling and
importing no earlier row has done. The lessons get an empty cache of their own.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from itertools import count
from pathlib import Path

import numpy as np
from scipy.stats import loguniform
from timing import print_table, seconds

import qdteach as qd

ROOT = Path(__file__).parents[1]
HEADER = ["Usual size", "First call (s)", "Warm (s)", "Ten times the size (s)"]
ALGORITHMS = """random_search objective_search evolution_strategy novelty_search novelty_with_local_competition
dominated_novelty_search map_elites cvt_map_elites cma_me cma_mae omg_mega cma_mega aurora illuminate
noisy_map_elites"""
WORLDS = {
    "maze": 20_000,
    "sphere": 50_000,
    "rastrigin": 50_000,
    "plateau": 50_000,
    "arm": 50_000,
    "ballistic": 50_000,
    "crawler": 1_000,
    "walker": 300,
    "sokoban": 3_000,
    "protein_folds": 50_000,
    "protein_library": 5_000,
    "images": 3_000,
    "melodies": 50_000,
    "double_pole": 5_000,
}


def row(name, size, work):
    return [name, f"{size:,}", *(f"{seconds(partial(work, n))[0]:.3f}" for n in (size, size, 10 * size))]


def ripples(genomes):
    """A function that nothing in the course was tuned on."""
    waves = np.sin(3 * genomes)
    return 20 - (genomes**2).sum(axis=1) + waves.sum(axis=1), genomes[:, :3] + 0.1 * waves[:, 3:6], waves


def ripple_slopes(genomes):
    slopes, bends = np.zeros((len(genomes), 4, 12)), 3 * np.cos(3 * genomes)
    slopes[:, 0] = bends - 2 * genomes
    slopes[:, [1, 2, 3], [0, 1, 2]] = 1
    slopes[:, [1, 2, 3], [3, 4, 5]] = 0.1 * bends[:, 3:6]
    return slopes


def algorithms():
    options = {"genome_size": 12, "genome_bounds": (-1, 1), "descriptor_bounds": [(-1.1, 1.1)] * 3}
    own = qd.Problem.from_function(
        ripples, batched=True, observations=True, gradient=ripple_slopes, **options
    )
    singly = qd.Problem.from_function(lambda x: (-(x @ x), x[:3]), **options)
    library = cache(partial(qd.map_elites, own, budget=20_000, seed=0))  # not yet: it would compile the core
    cases = [(name, getattr(qd, name), own, 20_000) for name in ALGORITHMS.split()] + [
        ("map_elites, a genome a call", qd.map_elites, singly, 20_000),
        ("map_elites, with lineage", partial(qd.map_elites, lineage=True), own, 20_000),
        ("policy_gradient", qd.policy_gradient, qd.worlds.maze("medium"), 2_000),
        ("pga_map_elites", qd.pga_map_elites, qd.worlds.crawler(), 500),
        ("check_descriptor", qd.check_descriptor, own, 2_000),
        ("trial_and_error", lambda p, **options: qd.trial_and_error(p, library(), **options), own, 12),
        ("poet, poles", qd.poet, qd.worlds.PoleFamily(), 20_000),
        ("poet, mazes", qd.poet, qd.worlds.MazeFamily(rooms=5), 20_000),
    ]
    rows = (row(name, size, lambda n, f=f, p=p: f(p, budget=n, seed=1)) for name, f, p, size in cases)
    print_table(["Algorithm, by evaluations", *HEADER], rows)


def features():
    """The ways to bring a problem of one's own, each with a function that costs next to nothing."""
    square = partial(qd.Problem.from_function, descriptor_bounds=[(0, 1)] * 2, fitness_floor=-10)
    vectors = partial(square, genome_size=20, genome_bounds=(0, 1))
    search, batched = (
        partial(qd.map_elites, seed=1),
        vectors(lambda x: (x.sum(axis=1), x[:, :2]), batched=True),
    )
    plain, letters = (lambda x: (x.sum(), x[:2])), np.array(list("abcdefgh"))
    named = square(
        lambda p: (p["depth"], (p["width"], p["rate"])),
        parameters={
            "depth": range(1, 13),
            "rate": loguniform(1e-5, 1),
            "kind": ["a", "b"],
            "width": (0.0, 1.0),
        },
    )
    text = square(
        lambda word: (len(set(word)), (word.count("a") / len(word), word.count("b") / len(word))),
        sample=lambda rng, n: ["".join(rng.choice(letters, 12)) for _ in range(n)],
        mutate=lambda rng, words: [word[1:] + letters[rng.integers(8)] for word in words],
    )
    trees = square(
        lambda tree: (-len(tree["leaves"]), tree["leaves"][-2:]),
        sample=lambda rng, n: [{"leaves": rng.random(3).tolist()} for _ in range(n)],
        mutate=lambda rng, trees: [{"leaves": [*tree["leaves"][-5:], rng.random()]} for tree in trees],
    )
    problems = {
        "named parameters": named,
        "text": text,
        "trees": trees,
        "facts": vectors(lambda x: (*plain(x), {"last": x[-1]}), facts=True),
        "skip_repeats": vectors(plain, skip_repeats=True),
        "eight threads": vectors(plain, threads=8),
        "two workers": vectors(plain, workers=2),
    }

    def told(budget, **options):
        lab = qd.ask_tell(qd.map_elites, batched, budget=budget, seed=1, batch_size=100, **options)
        while lab.running:
            lab.tell(*batched.evaluate(lab.ask()))

    with tempfile.TemporaryDirectory() as folder:
        files = (Path(folder, str(number)) for number in count())
        compare = partial(qd.compare, batched, {"MAP-Elites": qd.map_elites, "CMA-ME": qd.cma_me}, seeds=5)
        cases = {name: lambda n, p=p: search(p, budget=n) for name, p in problems.items()} | {
            "illuminate, named parameters": lambda n: qd.illuminate(named, budget=n, seed=1),
            "illuminate, text": lambda n: qd.illuminate(text, budget=n, seed=1),
            "ask and tell": told,
            "ask and tell, with a checkpoint": lambda n: told(n, checkpoint=next(files)),
            "text, with a checkpoint": lambda n: search(text, budget=n, checkpoint=next(files)),
            "compare, into a new folder": lambda n: compare(budget=n, folder=next(files)),
            "reevaluate": lambda n: qd.reevaluate(search(batched, budget=5_000), repeats=n // 1_000),
            "CMA-MAE, 20,000 genes (budget ÷ 10)": lambda n: qd.cma_mae(
                qd.worlds.sphere(20_000), budget=n // 10
            ),
        }
        print_table(
            ["Feature, by evaluations", *HEADER], (row(name, 10_000, work) for name, work in cases.items())
        )


def worlds():
    def search(name, budget):
        qd.map_elites(getattr(qd.worlds, name)(), budget=budget, seed=1)

    rows = (row(name, size, partial(search, name)) for name, size in WORLDS.items())
    print_table(["MAP-Elites on a world, by evaluations", *HEADER], rows)


def plots():
    arm, sizes = qd.worlds.arm(17), (2_500, 25_000)
    grids = {n: qd.map_elites(arm, budget=20 * n, seed=1, cells=(round(n**0.5),) * 2) for n in sizes}
    regions = {n: qd.map_elites(arm, budget=20 * n, seed=1, cells=n) for n in sizes}
    results = {n: qd.compare(arm, {"MAP-Elites": qd.map_elites}, budget=2_000, seeds=n) for n in (10, 100)}
    widgets = {}

    def open_widget(make, n):
        widgets[n] = make(grids[n])

    def move(n):
        next(iter(widgets[n].controls.values())).value -= 1

    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "map": lambda n: grids[n].archive.plot().png(),
            "Voronoi map": lambda n: regions[n].archive.plot().png(),
            "run": lambda n: grids[n].plot().png(),
            "gallery": lambda n: qd.display.gallery(grids[n]).png(),
            "explorer, opening": partial(open_widget, lambda run: qd.explore(run)),
            "explorer, slider": move,
            "replay, opening": partial(open_widget, lambda run: qd.display.replay(run)),
            "replay, slider": move,
            "save and load": lambda n: (grids[n].save(f"{folder}/run"), qd.load(f"{folder}/run")),
        }
        rows = [row(name, sizes[0], work) for name, work in cases.items()]
    rows.append(
        row("comparison table and curves", 10, lambda n: (results[n].table(), results[n].plot().png()))
    )
    print_table(["Plot or widget, by cells or seeds", *HEADER], rows)


def commands():
    def run(*words):
        subprocess.run([sys.executable, "-c", *map(str, words)], check=True, capture_output=True)

    command, name = partial(run, "from qdteach.cli import main; main()"), "04_map_elites"
    solution = ROOT / "solutions" / f"{name}.ipynb"

    def grade(students):
        with tempfile.TemporaryDirectory() as folder:
            (handed_in := Path(folder, "in")).mkdir()
            for student in range(students):
                shutil.copy(solution, handed_in / f"student{student}.ipynb")
            command("grade", handed_in, "--assignment", name, "--out", Path(folder, "out"))

    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "import qdteach": partial(run, "import qdteach"),
            "qdteach start --copy-only": partial(command, "start", folder, "--copy-only"),
            "qdteach build": partial(command, "build", "--out", folder),
            "qdteach check": partial(command, "check", solution),
        }
        rows = [
            [label, "", *(f"{seconds(work)[0]:.2f}" for _ in range(2)), ""] for label, work in cases.items()
        ]
    print_table(["Command", *HEADER], [*rows, row("qdteach grade, by students", 6, grade)])


def lessons():
    from lessons import time_lessons

    notebooks = [
        path for folder in ("", "labs") for path in sorted((ROOT / "notebooks" / folder).glob("*.ipynb"))
    ]
    time_lessons(
        path for path in notebooks if path.stem not in ("simulator", "language_models")
    )  # with extras


if __name__ == "__main__":
    parts = {part.__name__: part for part in (algorithms, features, worlds, plots, commands, lessons)}
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty  # numba has not been imported yet
        for part in sys.argv[1:] or parts:
            parts[part]()
