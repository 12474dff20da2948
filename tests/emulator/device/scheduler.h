// Runs a launch, one thread at a time, each on a fibre. The caller holds the driver's lock, so there
// is only ever one launch in progress.
#pragma once

#include <vector>

#include "device/fibre.h"
#include "device/module.h"
#include "device/random.h"
#include "device/shared_memory.h"

namespace emulator {

struct Launch {
    const Module *module;
    const KernelEntry *kernel;
    GlobalMemory *memory;
    unsigned grid_size, block_size, dynamic_shared_bytes;
    std::vector<unsigned long long> parameters;
    uint64_t seed;
    uint64_t ordinal; // How many launches came between the seed's being set and this one.
};

enum class Collective : uint8_t { sync, shuffle, any, ballot, match };

// The masks have a bit for each lane.
struct Warp {
    uint32_t live;    // Has not exited.
    uint32_t started; // Has a stack.
    uint32_t ready;   // Can run, or is running.
    uint32_t waiting; // Is in a collective.
    Context contexts[warp_size];
    char *stacks[warp_size];

    // What each waiting lane brought to its collective, and what it takes away.
    Collective operations[warp_size];
    uint8_t sources[warp_size];
    uint32_t masks[warp_size], values[warp_size], results[warp_size];
};

struct Block {
    unsigned index;
    unsigned live_threads;
    uint32_t ready_warps;
    struct {
        unsigned arrived;
        int line;
        bool any, result;
    } barrier;
    Warp warps[max_warps];
    SharedMemory shared;
};

struct Running {
    const Launch *launch;
    Block *block;
    Warp *warp;
    unsigned thread;
    Span stack;
    Span global; // With `states`, a copy of what each access needs from the launch's memory.
    uint8_t *states;
    uint64_t idle_polls; // Since a thread last exited or changed global memory.
    Random random;

    unsigned lane() const { return thread % warp_size; }
    unsigned warp_index() const { return thread / warp_size; }
};

inline Running running;

// Returns when every block has finished, or at the first fault.
void run_launch(const Launch &launch);

// Suspends the running thread until another one marks it ready.
void suspend();

// Lets any thread of any block in flight run. The caller stays ready.
void yield();

// Notes that the running thread has looked for news from others. Too much of this is a deadlock.
void count_poll();

} // namespace emulator
