#include "kernel/remote/remote_measure_queue.h"

#include "core/parallel.h"
#include "kernel/kinds/program.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

TaskFacts beginAt(const AgentDevice& at, const MeasureSetup& setup, const MeasureFiles& files,
                  const std::stop_token& stop) {
    at.workspace->supply(*files.sources, files.source, stop);
    if (setup.reference) {
        at.workspace->supply(*files.referenceSources, setup.reference->spec.file, stop);
    }
    if (files.baselineSources) {
        at.workspace->supply(*files.baselineSources, files.baselineSource, stop);
    }
    at.workspace->supply(files.data, stop);
    return at.connection->ask(at.channel, BeginTask{setup}, stop);
}

} // namespace

AgentDevice openAgentDevice(const std::shared_ptr<RemoteWorkspace>& workspace, const std::string& id,
                            CompilerIs compiler, const std::stop_token& stop) {
    const std::shared_ptr<AgentConnection>& connection = workspace->connection(stop);
    const int channel = connection->newChannel();
    const OpenMeasureQueue::Reply opened = connection->ask(channel, OpenMeasureQueue{id, compiler}, stop);
    return {workspace, connection, channel, opened.device, opened.lookahead};
}

RemoteMeasureQueue::RemoteMeasureQueue(DeviceInfo device, const std::vector<AgentDevice>& devices,
                                       profiling::Profiler* profiler, RunControl& control,
                                       std::function<void(const Warning&)> warn)
    : device_(std::move(device)), events_(profiler, device_.id, false), control_(control), warn_(std::move(warn)) {
    for (const AgentDevice& one : devices) {
        if (profiler != nullptr && devices.size() > 1) {
            profiler->nameQueue(profiler->device(device_.id), members_.size(),
                                one.connection->name() + ", " + one.device.id);
        }
        members_.push_back({one});
        lookahead_ += one.depth;
    }
}

/// The devices are alike, so one speaks for all.
Ceilings RemoteMeasureQueue::ceilings(Remeasure remeasure) {
    const Member& member = *std::ranges::find(members_, false, &Member::lost);
    return member.connection->ask(member.channel, AskCeilings{remeasure}, control_.stopToken());
}

TaskFacts RemoteMeasureQueue::begin(const MeasureSetup& setup, const MeasureFiles& files) {
    std::mutex mutex;
    TaskFacts facts;
    forEachInParallel(members_.size(), mostConversations, control_, [&](std::size_t index) {
        Member& member = members_[index];
        try {
            TaskFacts own = member.lost ? TaskFacts() : beginAt(member, setup, files, control_.stopToken());
            const std::scoped_lock lock(mutex);
            if (own.compiler && facts.compiler && own.compiler != facts.compiler) {
                throw Error::failure(fmt::format("it has {}, and another rank has {}", *own.compiler, *facts.compiler));
            }
            facts.missing.merge(own.missing);
            facts.compiler = facts.compiler ? facts.compiler : own.compiler;
        } catch (const Error& error) {
            const std::scoped_lock lock(mutex);
            dismiss(member, error);
        }
    });
    return facts;
}

void RemoteMeasureQueue::submit(MeasureRequest request) {
    if (members_.size() > 1 && buildsInPlace(request.variant.spec)) {
        throw Error::badInput("the program is built in the project's folder, where ranks would overwrite each "
                              "other's work; have its build write ${output}");
    }
    backlog_.push_back(std::move(request));
}

/// The less there is left, the fewer a member gets ahead of its turn, so that all end together.
void RemoteMeasureQueue::handOut() {
    const auto load = [](const Member& member) {
        return member.lost || member.requests.size() >= member.depth ? SIZE_MAX : member.requests.size();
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
    const MeasureRequest& request = member.requests.emplace_back(++given_, std::move(backlog_.front())).second;
    backlog_.pop_front();
    if (member.requests.size() == 1) {
        announce(index);
    }
    const auto receive = [inbox = inbox_, index, number = given_](Message message) {
        const std::scoped_lock lock(inbox->mutex);
        inbox->answers.push_back({index, number, std::move(message)});
        inbox->arrived.notify_one();
    };
    try {
        member.workspace->supply(request.data, control_.stopToken());
        member.connection->post(member.channel, requestMessage(MeasureVariant{request}), receive);
    } catch (const Error& error) {
        dismiss(member, error);
    }
}

void RemoteMeasureQueue::cancel(const Member& member) {
    member.connection->post(member.channel, {Message::Kind::Cancel});
    member.connection->post(member.channel, requestMessage(AbandonBuilds()));
}

void RemoteMeasureQueue::announce(std::size_t index) {
    if (Member& member = members_[index]; events_.observed() && !member.requests.empty()) {
        member.action = events_.action(profiling::Operation::HostWork, "measure", member.requests.front().first);
        member.action.setQueue(index);
        member.action.enter(profiling::Executing, dumpJson({{"variant", member.requests.front().second.name}}));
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
    if (member.requests.empty() || member.requests.front().first != answer.number) {
        return std::nullopt; // It was abandoned.
    }
    try {
        throwIfError(answer.message);
    } catch (const Error& error) {
        dismiss(member, error);
        return std::nullopt;
    }
    Done done{member.requests.front().second.ticket, replyIn<MeasureVariant>(answer.message)};
    done.measurement.headers.clear(); // They are that machine's files.
    member.requests.pop_front();
    conclude(member.action, done.measurement.status);
    member.action = {};
    announce(answer.member);
    return done;
}

/// The others take over its requests, unless there are none or they would fail likewise.
void RemoteMeasureQueue::dismiss(Member& member, const Error& error) {
    member.lost = true;
    if (error.kind() == Error::Kind::BadInput || std::ranges::all_of(members_, &Member::lost)) {
        throw error;
    }
    warn_({{}, fmt::format("the sweep goes on without {} {}", member.device.id, error.what())});
    cancel(member);
    member.action = {};
    for (; !member.requests.empty(); member.requests.pop_back()) {
        backlog_.push_front(std::move(member.requests.back().second));
    }
}

std::vector<MeasureQueue::Done> RemoteMeasureQueue::abandon() {
    std::unique_lock lock(inbox_->mutex);
    const std::deque<Answer> answers = std::exchange(inbox_->answers, {});
    lock.unlock();
    std::vector<Done> all;
    for (const Answer& answer : answers) {
        if (std::optional<Done> done = answer.message.kind == Message::Kind::Error ? std::nullopt : take(answer)) {
            all.push_back(std::move(*done));
        }
    }
    backlog_.clear();
    for (Member& member : members_) {
        if (!std::exchange(member.requests, {}).empty()) {
            member.action = {};
            cancel(member);
        }
    }
    return all;
}

} // namespace tutti
