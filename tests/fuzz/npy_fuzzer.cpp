// Any bytes give whole numbers of each type, or an error that names the file.
#include "core/error.h"
#include "kernel/plan/data_file.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    for (const ElementType type :
         {ElementType::Int8, ElementType::UInt64, ElementType::Float16, ElementType::Float64}) {
        try {
            if (decodeNpy({data, size}, type, "fuzz").size() % traitsOf(type).size != 0) {
                std::abort();
            }
        } catch (const Error& error) {
            if (error.where().file != "fuzz") {
                std::abort();
            }
        }
    }
    return 0;
}
