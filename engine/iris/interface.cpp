// The functions of <iris/iris.h>. IRIS has one runtime for a process, so this file alone has global state.
#include "core/text.h"
#include "device/backends.h"
#include "iris/session.h"

namespace tutti::iris {
namespace {

/// Never destroyed: programs exit without iris_finalize(), while tasks may be running.
struct Life {
    std::mutex mutex;
    std::atomic<Session*> session = nullptr;
    int users = 0; ///< Threads may each call iris_init() and iris_finalize().
    std::atomic<int> errors = 0;
    std::mutex settingsMutex;
    std::map<std::string, std::string> settings;
    Stopwatch clock;
};
Life& life = *new Life;

void report(const std::string& message) {
    ++life.errors;
    std::fprintf(stderr, "iris: error: %s\n", message.c_str());
}

std::optional<std::string> setting(const std::string& key) {
    const std::scoped_lock lock(life.settingsMutex);
    return life.settings.contains(key) ? life.settings.at(key) : environmentVariable(("IRIS_" + key).c_str());
}

Session& begin(int users) {
    const std::scoped_lock lock(life.mutex);
    if (life.session == nullptr) {
        life.session = new Session(setting, report);
    }
    life.users += users;
    return *life.session;
}

/// `action` may return false for a failure that has been reported already.
template <typename Action>
int guarded(const char* function, Action action) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(action())>) {
            action();
            return IRIS_SUCCESS;
        } else {
            return action() ? IRIS_SUCCESS : IRIS_ERROR;
        }
    } catch (const std::exception& problem) {
        report(fmt::format("{}: {}", function, problem.what()));
        return IRIS_ERROR;
    }
}

template <typename Action>
int inSession(const char* function, Action action) noexcept {
    return guarded(function, [&] {
        Session* const session = life.session.load(std::memory_order_acquire);
        if (session != nullptr) {
            session->core.refuseIfInherited();
        }
        return action(session != nullptr ? *session : begin(0));
    });
}

template <typename T>
T* given(T* pointer) {
    return pointer != nullptr ? pointer : throw Error::badInput("an argument is null");
}

TaskId idOf(iris_task task) {
    return static_cast<TaskId>(reinterpret_cast<std::uintptr_t>(task));
}

runtime::Range rangeOf(int dimensions, const size_t* offset, const size_t* global, const size_t* local) {
    if (dimensions < 1 || dimensions > 3) {
        throw Error::badInput(fmt::format("a launch has 1 to 3 dimensions, not {}", dimensions));
    }
    runtime::Range range;
    range.dimensions = dimensions;
    for (const auto& [from, to] :
         {std::pair(given(global), &range.global), {offset, &range.offset}, {local, &range.block}}) {
        if (from != nullptr) {
            std::copy_n(from, dimensions, to->begin());
        }
    }
    return range;
}

/// With no value, it is OpenCL's local memory.
runtime::Argument scalarOf(const void* value, std::size_t size) {
    return value == nullptr
               ? runtime::local(size)
               : runtime::Argument(runtime::Argument::Kind::Struct, size, {static_cast<const char*>(value), size});
}

void setArgument(Session& session, iris_kernel kernel, int index, runtime::Argument argument) {
    if (index < 0 || index >= 1024) {
        throw Error::badInput(fmt::format("a kernel has no argument {}", index));
    }
    session.kernels.with(kernel, [&](KernelObject& object) {
        object.arguments.resize(std::max<std::size_t>(object.arguments.size(), index + 1));
        object.arguments[index] = std::move(argument);
    });
}

std::vector<std::string> platformsOf(const Session& session) {
    std::vector<std::string> names;
    for (const policy::Device& device : session.core.machine->facts) {
        if (names.empty() || names.back() != device.backend) {
            names.push_back(device.backend);
        }
    }
    return names;
}

std::string vendorOf(const policy::Device& device) {
    const std::string name = lowerCase(device.name);
    const int type = irisTypeOf(device);
    return type == iris_nvidia                                         ? "NVIDIA Corporation"
           : type == iris_amd || name.find("amd") != std::string::npos ? "Advanced Micro Devices"
           : name.find("intel") != std::string::npos                   ? "Intel"
                                                                       : "unknown";
}

void answer(const std::variant<int, std::string>& fact, void* value, size_t* size) {
    const auto* text = std::get_if<std::string>(&fact);
    const std::string bytes = text != nullptr
                                  ? text->substr(0, 63) + '\0'
                                  : std::string(reinterpret_cast<const char*>(&std::get<int>(fact)), sizeof(int));
    if (value != nullptr) {
        bytes.copy(static_cast<char*>(value), bytes.size());
    }
    if (size != nullptr) {
        *size = bytes.size();
    }
}

void describe(const Session& session, const policy::Device& device, int key, void* value, size_t* size) {
    static const std::map<std::string, int> backends{
        {"cuda", iris_cuda}, {"hip", iris_hip}, {"opencl", iris_opencl}, {"openmp", iris_openmp}};
    const std::vector<std::string> platforms = platformsOf(session);
    const std::map<int, std::variant<int, std::string>> facts{
        {iris_platform, static_cast<int>(std::ranges::find(platforms, device.backend) - platforms.begin())},
        {iris_vendor, vendorOf(device)},
        {iris_name, device.name},
        {iris_type, irisTypeOf(device)},
        {iris_backend, backends.at(device.backend)}};
    if (!facts.contains(key)) {
        throw Error::badInput(fmt::format("{:#x} is not a key, such as iris_name", key));
    }
    answer(facts.at(key), value, size);
}

template <typename Items>
auto itemOf(const Items& items, int index, const char* what) {
    if (index < 0 || std::cmp_greater_equal(index, items.size())) {
        throw Error::badInput(fmt::format("there is no {} {}", what, index));
    }
    return items[index];
}

} // namespace
} // namespace tutti::iris

using namespace tutti;
using namespace tutti::iris;

// NOLINTBEGIN(bugprone-lambda-function-name)

int iris_init(int* /*argc*/, char*** /*argv*/, int /*sync*/) {
    return guarded(__func__, [] { begin(1); });
}

int iris_finalize() {
    return guarded(__func__, [] {
        const std::scoped_lock lock(life.mutex);
        if (Session* const session = life.session; session != nullptr && session->core.machine->isInherited()) {
            life.session = nullptr; // It is the parent's to end. The child may now begin one of its own.
            life.users = 0;
        } else if (session != nullptr) {
            session->core.scheduler().waitUntilQuiet();
            life.users = std::max(life.users - 1, 0);
            if (life.users == 0) {
                delete life.session.exchange(nullptr);
            }
        }
    });
}

int iris_synchronize() {
    return inSession(__func__, [](Session& session) { session.core.scheduler().waitUntilQuiet(); });
}

int iris_error_count() {
    return life.errors;
}

int iris_overview() {
    return inSession(__func__, [](Session& session) {
        int index = 0;
        for (const policy::Device& device : session.core.machine->facts) {
            std::printf("device %d: %s, %s\n", index++, device.id.c_str(), device.name.c_str());
        }
    });
}

int iris_timer_now(double* seconds) {
    return guarded(__func__, [&] { *given(seconds) = toSeconds(life.clock.elapsed()); });
}

int iris_env_set(const char* key, const char* value) {
    return guarded(__func__, [&] {
        const std::string name = given(key);
        const std::scoped_lock lock(life.settingsMutex);
        life.settings[name.substr(name.starts_with("IRIS_") ? 5 : 0)] = given(value);
    });
}

int iris_platform_count(int* count) {
    return inSession(__func__,
                     [&](Session& session) { *given(count) = static_cast<int>(platformsOf(session).size()); });
}

int iris_platform_info(int platform, int key, void* value, size_t* size) {
    return inSession(__func__, [&](Session& session) {
        const std::string backend = itemOf(platformsOf(session), platform, "platform");
        policy::Device first = *std::ranges::find(session.core.machine->facts, backend, &policy::Device::backend);
        if (key == iris_name) {
            first.name = findBackend(backend).title;
        }
        describe(session, first, key, value, size);
    });
}

int iris_device_count(int* count) {
    return inSession(__func__,
                     [&](Session& session) { *given(count) = static_cast<int>(session.core.machine->facts.size()); });
}

int iris_device_info(int device, int key, void* value, size_t* size) {
    return inSession(__func__, [&](Session& session) {
        describe(session, itemOf(session.core.machine->facts, device, "device"), key, value, size);
    });
}

int iris_mem_create(size_t size, iris_mem* mem) {
    return iris_data_mem_create(mem, nullptr, size);
}

int iris_mem_release(iris_mem mem) {
    return inSession(__func__, [&](Session& session) { session.memories.take(mem); });
}

int iris_data_mem_create(iris_mem* mem, void* host, size_t size) {
    return inSession(__func__, [&](Session& session) {
        *given(mem) = session.memories.add(session.core.memory(size));
        session.update(*mem, host);
    });
}

int iris_data_mem_update(iris_mem mem, void* host) {
    return inSession(__func__, [&](Session& session) { session.update(mem, host); });
}

int iris_kernel_create(const char* name, iris_kernel* kernel) {
    return inSession(__func__, [&](Session& session) { *given(kernel) = session.kernels.add({given(name)}); });
}

int iris_kernel_setarg(iris_kernel kernel, int index, size_t size, void* value) {
    return inSession(__func__, [&](Session& session) { setArgument(session, kernel, index, scalarOf(value, size)); });
}

int iris_kernel_setmem(iris_kernel kernel, int index, iris_mem mem, size_t mode) {
    return iris_kernel_setmem_off(kernel, index, mem, 0, mode);
}

int iris_kernel_setmem_off(iris_kernel kernel, int index, iris_mem mem, size_t offset, size_t mode) {
    return inSession(__func__, [&](Session& session) {
        setArgument(session, kernel, index, session.memoryArgument(mem, static_cast<int>(mode), offset));
    });
}

int iris_kernel_release(iris_kernel kernel) {
    return inSession(__func__, [&](Session& session) { session.kernels.take(kernel); });
}

int iris_task_create(iris_task* task) {
    return inSession(__func__,
                     [&](Session& session) { *given(task) = reinterpret_cast<iris_task>(session.tasks.create()); });
}

int iris_task_create_name(const char* name, iris_task* task) {
    return iris_task_create(task) == IRIS_SUCCESS ? iris_task_set_name(*task, name) : IRIS_ERROR;
}

int iris_task_create_perm(iris_task* task) {
    return iris_task_create(task) == IRIS_SUCCESS ? iris_task_retain(*task, 1) : IRIS_ERROR;
}

int iris_task_set_name(iris_task task, const char* name) {
    return inSession(__func__, [&](Session& session) {
        session.tasks.edit(idOf(task), [&](Draft& draft) { draft.full().named(name != nullptr ? name : ""); });
    });
}

int iris_task_depend(iris_task task, int count, iris_task* tasks) {
    return inSession(__func__, [&](Session& session) {
        session.tasks.edit(idOf(task), [&](Draft& draft) {
            for (int i = 0; i < count; ++i) {
                draft.after.push_back(idOf(given(tasks)[i]));
            }
        });
    });
}

int iris_task_submit(iris_task task, int target, const char* option, int sync) {
    return inSession(__func__, [&](Session& session) { return session.submit(idOf(task), target, option, sync != 0); });
}

int iris_task_wait(iris_task task) {
    return inSession(__func__, [&](Session& session) { return session.wait(idOf(task)); });
}

int iris_task_wait_all(int count, iris_task* tasks) {
    return inSession(__func__, [&](Session& session) {
        bool completed = true;
        for (int i = 0; i < count; ++i) {
            completed = session.wait(idOf(given(tasks)[i])) && completed;
        }
        return completed;
    });
}

int iris_task_retain(iris_task task, int flag) {
    return inSession(__func__, [&](Session& session) { session.tasks.setRetained(idOf(task), flag != 0); });
}

int iris_task_release(iris_task task) {
    return inSession(__func__, [&](Session& session) { session.tasks.release(idOf(task), false); });
}

int iris_task_h2d(iris_task task, iris_mem mem, size_t offset, size_t size, void* host) {
    return inSession(__func__, [&](Session& session) { session.addCopy(idOf(task), true, mem, offset, size, host); });
}

int iris_task_d2h(iris_task task, iris_mem mem, size_t offset, size_t size, void* host) {
    return inSession(__func__, [&](Session& session) { session.addCopy(idOf(task), false, mem, offset, size, host); });
}

int iris_task_h2d_full(iris_task task, iris_mem mem, void* host) {
    return inSession(__func__,
                     [&](Session& session) { session.addCopy(idOf(task), true, mem, 0, std::nullopt, host); });
}

int iris_task_d2h_full(iris_task task, iris_mem mem, void* host) {
    return inSession(__func__,
                     [&](Session& session) { session.addCopy(idOf(task), false, mem, 0, std::nullopt, host); });
}

int iris_task_dmem_flush_out(iris_task task, iris_mem mem) {
    return inSession(__func__, [&](Session& session) { session.addFlush(idOf(task), mem); });
}

// Memory is allocated on a device when a step there first needs it, which no program can tell from this.
int iris_task_malloc(iris_task task, iris_mem mem) {
    return inSession(__func__, [&](Session& session) {
        session.memories.get(mem);
        session.tasks.edit(idOf(task), [](Draft&) {});
    });
}

int iris_task_host(iris_task task, iris_host_task function, void* params) {
    return inSession(__func__, [&](Session& session) {
        session.tasks.edit(idOf(task), [&](Draft& draft) {
            if (draft.function != nullptr) {
                draft.full();
            }
            draft.function = given(function);
            draft.argument = params;
        });
    });
}

int iris_task_kernel(iris_task task, const char* kernel, int dimensions, size_t* offset, size_t* global, size_t* local,
                     int count, void** params, int* info) {
    return inSession(__func__, [&](Session& session) {
        std::vector<runtime::Argument> arguments;
        for (int i = 0; i < count; ++i) {
            void* const value = given(params)[i];
            arguments.push_back(given(info)[i] < 0 && info[i] >= iris_xrw
                                    ? session.memoryArgument(decltype(session.memories)::either(value), info[i])
                                    : scalarOf(value, info[i] & 0xffff));
        }
        session.addKernel(idOf(task), given(kernel), rangeOf(dimensions, offset, global, local), std::move(arguments));
    });
}

int iris_task_kernel_object(iris_task task, iris_kernel kernel, int dimensions, size_t* offset, size_t* global,
                            size_t* local) {
    return inSession(__func__, [&](Session& session) {
        const KernelObject object = session.kernels.get(kernel);
        std::vector<runtime::Argument> arguments;
        for (const auto& argument : object.arguments) {
            if (!argument) {
                throw Error::badInput(
                    fmt::format("argument {} of kernel '{}' has not been set", arguments.size(), object.name));
            }
            arguments.push_back(*argument);
        }
        session.addKernel(idOf(task), object.name, rangeOf(dimensions, offset, global, local), std::move(arguments));
    });
}

int iris_graph_create(iris_graph* graph) {
    return inSession(__func__, [&](Session& session) { *given(graph) = session.graphs.add({}); });
}

int iris_graph_create_json(const char* path, void** inputs, iris_graph* graph) {
    return inSession(__func__, [&](Session& session) {
        *given(graph) = nullptr;
        *graph = session.readGraph(given(path), inputs);
    });
}

int iris_graph_task(iris_graph graph, iris_task task, int target, const char* option) {
    return inSession(__func__, [&](Session& session) {
        session.addToGraph(graph, idOf(task), {target, option != nullptr ? option : ""});
    });
}

int iris_graph_submit(iris_graph graph, int target, int sync) {
    return inSession(__func__, [&](Session& session) {
        const bool accepted = session.submitGraph(graph, target);
        return (sync == 0 || session.waitForGraph(graph)) && accepted;
    });
}

int iris_graph_wait(iris_graph graph) {
    return inSession(__func__, [&](Session& session) { return session.waitForGraph(graph); });
}

// Every graph can be submitted again until it is released.
int iris_graph_retain(iris_graph graph, int /*flag*/) {
    return inSession(__func__, [&](Session& session) { session.graphs.with(graph, [](const GraphTasks&) {}); });
}

int iris_graph_release(iris_graph graph) {
    return inSession(__func__, [&](Session& session) { session.releaseGraph(graph); });
}

int iris_graph_free(iris_graph graph) {
    return iris_graph_release(graph);
}

int iris_record_start() {
    return inSession(__func__, [](Session& session) { session.startRecording(); });
}

int iris_record_stop() {
    return inSession(__func__, [](Session& session) { session.stopRecording(); });
}

int iris_register_policy(const char* library, const char* name, void* params) {
    return inSession(__func__, [&](Session& session) { session.addPolicy(given(library), given(name), params); });
}

// NOLINTEND(bugprone-lambda-function-name)
