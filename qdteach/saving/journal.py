"""The results of a run's evaluations, in order, in a file that only grows.

An algorithm is a function of its seed and its results. Given the same results again it asks for the same
genomes, and so rebuilds its whole state without saving any. A digest of each genome shows whether it did.

A record is a kind, a length, a checksum and a body. Reading stops at the first that is cut short or damaged.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ..core.batch import Piece
from ..core.request import Request, cut, joined
from .digests import digests
from .files import replacing
from .reading import unpacked
from .writing import packed

RECORD, COUNTS = struct.Struct("<cQQ"), struct.Struct("<II")  # the counts are of genomes and axes
HEADER, RESULTS, MARK, ASKED = b"h", b"r", b"m", b"a"
READ_AHEAD = 2**20  # bytes


class Diverged(Exception):
    """The algorithm asks for other genomes than it did before."""


class Entry(NamedTuple):
    """Consecutive evaluations. A mere mark has only its first genome's digest, and no results."""

    size: int
    digests: np.ndarray
    piece: Piece | None

    def after(self, count: int) -> "Entry":
        return Entry(
            self.size - count, self.digests[count:], self.piece and cut(self.piece, slice(count, None))
        )


class Journal:
    """Replays its results, and then takes new ones. `asked` has genomes that were sent out and never judged."""

    def __init__(self, path: Path) -> None:
        self.path, self.size = path, 0
        self.asked: np.ndarray | None = None
        self._file: BinaryIO | None = None
        self._records = self._read()
        opening: tuple[str | None, dict[str, Any]] = next(self._records, (None, {}))
        self.name, self.header = opening
        self._next: Entry | None = next(self._records, None)

    @classmethod
    def begin(cls, path: Path, name: str, header: dict[str, Any]) -> "Journal":
        with replacing(path) as draft:
            draft.write_bytes(_record(HEADER, packed((name, header))))
        return cls(path)

    @classmethod
    def of(cls, path: Path, name: str | None) -> "Journal | None":
        """The journal at `path`, if it has this name."""
        journal = cls(path) if name and path.exists() else None
        return journal if journal and journal.name == name else None

    @property
    def replaying(self) -> bool:
        return self._next is not None

    def replay(self, request: Request) -> Iterator[Piece]:
        """The results for the request's genomes, as far as the journal goes."""
        genomes = request.genomes
        while (entry := self._next) is not None and len(genomes):
            count = min(entry.size, len(genomes))
            if not _begin_alike(entry.digests, genomes):
                raise Diverged
            piece = cut(entry.piece, slice(count)) if entry.piece else _worked_out(request, genomes[:count])
            self._next = entry.after(count) if count < entry.size else next(self._records, None)
            genomes = genomes[count:]
            yield piece
        if self.asked is not None and not _begin_alike(digests(self.asked), genomes):
            raise Diverged

    def skip_to_end(self) -> None:
        while self._next is not None:
            self._next = next(self._records, None)

    def add(self, genomes: np.ndarray, piece: Piece) -> None:
        fitness, descriptors, extras = piece
        columns = fitness.data, descriptors.data, digests(genomes).data, packed(extras) if extras else b""
        self._append(RESULTS, b"".join((COUNTS.pack(*descriptors.shape), *columns))).flush()

    def mark(self, genomes: np.ndarray) -> None:
        """For results that a replay will work out again. Nothing is lost with a mark, so it can wait its turn."""
        self._append(MARK, COUNTS.pack(len(genomes), 0) + digests(genomes[:1]).data)

    def add_asked(self, genomes: np.ndarray) -> None:
        """The answer may take weeks, so this waits until all so far is on the disk itself."""
        if self.asked is None or len(self.asked) < len(genomes):
            (file := self._append(ASKED, packed(genomes))).flush()
            os.fsync(file.fileno())

    def close(self) -> None:
        """More can be added afterwards."""
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def _append(self, kind: bytes, body: bytes) -> BinaryIO:
        if self._file is None:
            os.truncate(self.path, self.size)  # drops a record that a crash cut short
            self._file = self.path.open("ab")
        self.size, self.asked = self.size + self._file.write(_record(kind, body)), None
        return self._file

    def _read(self) -> Iterator[Any]:
        while records := self._read_ahead():
            for kind, body in records:
                self.size, self.asked = self.size + RECORD.size + len(body), None
                if kind in (RESULTS, MARK):
                    yield _entry(kind, body)
                elif kind == ASKED:
                    self.asked = unpacked(body)
                elif kind == HEADER:
                    yield unpacked(body)

    def _read_ahead(self) -> list[tuple[bytes, bytes]]:
        """The next few records. The file is not left open, as Windows could then neither replace nor delete it."""
        records, end = [], self.path.stat().st_size
        with self.path.open("rb") as file:
            stop = file.seek(self.size) + READ_AHEAD
            while file.tell() < stop and len(start := file.read(RECORD.size)) == RECORD.size:
                kind, length, _ = RECORD.unpack(start)
                if length > end or start + (body := file.read(length)) != _record(kind, body):
                    break
                records.append((kind, body))
        return records


def _record(kind: bytes, body: bytes) -> bytes:
    return RECORD.pack(kind, len(body), zlib.crc32(body, kind[0] + 1)) + body


def _entry(kind: bytes, body: bytes) -> Entry:
    count, axes = COUNTS.unpack_from(body)
    if kind == MARK:
        return Entry(count, np.frombuffer(body, np.uint32, offset=COUNTS.size), None)
    numbers = np.frombuffer(body, float, count * (1 + axes), COUNTS.size)
    stored = np.frombuffer(body, np.uint32, count, start := COUNTS.size + numbers.nbytes)
    extras = unpacked(rest) if (rest := body[start + stored.nbytes :]) else {}
    return Entry(count, stored, (numbers[:count], numbers[count:].reshape(count, axes), extras))


def _begin_alike(stored: np.ndarray, genomes: np.ndarray) -> bool:
    count = min(len(stored), len(genomes))
    return not count or np.array_equal(stored[:count], digests(genomes[:count]))


def _worked_out(request: Request, genomes: np.ndarray) -> Piece:
    if "function" not in request.problem.abilities:
        raise Diverged
    return joined(list(request._replace(genomes=genomes).results()))
