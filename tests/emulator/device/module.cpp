#include "device/module.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "image.h"
#include "temporary_file.h"

namespace emulator {
namespace {

// Static shared variables are the object's thread-local symbols.
std::vector<uint8_t> map_shared_variables(std::string_view object) {
    std::vector<uint8_t> map(static_shared_offset);
    for_each_section(object, [&](std::string_view, const Elf64_Shdr &section) {
        if (section.sh_type != SHT_SYMTAB) return;
        for (size_t at = 0; at < section.sh_size; at += sizeof(Elf64_Sym)) {
            auto symbol = read_at<Elf64_Sym>(object, section.sh_offset + at);
            if (ELF64_ST_TYPE(symbol.st_info) != STT_TLS) continue;
            size_t start = shared_variable_offset(symbol.st_value);
            map.resize(std::max(map.size(), start + symbol.st_size + page_size));
            std::memset(&map[start], 1, symbol.st_size);
        }
    });
    return map;
}

size_t loaded_size(std::string_view object) {
    size_t size = 0;
    for_each_section(object, [&](std::string_view, const Elf64_Shdr &section) {
        if ((section.sh_flags & SHF_ALLOC) && !(section.sh_flags & SHF_TLS)) {
            size = std::max(size, section.sh_addr + section.sh_size);
        }
    });
    return size;
}

} // namespace

std::unique_ptr<Module> Module::load(std::string_view object) {
    void *library = dlopen(TemporaryFile(object).path(), RTLD_NOW);
    if (!library) {
        std::fprintf(stderr, "emulated GPU: cannot load a module: %s\n", dlerror());
        return nullptr;
    }
    std::unique_ptr<Module> module(new Module(library));
    module->kernels = static_cast<const KernelEntry *>(dlsym(library, "emulator_kernels"));
    link_map *loaded;
    if (!module->kernels || dlinfo(library, RTLD_DI_LINKMAP, &loaded)) return nullptr;
    module->image = {loaded->l_addr, loaded_size(object)};
    module->is_shared_variable = map_shared_variables(object);
    return module;
}

Module::~Module() { dlclose(library_); }

} // namespace emulator
