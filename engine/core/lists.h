// Small jobs on lists, for which C++20 has no single call.
#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

namespace tutti {

template <typename Items, typename Wanted, typename Key = std::identity>
bool contains(const Items& items, const Wanted& wanted, Key key = {}) {
    return std::ranges::find(items, wanted, key) != std::ranges::end(items);
}

inline bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return contains(words, word);
}

/// The first item whose key is the wanted one, or null.
template <typename Items, typename Wanted, typename Key>
auto* findBy(Items& items, Key key, const Wanted& wanted) {
    const auto found = std::ranges::find(items, wanted, key);
    return found == std::ranges::end(items) ? nullptr : &*found;
}

/// What `make`, a function or a member, gives for each item. The list's type follows from that, unless it is named.
template <typename Named = void, typename Items, typename Make>
auto listOf(Items&& items, Make make) {
    using Made = std::remove_cvref_t<std::invoke_result_t<Make&, std::ranges::range_reference_t<Items>&>>;
    std::vector<std::conditional_t<std::is_void_v<Named>, Made, Named>> list;
    if constexpr (std::ranges::sized_range<Items>) {
        list.reserve(std::ranges::size(items));
    }
    for (auto&& item : items) {
        list.push_back(std::invoke(make, item));
    }
    return list;
}

/// Copies of the items that pass the test.
template <typename Items, typename Test>
auto thoseWhere(const Items& items, Test test) {
    std::vector<std::ranges::range_value_t<Items>> list;
    std::ranges::copy_if(items, std::back_inserter(list), test);
    return list;
}

/// Copies the items of `more` to the end of the list, or moves them out of a temporary vector.
template <typename Item, typename Items = std::initializer_list<Item>>
void append(std::vector<Item>& list, const Items& more) {
    list.insert(list.end(), std::ranges::begin(more), std::ranges::end(more));
}

template <typename Item>
void append(std::vector<Item>& list, std::vector<Item>&& more) {
    std::ranges::move(more, std::back_inserter(list));
}

template <typename Item>
void addOnce(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
    if (!contains(items, item)) {
        items.push_back(item);
    }
}

} // namespace tutti
