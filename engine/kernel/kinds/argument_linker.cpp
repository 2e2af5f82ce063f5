#include "kernel/kinds/argument_linker.h"

#include <cstring>

namespace tutti {
namespace {

std::uintptr_t addressIn(const Argument& pointer) {
    std::uintptr_t address = 0;
    std::memcpy(&address, std::get<Bytes>(pointer).data(), sizeof address);
    return address;
}

} // namespace

ArgumentLinker::ArgumentLinker(const KernelSpec& spec, Device& device) : device_(device), specs_(spec.arguments) {}

Argument ArgumentLinker::passed(Arguments arguments, std::size_t place) {
    if (place >= specs_.size()) {
        return arguments[place];
    }
    const PassedValue& value = specs_[place].value;
    if (value.tensorMap) {
        return device_.encode(*value.tensorMap, addressOf(arguments, value.tensorMap->target));
    }
    if (value.pointers.empty()) {
        return arguments[place];
    }
    if (specs_[place].pointer && !specs_[place].symbol) {
        return pointerTo(arguments, value.pointers.at(0));
    }
    Bytes bytes = value.bytes;
    for (const auto& [position, target] : value.pointers) {
        const std::uintptr_t address = addressOf(arguments, target);
        std::memcpy(&bytes[position], &address, sizeof address);
    }
    return bytes;
}

Bytes ArgumentLinker::contents(Queue& queue, Arguments arguments, std::size_t place) {
    Argument argument = passed(arguments, place);
    const auto* range = std::get_if<BufferRange>(&argument);
    return range != nullptr ? download(queue, *range) : std::get<Bytes>(std::move(argument));
}

Argument ArgumentLinker::pointerTo(Arguments arguments, const Target& target) {
    if (const auto* range = std::get_if<BufferRange>(&arguments[target.argument])) {
        return range->part(target.offset, range->size - target.offset);
    }
    if (specs_[target.argument].isBuffer()) { // The runtime gives the host's own memory by its address.
        return scalarArgument(addressIn(arguments[target.argument]) + target.offset);
    }
    const std::scoped_lock lock(mutex_);
    const Bytes bytes = contents(device_.queue(), arguments, target.argument);
    DeviceCopy& copy = copies_[target.argument];
    if (!copy.buffer) {
        copy.buffer = device_.allocate(bytes.size());
    }
    const BufferRange whole{copy.buffer.get(), 0, bytes.size()};
    if (copy.bytes != bytes) {
        copy.bytes = bytes;
        device_.queue().write(whole, copy.bytes.data()).wait();
    }
    return whole;
}

std::uintptr_t ArgumentLinker::addressOf(Arguments arguments, const Target& target) {
    const Argument pointer = pointerTo(arguments, target);
    if (const auto* range = std::get_if<BufferRange>(&pointer)) {
        return device_.addressOf(*range);
    }
    return addressIn(pointer);
}

} // namespace tutti
