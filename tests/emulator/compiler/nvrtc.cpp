// The NVRTC entry points. The real NVRTC sees every program first; only the cubin is replaced,
// and the PTX gains a comment.

#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC visibility pop

#include <dlfcn.h>

#include "compiler/host_compiler.h"
#include "image.h"
#include "support.h"

struct _nvrtcProgram {
    nvrtcProgram real;
    std::string name, source, log, image, ptx;
};

namespace {

void *real_symbol(const char *name) {
    static void *const library = [] {
        void *handle = nullptr;
        for (const char *path :
             {NVRTC_FOLDER "/libnvrtc-builtins.so.13.0", NVRTC_FOLDER "/libnvrtc.so.13"}) {
            handle = dlopen(path, RTLD_NOW);
            if (!handle) emulator::die(dlerror());
        }
        return handle;
    }();
    void *symbol = dlsym(library, name);
    if (!symbol) emulator::die(dlerror());
    return symbol;
}

#define REAL(name) reinterpret_cast<decltype(&name)>(real_symbol(#name))

// One of the real program's outputs, which is empty if it has none.
template <class GetSize, class Get> std::string fetch(nvrtcProgram real, GetSize get_size, Get get) {
    size_t size = 0;
    if (get_size(real, &size) != NVRTC_SUCCESS || size == 0) return {};
    std::string bytes(size, '\0');
    get(real, bytes.data());
    return bytes;
}

template <class Answer> nvrtcResult query(nvrtcProgram program, const void *out, Answer answer) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!out) return NVRTC_ERROR_INVALID_INPUT;
    answer();
    return NVRTC_SUCCESS;
}

} // namespace

nvrtcResult nvrtcVersion(int *major, int *minor) { return REAL(nvrtcVersion)(major, minor); }

const char *nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }

nvrtcResult nvrtcGetNumSupportedArchs(int *count) { return REAL(nvrtcGetNumSupportedArchs)(count); }

nvrtcResult nvrtcGetSupportedArchs(int *list) { return REAL(nvrtcGetSupportedArchs)(list); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    nvrtcProgram real;
    nvrtcResult result =
        REAL(nvrtcCreateProgram)(&real, source, name, header_count, headers, header_names);
    if (result != NVRTC_SUCCESS) return result;
    *program = new _nvrtcProgram{real, name ? name : "default_program", source, {}, {}, {}};
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
    nvrtcResult result = REAL(nvrtcDestroyProgram)(&(*program)->real);
    delete *program;
    *program = nullptr;
    return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (count < 0 || (count && !options)) return NVRTC_ERROR_INVALID_INPUT;
    nvrtcProgram real = program->real;
    nvrtcResult result = REAL(nvrtcCompileProgram)(real, count, options);
    program->log = fetch(real, REAL(nvrtcGetProgramLogSize), REAL(nvrtcGetProgramLog)).c_str();
    program->image.clear();
    if (result != NVRTC_SUCCESS) return result;

    program->ptx = fetch(real, REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX)).c_str();
    std::string cubin = fetch(real, REAL(nvrtcGetCUBINSize), REAL(nvrtcGetCUBIN));
    if (cubin.empty()) return NVRTC_SUCCESS; // The architecture is a virtual one.
    auto image = emulator::compile_for_host(
        {program->name, program->source, {options, options + count}, cubin}, program->log);
    if (!image) return NVRTC_ERROR_COMPILATION;
    program->image = *image;
    program->ptx = emulator::with_image(program->ptx, *image);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
    return query(program, size, [&] { *size = program->log.size() + 1; });
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
    return query(program, log, [&] { std::strcpy(log, program->log.c_str()); });
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
    return query(program, size, [&] { *size = program->ptx.size() + 1; });
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx) {
    return query(program, ptx, [&] { std::strcpy(ptx, program->ptx.c_str()); });
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
    return query(program, size, [&] { *size = program->image.size(); });
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
    return query(program, cubin, [&] { program->image.copy(cubin, program->image.size()); });
}
