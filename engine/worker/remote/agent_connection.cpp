#include "worker/remote/agent_connection.h"

#include "core/process.h"

namespace tutti {
namespace {

class LocalConnection : public AgentConnection {
public:
    LocalConnection(std::string name, std::unique_ptr<AgentRole> role)
        : AgentConnection(std::move(name)),
          agent_(std::move(role), [this](Message answer) { deliver(std::move(answer)); }) {}

private:
    void transmit(Message message) override {
        const std::scoped_lock lock(receiving_);
        agent_.receive(std::move(message));
    }

    std::mutex receiving_;
    Agent agent_;
};

} // namespace

void AgentConnection::post(int channel, Message message, Receiver receiver) {
    message.channel = channel;
    std::unique_lock lock(mutex_);
    if (loss_) {
        const Message failure = errorMessage(*loss_);
        lock.unlock();
        if (receiver) {
            receiver(failure);
        }
        return;
    }
    if (receiver) {
        message.id = ++requests_;
        waiting_[requests_] = std::move(receiver);
    }
    lock.unlock();
    transmit(std::move(message));
}

void AgentConnection::deliver(Message answer) {
    std::unique_lock lock(mutex_);
    auto waiting = waiting_.extract(answer.id);
    lock.unlock();
    try {
        throwIfError(answer);
    } catch (const Error& error) {
        if (!name_.empty()) { // Its file lies on that machine, so the place becomes a part of the cause.
            answer = errorMessage(Error(error.kind(), {}, "on " + name_ + ": " + error.what()));
        }
    }
    if (waiting) {
        waiting.mapped()(std::move(answer));
    }
}

void AgentConnection::lose(const Error& error) {
    std::unique_lock lock(mutex_);
    loss_ = error;
    const std::map<std::uint64_t, Receiver> waiting = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& [id, receiver] : waiting) {
        receiver(errorMessage(error));
    }
}

std::shared_ptr<AgentConnection> connectInProcess(std::string name, std::unique_ptr<AgentRole> role) {
    return std::make_shared<LocalConnection>(std::move(name), std::move(role));
}

void addSurveyService(Services& services, const std::stop_token& stop) {
    services.on<SurveyMachine>([stop](const SurveyMachine& request) {
        return SurveyMachine::Reply{hostName(), usableCoreNumbers(),
                                    discoverDevices(stop, request.backends, request.compiler)};
    });
}

DeviceInfo seenFromAfar(DeviceInfo device, const std::string& host) {
    device.id += '@' + host;
    device.hardware += '@' + host;
    return device;
}

DeviceInfo seenAtHome(DeviceInfo device) {
    for (std::string* text : {&device.id, &device.hardware}) {
        *text = text->substr(0, text->find('@'));
    }
    return device;
}

} // namespace tutti
