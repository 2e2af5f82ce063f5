#include "tune/explain/widening.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/plan/plan.h"
#include "project/plan/space_source.h"
#include "space/editing.h"
#include "tune/stored_task.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// One parameter of an experiment's space, as the space's file has it now.
class ListedParameter {
public:
    ListedParameter(const Project& project, const Experiment& experiment, const std::string& name)
        : experiment_(experiment),
          source_(SpaceSource::of(project, implementationOf(project.kernel(experiment.kernel), experiment.device),
                                  experiment.size)) {
        const std::vector<Space::Declaration> declarations = open(source_).declarations();
        const Space::Declaration* found = findBy(declarations, &Space::Declaration::name, name);
        if (source_.outline || found == nullptr || found->length != found->values.size()) {
            return;
        }
        text_ = readFile(source_.file, Space::maxFileBytes);
        std::size_t start = 0;
        for (int line = 1; line < found->line; ++line) {
            start = text_.find('\n', start) + 1;
        }
        span_ = plainValuesIn(text_.substr(start, text_.find('\n', start) - start));
        // A list that a condition filters ends where its author wants it to.
        if (span_ && text_.substr(start + span_->start, span_->length).find(" if ") == std::string::npos) {
            span_->start += start;
            values = found->values;
        }
    }

    const Path& file() const { return source_.file; }

    std::string textWith(const std::vector<Value>& more) const {
        const TextSpan span = span_.value();
        const std::string written = text_.substr(span.start, span.length);
        std::vector<Value> all = values;
        append(all, more);
        std::ranges::sort(all, valueLess);
        const bool isLiteral = replaced(written, " ", "") == replaced(lanaiList(values), " ", "");
        // An expression may give other values on another device, so it stays.
        const std::string list = isLiteral ? lanaiList(all) : fmt::format("list({}) + {}", written, lanaiList(more));
        return std::string(text_).replace(span.start, span.length, list);
    }

    Space spaceWith(const std::vector<Value>& more) const {
        SpaceSource widened = source_;
        widened.text = textWith(more);
        return open(widened);
    }

    std::vector<Value> values; ///< Empty unless they are written on one line, and depend on no other parameter.

private:
    Space open(const SpaceSource& source) const {
        return source.open([this] { return experiment_.device; }, listOf(experiment_.search.settings, Setting::parse));
    }

    const Experiment& experiment_;
    SpaceSource source_;
    std::string text_;
    std::optional<TextSpan> span_;
};

/// `numbers` run towards the end that is extended.
std::optional<std::int64_t> nextInSeries(const std::vector<std::int64_t>& numbers) {
    constexpr std::int64_t largest = std::int64_t{1} << 30;
    const std::int64_t last = numbers.back();
    const std::int64_t before = numbers[numbers.size() - 2];
    if (last < 1 || last > largest || before < 1 || before > largest) {
        return std::nullopt;
    }
    const bool evenSteps = numbers.size() > 2 && before - numbers[numbers.size() - 3] == last - before;
    const bool wholeRatio = std::max(last, before) % std::min(last, before) == 0 && last * last % before == 0;
    const std::int64_t next = wholeRatio && !evenSteps ? last * last / before : 2 * last - before;
    return next >= 1 ? std::optional(next) : std::nullopt;
}

} // namespace

std::optional<Widening> wideningFor(const Project& project, const Experiment& experiment, const NamedValues& winner,
                                    const std::string& parameter) {
    const ListedParameter listed(project, experiment, parameter);
    std::vector<std::int64_t> numbers;
    for (const Value& value : listed.values) {
        if (!std::holds_alternative<std::int64_t>(value)) {
            return std::nullopt;
        }
        addOnce(numbers, std::get<std::int64_t>(value));
    }
    std::ranges::sort(numbers);
    // Lists such as 0, 1, 2 name modes, and have no next one.
    if (numbers.size() < 2 || (numbers.front() == 0 && numbers.back() + 1 == std::ssize(numbers))) {
        return std::nullopt;
    }
    const Value best = *findValue(winner, parameter);
    Widening widening{.upwards = best == Value(numbers.back())};
    if (!widening.upwards) {
        std::ranges::reverse(numbers);
    }
    while (best == Value(numbers[numbers.size() - 1 - widening.values.size()]) && widening.values.size() < 2) {
        const std::optional<std::int64_t> next = nextInSeries(numbers);
        if (!next) {
            break;
        }
        NamedValues moved = winner;
        findBy(moved, &NamedValue::name, parameter)->value = *next;
        if (!validIn(listed.spaceWith({*next}), moved)) {
            break;
        }
        numbers.push_back(*next);
        widening.values.emplace_back(*next);
    }
    return widening.values.empty() ? std::nullopt : std::optional(widening);
}

Path widenSpace(const Project& project, const Experiment& experiment, const std::string& parameter,
                const std::vector<Value>& values) {
    const ListedParameter listed(project, experiment, parameter);
    if (listed.values.empty()) {
        throw Error::badInput(fmt::format("the values of '{}' are not a list on one line any more", parameter),
                              {listed.file()});
    }
    const std::vector<Value> missing =
        thoseWhere(values, [&](const Value& value) { return !contains(listed.values, value); });
    if (!missing.empty()) {
        saveFile(listed.file(), listed.textWith(missing));
    }
    return listed.file();
}

} // namespace tutti
