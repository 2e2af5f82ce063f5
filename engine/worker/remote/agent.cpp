#include "worker/remote/agent.h"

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

} // namespace tutti
