#include "kernel/remote/agent.h"

#include "core/hash.h"
#include "core/text.h"
#include "device/include_folders.h"
#include "kernel/discovery.h"

#include <fstream>

namespace tutti {

Agent::~Agent() {
    control_.stop();
    channels_.clear();
}

void Agent::receive(Json request) {
    if (request.at("do") == "ping") {
        return;
    }
    Channel& channel = channels_[request.at("channel")];
    const std::scoped_lock lock(channel.mutex);
    if (request["do"] == "abandon") {
        channel.work.clear();
        pool_->abandon(request.at("device"));
        return;
    }
    Json id = request.value("id", Json());
    channel.work.emplace_back(std::move(id), workFor(channel, std::move(request)));
    channel.arrived.notify_one();
    if (!channel.thread.joinable()) {
        channel.thread = std::jthread([this, &channel] { serve(channel); });
    }
}

/// A variant starts to compile now, ahead of its turn.
std::function<Json()> Agent::workFor(Channel& channel, Json request) try {
    if (request["do"] == "compile") {
        return [this, compiled = pool_->submit(
                          {deviceInfoFromJson(request.at("device")), placed(kernelSpecFromJson(request.at("spec"))),
                           sources(), request.at("limit")})] { return toJson(await(compiled, control_.stopToken())); };
    }
    if (request["do"] == "measure") {
        MeasureRequest order = measureRequestFromJson(request.at("order"));
        order.spec = placed(std::move(order.spec));
        return [&channel, job = channel.bench->start(std::move(order))] { return toJson(channel.bench->measure(job)); };
    }
    return [this, &channel, request = std::move(request)] { return answer(channel, request); };
} catch (const Error& error) {
    return [error] { return errorMessage(error); };
}

void Agent::serve(Channel& channel) {
    std::unique_lock lock(channel.mutex);
    while (channel.arrived.wait(lock, control_.stopToken(), [&] { return !channel.work.empty(); }) &&
           !control_.stopToken().stop_requested()) {
        const auto [id, work] = std::move(channel.work.front());
        channel.work.pop_front();
        lock.unlock();
        if (Json answer = answerOrError(work); !id.is_null() && !control_.stopToken().stop_requested()) {
            answer["id"] = id;
            send_(std::move(answer));
        }
        lock.lock();
    }
}

Json Agent::answer(Channel& channel, const Json& request) {
    const Json& what = request.at("do");
    if (what == "devices") {
        Json found = toJson(discoverDevices(control_.stopToken(), request.at("backends"), request.at("compiler")));
        found.update({{"host", hostName()}, {"cores", usableCoreNumbers()}});
        return found;
    }
    if (what == "open") {
        channel.measurer.emplace(request.at("device"), folder_, arbiter_, control_.stopToken(), request.at("compiler"));
        return {{"device", toJson(channel.measurer->device())}, {"lookahead", pool_->lookahead()}};
    }
    return what == "settle"  ? settle(request)
           : what == "files" ? takeFiles(request.at("files"))
           : what == "data"  ? takeData(request)
           : what == "begin" ? begin(channel, request)
                             : relay(channel, request);
}

Json Agent::settle(const Json& request) {
    folder_ = request.at("folder").get<std::string>();
    if (std::error_code absent; !request.at("in_place") || !is_directory(folder_, absent)) {
        folder_ = root_.emplace().path() / folder_.relative_path();
        create_directories(folder_);
    }
    const unsigned jobs = request.at("jobs");
    pool_.emplace(jobs > 0 ? jobs : usableCores(), folder_, kernelCacheFolder(), arbiter_, control_);
    return {{"in_place", !root_}, {"jobs", pool_->jobs()}};
}

Json Agent::takeFiles(const Json& files) {
    const std::scoped_lock lock(supplies_);
    for (const Json& file : files) {
        Path path = file.at("path").get<std::string>();
        if (root_) {
            path = root_->path() / path.lexically_normal().relative_path();
            create_directories(path.parent_path());
            AtomicFile copy(path);
            copy.write(bytesIn(file.at("content")));
            copy.commit(AtomicFile::Sync::No);
            using std::filesystem::perms;
            permissions(path, file.at("executable") ? perms::owner_all : perms::owner_read | perms::owner_write);
        } else if (file.at("content") != contentHash(readRawFile(path, maxSourceBytes))) {
            throw Error::badInput("it is not the same there as on the first rank", {path});
        }
        paths_.push_back("=" + path.string()); // As an option that names a file.
    }
    sources_ = std::make_shared<SourceFiles>(folder_, "", paths_);
    return Json::object();
}

Json Agent::takeData(const Json& request) {
    const std::scoped_lock lock(supplies_);
    std::ofstream file(data_[request.at("hash")].path(), std::ios::binary | std::ios::app);
    if (!(file << bytesIn(request.at("bytes")) << std::flush)) {
        throw Error::failure("cannot keep the arguments' data: " + systemMessage(errno));
    }
    return Json::object();
}

std::shared_ptr<const SourceFiles> Agent::sources() {
    const std::scoped_lock lock(supplies_);
    return sources_;
}

/// Whole paths to files that were sent lead to the copies.
KernelSpec Agent::placed(KernelSpec spec) const {
    const auto place = [this](std::string& word, std::size_t start) {
        std::error_code absent;
        if (root_ && word.size() > start + 1 && word[start] == '/' &&
            exists(root_->path() / word.substr(start + 1), absent)) {
            word.insert(start, root_->path());
        }
    };
    place(spec.file, 0);
    for (std::string& option : spec.options) {
        place(option, option.starts_with("-D") ? option.size() : startOfPathIn(option));
    }
    return spec;
}

Json Agent::begin(Channel& channel, const Json& request) {
    MeasureSetup assignment = measureSetupFromJson(request.at("assignment"));
    assignment.files = assignment.referenceFiles = sources();
    if (assignment.reference) {
        assignment.reference->spec = placed(assignment.reference->spec);
    }
    const auto locate = [this](Fill& data) {
        const std::scoped_lock lock(supplies_);
        data.file = data.file.empty() ? "" : data_.at(data.hash).path();
    };
    for (ArgumentSpec& argument : assignment.arguments) {
        locate(argument.fill);
        if (argument.expected) {
            locate(*argument.expected);
        }
    }
    auto bench = std::make_unique<LocalMeasureQueue>(std::move(assignment), channel.measurer.value(), *pool_, control_);
    const std::scoped_lock lock(channel.mutex);
    channel.bench = std::move(bench);
    return {{"missing", channel.bench->missingCounters()}};
}

Json Agent::relay(Channel& channel, const Json& request) {
    if (!channel.worker) {
        channel.worker.emplace(folder_, control_.stopToken());
    }
    try {
        Json answer = channel.worker->ask(request, Nanoseconds::max());
        answer["printed"] = channel.worker->takeOutput();
        return answer;
    } catch (const WorkerLost& lost) {
        throw Error::failure(trimmed("the process that runs the kernels " + lost.cause + "\n" + lost.output));
    }
}

} // namespace tutti
