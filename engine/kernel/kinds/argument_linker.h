// Puts the buffers' addresses into the arguments that refer to them: pointers, structs with pointers, and tensor maps.
#pragma once

#include "kernel/variant.h"

#include <mutex>

namespace tutti {

class ArgumentLinker {
public:
    using Arguments = LoadedVariant::Arguments;

    ArgumentLinker(const KernelSpec& spec, Device& device);

    /// What a function is passed for the argument at `place`.
    Argument passed(Arguments arguments, std::size_t place);
    /// What is copied to the argument's symbol.
    Bytes contents(Queue& queue, Arguments arguments, std::size_t place);
    /// A range, or the bytes of an address.
    Argument pointerTo(Arguments arguments, const Target& target);
    std::uintptr_t addressOf(Arguments arguments, const Target& target);

private:
    /// Of an argument that is passed by value, for those that point at it.
    struct DeviceCopy {
        std::unique_ptr<Buffer> buffer;
        Bytes bytes;
    };

    Device& device_;
    std::vector<ArgumentSpec> specs_;
    std::recursive_mutex mutex_;
    std::map<std::size_t, DeviceCopy> copies_;
};

} // namespace tutti
