// The records and profiling events of one run of a graph, in forms that are cheap to gather and to send between
// processes.
#pragma once

#include "core/encoding.h"

#include <tutti/runtime.hpp>

namespace tutti {

/// As one block of bytes, which is far quicker than field by field.
template <typename Archive, typename T>
void serializePlainly(Archive& archive, std::vector<T>& items) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would be sent too");
    std::uint64_t count = items.size();
    archive(count);
    items.resize(count);
    archive(cereal::binary_data(reinterpret_cast<char*>(items.data()), count * sizeof(T)));
}

/// The records of a run's tasks, as they are encoded. Most tasks share their texts with others, so each text is there
/// once.
struct PackedRecords {
    static PackedRecords of(std::span<const runtime::Record> records);
    std::vector<runtime::Record> unpacked() const;

    struct Packed {
        std::array<std::int64_t, 4> times;
        std::uint64_t bytesMoved;
        std::array<std::uint32_t, 3> texts; ///< Places of the variant, the reason and the error.
        std::uint32_t nameLength;
        std::uint32_t state;
        std::uint32_t device; ///< 1 + its number, or 0.
    };

    template <typename Archive>
    void serialize(Archive& archive) {
        serializePlainly(archive, records);
        archive(names, texts);
    }

    std::vector<Packed> records;
    std::string names; ///< One after another.
    std::vector<std::string> texts;
};

/// A profiling event that has left its process.
struct RunEvent {
    profiling::Event event; ///< Without what it points to. Its devices are 0 for the host, and else 1 + their number.
    std::string name;
    std::string details;
    std::vector<std::uint64_t> after;
};

class RunEvents {
public:
    /// A task's events have its number plus 1 as their `user`. The one that `endsTask` takes its details from the
    /// task's record. One thread at a time may add.
    void add(const profiling::Event& event, bool endsTask);
    void reserve(std::size_t events) { events_.reserve(events); }

    /// Makes the times count from the first event's, which it returns.
    std::int64_t startAtZero();
    /// Gives each launch the details at the place in `texts` that `choose(task, device)` returns, and its task's name.
    void describeLaunches(const std::vector<std::string>& texts,
                          const std::function<std::size_t(std::size_t, profiling::DeviceId)>& choose);

    /// In the order in which they were added.
    void forEach(std::span<const runtime::Record> tasks, const std::function<void(const RunEvent&)>& visit) const;

    template <typename Archive>
    void serialize(Archive& archive) {
        serializePlainly(archive, events_);
        serializePlainly(archive, memoryFacts_);
        archive(after_, texts_);
    }

private:
    struct Packed {
        std::int64_t time;
        std::uint64_t action;
        std::uint64_t awaited; ///< How many of `after_` are its own. They follow those of the earlier events.
        std::uint32_t user;
        std::uint32_t queue;
        std::uint32_t name; ///< These three are places in `texts_`.
        std::uint32_t details;
        std::uint32_t launch; ///< Further details, or 0.
        profiling::Operation operation;
        std::uint8_t state;
        std::uint8_t device;
        bool endsTask;
    };

    /// Of each copy and allocation in turn.
    struct MemoryFacts {
        std::uint64_t bytes;
        std::uint8_t source;
        std::uint8_t destination;
        profiling::CopyKind copyKind;
        std::uint8_t unused;
        std::uint32_t traits;
    };

    std::uint32_t placeOf(std::string_view text);

    std::vector<Packed> events_;
    std::vector<MemoryFacts> memoryFacts_;
    std::vector<std::uint64_t> after_;
    std::vector<std::string> texts_{""};
    std::map<std::string, std::uint32_t, std::less<>> places_; ///< In `texts_`, while events are added.
};

} // namespace tutti
