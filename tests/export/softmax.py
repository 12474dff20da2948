"""Calls an exported softmax with ctypes.

Usage: softmax.py LIBRARY ROWS BITS...

Prints the result's shape and bits, and then the status and message of a call that fails.
"""

import ctypes
import sys


class Context(ctypes.Structure):
    """`nikola_context`."""

    _fields_ = (
        ("block", ctypes.c_void_p),
        ("block_bytes", ctypes.c_size_t),
        ("scratch_percent", ctypes.c_int32),
        ("threads", ctypes.c_int32),
        ("block_state", ctypes.c_void_p),
        ("reserved", ctypes.c_void_p * 4),
        ("message", ctypes.c_char * 1024),
    )


class Array(ctypes.Structure):
    """Any `nikola_*_array`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("capacity", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 6),
    )


def main() -> None:
    """Makes both calls."""
    library = ctypes.CDLL(sys.argv[1])
    matrix = (ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
    library.softmax.argtypes = (ctypes.POINTER(Context), *matrix, ctypes.POINTER(Array))
    library.softmax_free.argtypes = (ctypes.c_void_p,)

    rows, *bits = map(int, sys.argv[2:])
    columns = len(bits) // rows
    elements = ctypes.c_uint32 * len(bits)
    context, result = Context(), Array()
    if library.softmax(context, elements(*bits), rows, columns, result) != 0:
        sys.exit(context.message.decode())
    print(result.shape[:2], list(elements.from_address(result.data)))
    library.softmax_free(result.data)

    status = library.softmax(context, elements(*bits), -1, columns, Array())
    print(status, context.message.decode())


if __name__ == "__main__":
    main()
