// Lists that keep their order and hold each item once.
#pragma once

#include <algorithm>
#include <vector>

namespace tutti {

template <typename Item>
void addOnce(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
    if (std::ranges::find(items, item) == items.end()) {
        items.push_back(item);
    }
}

} // namespace tutti
