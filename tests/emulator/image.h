// What the NVRTC shim gives out in place of a cubin, and how to read the ELF files on either side.
#pragma once

#include <elf.h>

#include <string>
#include <string_view>

#include "support.h"

namespace emulator {

// An image is this header, then a shared object.
struct ImageHeader {
    static constexpr char expected_magic[8] = "emu-gpu";

    char magic[8];
    uint64_t length;       // Of the shared object.
    uint64_t architecture; // 90 for sm_90.
};

// PTX is the real compiler's, and ends in a comment that holds an image, in hexadecimal.
constexpr std::string_view ptx_image_mark = "\n// emulated image: ";

inline std::string with_image(std::string ptx, std::string_view image) {
    ptx += ptx_image_mark;
    for (unsigned char byte : image) ptx += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    return ptx + "\n";
}

// Empty if it has none.
inline std::string image_in(std::string_view ptx) {
    size_t mark = ptx.rfind(ptx_image_mark);
    if (mark == ptx.npos) return {};
    auto digit = [&](size_t at) { return ptx[at] <= '9' ? ptx[at] - '0' : ptx[at] - 'a' + 10; };
    std::string image;
    for (size_t at = mark + ptx_image_mark.size(); at + 2 < ptx.size(); at += 2) {
        image += static_cast<char>(16 * digit(at) + digit(at + 1));
    }
    return image;
}

template <class T> T read_at(std::string_view file, size_t offset) {
    if (offset > file.size() || sizeof(T) > file.size() - offset) die("an ELF file is cut short");
    T value;
    std::memcpy(&value, file.data() + offset, sizeof value);
    return value;
}

// Calls `visit(name, header)` for each section.
template <class Visit> void for_each_section(std::string_view file, Visit visit) {
    auto header = read_at<Elf64_Ehdr>(file, 0);
    auto section = [&](size_t i) {
        return read_at<Elf64_Shdr>(file, header.e_shoff + i * header.e_shentsize);
    };
    const char *names = file.data() + section(header.e_shstrndx).sh_offset;
    for (size_t i = 0; i < header.e_shnum; i++) {
        visit(std::string_view(names + section(i).sh_name), section(i));
    }
}

} // namespace emulator
