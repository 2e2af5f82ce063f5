// A map from names, for readers that look up several in every event. With std::unordered_map, that was half their time.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tutti::trace {

/// Its values never move.
template <typename T>
class NameMap {
public:
    T* find(std::string_view name) {
        Entry* known = findEntry(name);
        return known != nullptr ? &known->value : nullptr;
    }

    /// The name's value, which `make` gives the first time.
    template <typename Make>
    T& get(std::string_view name, Make make) {
        return entry(name, make).second;
    }

    /// The same, with the map's own copy of the name.
    template <typename Make>
    std::pair<std::string_view, T&> entry(std::string_view name, Make make) {
        Entry* known = findEntry(name);
        Entry& found = known != nullptr ? *known : add(name, make());
        return {found.name, found.value};
    }

    void set(std::string_view name, T value) {
        get(name, [] { return T(); }) = std::move(value);
    }

    std::size_t size() const { return size_; }

private:
    struct Entry {
        std::string name;
        T value;
    };
    struct Slot {
        std::uint64_t code = 0;
        std::unique_ptr<Entry> entry;
    };

    static constexpr std::size_t word = sizeof(std::uint64_t);
    static constexpr std::uint64_t mixer = 0x9e3779b97f4a7c15;

    /// A name shorter than a word is its own code, with its length. A longer one's is a hash with the top bit set.
    static std::uint64_t codeOf(std::string_view name) {
        std::uint64_t code = name.size();
        if (name.size() < word) {
            for (const unsigned char byte : name) {
                code = code << 8 | byte;
            }
            return code;
        }
        for (std::size_t at = 0; at < name.size(); at += word) {
            std::uint64_t bytes = 0;
            std::memcpy(&bytes, &name[std::min(at, name.size() - word)], word);
            code = (code ^ bytes) * mixer;
            code ^= code >> 29;
        }
        return code | std::uint64_t{1} << 63;
    }

    /// The name's slot, or the empty one where it belongs.
    Slot& slotFor(std::string_view name, std::uint64_t code) {
        for (std::size_t at = (code * mixer) >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
            Slot& slot = slots_[at];
            if (!slot.entry || (slot.code == code && (name.size() < word || slot.entry->name == name))) {
                return slot;
            }
        }
    }

    Entry* findEntry(std::string_view name) {
        return slots_.empty() ? nullptr : slotFor(name, codeOf(name)).entry.get();
    }

    Entry& add(std::string_view name, T value) {
        if (3 * ++size_ > slots_.size()) {
            shift_ -= slots_.empty() ? 2 : 1;
            for (Slot& old : std::exchange(slots_, std::vector<Slot>(std::size_t{1} << (64 - shift_)))) {
                if (old.entry) {
                    Slot& moved = slotFor(old.entry->name, old.code);
                    moved = std::move(old);
                }
            }
        }
        Slot& slot = slotFor(name, codeOf(name));
        slot = {codeOf(name), std::make_unique<Entry>(Entry{std::string(name), std::move(value)})};
        return *slot.entry;
    }

    std::vector<Slot> slots_; ///< A power of two of them, at most a third full.
    int shift_ = 64;
    std::size_t size_ = 0;
};

} // namespace tutti::trace
