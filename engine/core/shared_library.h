// A library loaded at run time.
#pragma once

#include <string>
#include <vector>

namespace tutti {

/// A vendor's library. It stays loaded for the life of the process, since drivers leave threads running in it.
class SharedLibrary {
public:
    /// Loads the first of `names` that the system can. `advice` tells the user how to get it.
    SharedLibrary(const std::vector<std::string>& names, const std::string& advice);

    /// Points `function` at the symbol, or throws.
    template <typename Function>
    void bind(Function*& function, const std::string& symbol) const {
        function = reinterpret_cast<Function*>(find(symbol, true));
    }

    /// Points `function` at the symbol, or at null in versions of the library that lack it.
    template <typename Function>
    void bindOptional(Function*& function, const std::string& symbol) const {
        function = reinterpret_cast<Function*>(find(symbol, false));
    }

    /// The file that was loaded, with links resolved.
    std::string path() const;

private:
    void* find(const std::string& symbol, bool required) const;

    void* handle_ = nullptr;
};

/// Why this thread's last dlopen() or dlsym() failed.
std::string loadingError();

} // namespace tutti
