#include "store/formats/readers.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti {

ResultSet::Builder& SetCollector::builderFor(const Subject& subject,
                                             const std::function<std::vector<std::string>()>& parameters) {
    if (const auto found = builders_.find(subject); found != builders_.end()) {
        return found->second;
    }
    if (order_.size() == ImportOptions::maxSets) {
        throw Error::badInput(fmt::format("it has more than the limit of {} kernels, devices and sizes",
                                          withThousands(ImportOptions::maxSets)),
                              {file_});
    }
    order_.push_back(subject);
    return builders_.try_emplace(subject, file_, subject, parameters()).first->second;
}

void SetCollector::finishInto(ImportedResults& results) {
    for (const Subject& subject : order_) {
        results.sets.push_back(std::move(builders_.at(subject)).finish(results.warnings));
    }
}

std::optional<double> unitsPerSecond(const std::string& unit) {
    static const std::map<std::string, double> units{{"s", 1},
                                                     {"sec", 1},
                                                     {"second", 1},
                                                     {"ms", 1e3},
                                                     {"msec", 1e3},
                                                     {"msecond", 1e3},
                                                     {"millisecond", 1e3},
                                                     {"millisec", 1e3},
                                                     {"milisecond", 1e3},
                                                     {"milli", 1e3},
                                                     {"us", 1e6},
                                                     {"µs", 1e6},
                                                     {"μs", 1e6},
                                                     {"usec", 1e6},
                                                     {"usecond", 1e6},
                                                     {"microsecond", 1e6},
                                                     {"microsec", 1e6},
                                                     {"micro", 1e6},
                                                     {"ns", 1e9},
                                                     {"nsec", 1e9},
                                                     {"nsecond", 1e9},
                                                     {"nanosecond", 1e9},
                                                     {"nano", 1e9},
                                                     {"minute", 1.0 / 60}};
    std::string word = lowerCase(unit);
    if (word.size() > 3 && word.back() == 's') {
        word.pop_back();
    }
    const auto found = units.find(word);
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Status> statusCalled(std::string_view word) {
    using enum Status;
    static const std::map<std::string, Status> words{{"ok", Ok},
                                                     {"correct", Ok},
                                                     {"success", Ok},
                                                     {"passed", Ok},
                                                     {"pass", Ok},
                                                     {"valid", Ok},
                                                     {"complete", Ok},
                                                     {"completed", Ok},
                                                     {"done", Ok},
                                                     {"finished", Ok},
                                                     {"succeeded", Ok},
                                                     {"compile", CompileError},
                                                     {"compileerror", CompileError},
                                                     {"compilationfailed", CompileError},
                                                     {"compilationfailedconfig", CompileError},
                                                     {"constraints", CompileError},
                                                     {"invalidconfig", CompileError},
                                                     {"invalid", CompileError},
                                                     {"runtime", RuntimeError},
                                                     {"runtimeerror", RuntimeError},
                                                     {"runtimefailedconfig", RuntimeError},
                                                     {"errorconfig", RuntimeError},
                                                     {"computationfailed", RuntimeError},
                                                     {"devicelimitsexceeded", RuntimeError},
                                                     {"failed", RuntimeError},
                                                     {"fail", RuntimeError},
                                                     {"error", RuntimeError},
                                                     {"timeout", Timeout},
                                                     {"correctness", WrongResult},
                                                     {"wrongresult", WrongResult},
                                                     {"validationfailed", WrongResult}};
    std::string letters = lowerCase(std::string(word.substr(0, 40)));
    std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    const auto found = words.find(letters);
    return found == words.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tutti
