"""The one way in which the course compiles a function, such that the stop button can't crash it.

To pass a Generator in, or an array out, numba calls Python code and doesn't check whether an interrupt ended
it. Here both cross the border through C alone, where no interrupt lands. That is quicker, too.
"""

import itertools
import secrets
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import boxing, bytecode, cgutils, pythonapi, types
from numba.core.registry import CPUDispatcher
from numba.extending import NativeValue, intrinsic, is_jitted, register_model, unbox
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

from .stopping import uninterrupted

BITGEN_FIELDS = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")  # NumPy's bitgen_t

# numba tells compilations apart by counting them, from 1 in every process. Two with the same number, cached by
# different processes, would be taken for each other.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    # No fastmath: it lets a genome's result depend on its place in the batch. NumPy's error model drops the
    # test for division by zero, which would stop loops from vectorising.
    options["no_cfunc_wrapper"] = True  # less to compile: no C code calls a kernel
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    if is_jitted(compiled):  # not under NUMBA_DISABLE_JIT
        compiled.__class__ = _Kernel
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    return kernel(function, inline="always")


def merged(function: Callable[..., Any]) -> Any:
    """Like `inlined`, but by LLVM. Unlike numba, it is quick at this even when large functions call each other."""
    return kernel(function, forceinline=True)


def instructions(function: Callable[..., Any]) -> Any:
    """For kernels to call. `function` gets the arguments' types, and returns a signature and a writer of its code."""
    return intrinsic(prefer_literal=True)(function)


@instructions
def borrowed(_: Any, arguments: Any) -> Any:
    """The same arrays, in tuples of any depth, but numba no longer counts the references to them or their views.

    Each count locks the memory, which can cost more than a small sum. Use it only on a kernel's own
    arguments, which outlive the call, and return none of it to Python.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def uncounted(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                parts = map(uncounted, kind.types, cgutils.unpack_tuple(builder, value))  # type: ignore[attr-defined]
                return context.make_tuple(builder, kind, list(parts))
            if not isinstance(kind, types.Array):
                return value
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()

        return uncounted(arguments, values[0])

    return arguments(arguments), emit


class _Kernel(CPUDispatcher):
    def typeof_pyval(self, value: Any) -> Any:
        return GENERATOR if isinstance(value, np.random.Generator) else super().typeof_pyval(value)

    def _compile_for_args(self, *arguments: Any, **named: Any) -> Any:
        with uninterrupted():  # LLVM calls back into Python, and would lose the interrupt or the code
            return super()._compile_for_args(*arguments, **named)  # type: ignore[misc]


class _GeneratorType(types.NumPyRandomGeneratorType):
    def __init__(self) -> None:
        super().__init__("Generator")
        self.name = "Generator"


GENERATOR = _GeneratorType()
register_model(_GeneratorType)(NumPyRandomGeneratorTypeModel)


@unbox(_GeneratorType)
def _unbox_generator(kind: Any, generator: Any, c: Any) -> Any:
    """Copy the state's address and the drawing functions from `generator.bit_generator.capsule`."""
    builder, python = c.builder, c.pyapi
    source = python.object_getattr_string(generator, "bit_generator")
    capsule = python.object_getattr_string(source, "capsule")
    signature = ir.FunctionType(python.py_ssize_t.as_pointer(), [python.pyobj, python.cstring])
    open_capsule = cgutils.get_or_insert_function(builder.module, signature, "PyCapsule_GetPointer")
    bitgen = builder.call(
        open_capsule, [capsule, c.context.insert_const_string(builder.module, "BitGenerator")]
    )
    native = c.context.make_helper(builder, kind)
    bits = c.context.make_helper(builder, c.context.data_model_manager[kind].get_type("bit_generator"))
    for place, field in enumerate(BITGEN_FIELDS):
        setattr(bits, field, builder.load(cgutils.gep_inbounds(builder, bitgen, place)))
    bits.parent, bits.state_address = source, bits.state
    native.parent, native.bit_generator = generator, bits._getvalue()
    native.meminfo = python.nrt_meminfo_new_from_pyobject(cgutils.voidptr_t(None), generator)
    python.decref(capsule)
    python.decref(source)
    return NativeValue(native._getvalue())


def _box_array(kind: Any, array: Any, c: Any) -> Any:
    """numba's own way, but with the array's class as a constant, where numba unpickles it at every call."""
    c.pyapi.unserialize = lambda _: c.env_manager.read_const(c.env_manager.add_const(kind.box_type))
    try:
        return boxing.box_array(kind, array, c)
    finally:
        del c.pyapi.unserialize


pythonapi._boxers.functions[types.Array] = _box_array
