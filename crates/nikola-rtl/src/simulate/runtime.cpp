// Verilator's runtime, which is compiled once and linked into every model.

#define VL_USER_FATAL
#define VL_USER_FINISH
#include "verilated.cpp"
#include "verilated_threads.cpp"

// Verilator's own would end the process. `model.cpp` catches these.
void vl_fatal(const char* file, int line, const char*, const char* message) {
    throw std::string(file ? file : "") + ":" + std::to_string(line) + ": " + message;
}

void vl_finish(const char* file, int line, const char* scope) { vl_fatal(file, line, scope, "Verilog $finish"); }
