#include "compiler/host_compiler.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>

#include "image.h"
#include "temporary_file.h"

asm(R"(
    .pushsection .rodata
emulator_prelude:
    .incbin "interface.h"
    .incbin "compiler/prelude.h"
    .byte 0
    .popsection
)");
extern "C" __attribute__((visibility("hidden"))) const char emulator_prelude[];

namespace emulator {
namespace {

// Chosen for compile time. None of these passes moves a load to where the source has none.
constexpr const char *default_optimisation = "-Og";

constexpr const char *fixed_flags =
    "-std=c++17 -w -Wno-narrowing -pipe -fPIC -fno-plt -fvisibility=hidden -fno-gnu-unique "
    "-fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-asynchronous-unwind-tables "
    "-fno-stack-protector -fcf-protection=none -mtls-dialect=gnu -mpopcnt -msse4.1 "
    "-ffp-contract=off -fno-math-errno -fno-strict-aliasing "
    // Other threads change shared variables, though nothing in the source appears to.
    "-fno-ipa-reference -fno-ipa-reference-addressable "
    "-fsanitize=thread --param tsan-distinguish-volatile=1 "
    "--param tsan-instrument-func-entry-exit=0 -nostdinc -nostdlib -shared -fno-use-linker-plugin "
    "-Wl,--wrap=__tls_get_addr,--wrap=memcpy,--wrap=memmove,--wrap=memset";

bool starts_with(std::string_view text, std::string_view prefix) {
    return text.substr(0, prefix.size()) == prefix;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    while (!text.empty()) {
        size_t end = std::min(text.find(separator), text.size());
        if (end) pieces.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

// The number after "sm_" in the options.
unsigned architecture(const Compilation &compilation) {
    unsigned number = 0;
    for (const std::string &option : compilation.options) {
        size_t at = option.find("sm_");
        if (at != option.npos && !starts_with(option, "-D")) number = std::atoi(&option[at + 3]);
    }
    return number;
}

// What the real compiler found, which counts against a launch's limit.
size_t static_shared_bytes(const Compilation &compilation, const std::string &kernel) {
    // From sm_90 on, the section starts with bytes that belong to the system.
    size_t reserved = architecture(compilation) >= 90 ? 1024 : 0, size = 0;
    for_each_section(compilation.cubin, [&](std::string_view name, const Elf64_Shdr &section) {
        if (name == ".nv.shared." + kernel) size = section.sh_size;
    });
    return size - std::min(size, reserved);
}

// The definition of `emulator_kernels`.
std::string kernel_table(const Compilation &compilation) {
    constexpr std::string_view opening = "extern \"C\" __global__ void __launch_bounds__(";
    std::string table = "extern \"C\" __attribute__((visibility(\"default\")))\n"
                        "const emulator::KernelEntry emulator_kernels[] = {\n";
    for (const std::string &line : split(compilation.source, '\n')) {
        if (!starts_with(line, opening)) continue;
        size_t end = opening.size();
        for (int depth = 1; depth && end < line.size(); end++) {
            depth += (line[end] == '(') - (line[end] == ')');
        }
        std::string bounds = line.substr(opening.size(), end - 1 - opening.size());
        size_t start = std::min(line.find_first_not_of(' ', end), line.size());
        std::string name = line.substr(start, line.find_first_of(" (", start) - start);
        table += "emulator::Trampoline<" + name + ">::entry(\"" + name + "\", " +
                 std::to_string(static_shared_bytes(compilation, name)) + ", " + bounds + "),\n";
    }
    return table + "{}};\n";
}

std::string host_source(const Compilation &compilation) {
    constexpr std::string_view dynamic = "extern __shared__ uint4 nk_dynamic_shared[];";
    std::string source = compilation.source;
    for (size_t at; (at = source.find(dynamic)) != source.npos;) {
        source.replace(at, dynamic.size(),
                       "#define nk_dynamic_shared ((uint4 *)::emulator::dynamic_shared())");
    }
    return "#line 1 \"prelude\"\n" + std::string(emulator_prelude) + "#line 1 \"" +
           compilation.name + "\"\n" + source + "\n#line 1 \"kernel table\"\n" +
           kernel_table(compilation);
}

// Runs a command, adding what it prints to `log`. Returns whether it succeeded.
bool run_command(std::vector<std::string> command, std::string &log) {
    std::vector<char *> arguments;
    for (std::string &word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    TemporaryFile output;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.path(), O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        log += command[0] + ": " + std::strerror(error) + "\n";
        return false;
    }
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    log += output.read();
    return status == 0;
}

const char *own_path() {
    Dl_info info;
    if (!dladdr(emulator_prelude, &info)) die("it cannot find its own library");
    return info.dli_fname;
}

} // namespace

std::optional<std::string> compile_for_host(const Compilation &compilation, std::string &log) {
    const char *chosen = std::getenv("NIKOLA_EMULATOR_FLAGS");
    std::string optimisation = chosen && *chosen ? chosen : default_optimisation;
    std::vector<std::string> command = split("g++ " + optimisation + " " + fixed_flags, ' ');
    for (const std::string &option : compilation.options) {
        if (starts_with(option, "-D")) command.push_back(option);
    }
    TemporaryFile input(host_source(compilation)), output;
    command.insert(command.end(),
                   {"-x", "c++", input.path(), "-x", "none", own_path(), "-o", output.path()});
    if (!run_command(command, log)) {
        log += "emulated GPU: NVRTC accepts this program, but g++ does not\n";
        return std::nullopt;
    }
    std::string object = output.read();
    ImageHeader header{{}, object.size(), architecture(compilation)};
    std::memcpy(header.magic, ImageHeader::expected_magic, sizeof header.magic);
    return std::string(reinterpret_cast<const char *>(&header), sizeof header) + object;
}

} // namespace emulator
