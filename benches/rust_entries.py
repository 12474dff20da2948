"""nikola and the plain Rust baseline, dressed as peers so that one harness checks and times all."""

import ctypes
import os
import tempfile
from collections.abc import Iterable, Iterator
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from peer import Peer, Run, buffer
from workloads import Array, Arrays

ENTRIES = ("nikola", "nikola-fast", "rust-rayon")
GPU_ENTRIES = ("nikola-gpu", "nikola-gpu-fast")
"""These keep their inputs and outputs on the device."""
ALONE = "nikola-alone"
"""nikola on one thread."""
PRECOMPILED = "nikola-precompiled"
WHOLE = c_size_t(-1).value
"""The length that `bench_run` leaves alone when it fills its outputs."""

FindInput = CFUNCTYPE(c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_size_t))
MakeOutput = CFUNCTYPE(c_void_p, c_char_p, c_size_t, POINTER(c_size_t))


class Data(ctypes.Structure):
    """The struct of the same name in `rust/src/data.rs`."""

    _fields_ = (("input", FindInput), ("output", MakeOutput))


class Storage:
    """The arrays that one job reads and writes."""

    def __init__(self, inputs: Arrays, spare: Iterable[Array] = ()) -> None:
        self.inputs = inputs
        self._spare = iter(spare)
        self.outputs: list[Array] = []
        self.filled: list[Array] = []

    def callbacks(self) -> Data:
        """Give Rust its way to these arrays."""
        return Data(FindInput(self.find_input), MakeOutput(self.make_output))

    def find_input(self, name: bytes, dtype: bytes, rank: int, shape: Any) -> int | None:
        """Give the address of an input and write its shape, if its type and rank are as asked."""
        array = self.inputs.get(name.decode())
        if array is None or (array.dtype.name, array.ndim) != (dtype.decode(), rank):
            return None
        for axis, extent in enumerate(array.shape):
            shape[axis] = extent
        return array.ctypes.data if array.flags.c_contiguous else None

    def make_output(self, dtype: bytes, rank: int, shape: Any) -> int:
        """Take a spare output, or allocate one as the peers do, and give its address."""
        output = next(self._spare, None)
        if output is None:
            output = buffer(tuple(shape[:rank]), np.dtype(dtype.decode()).type)
        self.outputs.append(output)
        return self.outputs[-1].ctypes.data


class Library:
    """The shared library that `benches/rust` builds."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._scratch = scratch
        self._storage: dict[str, Storage] = {}
        self.runs: dict[str, Run] = {}
        """The latest job of each entry."""
        self._rust = ctypes.CDLL(str(path))
        for name in ("workloads", "prepare", "run", "download", "peak_bytes", "listing"):
            getattr(self._rust, f"bench_{name}").restype = c_char_p
        self.workloads: list[str] = self._rust.bench_workloads().decode().split(",")

    def peer(self, entry: str) -> Peer:
        """Present one of `ENTRIES` or `GPU_ENTRIES` to the harness."""
        return Peer(cases={name: partial(self.prepare, entry, name) for name in self.workloads})

    def release(self) -> None:
        """Drop every job, with its arrays."""
        self._rust.bench_release()
        self._storage.clear()
        self.runs.clear()

    def listing(self, entry: str) -> str | None:
        """Give the explanation and the source of the program that `entry` last ran."""
        text = self._rust.bench_listing(entry.encode())
        return None if text is None else str(text.decode())

    def peak_bytes(self, entry: str) -> int:
        """Run the job of `entry`, and give the most memory that it allocated at once."""
        peak = c_size_t()
        _raise_on(self._rust.bench_peak_bytes(entry.encode(), byref(peak)))
        return peak.value

    def traffic(self, entry: str) -> int:
        """Count the bytes of the inputs and outputs of the last run of `entry`."""
        storage = self._storage[entry]
        return sum(array.nbytes for array in (*storage.inputs.values(), *storage.filled))

    def prepare(self, entry: str, workload: str, /, **inputs: Array) -> Run:
        """Make `workload` the job of `entry`, which may end in a `/` and a label."""
        return self._bind(entry, workload, Storage(inputs))

    def prepare_twin(self, entry: str, workload: str, of: str) -> Run:
        """Do the same on the very arrays of the entry `of`, since their places affect speed."""
        arrays = self._storage[of]
        return self._bind(entry, workload, Storage(arrays.inputs, arrays.outputs))

    def _bind(self, entry: str, workload: str, storage: Storage) -> Run:
        # An empty cache makes the first call a cold compile.
        os.environ["NIKOLA_CACHE_DIR"] = tempfile.mkdtemp(dir=self._scratch)
        name = entry.encode()
        _raise_on(self._rust.bench_prepare(name, workload.encode(), byref(storage.callbacks())))
        self._storage[entry] = storage

        def run() -> Iterable[Array]:
            length = c_size_t(WHOLE)
            _raise_on(self._rust.bench_run(name, byref(length)))
            if entry in GPU_ENTRIES:
                return self._download(name)
            first, *rest = storage.outputs
            storage.filled = [first if length.value == WHOLE else first[: length.value], *rest]
            return storage.filled

        self.runs[entry] = run
        return run

    def _download(self, entry: bytes) -> Iterator[Array]:
        """Copy the outputs to the host, but only once they are asked for, and so untimed."""
        storage = Storage({})
        _raise_on(self._rust.bench_download(entry, byref(storage.callbacks())))
        yield from storage.outputs


def _raise_on(message: bytes | None) -> None:
    if message is not None:
        raise RuntimeError(message.decode())
