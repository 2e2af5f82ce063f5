// A map from names that is searched without copying the name.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace tutti::trace {

struct NameHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view name) const { return std::hash<std::string_view>()(name); }
};

template <typename T>
class NameMap {
public:
    T* find(std::string_view name) {
        const auto found = map_.find(name);
        return found == map_.end() ? nullptr : &found->second;
    }

    /// The name's value, which `make` gives the first time.
    template <typename Make>
    T& get(std::string_view name, Make make) {
        T* known = find(name);
        return known != nullptr ? *known : map_.emplace(name, make()).first->second;
    }

    void set(std::string_view name, T value) { map_.insert_or_assign(std::string(name), std::move(value)); }
    std::size_t size() const { return map_.size(); }

private:
    std::unordered_map<std::string, T, NameHash, std::equal_to<>> map_;
};

} // namespace tutti::trace
