// Like devices at other connections, which share one task's orders. Each gets more as it finishes.
#pragma once

#include "kernel/remote/agent_connection.h"
#include "tune/sweep_devices.h"

namespace tutti {

/// A device that is open at a connection.
struct AgentDevice {
    std::shared_ptr<AgentConnection> connection;
    int channel = 0;
    DeviceInfo device;     ///< As the connection knows it.
    std::size_t depth = 1; ///< The most orders that it is given at once.
};

AgentDevice openAgentDevice(const std::shared_ptr<AgentConnection>& connection, const std::string& id,
                            CompilerIs compiler, const std::stop_token& stop);

class RemoteMeasureQueue : public MeasureQueue {
public:
    /// Results are stored under `device`.
    RemoteMeasureQueue(DeviceInfo device, const std::vector<AgentDevice>& seats, profiling::Profiler* profiler,
                       RunControl& control, std::function<void(const Warning&)> warn);

    const DeviceInfo& device() const override { return device_; }
    const JournalRelay& events() const override { return events_; }
    std::size_t seats() const override { return members_.size(); }
    std::size_t lookahead() const override { return lookahead_; }
    MissingCounters begin(const MeasureSetup& assignment) override;
    void order(MeasureRequest order) override;
    Done next() override;
    std::vector<Done> abandon() override;

private:
    struct Member : AgentDevice {
        std::deque<std::pair<std::uint64_t, MeasureRequest>>
            orders;               ///< Each with its number, in the order that it answers.
        profiling::Action action; ///< Of the first.
        bool lost = false;
    };

    struct Answer {
        std::size_t member = 0;
        std::uint64_t number = 0;
        Json json;
    };

    /// Answers may come after the crew is gone.
    struct Inbox {
        std::mutex mutex;
        std::condition_variable_any arrived;
        std::deque<Answer> answers;
    };

    void handOut();
    void give(std::size_t index);
    void announce(std::size_t index);
    std::optional<Done> take(const Answer& answer);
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
