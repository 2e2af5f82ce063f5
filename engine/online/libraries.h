// The compiled variants that this process holds.
#pragma once

#include "core/files.h"
#include "device/compiler.h"

#include <tutti/online.h>

namespace tutti::online {

class Libraries {
public:
    /// A function, or a GPU kernel's image.
    struct Entry {
        tutti_function function = nullptr;
        std::string image;
        std::string name;
    };

    /// Throws if a library does not load or lacks the function.
    void add(const std::string& key, const Binary& binary);
    const Entry& at(const std::string& key) const { return entries_.at(key); }

private:
    std::map<std::string, Entry> entries_;
};

} // namespace tutti::online
