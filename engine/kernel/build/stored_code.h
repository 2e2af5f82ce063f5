// Compiled code as the cache and staged folders keep it.
//
// Users keep staged folders, so a key here is never renamed, and a new one must be optional.
#pragma once

#include "core/duration.h"
#include "core/files.h"
#include "core/json.h"
#include "device/compiler.h"

namespace tutti {

/// What came of building a variant.
struct Compiled : CompileResult {
    bool timedOut = false;
    Nanoseconds took{};
    std::uint64_t action = 0; ///< In profiling events. It is not stored.

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(static_cast<CompileResult&>(*this), timedOut, took);
    }
};

/// All of a variant that reaches the compiler. Launches do not, and sizes only in Triton, so others share its code.
Json compilerInputs(const KernelSpec& spec);

/// A file that is missing or damaged gives nothing.
std::optional<Compiled> readCompiled(const Path& file);
void writeCompiled(const Path& file, const Compiled& compiled);

} // namespace tutti
