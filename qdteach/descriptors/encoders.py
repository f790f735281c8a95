"""Encoders turn a raw observation into a few latent numbers."""

from abc import ABC, abstractmethod

import numpy as np

from ..core.adam import Adam
from ..core.network import Network

HIDDEN, STEPS, MINIBATCH, RATE = 32, 100, 32, 0.002


class Standardiser:
    """Centres observations and frees them of units. What never varies in them becomes 0.

    The last axis lists the quantities measured, and each gets one scale: a path of shape (steps, 2) has one
    for x and one for y, so that its small early moves don't count as much as its large late ones.
    """

    def __init__(self, observations: np.ndarray) -> None:
        self.shape = observations.shape[1:]
        quantities = observations.shape[-1] if observations.ndim > 1 else 1
        values = observations.reshape(len(observations), -1, quantities)  # (n, moments, quantities)
        values = values.astype(np.result_type(values, np.float32), copy=False)
        precision = np.finfo(values.dtype)
        sizes = np.maximum(np.abs(values).max(axis=0).max(axis=0), precision.tiny**0.8)  # (quantities,)
        offsets = (values - values[0]) / sizes  # 2 at most, so that their squares can't overflow
        spreads = np.sqrt(offsets.var(axis=0).mean(axis=0))
        varies = spreads > 4 * precision.eps  # by more than rounding
        gains = np.divide(1, spreads * sizes, out=np.zeros_like(spreads), where=varies)
        self.centre = (values[0] + offsets.mean(axis=0) * sizes).ravel()
        self.gains = np.tile(gains, values.shape[1])

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        if observations.shape[1:] != self.shape:
            raise ValueError(
                f"Every observation must have the same shape; "
                f"got {self.shape}, then {observations.shape[1:]}. Pad them."
            )
        scaled = observations.reshape(len(observations), -1) - self.centre
        scaled *= self.gains
        return scaled.clip(-1000, 1000, out=scaled).astype(np.float32, copy=False)


class Encoder(ABC):
    """Between two calls of `train`, an observation always gets the same latent position."""

    def __init__(self, rng: np.random.Generator, inputs: int, latent_size: int) -> None:
        if not inputs:
            raise ValueError("The observations are empty: record at least one number of each behaviour.")
        self.rng, self.latent_size = rng, latent_size

    def train(self, observations: np.ndarray) -> np.ndarray:
        """Learn from (n, ...) observations, and return their new (n, latent_size) positions."""
        self.standardise = Standardiser(observations)
        inputs = self.standardise(observations)  # (n, inputs)
        self.learn(inputs)
        codes = self.compress(inputs)
        self.centre, self.stretch = codes.mean(axis=0), whitening(codes)
        return (codes - self.centre) @ self.stretch

    def encode(self, observations: np.ndarray) -> np.ndarray:
        return (self.compress(self.standardise(observations)) - self.centre) @ self.stretch

    @abstractmethod
    def learn(self, inputs: np.ndarray) -> None: ...

    @abstractmethod
    def compress(self, inputs: np.ndarray) -> np.ndarray: ...


class PrincipalComponents(Encoder):
    """Project on the directions along which the observations vary most."""

    def learn(self, inputs: np.ndarray) -> None:
        # Repeated multiplication turns random directions towards the main ones, far sooner than a full SVD.
        basis = self.rng.standard_normal((inputs.shape[1], self.latent_size + 8), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(inputs.T @ (inputs @ basis)).Q
        turns = np.linalg.svd(inputs @ basis, full_matrices=False).Vh[: self.latent_size]
        self.directions = np.pad(basis @ turns.T, [(0, 0), (0, self.latent_size - len(turns))])

    def compress(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.directions


class Autoencoder(Encoder):
    """One network squeezes an observation into the latent numbers, and another must rebuild it from them."""

    def __init__(self, rng: np.random.Generator, inputs: int, latent_size: int) -> None:
        super().__init__(rng, inputs, latent_size)
        self.encoder = Network([inputs, HIDDEN, latent_size])
        self.decoder = Network([latent_size, HIDDEN, inputs])
        self.weights = [self.encoder.initial(rng, 1)[0], self.decoder.initial(rng, 1)[0]]

    def gradients(self, inputs: np.ndarray) -> list[np.ndarray]:
        """Of the reconstruction error, mean((rebuilt - inputs)²), by the encoder's and the decoder's weights."""
        encoder_weights, decoder_weights = self.weights
        latent = self.encoder(encoder_weights, inputs)
        by_rebuilt = (self.decoder(decoder_weights, latent) - inputs) * (2 / inputs.size)
        by_decoder, by_latent = self.decoder.gradients(decoder_weights, latent, by_rebuilt)  # the chain rule
        by_encoder, _ = self.encoder.gradients(encoder_weights, inputs, by_latent)
        return [by_encoder, by_decoder]

    def learn(self, inputs: np.ndarray) -> None:
        """Descend the error with Adam, from the weights that the last training left."""
        optimisers = Adam(RATE), Adam(RATE)
        for rows in self.rng.integers(0, len(inputs), (STEPS, MINIBATCH)):
            for weights, adam, gradient in zip(
                self.weights, optimisers, self.gradients(inputs[rows]), strict=True
            ):
                weights -= adam.step(gradient)

    def compress(self, inputs: np.ndarray) -> np.ndarray:
        return self.encoder(self.weights[0], inputs)


class Frozen(Autoencoder):
    """The control: the same network with its random first weights. Only the scaling follows the data."""

    def learn(self, inputs: np.ndarray) -> None:
        pass


def whitening(codes: np.ndarray) -> np.ndarray:
    """The matrix that gives every latent direction a spread of 1, short of magnifying mere noise."""
    offsets = codes - codes.mean(axis=0)
    variances, directions = np.linalg.eigh(offsets.T @ offsets / len(codes))
    spreads = np.sqrt(np.maximum(variances, max(0.01 * variances.max(), 1e-6)))
    return directions / spreads @ directions.T


ENCODERS: dict[str, type[Encoder]] = {
    "autoencoder": Autoencoder,
    "pca": PrincipalComponents,
    "frozen": Frozen,
}
