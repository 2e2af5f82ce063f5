// Delivers events with no lock and no shared write. Each emitting thread has a slot with its own copy of the list of
// subscribers, and leaving waits until every slot has been seen outside a delivery.
#include <tutti/profiling.hpp>

#include "core/lists.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace tutti::profiling {

constexpr std::size_t stateCount = 8;

/// One subscriber's share of one thread. Only that thread writes to it, until the subscriber has left.
struct Sink {
    struct Tally {
        std::atomic<std::uint64_t> events;
        std::atomic<std::uint64_t> bytes;
    };

    Callback callback;
    bool made = false;
    std::array<std::array<Tally, stateCount>, 3> tallies; ///< By what and state.
};

struct alignas(64) Slot {
    /// Odd during a delivery.
    std::atomic<std::uint64_t> passage = 0;
    std::uint64_t version = 0;
    std::vector<std::pair<std::shared_ptr<Subscriber>, Sink*>> entries;
};

namespace {

/// The slot that this thread used last, and how many deliveries it is inside.
struct ThreadCache {
    std::uint64_t hub = 0;
    Slot* slot = nullptr;
    int depth = 0;
};
[[gnu::tls_model("initial-exec")]] thread_local ThreadCache cache;

std::uint64_t newSerial() {
    static std::atomic<std::uint64_t> last = 0; // A hub's address could be reused by the next.
    return ++last;
}

} // namespace

struct Subscriber {
    Interest interest;
    std::function<Callback()> makeCallback;
    std::weak_ptr<Profiler::Hub> hub;
    std::atomic<bool> active = true;
    std::mutex mutex;
    std::map<const Slot*, Sink> sinks;

    bool wants(const Event& event) const {
        const auto has = [this](DeviceId device) { return contains(interest.devices, device); };
        return (interest.states & event.state) != 0 && (interest.what & event.what()) != 0 &&
               (interest.devices.empty() || has(event.device) ||
                (event.what() == Copies && (has(event.copy.source) || has(event.copy.destination))));
    }

    void take(const Event& event, Sink& sink) {
        if ((interest.how & Counters) != 0) {
            // The one writer needs no atomic addition, only that readers see whole values.
            const auto add = [](std::atomic<std::uint64_t>& sum, std::uint64_t more) {
                sum.store(sum.load(std::memory_order_relaxed) + more, std::memory_order_relaxed);
            };
            const What what = event.what();
            Sink::Tally& tally = sink.tallies[std::countr_zero(+what) - 1][std::countr_zero(+event.state)];
            add(tally.events, 1);
            add(tally.bytes, what == Copies ? event.copy.bytes : what == Allocations ? event.allocation.bytes : 0);
        }
        if ((interest.how & Callbacks) != 0 && !std::exchange(sink.made, true) && makeCallback) {
            sink.callback = makeCallback();
        }
        if (sink.callback) {
            sink.callback(event);
        }
    }
};

struct Profiler::Hub {
    const std::uint64_t serial = newSerial();
    std::atomic<std::uint64_t> version = 1; ///< Of `subscribers`.
    std::atomic<std::uint64_t> lastAction = 0;

    std::mutex mutex;
    std::atomic<std::uint32_t>* wanted = nullptr; ///< The profiler's, while it lives.
    std::vector<std::shared_ptr<Subscriber>> subscribers;
    std::map<std::thread::id, Slot> slots;
    std::vector<std::string> devices{"host"};
    std::map<std::pair<DeviceId, std::uint32_t>, std::string> queues;
    std::set<std::string, std::less<>> texts;

    /// With the mutex held.
    void publish() {
        std::uint32_t states = 0;
        for (const auto& subscriber : subscribers) {
            states |= subscriber->interest.states & AllStates;
        }
        ++version;
        if (wanted != nullptr) {
            *wanted = states;
        }
    }

    Slot& slotOfThisThread() {
        if (cache.hub != serial) {
            const std::scoped_lock lock(mutex);
            cache.slot = &slots[std::this_thread::get_id()];
            cache.hub = serial;
        }
        return *cache.slot;
    }

    void refresh(Slot& slot) {
        const auto stale =
            std::move(slot.entries); // It may hold a tool's last owner, which must not end under the lock.
        slot.entries.clear();
        const std::scoped_lock lock(mutex);
        for (const auto& subscriber : subscribers) {
            const std::scoped_lock own(subscriber->mutex);
            slot.entries.emplace_back(subscriber, &subscriber->sinks[&slot]);
        }
        slot.version = version;
    }
};

Profiler::Profiler() : hub_(std::make_shared<Hub>()) {
    hub_->wanted = &wanted_;
}

Profiler::~Profiler() {
    const std::scoped_lock lock(hub_->mutex);
    hub_->wanted = nullptr;
}

DeviceId Profiler::device(std::string_view name) {
    const std::scoped_lock lock(hub_->mutex);
    const auto id = static_cast<DeviceId>(std::ranges::find(hub_->devices, name) - hub_->devices.begin());
    if (id == hub_->devices.size()) {
        hub_->devices.emplace_back(name);
    }
    return id;
}

std::string Profiler::deviceName(DeviceId device) const {
    const std::scoped_lock lock(hub_->mutex);
    return device < hub_->devices.size() ? hub_->devices[device] : "device " + std::to_string(device);
}

void Profiler::nameQueue(DeviceId device, std::uint32_t queue, std::string_view name) {
    const std::scoped_lock lock(hub_->mutex);
    hub_->queues[{device, queue}] = name;
}

std::string Profiler::queueName(DeviceId device, std::uint32_t queue) const {
    const std::scoped_lock lock(hub_->mutex);
    const auto found = hub_->queues.find({device, queue});
    return found == hub_->queues.end() ? "" : found->second;
}

const char* Profiler::intern(std::string_view text) {
    const std::scoped_lock lock(hub_->mutex);
    const auto found = hub_->texts.find(text);
    return (found != hub_->texts.end() ? found : hub_->texts.emplace(text).first)->c_str();
}

std::uint64_t Profiler::newAction() {
    return ++hub_->lastAction;
}

Subscription Profiler::subscribe(const Interest& interest, Callback callback) {
    if (!callback) {
        return subscribePerThread(interest, {});
    }
    return subscribePerThread(
        interest, [shared = std::make_shared<Callback>(std::move(callback))] { return Callback(std::ref(*shared)); });
}

Subscription Profiler::subscribePerThread(const Interest& interest, std::function<Callback()> makeCallback) {
    Subscription subscription;
    subscription.subscriber_ = std::make_shared<Subscriber>();
    subscription.subscriber_->interest = interest;
    subscription.subscriber_->makeCallback = std::move(makeCallback);
    subscription.subscriber_->hub = hub_;
    const std::scoped_lock lock(hub_->mutex);
    hub_->subscribers.push_back(subscription.subscriber_);
    hub_->publish();
    return subscription;
}

void Profiler::deliver(const Event& event) noexcept {
    Slot& slot = hub_->slotOfThisThread();
    const std::uint64_t passage = slot.passage.load(std::memory_order_relaxed);
    const bool outermost = passage % 2 == 0; // A callback may emit.
    if (outermost && slot.version != hub_->version.load(std::memory_order_acquire)) {
        hub_->refresh(slot);
    }
    // This store and the loads of `active` are sequentially consistent, as are their opposites in leave(). So either
    // this thread sees that a subscriber has left, or leave() sees this thread inside and waits.
    slot.passage.store(passage | 1);
    ++cache.depth;
    Event stamped = event;
    for (const auto& [subscriber, sink] : slot.entries) {
        if (subscriber->active.load() && subscriber->wants(event)) {
            const bool timed = (subscriber->interest.what & Timestamps) != 0;
            if (timed && stamped.time == 0) {
                stamped.time = now();
            }
            try {
                subscriber->take(timed ? stamped : event, *sink);
            } catch (...) {
                subscriber->active = false;
            }
        }
    }
    --cache.depth;
    if (outermost) {
        slot.passage.store(passage + 2, std::memory_order_release);
    }
}

Subscription& Subscription::operator=(Subscription&& other) noexcept {
    if (this != &other) {
        leave();
        subscriber_ = std::move(other.subscriber_);
    }
    return *this;
}

void Subscription::leave() noexcept {
    const std::shared_ptr<Subscriber> subscriber = subscriber_;
    const std::shared_ptr<Profiler::Hub> hub = subscriber ? subscriber->hub.lock() : nullptr;
    if (!hub) {
        return;
    }
    subscriber->active = false;
    std::vector<const Slot*> slots;
    {
        const std::scoped_lock lock(hub->mutex);
        std::erase(hub->subscribers, subscriber);
        hub->publish();
        for (const auto& [thread, slot] : hub->slots) {
            slots.push_back(&slot);
        }
    }
    if (cache.depth > 0) {
        return; // Two callbacks that left at once would wait for each other.
    }
    for (const Slot* slot : slots) {
        for (const std::uint64_t seen = slot->passage; seen % 2 == 1 && slot->passage == seen;) {
            std::this_thread::yield();
        }
    }
    // Slots may hold the subscriber for long yet, but the tool's code and data are let go now.
    std::vector<Callback> callbacks;
    std::function<Callback()> makeCallback;
    const std::scoped_lock lock(subscriber->mutex);
    makeCallback.swap(subscriber->makeCallback);
    for (auto& [slot, sink] : subscriber->sinks) {
        callbacks.emplace_back().swap(sink.callback);
    }
}

Count Subscription::count(std::uint32_t what, std::uint32_t states) const {
    Count sum;
    if (!subscriber_) {
        return sum;
    }
    const std::scoped_lock lock(subscriber_->mutex);
    for (const auto& [slot, sink] : subscriber_->sinks) {
        for (std::size_t kind = 0; kind < sink.tallies.size(); ++kind) {
            for (std::size_t state = 0; state < stateCount; ++state) {
                if ((what & Actions << kind) != 0 && (states & 1U << state) != 0) {
                    sum.events += sink.tallies[kind][state].events;
                    sum.bytes += sink.tallies[kind][state].bytes;
                }
            }
        }
    }
    return sum;
}

std::int64_t now() noexcept {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace tutti::profiling
