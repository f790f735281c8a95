"""QDax's OMG-MEGA, PGA-MAP-Elites and AURORA. speed_qdax.py runs this in QDax's own Python.

It answers each pickled request on its input with a pickle on its output, so that it compiles only once.
Each search runs in compiled loops, without QDax's metrics, and gives its elites' fitness and descriptors.
"""

import pickle
import sys
import time
from collections import namedtuple
from dataclasses import replace
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import optax
import qdax_worlds as worlds
from qdax.core.aurora import AURORA
from qdax.core.containers.mapelites_repertoire import compute_euclidean_centroids
from qdax.core.emitters.mutation_operators import isoline_variation
from qdax.core.emitters.omg_mega_emitter import OMGMEGAEmitter
from qdax.core.emitters.standard_emitters import MixingEmitter
from qdax.core.map_elites import MAPElites
from qdax.core.neuroevolution.networks.networks import MLP

# QDax 0.5.0 imports this for a type annotation alone, and it needs a part of Brax that no longer exists.
sys.modules["qdax.tasks.brax.v1.envs.base_env"] = SimpleNamespace(QDEnv=object)

from qdax.core.emitters.pga_me_emitter import PGAMEConfig, PGAMEEmitter  # noqa: E402
from qdax.core.emitters.qpg_emitter import QualityPGEmitter  # noqa: E402


def no_metrics(repertoire):
    return {}


def map_elites(score, emitter, centroids, batches):
    library = MAPElites(score, emitter, no_metrics)

    def search(genomes, key):
        first_key, key = jax.random.split(key)
        repertoire, state, _ = library.init(genomes, centroids, first_key)
        (repertoire, _, _), _ = jax.lax.scan(library.scan_update, (repertoire, state, key), length=batches)
        return repertoire.fitnesses, repertoire.descriptors

    return search


def omg_mega(cells, bounds, batches, batch_size, sigma):
    centroids = compute_euclidean_centroids(cells, *bounds.T)
    emitter = OMGMEGAEmitter(batch_size, sigma**2, len(cells), centroids)  # it takes a variance
    return worlds.sphere, map_elites(worlds.sphere, emitter, centroids, batches)


def pga_map_elites(cells, bounds, batches, sigma, line_sigma, policy_states, **config):
    sizes = SimpleNamespace(
        observation_size=worlds.STATES, action_size=worlds.ACTIONS, state_descriptor_length=len(cells)
    )
    variation = partial(isoline_variation, iso_sigma=sigma, line_sigma=line_sigma)
    emitter = PGAMEEmitter(PGAMEConfig(**config), worlds.POLICY, sizes, variation)
    # QDax has one minibatch size for critics and children. Spare it the larger one where we use a smaller.
    learner = emitter.emitters[0]
    smaller = replace(learner._config, batch_size=policy_states)
    learner.emit_pg = QualityPGEmitter(smaller, worlds.POLICY, sizes).emit_pg
    search = map_elites(worlds.crawler, emitter, compute_euclidean_centroids(cells, *bounds.T), batches)
    return (
        lambda genomes, key: worlds.crawler(worlds.as_policies(genomes), key),
        lambda genomes, key: search(worlds.as_policies(genomes), key),
    )


class Autoencoder:
    """Our small autoencoder, with its scaling and whitening, in place of QDax's far slower LSTM."""

    def __init__(self, hidden, steps, minibatch, rate):
        self.encoder, self.decoder = MLP((hidden, 2)), MLP((hidden, 2 * worlds.SECONDS))
        self.steps, self.minibatch, self.adam = steps, minibatch, optax.adam(rate)

    def untrained(self, key):
        keys, inputs = jax.random.split(key), jnp.zeros(2 * worlds.SECONDS)
        weights = self.encoder.init(keys[0], inputs), self.decoder.init(keys[1], jnp.zeros(2))
        return Model(weights, jnp.zeros((worlds.SECONDS, 2)), jnp.full(2, 1000.0), jnp.eye(2))

    def encode(self, observations, model):
        inputs = ((observations - model.centre) / model.spread).reshape(len(observations), -1)
        return self.encoder.apply(model.model_params[0], inputs) @ model.stretch

    def train(self, repertoire, weights, iteration, observations, key):
        held = jnp.isfinite(repertoire.fitnesses.ravel())
        centre = observations.mean(axis=0, where=held[:, None, None])
        spread = jnp.sqrt(observations.var(axis=0, where=held[:, None, None]).mean(axis=0))
        inputs = ((observations - centre) / spread).reshape(len(held), -1)

        def error(weights, rows):
            return ((self.decoder.apply(weights[1], self.encoder.apply(weights[0], rows)) - rows) ** 2).mean()

        def descend(carry, rows):
            change, moments = self.adam.update(jax.grad(error)(carry[0], inputs[rows]), carry[1])
            return (optax.apply_updates(carry[0], change), moments), None

        rows = jax.random.choice(key, len(held), (self.steps, self.minibatch), p=held / held.sum())
        (weights, _), _ = jax.lax.scan(descend, (weights, self.adam.init(weights)), rows)
        codes = self.encoder.apply(weights[0], inputs)
        variances, directions = jnp.linalg.eigh(jnp.cov(codes.T, fweights=held.astype(int)))
        return Model(weights, centre, spread, directions / jnp.maximum(variances, variances[-1] / 100) ** 0.5)


Model = namedtuple("Model", "model_params centre spread stretch")


def aurora(batches, batch_size, sigma, room, threshold, trainings, **network):
    """It is given a threshold that suits, and so is spared its size control, which rebuilds the container."""

    def mutate(genomes, key):
        return jnp.clip(genomes + sigma * jax.random.normal(key, genomes.shape), 0, 1)

    coder, emitter = Autoencoder(**network), MixingEmitter(mutate, None, 0.0, batch_size)
    library = AURORA(worlds.ballistic, emitter, no_metrics, coder.encode, coder.train)

    def search(genomes, key):
        model_key, first_key, key = jax.random.split(key, 3)

        def breed(batch, repertoire, model):
            return library.update(repertoire, None, jax.random.fold_in(key, batch), model)[0]

        def stage(carry, span):
            repertoire = jax.lax.fori_loop(*span, partial(breed, model=carry[1]), carry[0])
            train_key = jax.random.fold_in(model_key, span[1])
            return library.train(repertoire, carry[1].model_params, span[1], train_key), None

        repertoire, _, _, model = library.init(
            genomes, coder.untrained(model_key), threshold, room, first_key
        )
        spans = jnp.array(list(pairwise([0, *trainings])))
        (repertoire, model), _ = jax.lax.scan(stage, (repertoire, model), spans)
        repertoire = jax.lax.fori_loop(trainings[-1], batches, partial(breed, model=model), repertoire)
        return repertoire.fitnesses, worlds.ballistic(repertoire.genotypes, key)[1]

    return worlds.ballistic, search


def main():
    methods = {"OMG-MEGA": omg_mega, "PGA-MAP-Elites": pga_map_elites, "AURORA": aurora}

    def answer(value):
        pickle.dump(value, sys.stdout.buffer)
        sys.stdout.flush()

    while sys.stdin.buffer.peek():
        request, *details = pickle.load(sys.stdin.buffer)
        if request == "compile":
            method, settings, genomes = details
            (score, search), key = methods[method](**settings), jax.random.key(0)
            compiled = jax.jit(search).lower(jnp.asarray(genomes), key).compile()
            fitness, descriptors, extras = jax.tree.map(np.asarray, jax.jit(score)(genomes, key))
            [extra] = extras.values()
            answer((fitness, descriptors, extra.obs if method == "PGA-MAP-Elites" else extra))
        else:
            genomes, key = jnp.asarray(details[0]), jax.random.key(details[1])
            started = time.perf_counter()
            fitness, descriptors = map(np.asarray, compiled(genomes, key))
            seconds, held = time.perf_counter() - started, np.isfinite(fitness.ravel())
            answer((seconds, fitness.ravel()[held], descriptors[held]))


if __name__ == "__main__":
    main()
