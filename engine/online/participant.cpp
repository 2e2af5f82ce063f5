#include "online/participant.h"

#include "core/encoding.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fmt/format.h>

namespace tutti::online {
namespace {

void collect(tutti_collective call, std::int64_t context, const void* sent, void* received, std::size_t bytes) {
    if (const int code = call(context, sent, received, static_cast<int>(bytes)); code != 0) {
        throw Error::failure(fmt::format("a collective call among the ranks failed with code {}", code));
    }
}

} // namespace

void Group::gatherReports(const Report& own, std::vector<Report>& all) const {
    all.resize(rank == 0 ? ranks : 0);
    if (ranks == 1) {
        all.front() = own;
    } else {
        collect(gather, context, &own, all.data(), sizeof own);
    }
}

std::string Group::scatterCues(const std::vector<std::string>& cues) const {
    if (ranks == 1) {
        return cues.front();
    }
    // Each rank learns its own length and the longest, to which all are padded.
    std::vector<std::array<std::uint64_t, 2>> lengths;
    const std::size_t longest = cues.empty() ? 0 : std::ranges::max_element(cues, {}, &std::string::size)->size();
    lengths.reserve(cues.size());
    for (const std::string& cue : cues) {
        lengths.push_back({cue.size(), longest});
    }
    std::array<std::uint64_t, 2> own{};
    collect(scatter, context, lengths.data(), own.data(), sizeof own);
    std::string received(own[1], '\0');
    if (!received.empty()) {
        std::string padded;
        for (const std::string& cue : cues) {
            padded.append(cue).append(longest - cue.size(), '\0');
        }
        collect(scatter, context, padded.data(), received.data(), received.size());
    }
    return received.substr(0, own[0]);
}

Participant::~Participant() {
    close(false);
}

void Participant::close(bool exiting) {
    constexpr std::size_t fewestJudged = 4;
    if (costs_.size() >= std::min(fewestJudged, window_)) {
        reportWindow();
    }
    costs_.clear();
    if (coordinator_) {
        coordinator_->close(std::exchange(report_, {}), exiting);
    }
}

void Participant::flush() {
    if (thread_ == std::this_thread::get_id()) { // Another thread may be in the middle of a call.
        close(true);
    }
    if (coordinator_) {
        coordinator_->flush();
    }
}

Setup& Participant::setup() {
    if (phase_ != Phase::Declaring && phase_ != Phase::Refused) {
        throw Misuse(TUTTI_OUT_OF_ORDER, "tuning has started, and this call belongs before the start");
    }
    return setup_;
}

void Participant::join(Group group) {
    setup();
    if (group.ranks == 0) {
        throw Misuse(TUTTI_OUT_OF_ORDER, "there are no ranks to join: MPI has not begun, or the communicator is null");
    }
    if (group.rank < 0 || group.rank >= group.ranks || group.gather == nullptr || group.scatter == nullptr) {
        throw Error::badInput("a group needs a rank from 0 to one less than its size, and both collective calls");
    }
    group_ = group;
}

/// Whatever fails, and on whichever rank, every rank makes the same collective calls and returns the same error.
void Participant::start() {
    setup();
    phase_ = Phase::Refused;
    Report own;
    std::string cause;
    try {
        setup_.readEnvironment();
        if (group_.rank == 0) {
            coordinator_.emplace(setup_, group_.ranks, libraries_, [this](const std::string& text) { warn(text); });
        }
    } catch (const std::exception& problem) {
        cause = problem.what();
        own = Report::failure(fmt::format("on rank {}: {}", group_.rank, cause), codeOf(problem));
    }
    group_.gatherReports(own, reports_);
    std::vector<std::string> cues;
    if (const auto failed = std::ranges::find(reports_, Report::Kind::Failure, &Report::kind);
        failed != reports_.end()) {
        coordinator_.reset();
        const Cue refusal{.errorCode = failed->code,
                          .error = failed == reports_.begin() ? cause : failed->reason.data()};
        cues.assign(reports_.size(), encode(refusal));
    } else if (coordinator_) {
        cues = coordinator_->round(reports_);
    }
    const auto cue = decode<Cue>(group_.scatterCues(cues));
    if (cue.errorCode != 0) {
        throw Misuse(cue.errorCode, cue.error);
    }
    follow(cue);
    phase_ = Phase::BetweenIterations;
}

void Participant::requireStart() const {
    if (phase_ == Phase::Declaring || phase_ == Phase::Refused) {
        throw Misuse(TUTTI_OUT_OF_ORDER, phase_ == Phase::Refused ? "tuning has not started, since the start failed"
                                                                  : "tuning has not started");
    }
}

/// The program's first iteration is seldom like the others, so it is never measured. A fetch out of order still takes
/// part in its round, which the other ranks are waiting for.
void Participant::fetch() {
    requireStart();
    thread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    if (phase_ == Phase::CostRefused) {
        reject("The program reported a cost that cannot be used.");
    }
    const bool unreported = std::exchange(phase_, Phase::InIteration) == Phase::InIteration;
    const bool failedAlone = group_.ranks == 1 && report_.kind == Report::Kind::Failure;
    if (std::exchange(fetchedBefore_, true) && (++sinceRound_ >= window_ || failedAlone)) {
        round();
    }
    iteration_.restart();
    if (unreported) {
        throw Misuse(TUTTI_OUT_OF_ORDER, "the last configuration was fetched, and its cost was never reported");
    }
}

void Participant::reportWindow() {
    if (!costs_.empty() && report_.kind != Report::Kind::Failure) {
        report_ = {Report::Kind::Window, 0, quantile(costs_, 0.5), quantile(costs_, 0.25), quantile(costs_, 0.75)};
    }
}

void Participant::round() {
    if (unusable_) {
        report_ = Report::failure(*unusable_);
    }
    reportWindow();
    costs_.clear();
    sinceRound_ = 0;
    group_.gatherReports(std::exchange(report_, {}), reports_);
    const std::string cue = coordinator_ ? group_.scatterCues(coordinator_->round(reports_)) : group_.scatterCues({});
    if (!cue.empty()) {
        follow(decode<Cue>(cue));
    }
}

/// If the code does not load here, the last configuration stays.
void Participant::follow(const Cue& cue) {
    window_ = cue.window;
    unusable_.reset();
    std::vector<const Libraries::Entry*> entries;
    try {
        for (const auto& [key, binary] : cue.binaries) {
            libraries_.add(key, binary);
        }
        for (const std::string& key : cue.code) {
            entries.push_back(&libraries_.at(key));
        }
    } catch (const std::exception& problem) {
        unusable_ = fmt::format("On rank {}: {}", group_.rank, problem.what());
        if (!values_.empty()) {
            return;
        }
        entries.clear();
    }
    entries_ = std::move(entries);
    values_ = cue.values;
    configuration_ = toText(values_);
    texts_.clear();
    for (const NamedValue& named : values_) {
        texts_.push_back(toText(named.value));
    }
}

std::size_t Participant::placeOf(const char* name) const {
    requireStart();
    const auto found = std::ranges::find(values_, std::string_view(name), &NamedValue::name);
    if (found == values_.end()) {
        const std::vector<std::string> names = listOf(values_, &NamedValue::name);
        throw Misuse(TUTTI_UNKNOWN_NAME,
                     fmt::format("there is no parameter '{}'; the space has {}", name, tutti::join(names, ", ")));
    }
    return found - values_.begin();
}

std::pair<const Code&, const Libraries::Entry*> Participant::code(const char* name, bool onGpu) const {
    requireStart();
    const auto found = std::ranges::find(setup_.codes, std::string_view(name), &Code::name);
    if (found == setup_.codes.end() || found->onGpu != onGpu) {
        throw Misuse(TUTTI_UNKNOWN_NAME, fmt::format("no {} '{}' was added", onGpu ? "kernel" : "function", name));
    }
    const std::size_t place = found - setup_.codes.begin();
    if (place >= entries_.size() && found->fallback == nullptr) {
        throw Error::failure(unusable_.value_or("rank 0 has built no variant of it"));
    }
    return {*found, place < entries_.size() ? entries_[place] : nullptr};
}

void Participant::endIteration() {
    requireStart();
    if (phase_ == Phase::BetweenIterations) {
        throw Misuse(TUTTI_OUT_OF_ORDER, "there is nothing to report on: fetch a configuration first");
    }
    phase_ = Phase::BetweenIterations;
    if (coordinator_) {
        coordinator_->resumeBuilding();
    }
}

void Participant::report(std::optional<double> cost) {
    const std::optional<double>& unitSeconds = setup_.options.unitSeconds;
    const bool timed = !cost || (!converged() && !unitSeconds);
    const Nanoseconds elapsed = timed ? iteration_.elapsed() : Nanoseconds();
    if (cost == HUGE_VAL) {
        reject("The program reported an infinite cost.");
        return;
    }
    endIteration();
    const double unit = unitSeconds.value_or(1);
    const double taken = cost ? *cost : toSeconds(elapsed) / unit;
    if (!std::isfinite(taken) || (unitSeconds && (taken < 0 || taken * unit > 1e9))) {
        phase_ = Phase::CostRefused;
        throw Misuse(TUTTI_BAD_COST, fmt::format("the cost of {} is {}, which is not a {}", configuration_, taken,
                                                 std::isfinite(taken) ? "possible time" : "finite number"));
    }
    if (converged()) {
        costs_.push_back(taken);
    } else {
        const Nanoseconds time = unitSeconds ? fromSeconds(taken * unit) : elapsed;
        report_ = {.kind = Report::Kind::Cost, .cost = taken, .nanoseconds = std::max<std::int64_t>(time.count(), 1)};
    }
}

void Participant::reject(const std::string& reason) {
    endIteration();
    report_ = Report::failure(reason);
}

void Participant::warn(const std::string& text) {
    const std::scoped_lock lock(warningsMutex_);
    if (warnings_.size() < (1 << 16) && warnings_.find(text) == std::string::npos) {
        warnings_ += text + '\n';
        if (!setup_.options.quiet) {
            std::fputs(fmt::format("tutti: warning: {}: {}\n", setup_.name, text).c_str(), stderr);
        }
    }
}

std::string Participant::warnings() {
    const std::scoped_lock lock(warningsMutex_);
    return warnings_;
}

} // namespace tutti::online
