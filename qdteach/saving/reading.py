"""Reading what `writing` wrote. Format 2 only adds to format 1, so one reader serves both."""

import io
import json
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import descr_to_dtype

from ..core.archive import Archive
from ..core.batch import Batch
from ..core.cells import Categories, Grid
from ..core.history import Snapshot
from ..core.lineage import Lineage
from ..core.problem import Problem
from ..core.run import Run
from ..core.voronoi import Voronoi
from .writing import FORMAT_VERSION


def _archive(
    elites: Batch, score: float, problem_name: str | None, occupied: Any = None, **settings: Any
) -> Archive:
    archive = Archive(**settings).restore(elites, score, occupied)
    archive.problem_name = problem_name
    return archive


_BUILDERS: dict[str, Any] = {"Archive": _archive} | {
    kind.__name__: kind for kind in (Run, Batch, Snapshot, Lineage, Grid, Categories, Voronoi)
}


def load(path: str | Path, problem: Problem | None = None) -> Any:
    """Read a saved run or archive. Give its `problem` to draw the elites in the explorer."""
    with Path(path).expanduser().open("rb") as file:
        saved = read(file, path)
    archive = saved.archive if isinstance(saved, Run) else saved
    if problem is not None:
        shapes = archive[:0].genomes.shape[1:], len(archive.cells.bounds)
        if len(archive) and shapes != (problem.genome_shape, len(problem.descriptor_bounds)):
            raise ValueError(
                f"{path} holds genomes of shape {shapes[0]} on {shapes[1]} axes, which {problem!r} does not have."
            )
        archive.problem = problem
    return saved


def unpacked(contents: bytes) -> Any:
    """What `packed` was given."""
    file, arrays = io.BytesIO(contents), {}
    saved, layouts = json.loads(file.readline())
    for name, (kind, shape) in layouts.items():
        arrays[name] = np.empty(shape, descr_to_dtype(kind))
        file.readinto(arrays[name].reshape(-1).view(np.uint8).data)
    return _decode(saved, arrays)


def read(file: BinaryIO, name: str | Path) -> Any:
    try:
        with np.load(file, allow_pickle=False) as arrays:
            contents = json.loads(arrays["contents"].tobytes())
            if (version := contents["qdteach_format"]) <= FORMAT_VERSION:
                return _decode(contents["saved"], arrays)
    except Exception as error:  # zipfile, NumPy and json each fail in several ways
        raise ValueError(f"{name} is damaged, or was not saved by qdteach.") from error
    raise ValueError(f"{name} has format {version}, from a newer qdteach: upgrade to read it.")


def _decode(entry: Any, arrays: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    [(kind, inside)] = entry.items()
    if kind == "array":
        return arrays[inside]
    if kind == "objects":
        shape, items = inside
        return np.fromiter((_decode(item, arrays) for item in items), object, len(items)).reshape(shape)
    if kind == "dict":
        return {_decode(key, arrays): _decode(item, arrays) for key, item in inside}
    if kind in ("list", "tuple"):
        return (list if kind == "list" else tuple)(_decode(item, arrays) for item in inside)
    return _BUILDERS[kind](**{name: _decode(part, arrays) for name, part in inside.items()})
