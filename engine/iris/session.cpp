#include "iris/session.h"

#include "core/text.h"
#include "device/backends.h"
#include "project/json/json_document.h"
#include "runtime/memory/memory_state.h"

#include <sstream>

namespace tutti::iris {
namespace {

/// In the order of IRIS_ARCHS. A GPU is reached by the first back end that finds it.
std::vector<DeviceInfo> devicesOf(const std::string& architectures) {
    std::vector<DeviceInfo> devices;
    std::vector<std::string> reasons;
    std::string words = lowerCase(architectures);
    std::ranges::replace_if(
        words, [](char letter) { return letter == ':' || letter == ',' || letter == ';'; }, ' ');
    std::istringstream stream(words);
    for (std::string backend; stream >> backend;) {
        try {
            for (const DeviceInfo& device : listDevices(backend)) {
                if (std::ranges::none_of(devices, [&](const DeviceInfo& known) {
                        return known.id == device.id || (device.type != DeviceType::Cpu &&
                                                         known.hardware == device.hardware && known.backend != backend);
                    })) {
                    devices.push_back(device);
                }
            }
        } catch (const Error& error) {
            reasons.push_back(backend + ": " + error.what());
        }
    }
    if (devices.empty()) {
        throw Error::failure(fmt::format("there is no device among '{}'. {}", architectures, join(reasons, ". ")));
    }
    return devices;
}

} // namespace

// IRIS runs one task at a time on a device, and programs count on that.
Session::Session(const Settings& settings, std::function<void(const std::string&)> failed)
    : core(devicesOf(settings("ARCHS").value_or("openmp:cuda:hip:opencl")), {.cpuWorkers = 1}, std::move(failed)),
      tasks(core.scheduler()), files_(core, settings), firstFree_(core.policies.placement("ftf").placer) {
    std::ranges::transform(core.machine->facts, std::back_inserter(types_), irisTypeOf);
    for (const auto& [bit, name] : {std::pair(iris_roundrobin, "roundrobin"),
                                    {iris_depend, "depend"},
                                    {iris_data, "data"},
                                    {iris_profile, "profile"},
                                    {iris_random, "random"},
                                    {iris_sdq, "sdq"},
                                    {iris_ftf, "ftf"}}) {
        placers_.emplace_back(bit, core.policies.placement(name).placer);
    }
}

Session::~Session() {
    core.scheduler().cancelAll(); // Those that are left wait for tasks that were never submitted.
    core.scheduler().waitUntilQuiet();
}

// Programs mark memory "w" that their kernels read too, or write only in part, and on one device IRIS lets them.
runtime::Argument Session::memoryArgument(iris_mem memory, int mode, std::size_t offset) {
    if (mode > iris_r || mode < iris_xrw) {
        throw Error::badInput(fmt::format("{} is not a mode, such as iris_r", mode));
    }
    const runtime::Memory whole = memories.get(memory);
    const runtime::Memory part = whole.part(offset, whole.size() - std::min(offset, whole.size()));
    return mode == iris_r || mode == iris_xr ? runtime::in(part) : runtime::inOut(part);
}

void Session::addKernel(TaskId task, const std::string& name, const runtime::Range& range,
                        std::vector<runtime::Argument> arguments) {
    const runtime::Kernel kernel = files_.kernel(name);
    tasks.edit(task, [&](Draft& draft) { draft.full().kernel(kernel, range, std::move(arguments)); });
}

void Session::addCopy(TaskId task, bool toDevice, iris_mem memory, std::size_t offset, std::optional<std::size_t> size,
                      void* host) {
    const runtime::Memory whole = memories.get(memory);
    const runtime::Memory part = whole.part(offset, size.value_or(whole.size()));
    if (host == nullptr && part.size() > 0 && tasks::Inside::state(whole)->origin() == nullptr) {
        throw Error::badInput("the host's memory is null");
    }
    tasks.edit(task, [&](Draft& draft) {
        if (toDevice) {
            draft.full().upload(host, part);
        } else {
            draft.full().download(part, host);
        }
    });
}

void Session::update(iris_mem memory, void* host) {
    const runtime::Memory whole = memories.get(memory);
    tasks::MemoryState& state = *tasks::Inside::state(whole);
    state.takeFrom(host);
    if (state.origin() != nullptr) {
        core.changed(whole);
    }
}

void Session::addFlush(TaskId task, iris_mem memory) {
    if (tasks::Inside::state(memories.get(memory))->origin() != nullptr) {
        addCopy(task, false, memory, 0, std::nullopt, nullptr);
    }
}

tasks::DevicePlacement Session::placementOf(int target, const char* option) {
    const tasks::DeviceMask all = core.machine->all();
    if (target >= 0 && target < iris_default) {
        return {first_.get(), std::cmp_less(target, types_.size()) ? tasks::maskOf(target) : 1};
    }
    constexpr int anyType = iris_cpu | iris_gpu | iris_phi | iris_fpga | iris_dsp;
    tasks::DeviceMask typed = 0;
    for (std::size_t device = 0; device < types_.size(); ++device) {
        typed |= (types_[device] & target) != 0 ? tasks::maskOf(device) : 0;
    }
    const tasks::DeviceMask devices = (target & anyType) == 0 ? all : typed != 0 ? typed : 1;
    if ((target & iris_custom) != 0) {
        return {core.policies.placement(std::string("iris ") + (option != nullptr ? option : "")).placer, devices};
    }
    for (const auto& [bit, placer] : placers_) {
        if ((target & bit) != 0) {
            return {placer, devices};
        }
    }
    return typed != 0 ? tasks::DevicePlacement{firstFree_, typed}
                      : tasks::DevicePlacement{first_.get(), (target & iris_pending) != 0 ? all : 1};
}

// Where the devices asked for have no code for it, the first that has some takes it.
void Session::prepare(tasks::Submission& submission, const runtime::Task& task) {
    const auto draft = tasks::Inside::draft(task);
    submission.job = std::make_unique<tasks::Job>(*core.machine, draft, submission.devices);
    if (submission.job->candidates == 0) {
        submission.job = std::make_unique<tasks::Job>(*core.machine, draft, tasks::anyDevice);
        submission.placer = first_.get();
    }
    if (submission.job->candidates == 0) {
        throw Error::badInput(submission.job->refusal().cause() + ". " + files_.whereLooked());
    }
    submission.devices = submission.job->candidates;
    submission.job->selector = &core.policies.selector("first");
    submission.job->ordersWhenReady = true;
}

bool Session::submit(TaskId task, int target, const char* option, bool wait) {
    thread_local std::vector<TaskId> after;
    const bool recording = isRecording_.load(std::memory_order_relaxed);
    const bool pending = target >= iris_default && (target & iris_pending) != 0;
    tasks::Submission submission{.hold = pending ? tasks::Hold::UntilNeeded : tasks::Hold::No};
    std::optional<runtime::Task> described;
    while (!tasks.launch(task, recording || core.machine->profiler.observed(), submission, described, after)) {
        tasks.rearm(task);
    }
    try {
        const tasks::DevicePlacement placement = placementOf(target, option);
        submission.placer = placement.placer;
        submission.devices = placement.devices;
        if (described) {
            prepare(submission, *described);
        }
        core.scheduler().submit(submission);
    } catch (const Error& error) {
        core.scheduler().discard(submission.id, error.cause());
        return false;
    }
    if (recording) {
        const std::scoped_lock lock(recordingMutex_);
        recording_.add(submission.id, *tasks::Inside::draft(*described), after,
                       (target & iris_custom) != 0 ? iris_default : target,
                       [&](TaskId other) { return core.scheduler().state(other) == profiling::Completed; });
    }
    return !wait || pending || core.scheduler().wait(submission.id).state == profiling::Completed;
}

bool Session::wait(TaskId task) {
    const TaskId id = tasks.current(task);
    core.scheduler().release(id); // Waiting needs a pending task as much as depending on it does.
    return core.scheduler().wait(id).state == profiling::Completed;
}

void Session::addToGraph(iris_graph graph, TaskId task, Target target) {
    graphs.with(graph, [&](GraphTasks& members) {
        tasks.edit(task, [](Draft& draft) { draft.inGraph = true; });
        members.emplace_back(task, std::move(target));
    });
}

bool Session::submitGraph(iris_graph graph, int target) {
    const GraphTasks members = graphs.get(graph);
    for (const auto& [task, own] : members) { // All first, since one may depend on one that is listed later.
        tasks.rearm(task);
    }
    bool accepted = true;
    for (const auto& [task, own] : members) {
        accepted = submit(task, own.code == iris_default ? target : own.code, own.option.c_str(), false) && accepted;
    }
    for (const auto& [task, own] : members) { // A graph needs all its tasks, and so also the pending ones.
        core.scheduler().release(tasks.current(task));
    }
    return accepted;
}

bool Session::waitForGraph(iris_graph graph) {
    bool completed = true;
    for (const auto& [task, own] : graphs.get(graph)) {
        completed = wait(task) && completed;
    }
    return completed;
}

void Session::releaseGraph(iris_graph graph) {
    for (const auto& [task, own] : graphs.take(graph)) {
        tasks.release(task, true);
    }
}

void Session::addPolicy(const std::string& library, const std::string& name, void* parameters) {
    std::error_code ignored;
    const bool here = library.find('/') == std::string::npos && std::filesystem::exists(library, ignored);
    // The prefix keeps it apart from the built-in policies, whose names a program may use.
    core.policies.add("iris " + name,
                      loadIrisPolicy(here ? "./" + library : library, name, parameters, core.machine->facts, false),
                      PolicyKind::Device);
}

void Session::startRecording() {
    const std::scoped_lock lock(recordingMutex_);
    recording_ = {};
    isRecording_ = true;
}

void Session::stopRecording() {
    const std::scoped_lock lock(recordingMutex_);
    if (!isRecording_.exchange(false)) {
        throw Error::badInput("nothing is being recorded");
    }
    saveFile("output.json", formatJsonFile(std::exchange(recording_, {}).graph()));
}

} // namespace tutti::iris
