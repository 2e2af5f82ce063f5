#include "capture/merged_shapes.h"

#include "core/lists.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

using Values = std::vector<Json>;

struct Unlike {};

class ShapeMerger {
public:
    Json merge(const Values& kernels) {
        for (std::size_t place = 0; place < kernels.size(); ++place) {
            sizes_.push_back({{"shape", place + 1}});
            sizes_.back().update(kernels[place]["size"]);
            if (kernels[place]["size"].size() != kernels.front()["size"].size()) {
                throw Unlike();
            }
        }
        Json kernel = mergedObject(kernels, {});
        kernel["size"] = Json::object();
        const Json first = sizes_.front();
        for (const auto& [name, value] : first.items()) {
            if (areAllEqual(membersOf(sizes_, name))) {
                kernel["size"][name] = value;
                std::ranges::for_each(sizes_, [&, &name = name](Json& size) { size.erase(name); });
            }
        }
        kernel["sizes"] = sizes_;
        return kernel;
    }

private:
    static constexpr std::size_t mostSizes = 24;

    static bool areAllEqual(const Values& values) {
        return std::ranges::count(values, values.front()) == std::ssize(values);
    }

    static Values membersOf(const Values& objects, const std::string& key) {
        return listOf(objects, [&](const Json& object) { return object.value(key, Json()); });
    }

    /// The name of a size that has these values.
    std::string sizeFor(const Values& values, const std::string& wanted) {
        for (const auto& [name, value] : sizes_.front().items()) {
            if (name != "shape" && membersOf(sizes_, name) == values) {
                return name;
            }
        }
        if (sizes_.front().size() >= mostSizes) {
            throw Unlike();
        }
        std::string name = wanted;
        std::erase(name, ':');
        while (sizes_.front().contains(name)) {
            name += '_';
        }
        for (std::size_t place = 0; place < values.size(); ++place) {
            sizes_[place][name] = values[place];
        }
        return name;
    }

    Json mergedObject(const Values& objects, const std::string& owner) {
        const std::string name = objects.front().contains("source") ? "program" : objects.front().value("name", owner);
        Json all = Json::object();
        for (const Json& object : objects) {
            all.update(object);
        }
        for (const auto& [key, value] : all.items()) {
            Values members = membersOf(objects, key);
            if (key == "sparse" || key == "timeout") {
                value = std::ranges::max(members);
            } else if (key == "tolerance") {
                value = std::ranges::max(
                    members, {}, [](const Json& one) { return one.is_null() ? 0.0 : one["relative"].get<double>(); });
            } else if (isAnyOf(key, {"size", "default", "flush_cache"})) {
                value = members.front();
            } else {
                if (key == "offset") {
                    std::ranges::replace(members, Json(), Json(0));
                }
                value = merged(members, key, fmt::format("{}_{}", name, key));
            }
        }
        return all;
    }

    Json merged(const Values& values, const std::string& key, const std::string& name) {
        if (areAllEqual(values)) {
            return values.front();
        }
        const auto isLikeFirst = [&](const Json& one) { return one.is_array() && one.size() == values.front().size(); };
        if (std::ranges::all_of(values, &Json::is_object)) {
            return mergedObject(values, name);
        }
        if (std::ranges::all_of(values, isLikeFirst)) {
            Json list = Json::array();
            for (std::size_t place = 0; place < values.front().size(); ++place) {
                const Values items = listOf(values, [&](const Json& one) { return one[place]; });
                list.push_back(
                    merged(items, key, values.front().size() == 1 ? name : fmt::format("{}_{}", name, place)));
            }
            return list;
        }
        if (!std::ranges::all_of(values, &Json::is_number) || isAnyOf(key, {"count", "lanes"})) {
            throw Unlike();
        }
        return sizeFor(values, name);
    }

    Values sizes_;
};

} // namespace

std::optional<Json> mergeShapes(const std::vector<Json>& kernels) try {
    return ShapeMerger().merge(kernels);
} catch (const Unlike&) {
    return std::nullopt;
}

} // namespace tutti::capture
