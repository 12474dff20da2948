#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <string_view>

#include "support.h"

namespace emulator {

// A file that has a name for as long as this object lives.
class TemporaryFile {
public:
    explicit TemporaryFile(std::string_view contents = {}) {
        // The count keeps names from recurring, which would make dlopen return an older library.
        static std::atomic<uint64_t> count;
        const char *folder = std::getenv("TMPDIR");
        path_ = folder && *folder ? folder : "/tmp";
        path_ += "/nikola-emulator-" + std::to_string(count++) + "-XXXXXX";
        int descriptor = mkostemp(path_.data(), O_CLOEXEC);
        if (descriptor < 0) die(path_ + ": " + std::strerror(errno));
        while (!contents.empty()) {
            ssize_t written = write(descriptor, contents.data(), contents.size());
            if (written < 0) die(path_ + ": " + std::strerror(errno));
            contents.remove_prefix(written);
        }
        close(descriptor);
    }
    TemporaryFile(const TemporaryFile &) = delete;
    ~TemporaryFile() { unlink(path_.c_str()); }

    const char *path() const { return path_.c_str(); }

    std::string read() const {
        std::string contents;
        if (FILE *file = std::fopen(path(), "rbe")) {
            char piece[page_size];
            while (size_t size = std::fread(piece, 1, sizeof piece, file)) contents.append(piece, size);
            std::fclose(file);
        }
        return contents;
    }

private:
    std::string path_;
};

} // namespace emulator
