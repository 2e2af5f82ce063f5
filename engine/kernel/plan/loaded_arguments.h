// The contents of a task's buffers, computed or read, in files that workers can open.
#pragma once

#include "core/files.h"
#include "kernel/plan/task.h"

#include <list>

namespace tutti {

/// A worker can open the file by its path for as long as this lives.
struct BufferData {
    explicit BufferData(std::string_view bytes);

    MemoryFile file;
    std::string hash;
    std::size_t size;
};

using SharedData = std::vector<std::shared_ptr<const BufferData>>;

/// For one thread at a time.
class LoadedArguments {
public:
    /// Arguments that vary are those of the task's base configuration.
    LoadedArguments(const TuningTask& task, std::stop_token stop);

    const std::vector<ArgumentSpec>& specs() const { return specs_; }
    const SharedData& data() const { return data_; }

    /// Gives the buffers of a variant whose contents depend on its configuration their files, which last as long as
    /// the result does. Configurations with the same layout share a file.
    SharedData complete(KernelSpec& spec, const Configuration& configuration);
    /// Whether the files that others still hold take so much memory that no more should be made for now.
    bool isFull() const;

private:
    void loadInputsFromPython(const Configuration& base);
    std::shared_ptr<const BufferData> layoutOf(const ArgumentPlan& plan, const ArgumentSpec& spec,
                                               const Configuration& configuration);

    const TuningTask& task_;
    std::stop_token stop_;
    std::size_t mostBytes_;
    std::vector<ArgumentSpec> specs_;
    SharedData data_;
    /// By PassedValue::text, with the one used longest ago first.
    std::list<std::pair<std::string, std::shared_ptr<const BufferData>>> layouts_;
};

} // namespace tutti
