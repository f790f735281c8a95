"""Writing runs and archives: a NumPy .npz file, with a JSON table of contents and no pickle.

This module knows the core's classes only by name, so that they can import it.
"""

import dataclasses
import json
from array import array
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import dtype_to_descr

from .files import in_existing_folder, replacing

FORMAT_VERSION = 2
SCALARS = (float, str, int, type(None))
KINDS = ("Run", "Archive", "Batch", "Snapshot", "Lineage", "Grid", "Categories", "Voronoi")


def save(saved: Any, path: str | Path) -> None:
    with replacing(in_existing_folder(path)) as draft, draft.open("xb") as file:
        write(saved, file)


def packed(saved: Any) -> bytes:
    """A line of JSON and then the arrays' bare bytes. For small things, it is far quicker than a zip file."""
    arrays: dict[str, Any] = {}
    contents = _encode(saved, arrays)
    layouts = {name: (dtype_to_descr(values.dtype), values.shape) for name, values in arrays.items()}
    bare = (values.ravel().view(np.uint8).data for values in arrays.values())
    return b"".join((f"{json.dumps([contents, layouts])}\n".encode(), *bare))


def write(saved: Any, file: BinaryIO) -> None:
    arrays: dict[str, Any] = {}
    contents = json.dumps({"qdteach_format": FORMAT_VERSION, "saved": _encode(saved, arrays)})
    np.savez(file, contents=np.frombuffer(contents.encode(), np.uint8), **arrays)


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, dict):
        return {"dict": [[_encode(key, arrays), _encode(item, arrays)] for key, item in value.items()]}
    if isinstance(value, np.generic) and isinstance(value := value.item(), SCALARS):
        return value
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return {"objects": [value.shape, [_encode(item, arrays) for item in value.flat]]}
    if isinstance(value, np.ndarray | array):
        arrays[name := str(len(arrays))] = np.array(value) if isinstance(value, array) else value
        return {"array": name}
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": [_encode(item, arrays) for item in value]}
    if type(value).__name__ in KINDS:
        return {type(value).__name__: {name: _encode(part, arrays) for name, part in _parts(value).items()}}
    raise TypeError(
        f"A run can't be saved with a {type(value).__name__} in it. Keep only numbers, text, arrays, batches, "
        "archives, and lists or dictionaries of them in run.state."
    )


def _parts(value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if type(value).__name__ == "Archive":
        return value.arguments() | value.contents() | {"problem_name": value.problem_name}
    return value.arguments()
