// Verilator's runtime, which is compiled once and linked into every model.

#include "verilated.cpp"
#include "verilated_threads.cpp"
