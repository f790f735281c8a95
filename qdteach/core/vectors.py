"""Instructions on many float32 numbers at once, which LLVM fits to whatever processor it finds."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types


class Vectors:
    """Writes the code of a numba intrinsic. A vector is `width` neighbours in an array's row."""

    first = cgutils.intp_t(0)

    def __init__(self, context: Any, builder: Any, width: int) -> None:
        self._context, self._builder, self._kind = context, builder, ir.VectorType(ir.FloatType(), width)
        self.zero = self._kind(None)

    def arguments(self, signature: Any, values: Any) -> list[Any]:
        return [
            _Array(self._context, self._builder, kind, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]

    def counting(self, start: Any, count: int) -> list[Any]:
        return [self._builder.add(start, start.type(step)) for step in range(count)]

    def equals(self, number: Any, constant: int) -> Any:
        return self._builder.icmp_signed("==", number, number.type(constant))

    def load(self, array: "_Array", *place: Any) -> Any:
        return self._builder.load(self._start(array, place), align=4)

    def store(self, vector: Any, array: "_Array", *place: Any) -> None:
        self._builder.store(vector, self._start(array, place), align=4)

    def repeated(self, array: "_Array", *place: Any) -> Any:
        alone = self._builder.insert_element(self.zero, self._builder.load(array.address(place)), self.first)
        return self.picked(alone, alone, [0] * self._kind.count)

    def picked(self, one: Any, other: Any, places: Iterable[int]) -> Any:
        """The numbers at these places of the two vectors, laid end to end."""
        order = list(places)
        return self._builder.shuffle_vector(one, other, ir.VectorType(ir.IntType(32), len(order))(order))

    def halves(self, vector: Any) -> list[Any]:
        half = vector.type.count // 2
        return [self.picked(vector, vector, range(start, start + half)) for start in (0, half)]

    def crossed(self, one: Any, other: Any, side: int) -> list[Any]:
        """The two, after every second run of `side` numbers in `one` has swapped with the run before it in `other`."""
        width = self._kind.count
        places = [n + width - side if n & side else n for n in range(width)]
        return [self.picked(one, other, [n + shift for n in places]) for shift in (0, side)]

    def multiply_add(self, *vectors: Any) -> Any:
        signature, name = (
            ir.FunctionType(self._kind, [self._kind] * 3),
            f"llvm.fmuladd.v{self._kind.count}f32",
        )
        return self._builder.call(
            cgutils.get_or_insert_function(self._builder.module, signature, name), vectors
        )

    def rectified(self, vector: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered("<", vector, self.zero), self.zero, vector)

    def where_positive(self, vector: Any, gate: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered(">", gate, self.zero), vector, self.zero)

    def any(self, vector: Any) -> Any:
        bits = ir.IntType(32 * self._kind.count)
        return self._builder.icmp_unsigned("!=", self._builder.bitcast(vector, bits), bits(0))

    def _start(self, array: "_Array", place: tuple[Any, ...]) -> Any:
        return self._builder.bitcast(array.address(place), self._kind.as_pointer())


class _Array:
    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        fields = context.make_array(kind)(context, builder, value)
        self.length = builder.extract_value(fields.shape, 0)
        self.address = lambda place: cgutils.get_item_pointer(context, builder, kind, fields, place)
