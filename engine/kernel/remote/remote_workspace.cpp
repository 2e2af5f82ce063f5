#include "kernel/remote/remote_workspace.h"

#include "core/hash.h"
#include "device/source_text.h"

#include <unistd.h>

#include <fstream>

namespace tutti {

RemoteWorkspace::RemoteWorkspace(std::shared_ptr<AgentConnection> connection, const Path& folder, Files files,
                                 unsigned compileJobs)
    : connection_(std::move(connection)), folder_(weakly_canonical(absolute(folder))),
      buildChannel_(connection_->newChannel()),
      folderSet_(connection_->start(0, SetFolder{folder_, files == Files::InPlaceIfThere, compileJobs})) {}

const std::shared_ptr<AgentConnection>& RemoteWorkspace::connection(const std::stop_token& stop) const {
    await(folderSet_, stop);
    return connection_;
}

void RemoteWorkspace::supply(const SourceFiles& sources, const std::string& main, const std::stop_token& stop) {
    const bool inPlace = await(folderSet_, stop).inPlace;
    const std::scoped_lock lock(supplying_);
    if (suppliedSources_.contains(sources.hash() + main)) {
        return;
    }
    SupplySources request;
    for (const Path& path : pathsOf(sources, folder_, main)) {
        const std::string bytes = readRawFile(path, maxSourceBytes);
        request.files.push_back({path, inPlace ? contentHash(bytes) : bytes, access(path.c_str(), X_OK) == 0});
    }
    sources.checkUnchanged();
    connection_->ask(0, request, stop);
    suppliedSources_.insert(sources.hash() + main);
}

void RemoteWorkspace::supply(const SharedData& data, const std::stop_token& stop) {
    const std::scoped_lock lock(supplying_);
    for (const std::shared_ptr<const BufferData>& one : data) {
        if (!suppliedData_.contains(one->hash)) {
            dropUnusedData();
            send(*one, stop);
        }
        suppliedData_[one->hash].insert(one);
    }
}

void RemoteWorkspace::send(const BufferData& data, const std::stop_token& stop) {
    std::ifstream file(data.file.path(), std::ios::binary);
    std::string part(4 * mebibyte, '\0');
    do {
        file.read(part.data(), std::ssize(part));
        connection_->ask(0, SupplyData{data.hash, part.substr(0, file.gcount())}, stop);
    } while (file);
}

void RemoteWorkspace::dropUnusedData() {
    std::erase_if(suppliedData_, [this](const auto& entry) {
        const bool unused = std::ranges::all_of(entry.second, [](const auto& owner) { return owner.expired(); });
        if (unused) {
            connection_->post(0, requestMessage(DropData{entry.first}));
        }
        return unused;
    });
}

std::shared_future<Compiled> RemoteWorkspace::build(const BuildJob& job, const std::stop_token& stop) {
    supply(*job.sources, job.spec.file, stop);
    return connection_->start(buildChannel_, BuildVariant{job.device, job.spec, job.limit});
}

} // namespace tutti
