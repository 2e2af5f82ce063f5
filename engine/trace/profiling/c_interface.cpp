// The C functions, each a thin cover over the C++ interface. No exception leaves them.
#include <tutti/profiling.h>
#include <tutti/profiling.hpp>

#include <stdexcept>

using namespace tutti::profiling;

// NOLINTBEGIN(readability-identifier-naming): these are C's conventions.
struct tutti_profiler : Profiler {};
struct tutti_subscription : Subscription {};
struct tutti_recorder : Recorder {
    using Recorder::Recorder;
};
// NOLINTEND(readability-identifier-naming)

namespace {

thread_local std::string lastError;

template <typename Result, typename Work>
Result guarded(Result failure, Work work) noexcept {
    try {
        return work();
    } catch (const std::exception& problem) {
        lastError = problem.what();
        return failure;
    }
}

template <typename T>
T& given(T* pointer) {
    return pointer != nullptr ? *pointer : throw std::invalid_argument("an argument is null");
}

Event fromC(const tutti_event& event) {
    return {static_cast<Operation>(event.operation),
            static_cast<State>(event.state),
            event.device,
            event.queue,
            event.action,
            event.name != nullptr ? event.name : "",
            event.user,
            event.time_ns,
            {event.source, event.destination, event.bytes, static_cast<CopyKind>(event.copy_kind)},
            {event.bytes, event.traits},
            {event.after, event.after_count},
            {event.details, event.details_length}};
}

tutti_event toC(const Event& event) {
    return {static_cast<std::uint32_t>(event.operation),
            event.state,
            event.device,
            event.queue,
            event.action,
            event.name,
            event.user,
            event.time,
            event.what() == Copies ? event.copy.bytes : event.allocation.bytes,
            event.copy.source,
            event.copy.destination,
            static_cast<std::uint32_t>(event.copy.kind),
            event.allocation.traits,
            event.after.data(),
            event.after.size(),
            event.details.data(),
            event.details.size()};
}

Interest fromC(const tutti_interest* interest) {
    if (interest == nullptr) {
        return {};
    }
    const std::size_t count = interest->devices != nullptr ? interest->device_count : 0;
    return {interest->what, interest->states, interest->how, {interest->devices, interest->devices + count}};
}

} // namespace

const char* tutti_profiler_error() {
    return lastError.c_str();
}

tutti_profiler* tutti_profiler_create() {
    return guarded<tutti_profiler*>(nullptr, [] { return new tutti_profiler; });
}

void tutti_profiler_destroy(tutti_profiler* profiler) {
    delete profiler;
}

int64_t tutti_profiler_device(tutti_profiler* profiler, const char* name) {
    return guarded<int64_t>(-1, [&] { return given(profiler).device(&given(name)); });
}

const char* tutti_profiler_device_name(tutti_profiler* profiler, uint32_t device) {
    return guarded<const char*>(nullptr, [&] { return given(profiler).intern(given(profiler).deviceName(device)); });
}

int tutti_profiler_name_queue(tutti_profiler* profiler, uint32_t device, uint32_t queue, const char* name) {
    return guarded(-1, [&] {
        given(profiler).nameQueue(device, queue, &given(name));
        return 0;
    });
}

const char* tutti_profiler_intern(tutti_profiler* profiler, const char* text) {
    return guarded<const char*>(nullptr, [&] { return given(profiler).intern(&given(text)); });
}

uint64_t tutti_profiler_new_action(tutti_profiler* profiler) {
    return profiler != nullptr ? profiler->newAction() : 0;
}

void tutti_profiler_emit(tutti_profiler* profiler, const tutti_event* event) {
    if (profiler != nullptr && profiler->observed() && event != nullptr) {
        profiler->emitEvent(fromC(*event));
    }
}

int64_t tutti_now() {
    return now();
}

tutti_subscription* tutti_subscribe(tutti_profiler* profiler, const tutti_interest* interest, tutti_callback callback,
                                    void* context) {
    const auto call = [callback, context](const Event& event) {
        const tutti_event converted = toC(event);
        callback(&converted, context);
    };
    return guarded<tutti_subscription*>(nullptr, [&] {
        return new tutti_subscription{
            given(profiler).subscribe(fromC(interest), callback != nullptr ? call : Callback())};
    });
}

tutti_subscription* tutti_print_events(tutti_profiler* profiler, FILE* stream, const tutti_interest* interest) {
    return guarded<tutti_subscription*>(
        nullptr, [&] { return new tutti_subscription{printEvents(given(profiler), &given(stream), fromC(interest))}; });
}

tutti_count tutti_subscription_count(const tutti_subscription* subscription, uint32_t what, uint32_t states) {
    const Count count = subscription != nullptr ? subscription->count(what, states) : Count();
    return {count.events, count.bytes};
}

void tutti_unsubscribe(tutti_subscription* subscription) {
    delete subscription;
}

tutti_recorder* tutti_recorder_create(tutti_profiler* profiler) {
    return guarded<tutti_recorder*>(nullptr, [&] { return new tutti_recorder(given(profiler)); });
}

int tutti_recorder_save(tutti_recorder* recorder, const char* file) {
    return guarded(-1, [&] {
        given(recorder).save(&given(file));
        return 0;
    });
}

void tutti_recorder_destroy(tutti_recorder* recorder) {
    delete recorder;
}
