#include "device/fibre.h"

asm(R"(
    .pushsection .text
    .p2align 4
    .type emulator_switch, @function
emulator_switch:
    push %rbp
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbx
    pop %rbp
    ret
    .size emulator_switch, . - emulator_switch
    .popsection
)");

namespace emulator {

Context new_context(char *stack, void (*entry)()) {
    constexpr size_t saved_registers = 6, cache_line = 64;
    // Stacks start at different offsets in a page, or they would all share a few cache sets.
    size_t stagger = reinterpret_cast<uintptr_t>(stack) / page_size * 11 % 32 * cache_line;
    auto top = reinterpret_cast<void (**)()>(stack + stack_size - stagger);
    *--top = nullptr; // The return address of `entry`.
    *--top = entry;
    return top - saved_registers;
}

char *StackPool::take() {
    if (free_.empty()) {
        char *guard = reserve<char>(page_size + stack_size);
        if (mprotect(guard, page_size, PROT_NONE)) die("there are too many memory mappings");
        return guard + page_size;
    }
    char *stack = free_.back();
    free_.pop_back();
    return stack;
}

} // namespace emulator
