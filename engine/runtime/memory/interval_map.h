// A value for each byte of a buffer, stored by runs.
#pragma once

#include <cstddef>
#include <map>

namespace tutti::tasks {

template <typename T>
class IntervalMap {
public:
    explicit IntervalMap(std::size_t size, T value = {}) : size_(size) { runs_.emplace(0, std::move(value)); }

    /// Calls `visit(offset, size, value)` for the parts of the runs that lie in the range.
    template <typename Visit>
    void read(std::size_t offset, std::size_t size, Visit visit) const {
        const std::size_t end = offset + size;
        for (auto run = std::prev(runs_.upper_bound(offset)); offset < end;) {
            const T& value = run->second;
            const std::size_t stop = std::min(++run == runs_.end() ? size_ : run->first, end);
            visit(offset, stop - offset, value);
            offset = stop;
        }
    }

    /// Calls `change(value)` for the range's runs, and then joins neighbours that have become equal.
    template <typename Change>
    void update(std::size_t offset, std::size_t size, Change change) {
        if (size == 0) {
            return;
        }
        auto first = splitAt(offset);
        const auto last = splitAt(offset + size);
        for (auto run = first; run != last; ++run) {
            change(run->second);
        }
        if (first != runs_.begin()) {
            --first;
        }
        for (auto next = std::next(first); next != runs_.end() && next->first <= offset + size;) {
            if (next->second == first->second) {
                next = runs_.erase(next);
            } else {
                first = next++;
            }
        }
    }

    std::size_t runs() const { return runs_.size(); }

private:
    auto splitAt(std::size_t offset) {
        if (offset >= size_) {
            return runs_.end();
        }
        const auto holder = std::prev(runs_.upper_bound(offset));
        return holder->first == offset ? holder : runs_.emplace_hint(std::next(holder), offset, holder->second);
    }

    std::size_t size_;
    std::map<std::size_t, T> runs_; ///< By their first bytes.
};

} // namespace tutti::tasks
