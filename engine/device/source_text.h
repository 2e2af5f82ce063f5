// The text that a compiler is given for a variant: the user's source, changed so that the parameters take effect.
#pragma once

#include "core/error.h"
#include "core/files.h"
#include "device/kernel_spec.h"

namespace tutti {

constexpr std::size_t maxSourceBytes = 64 * mebibyte;

struct PreparedSource {
    /// The source, under its own name and line numbers. It lacks the variant's defines.
    std::string text;
    /// Whether it would compile differently from the file.
    bool changed = false;
    /// Each #define of a parameter that was taken out, with the parameter's name.
    std::vector<std::pair<std::string, Location>> overridden;
};

/// Takes out each #define of one of the spec's defines, since it would undo the tuning. One stays if it is inside an
/// #if that tests a parameter, as in #ifndef TILE. A header that has such a line is copied in place of its #include,
/// and so are Tutti's own headers. Relative paths start from `folder`.
PreparedSource prepareSource(const KernelSpec& spec, const Path& folder = ".");

/// The prepared source with its defines above it. As -D options they would also rewrite the compiler's built-in
/// headers, which use words such as `depth`, and OpenCL drivers would split them at spaces.
std::string readSource(const KernelSpec& spec);

/// The headers, as in "<cuda/barrier>", that lie in none of the user's folders, and that the source includes before any
/// code or any macro that could configure them. They mean the same for every variant, so can be compiled once.
std::vector<std::string> openingIncludes(const KernelSpec& spec);

/// The hashes of those of Tutti's own headers that the text names.
std::string hashesOfOwnHeadersIn(std::string_view text);

} // namespace tutti
