import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, scalar_dtypes

from qdteach.saving.digests import digests
from qdteach.saving.reading import unpacked
from qdteach.saving.writing import packed


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(arrays(scalar_dtypes(), array_shapes(min_dims=0, min_side=0)), max_size=3), st.text())
def test_packing_keeps_arrays_and_text(columns, text):
    columns = [column.T for column in columns]
    back, same_text = unpacked(packed((columns, text)))
    assert same_text == text
    assert [(a.dtype, a.shape, a.tobytes()) for a in back] == [
        (a.dtype, a.shape, a.tobytes()) for a in columns
    ]


def test_small_changes_to_a_genome_change_its_digest():
    genome = np.append(np.random.default_rng(0).normal(size=28), [0.0, 1.0])
    one_gene = np.eye(30, dtype=bool)
    pairs = np.array([a | b for place, a in enumerate(one_gene) for b in one_gene[:place]])
    changed = [
        genome[None],
        np.where(one_gene, np.nextafter(genome, np.inf), genome),
        np.where(one_gene, -genome, genome),
        np.where(pairs, -genome, genome),
        np.array([np.roll(genome, shift) for shift in range(1, 30)]),
    ]
    found = digests(np.vstack(changed))
    assert len(set(found)) == len(found)
