// Small things that every part uses.
#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace emulator {

// Ends the process, for trouble that is the emulator's own and not the program's under test.
[[noreturn]] inline void die(const std::string &why) {
    std::fprintf(stderr, "the emulated GPU cannot go on: %s\n", why.c_str());
    std::abort();
}

inline uint64_t number_from_environment(const char *name, uint64_t otherwise) {
    const char *text = std::getenv(name);
    if (!text || !*text) return otherwise;
    if (text[std::strspn(text, "0123456789")]) die(std::string(name) + " is not a whole number");
    return std::strtoull(text, nullptr, 10);
}

// Address space that reads as zero and costs nothing until it is touched.
template <class T> T *reserve(size_t count) {
    void *start = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) die(std::string("mmap: ") + std::strerror(errno));
    return static_cast<T *>(start);
}

constexpr size_t page_size = 4096;

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

// Steps through the positions of the set bits: `for (unsigned lane : Bits{mask})`.
struct Bits {
    uint32_t rest;

    Bits begin() const { return *this; }
    Bits end() const { return {0}; }
    unsigned operator*() const { return __builtin_ctz(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator!=(Bits other) const { return rest != other.rest; }
};

} // namespace emulator
