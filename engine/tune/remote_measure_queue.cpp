#include "tune/remote_measure_queue.h"

#include "core/at_once.h"
#include "device/program.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

MissingCounters beginAt(const AgentDevice& seat, const MeasureSetup& assignment, const std::stop_token& stop) {
    AgentConnection& connection = *seat.connection;
    connection.supply(*assignment.files, assignment.file, stop);
    if (assignment.reference) {
        connection.supply(*assignment.referenceFiles, assignment.reference->spec.file, stop);
    }
    for (const ArgumentSpec& argument : assignment.arguments) {
        connection.supply(argument.fill, stop);
        connection.supply(argument.expected.value_or(Fill()), stop);
    }
    return connection.ask(seat.channel, {{"do", "begin"}, {"assignment", toJson(assignment)}}, stop).at("missing");
}

} // namespace

AgentDevice openAgentDevice(const std::shared_ptr<AgentConnection>& connection, const std::string& id,
                            CompilerIs compiler, const std::stop_token& stop) {
    connection->compileJobs(stop);
    const int channel = connection->newChannel();
    const Json opened = connection->ask(channel, {{"do", "open"}, {"device", id}, {"compiler", compiler}}, stop);
    return {connection, channel, deviceInfoFromJson(opened.at("device")), opened.at("lookahead")};
}

RemoteMeasureQueue::RemoteMeasureQueue(DeviceInfo device, const std::vector<AgentDevice>& seats,
                                       profiling::Profiler* profiler, RunControl& control,
                                       std::function<void(const Warning&)> warn)
    : device_(std::move(device)), events_(profiler, device_.id, false), control_(control), warn_(std::move(warn)) {
    for (const AgentDevice& seat : seats) {
        if (profiler != nullptr && seats.size() > 1) {
            profiler->nameQueue(profiler->device(device_.id), members_.size(),
                                seat.connection->name() + ", " + seat.device.id);
        }
        members_.push_back({seat});
        lookahead_ += seat.depth;
    }
}

MissingCounters RemoteMeasureQueue::begin(const MeasureSetup& assignment) {
    std::mutex mutex;
    MissingCounters missing;
    atOnce(members_.size(), mostConversations, control_, [&](std::size_t index) {
        Member& member = members_[index];
        try {
            MissingCounters own = member.lost ? MissingCounters() : beginAt(member, assignment, control_.stopToken());
            const std::scoped_lock lock(mutex);
            missing.merge(own);
        } catch (const Error& error) {
            const std::scoped_lock lock(mutex);
            dismiss(member, error);
        }
    });
    return missing;
}

void RemoteMeasureQueue::order(MeasureRequest order) {
    if (members_.size() > 1 && buildsInPlace(order.spec)) {
        throw Error::badInput("the program is built in the project's folder, where ranks would overwrite each "
                              "other's work; have its build write ${output}");
    }
    backlog_.push_back(std::move(order));
}

/// The less there is left, the fewer a member gets ahead of its turn, so that all end together.
void RemoteMeasureQueue::handOut() {
    const auto load = [](const Member& member) {
        return member.lost || member.orders.size() >= member.depth ? SIZE_MAX : member.orders.size();
    };
    while (!backlog_.empty()) {
        if (backlog_.front().final) {
            std::size_t index = backlog_.front().round;
            while (members_[index % members_.size()].lost) {
                ++index;
            }
            give(index % members_.size());
            continue;
        }
        const auto idlest = std::ranges::min_element(members_, {}, load);
        if (load(*idlest) > (members_.size() == 1 ? idlest->depth : backlog_.size() / members_.size())) {
            return;
        }
        give(idlest - members_.begin());
    }
}

void RemoteMeasureQueue::give(std::size_t index) {
    Member& member = members_[index];
    const MeasureRequest& order = member.orders.emplace_back(++given_, std::move(backlog_.front())).second;
    backlog_.pop_front();
    if (member.orders.size() == 1) {
        announce(index);
    }
    member.connection->post(member.channel, {{"do", "measure"}, {"order", toJson(order)}},
                            [inbox = inbox_, index, number = given_](Json json) {
                                const std::scoped_lock lock(inbox->mutex);
                                inbox->answers.push_back({index, number, std::move(json)});
                                inbox->arrived.notify_one();
                            });
}

void RemoteMeasureQueue::announce(std::size_t index) {
    if (Member& member = members_[index]; events_.observed() && !member.orders.empty()) {
        member.action = events_.action(profiling::Operation::HostWork, "measure", member.orders.front().first);
        member.action.setQueue(index);
        member.action.enter(profiling::Executing, dumpJson({{"variant", member.orders.front().second.name}}));
    }
}

MeasureQueue::Done RemoteMeasureQueue::next() {
    for (;;) {
        handOut();
        std::unique_lock lock(inbox_->mutex);
        inbox_->arrived.wait(lock, control_.stopToken(), [this] { return !inbox_->answers.empty(); });
        throwIfStopped(control_.stopToken());
        const Answer answer = std::move(inbox_->answers.front());
        inbox_->answers.pop_front();
        lock.unlock();
        if (std::optional<Done> done = take(answer)) {
            handOut();
            return std::move(*done);
        }
    }
}

std::optional<MeasureQueue::Done> RemoteMeasureQueue::take(const Answer& answer) {
    Member& member = members_[answer.member];
    if (member.orders.empty() || member.orders.front().first != answer.number) {
        return std::nullopt; // It was abandoned.
    }
    try {
        throwIfError(answer.json);
    } catch (const Error& error) {
        dismiss(member, error);
        return std::nullopt;
    }
    Done done{member.orders.front().second.ticket, measurementFromJson(answer.json)};
    done.measurement.headers.clear(); // They are that machine's files.
    member.orders.pop_front();
    conclude(member.action, done.measurement.status);
    member.action = {};
    announce(answer.member);
    return done;
}

/// The others take over its orders, unless there are none or they would fail likewise.
void RemoteMeasureQueue::dismiss(Member& member, const Error& error) {
    member.lost = true;
    if (error.kind() == Error::Kind::BadInput || std::ranges::all_of(members_, &Member::lost)) {
        throw error;
    }
    warn_({{}, fmt::format("the sweep goes on without {} {}", member.device.id, error.what())});
    member.connection->post(member.channel, {{"do", "abandon"}, {"device", member.device.id}});
    member.action = {};
    for (; !member.orders.empty(); member.orders.pop_back()) {
        backlog_.push_front(std::move(member.orders.back().second));
    }
}

std::vector<MeasureQueue::Done> RemoteMeasureQueue::abandon() {
    std::unique_lock lock(inbox_->mutex);
    const std::deque<Answer> answers = std::exchange(inbox_->answers, {});
    lock.unlock();
    std::vector<Done> all;
    for (const Answer& answer : answers) {
        if (std::optional<Done> done = answer.json.contains("error") ? std::nullopt : take(answer)) {
            all.push_back(std::move(*done));
        }
    }
    backlog_.clear();
    for (Member& member : members_) {
        if (!std::exchange(member.orders, {}).empty()) {
            member.action = {};
            member.connection->post(member.channel, {{"do", "abandon"}, {"device", member.device.id}});
        }
    }
    return all;
}

} // namespace tutti
