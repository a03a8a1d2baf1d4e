"""Short vectors for Numba kernels, which LLVM maps to the processor's SIMD registers.

Numba's automatic vectoriser gives up on gathers, running maxima and bfloat16, so the hot loops say
what they mean. Lanes support `+ - * / <`, with each other or with a number. Positions are offsets
into the flat memory of a C-contiguous array and are not checked. A uint16 array holds bfloat16.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 16

intrinsic: Any = extending.intrinsic  # its stubs keep the typing context among the arguments

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_ELEMENTS: dict[Any, Any] = {types.float32: _FLOAT, types.int32: _INT, types.boolean: ir.IntType(1)}


class Lanes(types.Type):
    def __init__(self, dtype: types.Type, width: int = LANES) -> None:
        self.dtype, self.width = dtype, width
        self.vector = ir.VectorType(_ELEMENTS[dtype], width)
        super().__init__(f"Lanes({dtype} x {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def width_of(count: int) -> tuple[int, ...]:
    """A count in the form that Numba knows at compile time: as the length of a tuple."""
    return (0,) * count


def _pack(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(values[0].type, len(values)), ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INT(lane))
    return vector


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    return _pack(builder, [context.cast(builder, value, kind, lanes.dtype)] * lanes.width)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


def _held_in(array: Any, width: int) -> Lanes:
    is_real = array.dtype in (types.float32, types.uint16)
    return Lanes(types.float32 if is_real else types.int32, width)


def _widen(builder: Any, stored: Any, array: Any, lanes: Lanes) -> Any:
    integers = ir.VectorType(_INT, lanes.width)
    if array.dtype == types.uint16:
        return builder.bitcast(
            builder.shl(builder.zext(stored, integers), integers(16)), lanes.vector
        )
    return builder.zext(stored, integers) if array.dtype == types.uint8 else stored


def _call(builder: Any, name: str, result: Any, *values: Any, fastmath: Any = ()) -> Any:
    vector = values[-1].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, values, fastmath=fastmath)


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """LANES values in a row."""
    lanes = _held_in(array, LANES)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), LANES)
        address = _address(context, builder, array, *values)
        row = builder.load(builder.bitcast(address, stored.as_pointer()), align=1)
        return _widen(builder, row, array, lanes)

    return lanes(array, types.intp), build


@intrinsic
def load_every(typing: Any, array: Any, at: Any, step: Any, width: Any) -> Any:
    """`len(width)` values, `step` apart."""
    lanes = _held_in(array, len(width))

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, gap = _address(context, builder, array, *values[:2]), values[2]
        places = [builder.gep(address, [builder.mul(gap, gap.type(i))]) for i in range(len(width))]
        return _widen(builder, _pack(builder, [builder.load(p) for p in places]), array, lanes)

    return lanes(array, types.intp, types.intp, width), build


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Write the lanes in a row, rounded to the array's type."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = values[2]
        stored = ir.VectorType(context.get_data_type(array.dtype), lanes.width)
        if array.dtype == types.uint16:
            integers = ir.VectorType(_INT, lanes.width)
            rounded = builder.add(builder.bitcast(row, integers), integers(0x8000))
            row = builder.lshr(rounded, integers(16))
        if row.type != stored:
            row = builder.trunc(row, stored)
        address = _address(context, builder, array, *values[:2])
        builder.store(row, builder.bitcast(address, stored.as_pointer()), align=1)

    return types.none(array, types.intp, lanes), build


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """One number in every lane."""
    lanes = Lanes(types.float32 if isinstance(number, types.Float) else types.int32)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], number, lanes)

    return lanes(number), build


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """Lane by lane, `chosen if mask else other`. `chosen` may be a number."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _as_lanes(context, builder, values[1], chosen, other)
        return builder.select(values[0], first, values[2])

    return other(mask, chosen, other), build


def _unary(name: str, reduces: bool, *initial: Any, fastmath: tuple[str, ...] = ()) -> Any:
    @intrinsic
    def apply(typing: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = lanes.vector.element if reduces else lanes.vector
            return _call(builder, name, result, *initial, *values, fastmath=fastmath)

        return (lanes.dtype if reduces else lanes)(lanes), build

    return apply


sqrt = _unary("sqrt", False)
any_lane = _unary("vector.reduce.or", True)
largest = _unary("vector.reduce.fmax", True, fastmath=("nnan",))
total = _unary("vector.reduce.fadd", True, _FLOAT(0), fastmath=("reassoc",))


def _binary(symbol: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right

        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, (left, right), strict=True)
            return emit(builder, *(_as_lanes(context, builder, *pair, lanes) for pair in pairs))

        return (Lanes(types.boolean, lanes.width) if compares else lanes)(left, right), build

    @overload(symbol)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba matches this to the lambda
        if isinstance(left, Lanes) or isinstance(right, Lanes):
            return lambda left, right: apply(left, right)


_FUSABLE = ("contract",)
for _symbol in (operator.add, operator.iadd):
    _binary(_symbol, lambda builder, a, b: builder.fadd(a, b, flags=_FUSABLE))
_binary(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSABLE))
_binary(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSABLE))
_binary(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_binary(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), compares=True)
_binary(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_binary(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
