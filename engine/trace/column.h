// An array of plain values that may be gigabytes long.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace tutti::trace {

/// Unlike std::vector it grows and shrinks by realloc, which moves a large block's pages instead of copying them. So
/// its peak memory is its size.
template <typename T>
class Column {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Column() = default;
    Column(Column&& other) noexcept { *this = std::move(other); }
    Column& operator=(Column&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~Column() { std::free(data_); }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T* begin() { return data_; }
    T* end() { return data_ + size_; }
    const T* begin() const { return data_; }
    const T* end() const { return data_ + size_; }
    T& operator[](std::size_t index) { return data_[index]; }
    const T& operator[](std::size_t index) const { return data_[index]; }
    T& back() { return data_[size_ - 1]; }
    const T& back() const { return data_[size_ - 1]; }

    /// Adds `count` unset values, and returns the first.
    T* extend(std::size_t count) {
        if (size_ + count > capacity_) {
            reallocate(std::max(size_ + count, 2 * capacity_));
        }
        return data_ + std::exchange(size_, size_ + count);
    }
    void add(T value) { *extend(1) = value; }
    void add(std::span<const T> values) { std::ranges::copy(values, extend(values.size())); }

    /// Keeps the first `count` values, and gives back the memory of the rest.
    void truncate(std::size_t count) {
        size_ = count;
        reallocate(std::max<std::size_t>(count, 1));
    }

private:
    void reallocate(std::size_t capacity) {
        void* moved = std::realloc(data_, capacity * sizeof(T));
        if (moved == nullptr) {
            throw std::bad_alloc();
        }
        data_ = static_cast<T*>(moved);
        capacity_ = capacity;
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace tutti::trace
