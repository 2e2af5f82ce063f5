#include "capture/probe/private_file.h"
#include "capture/probe/probe.h"
#include "core/encoding.h"

#include <fmt/format.h>
#include <fstream>
#include <mutex>
#include <pthread.h>
#include <set>
#include <unordered_map>

namespace tutti::probe {
namespace {

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

struct Log {
    Log() { numberOf(program_invocation_short_name); }

    std::uint32_t numberOf(std::string_view name) {
        const auto known = numbers.find(name);
        if (known != numbers.end()) {
            return known->second;
        }
        return numbers.emplace(batch.names.emplace_back(name), numbers.size()).first->second;
    }

    std::mutex mutex;
    LogBatch batch;
    std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>> numbers;
    std::set<std::string> problems;
    std::size_t activities = 0;

    std::mutex writing; ///< It keeps the batches in order, and no thread that only logs waits for it.
    std::optional<PrivateFile> file;
    bool broken = false;
};

/// A forked child begins a log of its own.
Log& processLog() {
    static Log* current = [] {
        pthread_atfork(nullptr, nullptr, [] { current = new Log(); });
        return new Log();
    }();
    return *current;
}

} // namespace

const Order* order() {
    static const Order* const given = []() -> const Order* {
        const char* file = secure_getenv(orderVariable);
        std::ifstream stream(file != nullptr ? file : "", std::ios::binary);
        try {
            return stream ? new Order(decode<Order>({std::istreambuf_iterator<char>(stream), {}})) : nullptr;
        } catch (const Error&) {
            return nullptr;
        }
    }();
    return given;
}

Time now() {
    return Nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::uint64_t thisThread() {
    return gettid();
}

void logActivity(Activity activity, std::string_view name, std::string_view device) {
    Log& log = processLog();
    const std::scoped_lock lock(log.mutex);
    if (++log.activities <= mostActivities + 1) { // One more tells Tutti that the limit was passed.
        activity.name = log.numberOf(name);
        activity.device = log.numberOf(device);
        log.batch.activities.push_back(activity);
    }
}

void logLaunch(LoggedLaunch launch) {
    Log& log = processLog();
    const std::scoped_lock lock(log.mutex);
    if (log.activities <= mostActivities) {
        log.batch.launches.push_back(std::move(launch));
    }
}

void logProblem(const std::string& text) {
    Log& log = processLog();
    if (const std::scoped_lock lock(log.mutex); log.problems.insert(text).second) {
        log.batch.problems.push_back(text);
    }
    flushLog();
}

void flushLog() {
    Log& log = processLog();
    const std::scoped_lock writing(log.writing);
    LogBatch batch;
    if (const std::scoped_lock lock(log.mutex);
        !log.batch.activities.empty() || !log.batch.launches.empty() || !log.batch.problems.empty()) {
        std::swap(batch, log.batch);
    } else {
        return;
    }
    try {
        if (!log.file && !log.broken) { // A process keeps its id when it starts another program, so that is not enough.
            log.file.emplace(fmt::format("{}/{}-{}{}", order()->folder, getpid(), now(), logEnding));
        }
        if (!log.broken) {
            const std::string body = encode(batch);
            const std::uint64_t length = body.size();
            log.file->write(std::string(reinterpret_cast<const char*>(&length), sizeof length) + body);
        }
    } catch (const Error&) {
        log.broken = true; // Tutti finds the last batch cut short.
    }
}

void savePrivately(const std::string& file, std::string_view bytes) {
    const std::string unfinished = fmt::format("{}.{}", file, thisThread());
    PrivateFile(unfinished).write(bytes);
    std::filesystem::rename(unfinished, file);
}

void saveCode(const std::string& hash, const KernelCode& code) {
    const std::string file = order()->folder + "/" + hash + codeEnding;
    if (order()->job == Order::Job::Survey && !std::filesystem::exists(file)) {
        savePrivately(file, encode(code));
    }
}

} // namespace tutti::probe
