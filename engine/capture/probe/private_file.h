// A file that the probe writes. Only its owner may read it, and no program that the process starts inherits it.
#pragma once

#include "core/error.h"

#include <fcntl.h>
#include <unistd.h>

namespace tutti::probe {

class PrivateFile {
public:
    explicit PrivateFile(const std::string& path)
        : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)), path_(path) {
        if (descriptor_ < 0) {
            fail();
        }
    }
    PrivateFile(const PrivateFile&) = delete;
    PrivateFile& operator=(const PrivateFile&) = delete;
    ~PrivateFile() { close(descriptor_); }

    void write(std::string_view bytes) const {
        while (!bytes.empty()) {
            const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
            if (written < 0 && errno != EINTR) {
                fail();
            }
            bytes.remove_prefix(written < 0 ? 0 : written);
        }
    }

private:
    [[noreturn]] void fail() const { throw Error::failure("cannot write it: " + systemMessage(errno), {path_}); }

    int descriptor_;
    std::string path_;
};

} // namespace tutti::probe
