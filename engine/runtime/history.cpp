#include "runtime/history.h"

#include "core/cache.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "core/stored_formats.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace tutti::tasks {
namespace {

constexpr std::int64_t historyApplicationId = 0x54757448; // "TutH".

constexpr const char* historyTable = R"(CREATE TABLE IF NOT EXISTS timings (
    kernel TEXT NOT NULL, variant TEXT NOT NULL, code TEXT NOT NULL, device TEXT NOT NULL,
    work_items INTEGER NOT NULL, bytes INTEGER NOT NULL,
    kernel_ns TEXT NOT NULL, to_device_ns TEXT NOT NULL, to_host_ns TEXT NOT NULL, passed_over_ns INTEGER NOT NULL,
    PRIMARY KEY (kernel, variant, code, device, work_items, bytes)) WITHOUT ROWID)";

std::int64_t fourLeadingBits(std::int64_t size) {
    const int dropped = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))) - 4, 0);
    return size >> dropped << dropped;
}

/// False for an empty database.
bool holdsHistory(const sql::Database& database) {
    const std::int64_t version = database.integer("PRAGMA user_version");
    if (database.integer("PRAGMA application_id") != historyApplicationId) {
        if (database.integer("SELECT count(*) FROM sqlite_master") > 0) {
            throw Error::badInput("this database is not a history of kernels' times", {database.path()});
        }
        return false;
    }
    refuseNewerFormat("history", version, History::formatVersion, {database.path()});
    return true;
}

} // namespace

void Samples::assign(std::vector<std::int64_t> times) {
    times.erase(times.begin(), times.end() - static_cast<std::ptrdiff_t>(std::min(times.size(), kept)));
    times_ = times;
    median_ = times.empty() ? 0 : std::max<std::int64_t>(percentile(times, 50), 1);
    count_ = times.size();
}

Timing& History::of(Key key) {
    key.workItems = fourLeadingBits(key.workItems);
    key.bytes = fourLeadingBits(key.bytes);
    const std::scoped_lock lock(mutex_);
    const auto [place, isNew] = entries_.try_emplace(std::move(key));
    Entry& entry = place->second;
    if (isNew) {
        try {
            load(place->first, entry.timing);
        } catch (const Error& error) {
            problem_ = error;
            reader_.reset();
        }
        entry.stored = fingerprintOf(entry.timing);
    }
    return entry.timing;
}

void History::add(Timing& timing, Samples Timing::*which, Nanoseconds time) {
    const std::scoped_lock lock(mutex_);
    Samples& samples = timing.*which;
    // A probe that is far faster than the record shows the record to be wrong, and learning begins again.
    const bool probe = which == &Timing::kernel && timing.passedOver.exchange(0) < 0;
    if (which == &Timing::kernel && time < 2 * samples.median() && samples.median() < 2 * time) { // Or it wants more.
        timing.sinceSample = 0;
    }
    std::vector<std::int64_t> times =
        probe && time * 2 < samples.median() ? std::vector<std::int64_t>() : samples.times_;
    times.push_back(time.count());
    samples.assign(std::move(times));
}

void History::seed(Timing& timing, Nanoseconds time) {
    const std::scoped_lock lock(mutex_);
    timing.kernel.assign(std::vector(Samples::enough, time.count()));
}

std::vector<sql::Parameter> History::columnsOf(const Key& key) {
    return {key.kernel, key.variant, key.code, key.device, key.workItems, key.bytes};
}

std::string History::textOf(const Samples& samples) {
    return dumpJson(samples.times_);
}

std::string History::fingerprintOf(const Timing& timing) {
    return textOf(timing.kernel) + textOf(timing.toDevice) + textOf(timing.toHost) + std::to_string(timing.passedOver);
}

void History::load(const Key& key, Timing& timing) {
    if (std::error_code ignored; !std::exchange(opened_, true) && exists(file_, ignored)) {
        reader_.emplace(file_, sql::Database::Mode::Read, std::stop_token(), "history");
        if (!holdsHistory(*reader_)) {
            reader_.reset();
        }
    }
    if (!reader_) {
        return;
    }
    sql::Rows row = reader_->query("SELECT kernel_ns, to_device_ns, to_host_ns, passed_over_ns FROM timings WHERE "
                                   "(kernel, variant, code, device, work_items, bytes) = (?, ?, ?, ?, ?, ?)",
                                   columnsOf(key));
    if (!row.next()) {
        return;
    }
    try {
        int column = 0;
        for (Samples* samples : {&timing.kernel, &timing.toDevice, &timing.toHost}) {
            samples->assign(Json::parse(row.text(column++)).get<std::vector<std::int64_t>>());
        }
    } catch (const Json::exception&) {
        throw Error::badInput("the times of kernel '" + key.kernel + "' are not a list of numbers", {file_});
    }
    timing.passedOver = std::max<std::int64_t>(row.integer(3), 0);
}

void History::write() {
    std::optional<sql::Database> database;
    for (auto& [key, entry] : entries_) {
        const Timing& timing = entry.timing;
        if (entry.stored == fingerprintOf(timing)) {
            continue;
        }
        if (!database) {
            std::error_code ignored;
            create_directories(file_.parent_path(), ignored);
            database.emplace(file_, sql::Database::Mode::Write, std::stop_token(), "history");
            if (file_.filename() == "history.sqlite" && equivalent(file_.parent_path(), cacheFolder(), ignored)) {
                closeToOthers(file_);
            }
            database->run("BEGIN IMMEDIATE");
            holdsHistory(*database);
            database->run(fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}", historyTable,
                                      historyApplicationId, formatVersion));
        }
        std::vector<sql::Parameter> columns = columnsOf(key);
        append(columns,
               {textOf(timing.kernel), textOf(timing.toDevice), textOf(timing.toHost), timing.passedOver.load()});
        database->query("INSERT OR REPLACE INTO timings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", columns).next();
        entry.stored = fingerprintOf(timing);
    }
    if (database) {
        database->run("COMMIT");
    }
}

std::optional<Error> History::save() {
    const std::scoped_lock lock(mutex_);
    try {
        if (!file_.empty() && !problem_) {
            write();
        }
    } catch (const Error& error) {
        problem_ = error;
    }
    return problem_;
}

} // namespace tutti::tasks
