// Barriers and warp collectives. The last thread to arrive does the work, and wakes the others.

#include "device/collectives.h"

#include "device/fault.h"
#include "device/scheduler.h"

namespace emulator {
namespace {

bool meet_block(bool predicate, int line) {
    Block &block = *running.block;
    auto &barrier = block.barrier;
    unsigned size = running.launch->block_size;
    if (block.live_threads != size) {
        fault(Fault::barrier, "%u threads exited without reaching line %d", size - block.live_threads, line);
    }
    if (barrier.arrived && barrier.line != line) {
        fault(Fault::barrier, "it waits at line %d, and others at line %d", line, barrier.line);
    }
    barrier.line = line;
    barrier.any |= predicate;
    if (++barrier.arrived < size) {
        suspend();
        return barrier.result;
    }
    barrier = {0, 0, false, barrier.any};
    for (unsigned i = 0; i * warp_size < size; i++) {
        block.warps[i].ready = block.warps[i].live;
        block.ready_warps |= 1u << i;
    }
    block.shared.sync_block();
    yield();
    return barrier.result;
}

// Whether the lanes of `mask` are all in this collective. Some may still be in a narrower one.
bool all_arrived(const Warp &warp, Collective operation, uint32_t mask) {
    if (mask & ~warp.waiting) return false;
    bool same_operation = true;
    for (unsigned lane : Bits{mask}) {
        if (warp.masks[lane] != mask) return false;
        same_operation &= warp.operations[lane] == operation;
    }
    if (!same_operation) fault(Fault::barrier, "the lanes of mask %#x are in different collectives", mask);
    return true;
}

uint32_t lanes_holding(const Warp &warp, uint32_t mask, uint32_t value) {
    uint32_t lanes = 0;
    for (unsigned lane : Bits{mask}) lanes |= uint32_t{warp.values[lane] == value} << lane;
    return lanes;
}

void complete(Warp &warp, Collective operation, uint32_t mask) {
    switch (operation) {
    case Collective::sync:
        running.block->shared.sync_warp(running.warp_index(), mask);
        break;
    case Collective::shuffle:
        for (unsigned lane : Bits{mask}) {
            unsigned source = warp.sources[lane];
            // CUDA leaves the value of a lane outside the mask undefined.
            warp.results[lane] = mask >> source & 1 ? warp.values[source] : running.random.next();
        }
        break;
    case Collective::any:
    case Collective::ballot: {
        uint32_t votes = lanes_holding(warp, mask, true);
        for (unsigned lane : Bits{mask}) warp.results[lane] = votes;
        break;
    }
    case Collective::match:
        for (uint32_t rest = mask; rest;) {
            uint32_t peers = lanes_holding(warp, rest, warp.values[__builtin_ctz(rest)]);
            for (unsigned lane : Bits{peers}) warp.results[lane] = peers;
            rest &= ~peers;
        }
        break;
    }
    warp.waiting &= ~mask;
    warp.ready |= mask;
}

inline uint32_t meet_warp(Collective operation, uint32_t mask, uint32_t value) {
    Warp &warp = *running.warp;
    unsigned lane = running.lane();
    if (!(mask >> lane & 1)) fault(Fault::barrier, "mask %#x does not name the caller", mask);
    if (mask & ~warp.live) {
        fault(Fault::barrier, "mask %#x names lanes %#x, which have exited", mask, mask & ~warp.live);
    }
    warp.operations[lane] = operation;
    warp.masks[lane] = mask;
    warp.values[lane] = value;
    warp.waiting |= 1u << lane;
    if (all_arrived(warp, operation, mask)) {
        complete(warp, operation, mask);
    } else {
        suspend();
    }
    return warp.results[lane];
}

} // namespace

void check_nobody_waits_for_thread() {
    if (running.block->barrier.arrived) {
        fault(Fault::barrier, "it exited while others wait at line %d", running.block->barrier.line);
    }
    for (unsigned lane : Bits{running.warp->waiting}) {
        uint32_t mask = running.warp->masks[lane];
        if (mask >> running.lane() & 1) {
            fault(Fault::barrier, "it exited while lane %u waits for it with mask %#x", lane, mask);
        }
    }
}

void report_stuck_block() {
    const Block &block = *running.block;
    fault(Fault::deadlock, "%u threads wait at a barrier, and %u in collectives that cannot complete",
          block.barrier.arrived, block.live_threads - block.barrier.arrived);
}

} // namespace emulator

using namespace emulator;

void __syncthreads(int line) { meet_block(false, line); }

int __syncthreads_or(int predicate, int line) { return meet_block(predicate, line); }

void __syncwarp(unsigned mask) { meet_warp(Collective::sync, mask, 0); }

unsigned __shfl_sync(unsigned mask, unsigned value, int lane, int width) {
    if (width < 1 || width > 32 || (width & (width - 1))) {
        fault(Fault::barrier, "a shuffle has width %d", width);
    }
    running.warp->sources[running.lane()] = (running.lane() & -width) | (lane & (width - 1));
    return meet_warp(Collective::shuffle, mask, value);
}

int __any_sync(unsigned mask, int predicate) {
    return meet_warp(Collective::any, mask, predicate != 0) != 0;
}

unsigned __ballot_sync(unsigned mask, int predicate) {
    return meet_warp(Collective::ballot, mask, predicate != 0);
}

unsigned __match_any_sync(unsigned mask, unsigned value) {
    return meet_warp(Collective::match, mask, value);
}
