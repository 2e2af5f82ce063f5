// The names of kernels and variables in compiled code, as their source has them.
#pragma once

#include <string>
#include <vector>

namespace tutti {

/// A C++ symbol as its source names it. Any other stays as it is.
std::string demangled(const std::string& name);

/// Likewise, without the scopes that the compiler makes up for what is private to a file.
std::string plainName(const std::string& symbol);

/// The parts of a name such as "void ns::scale<float, 4>(float*, int)". Any but the name itself may be absent.
struct FunctionName {
    std::string qualified; ///< "ns::scale".
    std::vector<std::string> templateArguments;
    std::vector<std::string> parameters;

    /// The name may be mangled.
    static FunctionName of(const std::string& name);

    /// "scale".
    std::string bare() const;
    /// "ns::scale<float, 4>".
    std::string instance() const;
};

} // namespace tutti
