// Error codes and their names.

#include "driver/driver.h"

namespace {

struct ErrorText {
    CUresult code;
    const char *name, *description;
};

#define ERROR_TEXT(code, description) {code, #code, description}

// Every code that the emulator returns.
constexpr ErrorText error_texts[] = {
    ERROR_TEXT(CUDA_SUCCESS, "no error"),
    ERROR_TEXT(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR_TEXT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    ERROR_TEXT(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    ERROR_TEXT(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    ERROR_TEXT(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    ERROR_TEXT(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    ERROR_TEXT(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    ERROR_TEXT(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    ERROR_TEXT(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    ERROR_TEXT(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR_TEXT(CUDA_ERROR_CONTEXT_IS_DESTROYED, "context is destroyed"),
    ERROR_TEXT(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    ERROR_TEXT(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    ERROR_TEXT(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
};

CUresult look_up(CUresult code, const char *ErrorText::*field, const char **text) {
    if (!text) return CUDA_ERROR_INVALID_VALUE;
    *text = nullptr;
    for (const ErrorText &error : error_texts) {
        if (error.code == code) *text = error.*field;
    }
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

void emulator::require_no_fault() {
    switch (sticky_fault) {
    case Fault::none: return;
    case Fault::out_of_bounds: throw CUDA_ERROR_ILLEGAL_ADDRESS;
    case Fault::misaligned: throw CUDA_ERROR_MISALIGNED_ADDRESS;
    default: throw CUDA_ERROR_LAUNCH_FAILED;
    }
}

CUresult cuGetErrorName(CUresult code, const char **text) {
    return look_up(code, &ErrorText::name, text);
}

CUresult cuGetErrorString(CUresult code, const char **text) {
    return look_up(code, &ErrorText::description, text);
}
