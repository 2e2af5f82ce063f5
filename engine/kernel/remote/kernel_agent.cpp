#include "kernel/remote/kernel_agent.h"

#include "core/hash.h"
#include "device/include_folders.h"
#include "device/source_text.h"
#include "kernel/measure/local_measure_queue.h"
#include "worker/remote/device_service.h"

#include <fstream>

namespace tutti {
namespace {

class KernelAgent : public AgentRole {
public:
    void addServices(Services& channel) override {
        addSurveyService(channel, control.stopToken());
        addRelayService(
            channel, [this] { return folder_; }, control.stopToken());
        channel.on<SetFolder>([this](const SetFolder& request) { return setFolder(request); });
        channel.on<SupplySources>([this](const SupplySources& request) { takeSources(request); });
        channel.on<SupplyData>([this](const SupplyData& request) { takeData(request); });
        channel.on<DropData>([this](const DropData& request) {
            const std::scoped_lock lock(supplies_);
            data_.erase(request.hash);
        });
        channel.onArrival<BuildVariant>([this](const BuildVariant& request) {
            return [this, compiled = builder_.value().submit(
                              {request.device, placed(request.spec), sources(), request.limit})] {
                return await(compiled, control.stopToken());
            };
        });
        addMeasureQueue(channel);
    }

private:
    void addMeasureQueue(Services& channel) {
        const auto queue = std::make_shared<std::optional<LocalMeasureQueue>>();
        channel.on<OpenMeasureQueue>([this, queue](const OpenMeasureQueue& request) {
            const LocalMeasureQueue& opened = queue->emplace(request.device, builder_.value(), request.compiler);
            return OpenMeasureQueue::Reply{opened.device(), opened.lookahead()};
        });
        channel.on<AskCeilings>(
            [queue](const AskCeilings& request) { return queue->value().ceilings(request.remeasure); });
        channel.on<BeginTask>([this, queue](BeginTask request) {
            MeasureSetup& setup = request.setup;
            locateData(setup.arguments);
            if (setup.reference) {
                localise(setup.reference->spec);
            }
            return queue->value().begin(
                setup, {.sources = sources(), .referenceSources = sources(), .baselineSources = sources()});
        });
        channel.onArrival<MeasureVariant>([this, queue](MeasureVariant arrived) {
            localise(arrived.request.variant.spec);
            return [queue, started = queue->value().start(std::move(arrived.request))] {
                return queue->value().measure(started);
            };
        });
        channel.onArrival<AbandonBuilds>([queue](const AbandonBuilds& /*request*/) {
            queue->value().abandon();
            return [] {};
        });
    }

    SetFolder::Reply setFolder(const SetFolder& request) {
        folder_ = request.folder;
        if (std::error_code absent; !request.mayBeInPlace || !is_directory(folder_, absent)) {
            folder_ = root_.emplace().path() / folder_.relative_path();
            create_directories(folder_);
        }
        builder_.emplace(request.compileJobs > 0 ? request.compileJobs : usableCores(), folder_, arbiter_, control);
        return {!root_, builder_->jobs()};
    }

    void takeSources(const SupplySources& request) {
        const std::scoped_lock lock(supplies_);
        for (const SupplySources::File& file : request.files) {
            Path path = file.path;
            if (root_) {
                path = root_->path() / path.lexically_normal().relative_path();
                create_directories(path.parent_path());
                saveFile(path, file.content, AtomicFile::Sync::No);
                using std::filesystem::perms;
                permissions(path, file.executable ? perms::owner_all : perms::owner_read | perms::owner_write);
            } else if (file.content != contentHash(readRawFile(path, maxSourceBytes))) {
                throw Error::badInput("it is not the same there as on the first rank", {path});
            }
            paths_.push_back("=" + path.string()); // As an option that names a file.
        }
        sources_ = std::make_shared<SourceFiles>(folder_, "", paths_);
    }

    void takeData(const SupplyData& request) {
        const std::scoped_lock lock(supplies_);
        if (!(std::ofstream(data_[request.hash].path(), std::ios::binary | std::ios::app)
              << request.bytes << std::flush)) {
            throw Error::failure("cannot keep the arguments' data: " + systemMessage(errno));
        }
    }

    std::shared_ptr<const SourceFiles> sources() {
        const std::scoped_lock lock(supplies_);
        return sources_;
    }

    /// Points the buffers at this machine's copies of their data.
    void locateData(std::vector<ArgumentSpec>& arguments) {
        const std::scoped_lock lock(supplies_);
        const auto locate = [this](Fill& fill) { fill.file = fill.file.empty() ? "" : data_.at(fill.hash).path(); };
        for (ArgumentSpec& argument : arguments) {
            locate(argument.fill);
            if (argument.expected) {
                locate(*argument.expected);
            }
        }
    }

    void localise(KernelSpec& spec) {
        spec = placed(std::move(spec));
        locateData(spec.arguments);
    }

    /// Whole paths to files that were sent lead to the copies.
    KernelSpec placed(KernelSpec spec) const {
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

    Arbiter arbiter_;
    std::optional<TemporaryFolder> root_; ///< Files that are sent lie in it, under their whole paths.
    Path folder_;
    std::mutex supplies_;
    std::vector<std::string> paths_;
    std::shared_ptr<const SourceFiles> sources_;
    std::map<std::string, MemoryFile> data_; ///< By hash.
    std::optional<Builder> builder_;
};

} // namespace

std::unique_ptr<AgentRole> makeKernelAgent() {
    return std::make_unique<KernelAgent>();
}

} // namespace tutti
