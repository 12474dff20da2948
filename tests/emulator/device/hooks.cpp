// The calls that g++ puts into a kernel: -fsanitize=thread's before each memory access, and the
// ones that the linker's --wrap turns this way.

#include "device/access.h"

using namespace emulator;

namespace {

template <Access access> void check_struct(const void *pointer, size_t size, size_t alignment = 1) {
    check_range<access>(reinterpret_cast<uintptr_t>(pointer), size, alignment, true);
}

// Volatile accesses are how blocks talk, so this is where their order matters most.
template <Access access> void before_volatile(const void *pointer) {
    if (running.stack.contains(reinterpret_cast<uintptr_t>(pointer))) return;
    if (access == Access::read) count_poll();
    if (running.random.one_in(access == Access::read ? 4 : 2)) yield();
}

} // namespace

#define SCALAR_HOOKS(access, size, Word)                                                           \
    EXPORT void __tsan_##access##size(void *pointer) {                                             \
        check_scalar<Access::access, Word>(pointer);                                               \
    }                                                                                              \
    EXPORT void __tsan_volatile_##access##size(void *pointer) {                                    \
        before_volatile<Access::access>(pointer);                                                  \
        check_scalar<Access::access, Word>(pointer);                                               \
    }

// The 16-byte hooks are called for structs that need only be aligned to 8.
#define HOOKS(access)                                                                              \
    SCALAR_HOOKS(access, 1, uint8_t)                                                               \
    SCALAR_HOOKS(access, 2, uint16_t)                                                              \
    SCALAR_HOOKS(access, 4, uint32_t)                                                              \
    SCALAR_HOOKS(access, 8, uint64_t)                                                              \
    EXPORT void __tsan_##access##16(void *pointer) { check_struct<Access::access>(pointer, 16, 8); } \
    EXPORT void __tsan_##access##_range(void *pointer, long size) {                                \
        check_struct<Access::access>(pointer, size);                                               \
    }

HOOKS(read)
HOOKS(write)

EXPORT void __tsan_init() {}

EXPORT void *__wrap_memmove(void *to, const void *from, size_t size) {
    check_struct<Access::read>(from, size);
    check_struct<Access::write>(to, size);
    return std::memmove(to, from, size);
}

EXPORT void *__wrap_memcpy(void *to, const void *from, size_t size) {
    return __wrap_memmove(to, from, size);
}

EXPORT void *__wrap_memset(void *to, int byte, size_t size) {
    check_struct<Access::write>(to, size);
    return std::memset(to, byte, size);
}

struct ThreadLocalIndex {
    size_t module, offset;
};

// Finds a __shared__ variable.
EXPORT uintptr_t __wrap___tls_get_addr(const ThreadLocalIndex *index) {
    return running.block->shared.start() + shared_variable_offset(index->offset);
}
