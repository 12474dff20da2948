// What tests can call, beyond CUDA's own interface.

#include "driver/driver.h"

using namespace emulator;

// Applies to the launches that are made from now on.
EXPORT void nikola_emulator_seed(uint64_t seed) {
    std::lock_guard guard(driver.lock);
    driver.seed = seed;
    driver.launches_since_seed = 0;
}

EXPORT uint64_t nikola_emulator_count(const char *what) {
    static constexpr std::pair<std::string_view, uint64_t Counters::*> names[] = {
        {"launches", &Counters::launches},
        {"blocks", &Counters::blocks},
        {"shared_bytes", &Counters::shared_bytes},
        {"waits", &Counters::waits},
        {"live_bytes", &Counters::live_bytes},
        {"live_blocks", &Counters::live_blocks},
        {"bytes_in", &Counters::bytes_in},
        {"bytes_out", &Counters::bytes_out},
        {"pageable_bytes", &Counters::pageable_bytes},
        {"bytes_copied", &Counters::bytes_copied},
        {"bytes_read", &Counters::bytes_read},
        {"bytes_written", &Counters::bytes_written},
    };
    std::lock_guard guard(driver.lock);
    for (const auto &[name, counter] : names) {
        if (name == what) return counters.*counter;
    }
    die(std::string("there is no counter called ") + what);
}
