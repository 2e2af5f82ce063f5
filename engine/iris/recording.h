// Writes the tasks that a program submits as a JSON graph, which iris_graph_create_json() can run again.
#pragma once

#include "core/json.h"
#include "runtime/memory/memory_state.h"
#include "runtime/work.h"

#include <unordered_map>

namespace tutti::iris {

class Recording {
public:
    /// Programs also order tasks by waiting. So it depends too on those that used its memory and have `ended`.
    void add(runtime::TaskId id, const tasks::TaskDraft& task, std::span<const runtime::TaskId> after, int target,
             const std::function<bool(runtime::TaskId)>& ended);
    /// Its inputs are the host's memory and then IRIS's, each in the order of first use.
    Json graph() const;

private:
    Json commandOf(const tasks::Step& step);
    std::string nameOf(const runtime::Memory& memory);

    Json tasks_ = Json::array();
    std::unordered_map<runtime::TaskId, std::string> names_;
    std::unordered_map<std::string, int> uses_;
    std::unordered_map<const void*, std::size_t> hostMemory_;
    std::unordered_map<const void*, std::size_t> deviceMemory_;
    std::unordered_map<const void*, tasks::Hazards> users_;
    std::vector<runtime::Memory> kept_; ///< So that no address is used twice.
};

} // namespace tutti::iris
