#include "space/enumerator.h"

#include "core/parallel.h"
#include "core/process.h"
#include "core/run_control.h"
#include "space/compiler/sampling.h"

#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

using lanai::Object;
using lanai::OutOfEffort;
using lanai::Walker;

/// Only a limit can be met outside the interpreter.
template <typename Job>
auto wording(const Space& space, Job job) {
    try {
        return job();
    } catch (const lanai::Fault& fault) {
        throw space.errorFrom(fault);
    }
}

/// Gives nothing if the job runs out of effort.
template <typename Job>
std::optional<std::invoke_result_t<Job>> withinEffort(const Space& space, Job job) {
    try {
        return wording(space, job);
    } catch (const OutOfEffort&) {
        return std::nullopt;
    }
}

std::optional<Value> repeatedValue(const Object& values) {
    if (values.isSequence() && values.type() != Object::Type::Range) {
        std::set<Value> seen;
        for (const Object& value : values.items()) {
            if (!seen.insert(value.asValue()).second) {
                return value.asValue();
            }
        }
    }
    return std::nullopt;
}

} // namespace

Enumerator::Enumerator(const Space& space, std::stop_token stop)
    : space_(space), stop_(std::move(stop)),
      model_(wording(space, [&] { return std::make_shared<lanai::Model>(space.program()); })),
      nest_(std::make_shared<lanai::Nest>(*model_)) {}

Enumerator Enumerator::withConditions(const std::set<std::size_t>& conditions) const {
    std::set<std::size_t> slots;
    std::size_t place = 0;
    for (const auto& entry : model_->conditions) {
        if (conditions.contains(place++)) {
            slots.insert(entry.first);
        }
    }
    Enumerator narrowed = *this;
    narrowed.nest_ = std::make_shared<lanai::Nest>(*model_, slots);
    return narrowed;
}

std::vector<Warning> Enumerator::warnings() const {
    const lanai::Program& program = space_.program();
    std::vector<Warning> all;
    const auto warn = [&](lanai::Position at, std::string text) {
        all.push_back({{space_.file(), at.line, at.column}, std::move(text)});
    };
    if (space_.parameters().empty()) {
        warn({}, "it declares no parameter, so there is nothing to tune");
    }
    std::set<lanai::Position> divisions = program.integerDivisions();
    divisions.insert(model_->integerDivisions.begin(), model_->integerDivisions.end());
    for (const lanai::Position at : space_.isLanai() ? divisions : std::set<lanai::Position>()) {
        warn(at, "'/' between integers gives a float, as in Python 3; write '//' to round down");
    }
    for (const lanai::Step& step : program.steps()) {
        const lanai::Definition& definition = program.definition(step.slot);
        if (model_->derivedLists.contains(step.slot)) {
            warn(definition.at, fmt::format("'{}' is a derived value that holds a list, and is not tuned; to make it "
                                            "a parameter, write list(...) round it",
                                            definition.name));
        }
        if (const auto repeated = repeatedValue(step.fixedValues)) {
            warn(definition.at, fmt::format("'{}' lists {} more than once, so some configurations are counted twice",
                                            definition.name, toText(*repeated)));
        }
    }
    return all;
}

std::optional<Count> Enumerator::count(Effort effort, Threads threads) const {
    constexpr Effort worthThreads = 50'000;
    if (nest_->empty) {
        return 0;
    }
    const bool alone = threads == Threads::One || effort <= worthThreads || usableCores() == 1;
    const std::optional<Count> found = withinEffort(
        space_, [&] { return Walker(space_, *model_, *nest_, alone ? effort : worthThreads, stop_).count(0); });
    return found || alone ? found : withinEffort(space_, [&] { return countInParallel(effort); });
}

Count Enumerator::countInParallel(Effort effort) const {
    const std::size_t split =
        Walker(space_, *model_, *nest_, effort, stop_).depthWith(std::size_t{128} * usableCores());
    RunControl control;
    const std::stop_callback passOn(stop_, [&] { control.stop(); });
    std::atomic<std::uint64_t> claims = 0;
    std::vector<Count> shares(usableCores());
    forEachInParallel(shares.size(), shares.size(), control, [&](std::size_t thread) {
        shares[thread] = Walker(space_, *model_, *nest_, effort, control.stopToken()).share(split, claims);
    });
    return std::reduce(shares.begin(), shares.end());
}

Tally Enumerator::estimate(Effort effort) const {
    Random random(0);
    lanai::VirtualMachine machine(space_, *model_, *nest_, effort, stop_);
    return nest_->empty ? Tally() : wording(space_, [&] { return probe(machine, 0, random).tally; });
}

Tally Enumerator::tally(Effort effort) const {
    const std::optional<Count> exact = count(effort);
    return exact ? Tally{*exact} : estimate(std::min<Effort>(effort, 20'000'000));
}

bool Enumerator::list(RowSink& sink, std::uint64_t most, Effort effort) const {
    const auto walk = [&] { return Walker(space_, *model_, *nest_, effort, stop_).list(sink, most); };
    return nest_->empty || most == 0 || withinEffort(space_, walk).has_value();
}

std::vector<Configuration> Enumerator::list(std::uint64_t most) const {
    struct Collector : RowSink {
        void set(std::size_t parameter, const Value& value) override { row[parameter] = value; }
        void endRow() override { rows.push_back(row); }

        Configuration row;
        std::vector<Configuration> rows;
    } collector;
    collector.row.resize(space_.parameters().size());
    list(collector, most);
    return std::move(collector.rows);
}

std::vector<Configuration> Enumerator::sample(std::size_t size, std::uint64_t seed, bool countable) const {
    constexpr Effort effortForEachDraw = 2000;
    Random random(seed);
    Walker walker(space_, *model_, *nest_,
                  countable ? unlimitedEffort : std::max<Effort>(size, 10'000) * effortForEachDraw, stop_);
    return nest_->empty ? std::vector<Configuration>() : wording(space_, [&] {
        return countable ? sampleByCounting(walker, size, random) : probe(walker, size, random).sample;
    });
}

} // namespace tutti
