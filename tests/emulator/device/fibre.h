// Stacks, and switching between them.
#pragma once

#include <vector>

#include "support.h"

namespace emulator {

// A suspended fibre: its stack pointer, below the registers that it saved.
using Context = void *;

// Suspends the caller into `*from` and resumes `to`.
extern "C" __attribute__((visibility("hidden"))) void emulator_switch(Context *from, Context to);

// As much as a device allows a thread.
constexpr size_t stack_size = 512 << 10;

// A context that calls `entry`, which must not return, on the stack whose lowest byte is `stack`.
Context new_context(char *stack, void (*entry)());

// Hands out the most recently used stack first, since that one is in cache.
class StackPool {
public:
    char *take();
    void give_back(char *stack) { free_.push_back(stack); }

private:
    std::vector<char *> free_;
};

} // namespace emulator
