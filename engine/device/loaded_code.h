// A shared library that Tutti has compiled, loaded from memory.
#pragma once

#include <memory>
#include <string>

namespace tutti {

class LoadedCode {
public:
    /// The libraries that it needs stay loaded for good, since their threads and handles may outlive it.
    explicit LoadedCode(const std::string& bytes);

    /// Null if neither it nor those libraries have the function.
    template <typename Function>
    Function* find(const std::string& name) const {
        return reinterpret_cast<Function*>(addressOf(name));
    }

private:
    void* addressOf(const std::string& name) const;

    std::unique_ptr<void, int (*)(void*)> handle_;
};

} // namespace tutti
