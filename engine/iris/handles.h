// The objects that an IRIS program knows by handles, other than tasks.
#pragma once

#include "core/error.h"

#include <mutex>
#include <unordered_map>

namespace tutti::iris {

/// A handle has high bits that no address has. That tells it from a pointer to one, which programs may pass instead.
template <typename Handle, typename Object>
class Handles {
public:
    explicit Handles(const char* what) : what_(what) {}

    static Handle either(void* handleOrAddress) {
        const bool direct =
            reinterpret_cast<std::uintptr_t>(handleOrAddress) >> 48 == tag || handleOrAddress == nullptr;
        return direct ? static_cast<Handle>(handleOrAddress) : *static_cast<Handle*>(handleOrAddress);
    }

    Handle add(Object object) {
        const std::scoped_lock lock(mutex_);
        return objects_.emplace(reinterpret_cast<Handle>(tag << 48 | ++count_), std::move(object)).first->first;
    }

    /// Calls `use(object)` under the lock.
    template <typename Use>
    auto with(Handle handle, Use use) {
        const std::scoped_lock lock(mutex_);
        const auto found = objects_.find(handle);
        if (found == objects_.end()) {
            throw Error::badInput(std::string("this is not the handle of ") + what_ + ", or it has been released");
        }
        return use(found->second);
    }

    Object get(Handle handle) {
        return with(handle, [](const Object& object) { return object; });
    }

    /// Releasing twice is harmless.
    Object take(Handle handle) {
        const std::scoped_lock lock(mutex_);
        auto node = objects_.extract(handle);
        return node ? std::move(node.mapped()) : Object();
    }

private:
    static constexpr std::uintptr_t tag = 0x1a15;

    const char* what_;
    std::mutex mutex_;
    std::unordered_map<Handle, Object> objects_;
    std::uintptr_t count_ = 0;
};

} // namespace tutti::iris
