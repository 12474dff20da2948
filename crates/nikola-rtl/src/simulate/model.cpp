// Gives the model of a core a C interface. NIKOLA_PORTS lists its ports.

#include "Vcore.h"

struct Pin {
    void* place;
    size_t size;
};

struct Functions {
    void* (*create)(int seed, Pin* pins);
    const char* (*evaluate)(void* handle);
    void (*destroy)(void* handle);
};

namespace {

struct Context : VerilatedContext {
    explicit Context(int seed) {
        threads(1);
        randReset(2);  // Every register starts at a random value.
        randSeed(seed);
    }
};

struct Instance {
    Context context;
    Vcore core;
    std::string stop;
    explicit Instance(int seed) : context(seed), core(&context) {}
};

// A core may move from thread to thread, and Verilator finds its context through the thread.
Instance* enter(void* handle) {
    Instance* instance = static_cast<Instance*>(handle);
    Verilated::threadContextp(&instance->context);
    return instance;
}

void* create(int seed, Pin* pins) {
    Instance* instance = new Instance(seed);
#define PORT(name) *pins++ = Pin{&instance->core.name, sizeof instance->core.name};
    NIKOLA_PORTS
    return instance;
}

// Gives why the simulation has stopped, if it has.
const char* evaluate(void* handle) {
    Instance* instance = enter(handle);
    try {
        instance->core.eval();
        return nullptr;
    } catch (const std::string& stop) {
        instance->stop = stop;
        return instance->stop.c_str();
    }
}

void destroy(void* handle) { delete enter(handle); }

}  // namespace

extern "C" __attribute__((visibility("default"))) const Functions nk_model = {create, evaluate, destroy};
