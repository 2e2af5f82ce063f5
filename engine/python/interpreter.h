// Which Python Tutti uses, and what it has. Nothing of the user's is imported to find that out.
#pragma once

#include <map>
#include <string>

namespace tutti::python {

constexpr const char* interpreterVariable = "TUTTI_PYTHON";

/// What that variable names, or else python3.
std::string interpreter();

struct Installation {
    std::string program; ///< Its whole path.
    std::string version;
    /// The versions of those of numpy, torch and triton that it has.
    std::map<std::string, std::string> packages;

    /// It starts the interpreter. Throws if that cannot be used, and says how to get one.
    static Installation find();
};

/// Such as "Triton 3.6.0", with the variables that change its code. Throws unless this machine has a version that Tutti
/// understands. It is cheap to ask often.
std::string tritonCompiler();

} // namespace tutti::python
