"""OMG-MEGA, PGA-MAP-Elites and AURORA beside QDax, and OMG-MEGA beside pyribs, on one core or on several.

QDax needs JAX, so give it an environment of its own (pip install qdax), and pass that one's Python:
python benchmarks/speed_qdax.py PATH/TO/python

The libraries take turns, with the same worlds and settings, and compilation is left out.
"""

import argparse
import pickle
import re
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from pyribs_setups import grid
from ribs import emitters, schedulers
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits
from timing import print_table

import qdteach as qd
from qdteach.descriptors import encoders
from qdteach.extensions import critics


class QDax:
    """qdax_peer.py, at work in another process."""

    def __init__(self, process):
        self.process = process

    def ask(self, *request):
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def compiled(self, method, world, size, original, settings):
        """Its search, as a function of the seed, once its copy of the world has matched the `original`."""
        genomes = world.mutate(np.random.default_rng(0), world.sample(np.random.default_rng(1), size))
        genomes = world.clip(genomes)
        copied = self.ask("compile", method, settings, genomes)
        for theirs, ours in zip(copied, original(genomes), strict=True):
            np.testing.assert_allclose(theirs, ours, atol=1e-4 * np.abs(ours).max())  # it has 32 bits
        return lambda seed: self.ask("run", world.sample(np.random.default_rng(seed), size), seed)


def timed(search, elites=lambda run: run.archive):
    def result(seed):
        started = time.perf_counter()
        run = search(seed=seed)
        return time.perf_counter() - started, elites(run).fitness, elites(run).descriptors

    return result


def pyribs_omg_mega(world, batches, batch_size, sigma, seed):
    started, archive = time.perf_counter(), grid(world, seed)
    first = world.sample(np.random.default_rng(seed), batch_size)
    archive.add(first, *world.evaluate(first))
    options = {"sigma": 0, "sigma_g": sigma, "measure_gradients": True, "normalize_grad": True}
    emitter = emitters.GradientOperatorEmitter(
        archive, x0=first[0], batch_size=batch_size, seed=seed, **options
    )
    scheduler = schedulers.Scheduler(archive, [emitter])
    for _ in range(batches):
        scheduler.tell_dqd(*world.differentiate(scheduler.ask_dqd()))
        scheduler.tell(*world.evaluate(scheduler.ask()))
    return time.perf_counter() - started, archive.data("objective"), archive.data("measures")


def omg_mega(qdax, genes, bins, batch_size, batches):
    """All make as many children. QDax stores each elite's gradients, where the others evaluate parents again."""
    world = qd.worlds.sphere(genes)
    world.cells = (bins, bins)
    shared = {"batch_size": batch_size, "sigma": genes**0.5 / 3}

    def original(genomes):
        fitness, descriptors, gradients = world.differentiate(genomes)
        return fitness, descriptors, gradients.mT

    settings = shared | {"cells": world.cells, "bounds": world.descriptor_bounds, "batches": batches}
    return world, {
        "qdteach": timed(partial(qd.omg_mega, world, budget=batch_size * (1 + 2 * batches), **shared)),
        "QDax": qdax.compiled("OMG-MEGA", world, batch_size, original, settings),
        "pyribs": partial(pyribs_omg_mega, world, batches, batch_size, shared["sigma"]),
    }


def pga_map_elites(qdax, batch_size, batches):
    world, budget = qd.worlds.crawler(), batch_size * (1 + batches)
    ours = {"critic_steps": 100, "policy_steps": 10, "policy_rate": 0.015, "discount": 0.9, "line_sigma": 0.2}

    def original(genomes):
        fitness, descriptors, episodes = world.episodes(genomes, None, 0)
        return fitness, descriptors, episodes["states"]

    _, _, first = world.episodes(world.sample(np.random.default_rng(0), batch_size), None, 0)
    settings = {
        "cells": world.cells,
        "bounds": world.descriptor_bounds,
        "batches": batches,
        "sigma": float(world.steps[0]),
        "line_sigma": ours["line_sigma"],
        "policy_states": critics.POLICY_STATES,
        "env_batch_size": batch_size,
        "num_critic_training_steps": ours["critic_steps"],
        "num_pg_training_steps": ours["policy_steps"],
        "policy_learning_rate": ours["policy_rate"],
        "discount": ours["discount"],
        "replay_buffer_size": budget * first["rewards"].shape[1],
        "reward_scaling": 1 / float(np.abs(first["rewards"]).max()),
        "critic_hidden_layer_size": critics.CRITIC_LAYERS,
        "critic_learning_rate": critics.CRITIC_RATE,
        "greedy_learning_rate": critics.CRITIC_RATE,
        "batch_size": critics.MINIBATCH,
        "soft_tau_update": critics.TAU,
    }
    return world, {
        "qdteach": timed(partial(qd.pga_map_elites, world, budget=budget, batch_size=batch_size, **ours)),
        "QDax": qdax.compiled("PGA-MAP-Elites", world, batch_size, original, settings),
    }


def aurora(qdax, capacity, batch_size, batches):
    """QDax gets our moments of training, and the spacing that our members ended with."""
    world, budget = qd.worlds.ballistic(), batch_size * (1 + batches)
    ours = partial(qd.aurora, world, budget=budget, batch_size=batch_size, capacity=capacity)
    state = ours(seed=0, selection="uniform").state
    settings = {
        "batches": batches,
        "batch_size": batch_size,
        "sigma": float(world.steps[0]),
        "room": int(1.1 * capacity),
        "threshold": float(pdist(state["members"].extras["latent"]).min()),
        "trainings": [stage["evaluations"] // batch_size - 1 for stage in state["stages"][:-1]],
        "hidden": encoders.HIDDEN,
        "steps": encoders.STEPS,
        "minibatch": encoders.MINIBATCH,
        "rate": encoders.RATE,
    }
    return world, {
        "qdteach": timed(partial(ours, selection="uniform"), lambda run: run.state["members"]),
        "QDax": qdax.compiled("AURORA", world, batch_size, world.observe, settings),
    }


CONTESTS = {
    "OMG-MEGA, 1,000 genes, 100 × 100 cells, 200 batches of 36": (omg_mega, 1000, 100, 36, 200),
    "OMG-MEGA, 100 genes, 32 × 32 cells, 200 batches of 256": (omg_mega, 100, 32, 256, 200),
    "PGA-MAP-Elites, crawler, 10 batches of 100": (pga_map_elites, 100, 10),
    "PGA-MAP-Elites, crawler, 50 batches of 100": (pga_map_elites, 100, 50),
    "AURORA, ballistic task, 250 members, 50 batches of 32": (aurora, 250, 32, 50),
}


def rows(name, world, searches, seeds):
    """Medians over the seeds. One map of ours scores every library's elites."""
    results = {library: [] for library in searches}
    for seed in range(seeds):
        for library, search in searches.items():
            seconds, fitness, descriptors = search(seed)
            archive, numbers = qd.Archive.for_problem(world), np.arange(len(fitness))
            archive.add(qd.Batch(numbers[:, None], fitness.astype(float), descriptors.astype(float), numbers))
            results[library].append((seconds, len(fitness), archive.coverage, archive.qd_score))
    ours = np.median(results["qdteach"], axis=0)[0]
    for library, figures in results.items():
        seconds, kept, coverage, score = np.median(figures, axis=0)
        quality = f"{kept:,.0f}", f"{coverage:.1%}", f"{score:,.0f}" if score else ""
        yield name, library, f"{seconds:.3f}", f"{seconds / ours:.1f}×", *quality


def every_row(qdax, only, seeds):
    for name, (contest, *sizes) in CONTESTS.items():
        if re.search(only, name):
            world, searches = contest(qdax, *sizes)
            for search in searches.values():
                search(seeds)  # warms it up
            yield from rows(name, world, searches, seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has QDax")
    parser.add_argument("--only", default="", help="run the contests whose names match this pattern")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=1, help="that each library may use")
    options = parser.parse_args()
    if hasattr(process := psutil.Process(), "cpu_affinity"):  # macOS has no way to do this
        process.cpu_affinity(process.cpu_affinity()[-options.cores :])
    command = [options.python, Path(__file__).with_name("qdax_peer.py")]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer,
        threadpool_limits(1),
    ):
        header = ["Search", "Library", "Seconds", "Against ours", "Kept", "Coverage", "QD-score"]
        print_table(header, every_row(QDax(peer), options.only, options.seeds))


if __name__ == "__main__":
    main()
