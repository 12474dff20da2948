#include "device/scheduler.h"

#include <algorithm>
#include <cinttypes>
#include <cstdarg>
#include <numeric>

#include "device/collectives.h"
#include "device/fault.h"

namespace emulator {
namespace {

constexpr unsigned max_blocks_in_flight = 48;
// Each stack takes two memory mappings, and Linux allows a process about 65,000.
constexpr unsigned max_threads_in_flight = 16384;
constexpr uint64_t max_idle_polls = 1 << 25;

// Visits every block once: ascending, descending, or by some other stride.
struct BlockOrder {
    uint64_t next, stride, count, remaining;

    static BlockOrder choose(unsigned count, Random &random) {
        if (random.one_in(4)) return {0, 1, count, count};
        if (random.one_in(3)) return {count - 1, count - 1, count, count};
        unsigned stride = random.below(count);
        while (std::gcd(stride, count) != 1) stride++;
        return {random.below(count), stride, count, count};
    }

    unsigned take() {
        unsigned index = next;
        next = (next + stride) % count;
        remaining--;
        return index;
    }
};

// Never destroyed, since another host thread may be in a launch while the process exits.
StackPool &stack_pool = *new StackPool;
Block *blocks[max_blocks_in_flight];
unsigned blocks_in_flight;
BlockOrder block_order;
Context host_context;

[[noreturn]] void leave_for(Context context) {
    Context unused;
    emulator_switch(&unused, context);
    __builtin_unreachable();
}

void start_next_block(Block &block) {
    unsigned size = running.launch->block_size;
    block.index = block_order.take();
    block.live_threads = size;
    block.ready_warps = 0;
    block.barrier = {};
    for (unsigned i = 0; i * warp_size < size; i++) {
        Warp &warp = block.warps[i];
        warp.live = warp.ready = ~0u >> (warp_size - std::min(warp_size, size - i * warp_size));
        warp.started = warp.waiting = 0;
        block.ready_warps |= 1u << i;
    }
    block.shared.start_block(running.launch->module->is_shared_variable.size());
}

void choose_lane(unsigned warp) {
    running.thread = warp * warp_size + running.random.bit_of(running.warp->ready);
}

void choose_warp() {
    unsigned warp = running.random.bit_of(running.block->ready_warps);
    running.warp = &running.block->warps[warp];
    choose_lane(warp);
}

void choose_block() {
    running.block = blocks[running.random.below(blocks_in_flight)];
    choose_warp();
}

// Chooses a thread to follow one that cannot go on. A near one is likelier to be in cache.
inline void choose_successor() {
    Warp &warp = *running.warp;
    warp.ready &= ~(1u << running.lane());
    if (warp.ready) return choose_lane(running.warp_index());
    running.block->ready_warps &= ~(1u << running.warp_index());
    if (!running.block->ready_warps) report_stuck_block();
    choose_warp();
}

// Chooses a thread to follow one that has exited. Returns false if the launch is over.
bool retire_thread() {
    Block &block = *running.block;
    check_nobody_waits_for_thread();
    running.idle_polls = 0;
    running.warp->live &= ~(1u << running.lane());
    if (--block.live_threads) {
        choose_successor();
        return true;
    }
    if (block_order.remaining) {
        start_next_block(block);
    } else {
        Block **slot = std::find(blocks, blocks + blocks_in_flight, &block);
        std::swap(*slot, blocks[--blocks_in_flight]);
        if (!blocks_in_flight) return false;
    }
    choose_block();
    return true;
}

bool chosen_has_started() { return running.warp->started >> running.lane() & 1; }

void give_chosen_a_stack(char *stack) {
    running.warp->started |= 1u << running.lane();
    running.warp->stacks[running.lane()] = stack;
}

[[noreturn]] void fibre_main();

// Makes the chosen thread the running one, but for the switch to the context that this returns.
inline Context enter_chosen() {
    Warp &warp = *running.warp;
    unsigned lane = running.lane();
    if (!chosen_has_started()) {
        give_chosen_a_stack(stack_pool.take());
        warp.contexts[lane] = new_context(warp.stacks[lane], fibre_main);
    }
    running.stack.start = reinterpret_cast<uintptr_t>(warp.stacks[lane]);
    return warp.contexts[lane];
}

// Threads that never wait run one after another on the same fibre, with no switch.
void fibre_main() {
    char *stack = running.warp->stacks[running.lane()];
    for (;;) {
        running.launch->kernel->run(running.launch->parameters.data());
        bool more = retire_thread();
        if (!more || chosen_has_started()) {
            stack_pool.give_back(stack);
            leave_for(more ? enter_chosen() : host_context);
        }
        give_chosen_a_stack(stack);
    }
}

} // namespace

void run_launch(const Launch &launch) {
    running = {};
    running.launch = &launch;
    running.stack.size = stack_size;
    running.global = launch.memory->addresses();
    running.states = launch.memory->state(running.global.start);
    running.random = Random(launch.seed, launch.ordinal);

    constexpr unsigned widths[] = {1, 2, 3, 4, 6, 8, 16, max_blocks_in_flight};
    unsigned width = widths[running.random.below(std::size(widths))];
    blocks_in_flight = std::min({width, launch.grid_size, max_threads_in_flight / launch.block_size});
    block_order = BlockOrder::choose(launch.grid_size, running.random);
    for (unsigned i = 0; i < blocks_in_flight; i++) {
        if (!blocks[i]) blocks[i] = new Block;
        start_next_block(*blocks[i]);
    }
    choose_block();
    emulator_switch(&host_context, enter_chosen());
}

void suspend() {
    Context *own = &running.warp->contexts[running.lane()];
    choose_successor();
    emulator_switch(own, enter_chosen());
}

void yield() {
    Context *own = &running.warp->contexts[running.lane()];
    choose_block();
    if (own != &running.warp->contexts[running.lane()]) emulator_switch(own, enter_chosen());
}

void count_poll() {
    if (++running.idle_polls < max_idle_polls) return;
    fault(Fault::deadlock, "the %u blocks in flight keep polling, and none writes", blocks_in_flight);
}

void fault(Fault kind, const char *format, ...) {
    char detail[256];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    std::fprintf(stderr, "emulated GPU: kernel %s, block %u, thread %u: %s: %s (seed %" PRIu64 ")\n",
                 running.launch->kernel->name, running.block->index, running.thread, name_of(kind),
                 detail, running.launch->seed);
    sticky_fault = kind;
    leave_for(host_context);
}

unsigned thread_index() { return running.thread; }
unsigned block_index() { return running.block->index; }
unsigned block_size() { return running.launch->block_size; }
unsigned grid_size() { return running.launch->grid_size; }

} // namespace emulator
