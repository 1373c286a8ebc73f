"""The innermost loop of a matrix product, in this CPU's own vector instructions.

Compilers do not keep 24 sums in registers from plain loops, and BLAS spends a third of its time on
rearranging matrices as small as ours. So the loop is given to LLVM, which numba compiles through.
"""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

_TARGET = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_FEATURES = {feature[1:] for feature in _TARGET.split(",") if feature.startswith("+")}
IS_SUPPORTED = {"avx2", "fma"} <= _FEATURES
_IS_WIDE = "avx512bw" in _FEATURES
_LANES, _VECTORS = (16, 4) if _IS_WIDE else (8, 2)

DEPTH = 128
ROWS, COLUMNS = 6, _LANES * _VECTORS
"""A block of the product that fits in the registers."""

_FLOAT, _INT, _ADDRESS = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(_FLOAT, _LANES), ir.VectorType(_INT, _LANES)


@intrinsic
def multiply_floats(_: Any, left: Any, right: Any, out: Any, stride: Any) -> Any:
    """Multiplies (ROWS, DEPTH) by (DEPTH, COLUMNS), given as addresses, into rows `stride` bytes apart."""

    def generate(context: Any, code: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        def add_product(total: Any, a: Any, b: Any) -> Any:
            return _call(code, f"llvm.fma.v{_LANES}f32", _FLOATS, a, b, total)

        left, right, out, stride = arguments
        _store(code, _sums(code, left, right, _FLOATS, DEPTH, add_product), out, stride)

    return types.void(*[types.intp] * 4), generate


@intrinsic
def multiply_integers(
    _: Any, left: Any, right: Any, out: Any, stride: Any, row_scales: Any, column_scales: Any
) -> Any:
    """Multiplies as `multiply_floats` does, but 16-bit integers, and stores floats.

    `right` is (DEPTH / 2, COLUMNS, 2).
    """

    def generate(context: Any, code: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        def add_product(total: Any, a: Any, b: Any) -> Any:
            # LLVM joins these two into one instruction on a CPU that has VNNI.
            name = "llvm.x86.avx512.pmaddw.d.512" if _IS_WIDE else "llvm.x86.avx2.pmadd.wd"
            halves = ir.VectorType(ir.IntType(16), 2 * _LANES)
            return code.add(total, _call(code, name, _INTS, code.bitcast(a, halves), code.bitcast(b, halves)))

        left, right, out, stride, row_scales, column_scales = arguments
        sums = _sums(code, left, right, _INTS, DEPTH // 2, add_product)
        for row, totals in enumerate(sums):
            scale = _spread(code, _load(code, row_scales, 4 * row, _FLOAT), _FLOATS)
            for at, total in enumerate(totals):
                scales = code.fmul(scale, _load(code, column_scales, 4 * _LANES * at, _FLOATS))
                totals[at] = code.fmul(code.sitofp(total, _FLOATS), scales)
        _store(code, sums, out, stride)

    return types.void(*[types.intp] * 6), generate


def _sums(
    code: ir.IRBuilder, left: Any, right: Any, kind: Any, steps: int, add_product: Any
) -> list[list[Any]]:
    sums = [[cgutils.alloca_once_value(code, kind(None)) for _ in range(_VECTORS)] for _ in range(ROWS)]
    with cgutils.for_range(code, _ADDRESS(steps)) as loop:
        column = code.add(left, code.mul(loop.index, _ADDRESS(4)))
        row = code.add(right, code.mul(loop.index, _ADDRESS(4 * COLUMNS)))
        parts = [_load(code, row, 4 * _LANES * at, kind) for at in range(_VECTORS)]
        for number, totals in enumerate(sums):
            factor = _spread(code, _load(code, column, 4 * steps * number, kind.element), kind)
            for total, part in zip(totals, parts, strict=True):
                code.store(add_product(code.load(total), factor, part), total)
    return [[code.load(total) for total in totals] for totals in sums]


def _store(code: ir.IRBuilder, sums: list[list[Any]], out: Any, stride: Any) -> None:
    for row, totals in enumerate(sums):
        start = code.add(out, code.mul(stride, _ADDRESS(row)))
        for at, total in enumerate(totals):
            code.store(total, _pointer(code, start, 4 * _LANES * at, _FLOATS), align=4)


def _pointer(code: ir.IRBuilder, address: Any, offset: int, kind: Any) -> Any:
    return code.inttoptr(code.add(address, _ADDRESS(offset)), kind.as_pointer())


def _load(code: ir.IRBuilder, address: Any, offset: int, kind: Any) -> Any:
    return code.load(_pointer(code, address, offset, kind), align=4)


def _spread(code: ir.IRBuilder, value: Any, kind: Any) -> Any:
    return code.shuffle_vector(code.insert_element(kind(None), value, _INT(0)), kind(None), _INTS(None))


def _call(code: ir.IRBuilder, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return code.call(cgutils.get_or_insert_function(code.module, signature, name), arguments)
