"""Fourteen problems of 6 to 100 real genes. `illuminate` was tuned on TUNED, and met UNSEEN only afterwards."""

from functools import partial

import numpy as np
from scipy.stats import ortho_group

import qdteach as qd


def problem(function, genes, descriptor_bounds, genome_bounds=None):
    options = {"descriptor_bounds": descriptor_bounds, "genome_bounds": genome_bounds, "fitness_floor": 0}
    return qd.Problem.from_function(function, genome_size=genes, batched=True, **options)


def ellipsoid(genes=30):
    """Rotated, with curvatures a million times apart. The axes are the means of the genome's halves."""
    stretch = ortho_group.rvs(genes, random_state=0) * np.logspace(0, 3, genes)

    def function(x):
        cost = (((x - 1) @ stretch) ** 2).sum(axis=1)
        return 100 - 10 * np.log10(1 + cost), x.reshape(len(x), 2, -1).mean(axis=2)

    return problem(function, genes, [(-5, 5)] * 2, (-5, 5))


def hills(genes=6):
    """The highest of twenty hills. The axes are two products of genes."""
    rng = np.random.default_rng(0)
    tops, heights = rng.uniform(0, 1, (20, genes)), rng.uniform(50, 100, 20)

    def function(x):
        distances = ((x[:, None] - tops) ** 2).sum(axis=2)
        return (heights * np.exp(-4 * distances)).max(axis=1), x[:, :2] * x[:, 2:4]

    return problem(function, genes, [(0, 1)] * 2, (0, 1))


def rosenbrock(genes=10):
    """A curved valley. The axes are the genes' mean and spread."""

    def function(x):
        cost = (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)
        return 100 - 20 * np.log10(1 + cost), np.column_stack([x.mean(axis=1), x.std(axis=1)])

    return problem(function, genes, [(-2, 2), (0, 2)], (-2, 2))


def terraces(genes=20):
    """A rotated bowl cut into flat steps, on three axes."""
    rotation = ortho_group.rvs(genes, random_state=1)

    def function(x):
        cost = np.abs(np.round((x - 0.5) @ rotation)).sum(axis=1)
        return 100 / (1 + cost / 10), x[:, :3] + x[:, 3:6]

    return problem(function, genes, [(-6, 6)] * 3)


def ackley(genes=50):
    """A rippled funnel. The axes are two outputs of a fixed random network."""
    rng = np.random.default_rng(2)
    hidden, output = rng.normal(0, 0.5 / genes**0.5, (genes, 16)), rng.normal(0, 0.25, (16, 2))

    def function(x):
        funnel = 20 * np.exp(-0.2 * np.sqrt(((x - 1) ** 2).mean(axis=1)))
        return funnel + np.exp(np.cos(2 * np.pi * (x - 1)).mean(axis=1)), np.tanh(x @ hidden) @ output

    return problem(function, genes, [(-3, 3)] * 2, (-5, 5))


def curve_fit(units=25):
    """The weights of a network that should draw a sine. The axes are its outputs beyond both ends."""
    inputs = np.append(np.linspace(-2, 2, 12), [-4, 4])

    def function(x):
        slopes, shifts, heights = x.reshape(len(x), 3, units, 1).transpose(1, 0, 2, 3)
        outputs = (heights * np.tanh(slopes * inputs + shifts)).sum(axis=1)
        error = ((outputs[:, :-2] - np.sin(2 * inputs[:-2])) ** 2).mean(axis=1)
        return 100 / (1 + error), outputs[:, -2:]

    return problem(function, 3 * units, [(-10, 10)] * 2)


def rotor(kicks=24):
    """A kicked rotor (the standard map), chaotic under hard kicks. Gentle is best; the axes are its last state."""

    def function(x):
        angle, spin = np.ones(len(x)), np.zeros(len(x))
        for strength in x.T:
            spin = spin + strength * np.sin(angle)
            angle = angle + spin
        return 100 / (1 + (x**2).mean(axis=1)), np.column_stack([angle, spin])

    return problem(function, kicks, [(-200, 200), (-20, 20)], (-3, 3))


def two_funnels(genes=16):
    """After Lunacek: a wide funnel, and a narrow, deeper one, both rippled and rotated. The axes are two genes."""
    rotation = ortho_group.rvs(genes, random_state=3)

    def function(x):
        z = x @ rotation
        funnels = np.minimum(((z - 1.5) ** 2).mean(axis=1), 1 + 0.4 * ((z + 1.5) ** 2).mean(axis=1))
        return 100 / (1 + funnels + (1 - np.cos(2 * np.pi * (z - 1.5))).mean(axis=1)), x[:, :2]

    return problem(function, genes, [(-5, 5)] * 2, (-5, 5))


TUNED = {
    "sphere": partial(qd.worlds.sphere, 100),
    "ellipsoid": ellipsoid,
    "Rastrigin": partial(qd.worlds.rastrigin, 20),
    "plateau": partial(qd.worlds.plateau, 30),
    "hills": hills,
    "short arm": partial(qd.worlds.arm, 12),
    "long arm": partial(qd.worlds.arm, 100),
    "hard maze": partial(qd.worlds.maze, "hard"),
}
UNSEEN = {
    "Rosenbrock": rosenbrock,
    "terraces": terraces,
    "Ackley": ackley,
    "curve fit": curve_fit,
    "rotor": rotor,
    "two funnels": two_funnels,
}
