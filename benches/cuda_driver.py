"""The first GPU's name and copy rate, from its driver, so that neither depends on nikola."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

import measure

COPY_BYTES = 1 << 30


class DriverError(Exception):
    """The driver is missing, or has refused a call."""


class Gpu:
    """Device 0, which is also the one that nikola and the peers take."""

    def __init__(self) -> None:
        try:
            self._driver = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            message = f"there is no NVIDIA driver: {error}"
            raise DriverError(message) from error
        self._device, name = c_int(), ctypes.create_string_buffer(256)
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(self._device), 0)
        self._call("cuDeviceGetName", name, len(name), self._device)
        self.name = name.value.decode()
        self.is_emulated = hasattr(self._driver, "nikola_emulator_count")

    def _call(self, function: str, *arguments: object) -> None:
        if code := getattr(self._driver, function)(*arguments):
            name = c_char_p(b"an unknown error")
            self._driver.cuGetErrorName(code, byref(name))
            message = f"{function} gave {(name.value or b'error').decode()} ({code})"
            raise DriverError(message)

    def copy_bandwidth(self, size: int = COPY_BYTES) -> float:
        """Measure the best rate of a copy on the device in GB/s, as bytes read plus written."""
        context, source, target, count = c_void_p(), c_uint64(), c_uint64(), c_size_t(size)
        self._call("cuDevicePrimaryCtxRetain", byref(context), self._device)
        self._call("cuCtxSetCurrent", context)
        for array in (source, target):
            self._call("cuMemAlloc_v2", byref(array), count)
            self._call("cuMemsetD8_v2", array, 1, count)

        def copy() -> None:
            self._call("cuMemcpyDtoD_v2", target, source, count)
            self._call("cuCtxSynchronize")

        samples = measure.interleave({"copy": copy}, rounds=2, settle=0)
        for array in (source, target):
            self._call("cuMemFree_v2", array)
        return 2 * size / min(samples["copy"]) / 1e6
