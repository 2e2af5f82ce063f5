// Memory that a graph's worker shares with the program that started it. What the tasks are doing can be read from it at
// any time, also after the worker has crashed.
#pragma once

#include "core/files.h"

#include <atomic>
#include <span>
#include <tutti/profiling.hpp>

namespace tutti {

struct TaskStatus {
    std::uint8_t state = 0;  ///< A profiling::State, or 0 before it is submitted.
    std::uint8_t device = 0; ///< 1 + its number, or 0 before it has one.

    bool operator==(const TaskStatus&) const = default;
};

class RunBoard {
public:
    struct Head {
        std::atomic<bool> paused;
        std::atomic<bool> cancelled;
        /// Odd while the policy from outside that is named here is deciding.
        std::atomic<std::uint64_t> decisions;
        std::array<char, 80> policy;
    };

    /// With no path, it makes the memory.
    explicit RunBoard(std::size_t tasks, const std::string& path = {});
    RunBoard(const RunBoard&) = delete;
    RunBoard& operator=(const RunBoard&) = delete;
    ~RunBoard();

    std::string path() const { return file_->path(); }
    Head& head() const { return *static_cast<Head*>(mapping_); }
    std::span<std::atomic<TaskStatus>> tasks() const {
        return {reinterpret_cast<std::atomic<TaskStatus>*>(&head() + 1), tasks_};
    }

private:
    std::size_t tasks_;
    std::size_t bytes_;
    std::optional<MemoryFile> file_;
    void* mapping_ = nullptr;
};

} // namespace tutti
