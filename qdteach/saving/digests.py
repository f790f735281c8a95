"""Short stand-ins for genomes, to tell later whether they are the same."""

import zlib

import numpy as np

from ..core.kernel import kernel

LOW, SHIFT = np.uint64(2**32 - 1), np.uint64(32)


def digests(genomes: np.ndarray) -> np.ndarray:
    """One 32-bit number a genome, which almost any change to it would alter."""
    if genomes.dtype.hasobject:
        return np.array([zlib.crc32(ascii(genome).encode()) for genome in genomes.tolist()], np.uint32)
    rows = np.ascontiguousarray(genomes).reshape(len(genomes), -1).view(np.uint8)
    return _mixed(rows.view(np.uint64) if rows.shape[1] % 8 == 0 else rows.astype(np.uint64))


@kernel
def _mixed(rows: np.ndarray) -> np.ndarray:
    """Add a key to each word, and sum the products of their halves. Unlike hashlib, it keeps up with mutation."""
    keys, key = np.empty(rows.shape[1], np.uint64), np.uint64(1)
    for place in range(len(keys)):
        key = keys[place] = key * np.uint64(0x9E3779B97F4A7C15)
    sums = np.empty(len(rows), np.uint32)
    for row in range(len(rows)):
        total = np.uint64(0)
        for place in range(len(keys)):
            word = rows[row, place] + keys[place]
            total += (word & LOW) * (word >> SHIFT)
        sums[row] = total ^ (total >> SHIFT)
    return sums
