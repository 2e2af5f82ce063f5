#include "worker/remote/agent.h"

#include "core/process.h"

#include <csignal>
#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace tutti {

void Agent::receive(Message message) {
    if (message.kind == Message::Kind::Ping) {
        return;
    }
    Channel& channel = channels_[message.channel];
    if (!channel.thread.joinable()) {
        role_->addServices(channel.services);
        channel.thread = std::jthread([this, &channel] { serve(channel); });
    }
    const std::scoped_lock lock(channel.mutex);
    if (message.kind == Message::Kind::Cancel) {
        channel.work.clear();
        return;
    }
    const std::uint64_t id = message.id;
    channel.work.emplace_back(id, channel.services.accept(std::move(message)));
    channel.arrived.notify_one();
}

void Agent::serve(Channel& channel) {
    const std::stop_token stop = role_->control.stopToken();
    std::unique_lock lock(channel.mutex);
    while (channel.arrived.wait(lock, stop, [&] { return !channel.work.empty(); }) && !stop.stop_requested()) {
        const auto [id, work] = std::move(channel.work.front());
        channel.work.pop_front();
        lock.unlock();
        if (Message answer = work(); id != 0 && !stop.stop_requested()) {
            answer.id = id;
            send_(std::move(answer));
        }
        lock.lock();
    }
}

void serveAsAgent(std::unique_ptr<AgentRole> role) {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        sigaddset(&endings, signal);
    }
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    const FileDescriptor signals(signalfd(-1, &endings, SFD_CLOEXEC));

    const auto say = [](const std::string& bytes) {
        std::fwrite(bytes.data(), 1, bytes.size(), stdout);
        std::fflush(stdout);
    };
    say(fmt::format("\n{}{}\n", agentGreeting, agentVersion));
    Agent agent(std::move(role), [&](const Message& answer) { say(framed(answer)); });
    MessageBuffer requests;
    std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    while (poll(sources.data(), sources.size(), static_cast<int>(toMilliseconds(4 * heartbeat))) > 0 &&
           sources[1].revents == 0 && requests.readFrom(STDIN_FILENO)) {
        while (auto request = requests.next()) {
            agent.receive(std::move(*request));
        }
    }
    alarm(10); // A thread may be stuck in a write to the dead connection. Workers end with this process.
}

} // namespace tutti
