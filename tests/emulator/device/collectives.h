// What the scheduler asks of barriers and warp collectives. Kernels find theirs in interface.h.
#pragma once

namespace emulator {

// Faults if the running thread, which is exiting, is awaited at a barrier or in a collective.
void check_nobody_waits_for_thread();

// Faults, because every live thread of the running block waits for another.
[[noreturn]] void report_stuck_block();

} // namespace emulator
