#pragma once

namespace emulator {

enum class Fault { none, out_of_bounds, misaligned, unwritten, race, barrier, deadlock };

inline const char *name_of(Fault kind) {
    constexpr const char *names[] = {"none", "out of bounds", "misaligned", "unwritten",
                                     "race", "barrier",       "deadlock"};
    return names[static_cast<int>(kind)];
}

// The process's first fault. After it, no more work runs.
inline Fault sticky_fault = Fault::none;

// Reports a fault in the running thread, and abandons the launch without unwinding.
[[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void fault(Fault kind, const char *format, ...);

} // namespace emulator
