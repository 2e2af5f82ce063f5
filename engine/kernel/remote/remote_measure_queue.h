// Like devices at agents, which share one task's requests. Each gets more as it finishes.
#pragma once

#include "kernel/remote/remote_workspace.h"

namespace tutti {

/// A device that is open at an agent.
struct AgentDevice {
    std::shared_ptr<RemoteWorkspace> workspace;
    std::shared_ptr<AgentConnection> connection;
    int channel = 0;
    DeviceInfo device;     ///< As the agent knows it.
    std::size_t depth = 1; ///< The most requests that it is given at once.
};

AgentDevice openAgentDevice(const std::shared_ptr<RemoteWorkspace>& workspace, const std::string& id,
                            CompilerIs compiler, const std::stop_token& stop);

class RemoteMeasureQueue : public MeasureQueue {
public:
    /// Results are stored under `device`.
    RemoteMeasureQueue(DeviceInfo device, const std::vector<AgentDevice>& devices, profiling::Profiler* profiler,
                       RunControl& control, std::function<void(const Warning&)> warn);

    const DeviceInfo& device() const override { return device_; }
    const JournalRelay& events() const override { return events_; }
    std::size_t width() const override { return members_.size(); }
    std::size_t lookahead() const override { return lookahead_; }
    Ceilings ceilings(Remeasure remeasure) override;
    TaskFacts begin(const MeasureSetup& setup, const MeasureFiles& files) override;
    void submit(MeasureRequest request) override;
    Done next() override;
    std::vector<Done> abandon() override;

private:
    struct Member : AgentDevice {
        /// Each request has its number, and they are answered in this order.
        std::deque<std::pair<std::uint64_t, MeasureRequest>> requests;
        profiling::Action action; ///< It belongs to the first request.
        bool lost = false;
    };

    struct Answer {
        std::size_t member = 0;
        std::uint64_t number = 0;
        Message message;
    };

    /// Answers may come after the queue is gone.
    struct Inbox {
        std::mutex mutex;
        std::condition_variable_any arrived;
        std::deque<Answer> answers;
    };

    void handOut();
    void give(std::size_t index);
    void announce(std::size_t index);
    std::optional<Done> take(const Answer& answer);
    static void cancel(const Member& member);
    void dismiss(Member& member, const Error& error);

    DeviceInfo device_;
    JournalRelay events_;
    RunControl& control_;
    std::function<void(const Warning&)> warn_;
    std::deque<Member> members_;
    std::size_t lookahead_ = 0;
    std::deque<MeasureRequest> backlog_;
    std::uint64_t given_ = 0;
    std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
};

} // namespace tutti
