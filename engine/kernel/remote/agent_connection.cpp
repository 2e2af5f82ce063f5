#include "kernel/remote/agent_connection.h"

#include "core/hash.h"
#include "kernel/remote/agent.h"

#include <fstream>
#include <unistd.h>

namespace tutti {
namespace {

/// Its compilations start as they arrive, and are answered in order.
constexpr int compilingChannel = -1;

class LocalConnection : public AgentConnection {
public:
    using AgentConnection::AgentConnection;

private:
    void transmit(Json request) override {
        const std::scoped_lock lock(receiving_);
        agent_.receive(std::move(request));
    }

    std::mutex receiving_;
    Agent agent_{[this](Json answer) { deliver(std::move(answer)); }};
};

} // namespace

void AgentConnection::post(int channel, Json request, Reply reply) {
    request["channel"] = channel;
    std::unique_lock lock(mutex_);
    if (loss_) {
        const Json failure = errorMessage(*loss_);
        lock.unlock();
        return reply ? reply(failure) : void();
    }
    if (reply) {
        request["id"] = ++requests_;
        waiting_[requests_] = std::move(reply);
    }
    lock.unlock();
    transmit(std::move(request));
}

std::future<Json> AgentConnection::request(int channel, Json request) {
    const auto answer = std::make_shared<std::promise<Json>>();
    std::future<Json> future = answer->get_future();
    post(channel, std::move(request), [answer](Json json) { answer->set_value(std::move(json)); });
    return future;
}

Json AgentConnection::ask(int channel, Json request, const std::stop_token& stop) {
    Json answer = await(this->request(channel, std::move(request)), stop);
    throwIfError(answer);
    return answer;
}

void AgentConnection::deliver(Json answer) {
    std::unique_lock lock(mutex_);
    auto waiting = waiting_.extract(answer.at("id").get<std::uint64_t>());
    lock.unlock();
    if (answer.contains("error") && !name_.empty()) {
        answer["error"] = "on " + name_ + ": " + answer["error"].get<std::string>();
    }
    if (waiting) {
        waiting.mapped()(std::move(answer));
    }
}

void AgentConnection::lose(const Error& error) {
    std::unique_lock lock(mutex_);
    loss_ = error;
    const std::map<std::uint64_t, Reply> waiting = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& [id, reply] : waiting) {
        reply(errorMessage(error));
    }
}

void AgentConnection::settle(const Path& folder, Files files, unsigned compileJobs) {
    folder_ = std::filesystem::weakly_canonical(absolute(folder));
    settled_ = request(0, {{"do", "settle"},
                           {"folder", folder_.string()},
                           {"in_place", files == Files::InPlaceIfThere},
                           {"jobs", compileJobs}});
}

unsigned AgentConnection::compileJobs(const std::stop_token& stop) {
    const Json& settled = await(settled_, stop);
    throwIfError(settled);
    return settled.at("jobs");
}

void AgentConnection::supply(const SourceFiles& sources, const std::string& main, const std::stop_token& stop) {
    compileJobs(stop);
    const bool inPlace = settled_.get().at("in_place");
    const std::scoped_lock lock(supplying_);
    if (supplied_.contains(sources.hash() + main)) {
        return;
    }
    Json files = Json::array();
    for (const Path& path : pathsOf(sources, folder_, main)) {
        const std::string bytes = readRawFile(path, maxSourceBytes);
        files.push_back({{"path", path.string()},
                         {"content", inPlace ? Json(contentHash(bytes)) : binaryJson(bytes)},
                         {"executable", access(path.c_str(), X_OK) == 0}});
    }
    sources.checkUnchanged();
    ask(0, {{"do", "files"}, {"files", std::move(files)}}, stop);
    supplied_.insert(sources.hash() + main);
}

void AgentConnection::supply(const Fill& data, const std::stop_token& stop) {
    const std::scoped_lock lock(supplying_);
    if (data.file.empty() || supplied_.contains(data.hash)) {
        return;
    }
    std::ifstream file(data.file, std::ios::binary);
    std::string part(4 * mebibyte, '\0');
    do {
        file.read(part.data(), std::ssize(part));
        const std::string_view bytes(part.data(), file.gcount());
        ask(0, {{"do", "data"}, {"hash", data.hash}, {"bytes", binaryJson(bytes)}}, stop);
    } while (file);
    supplied_.insert(data.hash);
}

std::shared_future<Compiled> AgentConnection::submit(const Builder::Job& job, const std::stop_token& stop) {
    supply(*job.sources, job.spec.file, stop);
    const auto work = std::make_shared<std::packaged_task<Compiled(const Json&)>>([](const Json& answer) {
        throwIfError(answer);
        return compiledFromJson(answer);
    });
    std::shared_future<Compiled> compiled = work->get_future();
    post(compilingChannel,
         {{"do", "compile"}, {"device", toJson(job.device)}, {"spec", toJson(job.spec)}, {"limit", job.limit}},
         [work](const Json& answer) { (*work)(answer); });
    return compiled;
}

std::shared_ptr<AgentConnection> connectInProcess(std::string name) {
    return std::make_shared<LocalConnection>(std::move(name));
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
