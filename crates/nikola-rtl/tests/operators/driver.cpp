// For each clock, reads `enable` and the rack's operands, and writes its results.
#include <cstdio>

#include "Vrack.h"

int main() {
    Vrack rack;
    while (std::fread(&rack.enable, 1, 1, stdin) == 1 &&
           std::fread(&rack.operands, sizeof rack.operands, 1, stdin) == 1) {
        rack.clk = 0;
        rack.eval();
        rack.clk = 1;
        rack.eval();
        if (std::fwrite(&rack.results, sizeof rack.results, 1, stdout) != 1) return 1;
    }
    return 0;
}
