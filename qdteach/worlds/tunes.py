"""Four-bar melodies, one for each style, with a small synthesiser to play them."""

import base64
import io
import wave
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.arguments import whole_number
from ..core.kernel import kernel
from ..core.palette import BLUE, ORANGE
from ..core.problem import Problem
from .symbols import checked_symbols

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BAR, STEPS = 8, 32  # in quavers
PITCHES = 25  # a gene starts a note, 0 to 24 semitones above middle C...
HOLD = PITCHES  # ...or lets the last note ring on
IN_KEY = np.isin(np.arange(12), (0, 2, 4, 5, 7, 9, 11))  # C major
CHORDS = np.array([(0, 4, 7), (5, 9, 0), (7, 11, 2), (0, 4, 7)])  # C, F, G and C, one a bar
RULES = ("key", "harmony", "motif", "variety", "ending")
MIDDLE_C, SAMPLE_RATE, STEP_SECONDS = 261.63, 8000, 0.22


class Melodies(Problem):
    quick = True

    def __init__(self) -> None:
        super().__init__(
            name="melodies",
            genome_shape=STEPS,
            descriptor_bounds=[(2, 8), (1, 7)],
            axis_names=("notes a bar", "mean leap (semitones)"),
            cells=(6, 6),
            fitness_name="tunefulness",
            fitness_floor=0,
            ties_replace=True,
            real_vectors=False,
        )

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """Random walks in pitch, each with its own stride and its own share of held notes."""
        n = whole_number("n", n, minimum=0)
        walks = np.cumsum(rng.normal(size=(n, STEPS)) * rng.uniform(1, 8, (n, 1)), axis=1).round()
        pitches = np.abs((walks - PITCHES // 2) % (2 * PITCHES - 2) - (PITCHES - 1))  # reflected into range
        held = rng.random((n, STEPS)) < rng.uniform(0, 0.8, (n, 1))
        held[:, 0] = False
        return np.where(held, HOLD, pitches).astype(np.int8)

    def mutate(self, rng: np.random.Generator, genomes: np.ndarray) -> np.ndarray:
        tunes = self.checked_genomes(genomes).copy()
        _edit(rng, tunes)
        return tunes

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        marks, descriptors = _judge(self.checked_genomes(genomes))
        return marks.mean(axis=1), descriptors

    def marks(self, genome: np.ndarray) -> dict[str, float]:
        """One tune's mark under each rule, from 0 to 1. Their mean is its fitness."""
        marks, _ = _judge(self.checked_genomes(np.asarray(genome)[None]))
        return dict(zip(RULES, marks[0].tolist(), strict=True))

    def notes(self, genome: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each note's start and length in quavers, and its pitch in semitones above middle C."""
        tune = self.checked_genomes(np.asarray(genome)[None])[0]
        starts = np.flatnonzero(tune != HOLD)
        return starts, np.diff(starts, append=STEPS), tune[starts].astype(int)

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        """A piano roll: time runs to the right and pitch upwards. Notes outside the key are orange."""
        starts, lengths, pitches = self.notes(genome)
        for in_key, colour in ((True, BLUE), (False, ORANGE)):
            shown = IN_KEY[pitches % 12] == in_key
            axes.hlines(pitches[shown], starts[shown], (starts + lengths - 0.2)[shown], colour, linewidth=4)
        axes.set(xlim=(0, STEPS), ylim=(-1, PITCHES), xlabel="bar")
        axes.set_xticks(range(0, STEPS, BAR), ["1", "2", "3", "4"])
        axes.set_yticks((0, 12, 24), ["C4", "C5", "C6"])
        axes.grid(True, alpha=0.3)

    def wav(self, genome: np.ndarray) -> bytes:
        """The tune over a bass line, as the contents of a WAV file."""
        step = round(STEP_SECONDS * SAMPLE_RATE)
        sound = np.zeros(STEPS * step)
        bass = [(start, BAR // 2, CHORDS[start // BAR, 0] - 12) for start in range(0, STEPS, BAR // 2)]
        for loudness, notes in ((0.65, zip(*self.notes(genome), strict=True)), (0.3, bass)):
            for start, length, pitch in notes:
                sound[start * step : (start + length) * step] += loudness * _pluck(pitch, length * step)
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 1, SAMPLE_RATE, len(sound), "NONE", ""))
            writer.writeframes((128 + 127 * sound).round().astype(np.uint8).tobytes())
        return file.getvalue()

    def playback(self, genome: np.ndarray) -> str:
        encoded = base64.b64encode(self.wav(genome)).decode("ascii")
        return f'<audio controls src="data:audio/wav;base64,{encoded}"></audio>'

    def checked_genomes(self, genomes: Any) -> np.ndarray:
        meaning = f"semitones above middle C, or {HOLD} to hold the note"
        return checked_symbols(super().checked_genomes(genomes), HOLD + 1, meaning)


def melodies() -> Melodies:
    """Tunes of 32 quavers, mapped by how many notes they have and how far those leap.

    Fitness is the mean of five marks: notes in C major, chord notes on the beat, a third bar that echoes
    the first, a variety of pitches, and a long final C. It can't tell a memorable tune from a dull one.
    """
    return Melodies()


def _pluck(pitch: int, samples: int) -> np.ndarray:
    """Three fading harmonics, eased in and out so that they don't click."""
    time, harmonics = np.arange(samples) / SAMPLE_RATE, np.arange(1, 4)[:, None]
    waves = np.sin(2 * np.pi * MIDDLE_C * 2 ** (pitch / 12) * harmonics * time)
    ease = np.minimum(1, np.minimum(time / 0.005, time[::-1] / 0.03))
    return ease * (waves * np.exp(-2 * harmonics * time) / harmonics**2).sum(axis=0) / 1.37


@kernel
def _judge(tunes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    marks, descriptors = np.zeros((len(tunes), len(RULES))), np.zeros((len(tunes), 2))
    heard = np.zeros(PITCHES, np.bool_)
    for row, tune in enumerate(tunes):
        heard[:] = False
        pitch, notes, in_key, in_chord, leaps, repeats, last_start = -1, 0, 0, 0, 0, 0, 0
        for step in range(STEPS):
            if tune[step] != HOLD:
                leaps += abs(tune[step] - pitch) if notes else 0
                repeats += tune[step] == pitch
                pitch, notes, last_start = tune[step], notes + 1, step
                heard[pitch] = True
                in_key += IN_KEY[pitch % 12]
            if notes and step % 2 == 0:
                for tone in CHORDS[step // BAR]:
                    in_chord += pitch % 12 == tone
        marks[row, 0], marks[row, 1] = in_key / max(notes, 1), in_chord / (STEPS // 2)
        marks[row, 2] = _echo(tune[:BAR], tune[2 * BAR : 3 * BAR])
        marks[row, 3] = min(heard.sum() / 7, 1) * (1 - repeats / max(notes, 1))
        marks[row, 4] = ((pitch % 12 == 0) + min(STEPS - last_start, 2) / 2) / 2 if notes else 0
        descriptors[row, 0], descriptors[row, 1] = notes * BAR / STEPS, leaps / max(notes - 1, 1)
    return marks, descriptors


@kernel
def _echo(call: np.ndarray, answer: np.ndarray) -> float:
    """The share of steps at which two bars do alike: hold, or start a note that is higher, lower or level."""
    alike, last_call, last_answer = 0, -1, -1
    for step in range(len(call)):
        called, answered = call[step] != HOLD, answer[step] != HOLD
        same_way = np.sign(call[step] - last_call) == np.sign(answer[step] - last_answer)
        alike += called == answered and (same_way or not called)
        last_call = call[step] if called else last_call
        last_answer = answer[step] if answered else last_answer
    return alike / len(call)


@kernel
def _edit(rng: np.random.Generator, tunes: np.ndarray) -> None:
    """In place, one to three edits: hold a note, start or move one, or copy a bar at another pitch."""
    for tune in tunes:
        for _ in range(1 + int(3 * rng.random() ** 2)):
            step, chance, shift = int(STEPS * rng.random()), rng.random(), round(3 * rng.normal())
            if chance < 0.25 and step:
                tune[step] = HOLD
            elif chance < 0.95:
                sounding = step
                while sounding and tune[sounding] == HOLD:
                    sounding -= 1
                tune[step] = min(max(tune[sounding] + shift, 0), PITCHES - 1)
            else:
                source = BAR * int(STEPS // BAR * rng.random())
                for offset in range(BAR):
                    gene, place = tune[source + offset], step - step % BAR + offset
                    if gene != HOLD or place:
                        tune[place] = HOLD if gene == HOLD else min(max(gene + shift, 0), PITCHES - 1)
