// Any text gives a space or a located error, and a small space has as many configurations as the interpreter finds.
#include "space/enumerator.h"
#include "space/interpretation.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    try {
        const Space space({data, size}, "fuzz");
        const Enumerator enumerator(space);
        enumerator.warnings();
        const std::optional<Count> count = enumerator.count(20'000, Enumerator::Threads::One);
        Count points = 1;
        for (const Space::Declaration& parameter : space.declarations()) {
            points *= parameter.length.value_or(1000) + 1;
        }
        if (count && points < 1000) {
            Count found = 0;
            interpret(space, {}, [&](const Configuration&) { ++found; });
            if (found != *count) {
                std::abort();
            }
        }
    } catch (const Error& error) {
        if (error.where().file != "fuzz") {
            std::abort();
        }
    }
    return 0;
}
