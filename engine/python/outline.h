// What Python source says of its imports and functions, as far as that can be read without running it.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti::python {

struct Parameter {
    std::string name;
    bool isConstant = false; ///< It is a tl.constexpr.
};

struct Definition {
    bool isKernel = false; ///< It has a decorator such as @triton.jit.
    std::vector<Parameter> parameters;
};

/// The last function of this name.
std::optional<Definition> definitionIn(std::string_view source, const std::string& function);

/// Every module that an import may mean, such as "a", "a.b" or "..a". So `from a import b` gives "a" and "a.b".
std::vector<std::string> importsIn(std::string_view source);

/// The files that `file`, which holds `source`, may import from `folders`, from beside itself, and from its package.
std::vector<Path> importedFiles(const Path& file, std::string_view source, std::vector<Path> folders);

/// Those that $PYTHONPATH names.
std::vector<Path> foldersOfEnvironment();

/// Whether Triton takes it beside a kernel's arguments, as it does num_warps.
bool isTritonOption(std::string_view name);

} // namespace tutti::python
