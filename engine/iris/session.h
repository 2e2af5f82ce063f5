// All that exists between iris_init() and iris_finalize().
#pragma once

#include "iris/handles.h"
#include "iris/kernel_files.h"
#include "iris/recording.h"
#include "iris/task_table.h"

#include <iris/iris.h>

namespace tutti::iris {

struct Target {
    int code = iris_default;
    std::string option;
};

struct KernelObject {
    std::string name;
    std::vector<std::optional<runtime::Argument>> arguments;
};

using GraphTasks = std::vector<std::pair<TaskId, Target>>;

class Session {
public:
    /// `failed` hears of each task that fails.
    Session(const Settings& settings, std::function<void(const std::string&)> failed);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// `mode` is iris_r or one of the others.
    runtime::Argument memoryArgument(iris_mem memory, int mode, std::size_t offset = 0);
    void addKernel(TaskId task, const std::string& name, const runtime::Range& range,
                   std::vector<runtime::Argument> arguments);
    void addCopy(TaskId task, bool toDevice, iris_mem memory, std::size_t offset, std::optional<std::size_t> size,
                 void* host);
    /// Data memory takes its contents from the program again. With null, from where it did before.
    void update(iris_mem memory, void* host);
    void addFlush(TaskId task, iris_mem memory);

    /// False if it was refused, which counts as its failure, or if it was waited for and failed.
    bool submit(TaskId task, int target, const char* option, bool wait);
    bool wait(TaskId task);
    void addPolicy(const std::string& library, const std::string& name, void* parameters);
    void startRecording();
    void stopRecording();

    /// A graph is a list of tasks that can be submitted again and again.
    void addToGraph(iris_graph graph, TaskId task, Target target);
    bool submitGraph(iris_graph graph, int target);
    bool waitForGraph(iris_graph graph);
    void releaseGraph(iris_graph graph);
    // json_graph.cpp
    iris_graph readGraph(const Path& file, void** inputs);

    tasks::Core core;
    TaskTable tasks;
    Handles<iris_mem, runtime::Memory> memories{"memory"};
    Handles<iris_kernel, KernelObject> kernels{"a kernel"};
    Handles<iris_graph, GraphTasks> graphs{"a graph"};

private:
    tasks::DevicePlacement placementOf(int target, const char* option);
    void prepare(tasks::Submission& submission, const runtime::Task& task);

    KernelFiles files_;
    std::vector<int> types_; ///< By device.
    std::unique_ptr<tasks::Placer> first_ = tasks::makeFirstPlacer();
    tasks::Placer* firstFree_;
    std::vector<std::pair<int, tasks::Placer*>> placers_;

    std::atomic<bool> isRecording_ = false;
    std::mutex recordingMutex_;
    Recording recording_;
};

} // namespace tutti::iris
