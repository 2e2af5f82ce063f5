// A worker that holds a graph, seen from the program that started it. It turns a crash or an endless loop into an Error
// that names the task or the policy.
#pragma once

#include "core/run_control.h"
#include "graph/comparison.h"
#include "graph/graph_service.h"
#include "graph/run_board.h"
#include "worker/worker.h"

namespace tutti {

class GraphWorker {
public:
    /// `watch` is given the tasks' states while they run.
    GraphWorker(const GraphPlan& plan, const std::vector<DeviceInfo>& devices, std::optional<Nanoseconds> limit,
                const RunControl& control, std::function<void(std::vector<TaskStatus>)> watch);

    std::string board() const { return board_.path(); }
    template <typename Request>
    ReplyTo<Request> ask(const Request& request) {
        return replyIn<Request>(exchange(requestMessage(request), std::is_same_v<Request, RunGraph>));
    }
    /// Whether the latest request was held up by a pause.
    bool wasPaused() const { return wasPaused_; }
    bool hasCrashed() const { return crashed_; }
    /// What is known of a run that ended in the error. It has no times.
    GraphRun remains(const Error& error) const;
    /// What kernels and policies have printed.
    std::string takeOutput() { return worker_.takeOutput(); }

private:
    Message exchange(const Message& request, bool runsTasks);
    void tick(Nanoseconds passed);
    Nanoseconds limitOf(std::size_t task) const;
    std::string culprits() const;
    std::string nameOf(std::size_t task) const;

    const GraphPlan& plan_;
    const std::vector<DeviceInfo>& devices_;
    std::optional<Nanoseconds> limit_;
    const RunControl& control_;
    std::function<void(std::vector<TaskStatus>)> watch_;
    RunBoard board_;
    Worker worker_;
    bool running_ = false;
    bool wasPaused_ = false;
    bool crashed_ = false;
    std::map<std::size_t, Nanoseconds> executing_; ///< By task, for how long.
    std::pair<std::uint64_t, Nanoseconds> deciding_;
    Nanoseconds sinceStop_{};
};

} // namespace tutti
