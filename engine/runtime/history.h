// How long kernels and copies have taken, kept in SQLite between runs.
#pragma once

#include "core/duration.h"
#include "core/sqlite.h"

#include <atomic>
#include <map>
#include <mutex>

namespace tutti::tasks {

/// The latest few times. Any thread may read the median while another adds to them.
class Samples {
public:
    static constexpr std::size_t kept = 9;
    /// With three, the median is free of one spike.
    static constexpr std::size_t enough = 3;

    std::size_t count() const { return count_.load(std::memory_order_relaxed); }
    /// 0 with no sample.
    Nanoseconds median() const { return Nanoseconds(median_.load(std::memory_order_relaxed)); }

private:
    friend class History;
    void assign(std::vector<std::int64_t> times);

    std::vector<std::int64_t> times_;
    std::atomic<std::size_t> count_ = 0;
    std::atomic<std::int64_t> median_ = 0;
};

/// One variant of a kernel, on one device, at one size.
struct Timing {
    Samples kernel;
    Samples toDevice;
    Samples toHost;
    /// Runs that were placed in order to learn, and have not ended.
    std::atomic<std::size_t> probing = 0;
    /// The nanoseconds spent on its rivals since it last ran. Negative while it is being tried again.
    std::atomic<std::int64_t> passedOver = 0;
    /// The nanoseconds that it is thought to have run since a sample last bore out its median. Only a kernel that runs
    /// alone gives one.
    std::atomic<std::int64_t> sinceSample = 0;

    bool learnt() const { return kernel.count() >= Samples::enough; }
};

class History {
public:
    static constexpr std::int64_t formatVersion = 1;

    struct Key {
        std::string kernel; ///< Empty for a device's copies alone.
        std::string variant;
        std::string code; ///< A hash of all that went into the variant.
        std::string device;
        std::int64_t workItems = 0;
        std::int64_t bytes = 0;

        auto operator<=>(const Key&) const = default;
    };

    /// With no file, it lasts only as long as this.
    explicit History(Path file) : file_(std::move(file)) {}

    /// Sizes within an eighth of each other mostly share one. It lasts as long as the history.
    Timing& of(Key key);
    void add(Timing& timing, Samples Timing::*which, Nanoseconds time);
    /// Makes a kernel's time count as learnt. Real samples soon outnumber it.
    void seed(Timing& timing, Nanoseconds time);

    /// A history only saves time, so a file that cannot be used stops nothing. This returns what was wrong with it.
    std::optional<Error> save();

private:
    struct Entry {
        Timing timing;
        std::string stored; ///< As it was last read or written.
    };

    static std::vector<sql::Parameter> columnsOf(const Key& key);
    static std::string textOf(const Samples& samples);
    static std::string fingerprintOf(const Timing& timing);
    void load(const Key& key, Timing& timing);
    void write();

    Path file_;
    std::mutex mutex_;
    std::map<Key, Entry> entries_;
    std::optional<sql::Database> reader_;
    bool opened_ = false;
    std::optional<Error> problem_;
};

} // namespace tutti::tasks
