#include "store/formats/readers.h"

#include "core/text.h"
#include "store/column_names.h"

#include <fmt/format.h>

namespace tutti {

ResultSet::Builder& SetCollector::builderFor(const Subject& subject, const std::vector<std::string>& parameters) {
    if (const auto found = builders_.find(subject); found != builders_.end()) {
        return found->second;
    }
    if (order_.size() == ImportOptions::maxSets) {
        throw Error::badInput(fmt::format("it has more than the limit of {} kernels, devices and sizes",
                                          withThousands(ImportOptions::maxSets)),
                              {file_});
    }
    order_.push_back(subject);
    return builders_.try_emplace(subject, file_, subject, parameters).first->second;
}

void SetCollector::finishInto(ImportedResults& results) {
    for (const Subject& subject : order_) {
        results.sets.push_back(std::move(builders_.at(subject)).finish(results.warnings));
    }
}

std::optional<double> unitsPerSecond(const std::string& unit) {
    std::string word = lowerCase(unit);
    if (word.size() > 3 && word.back() == 's') {
        word.pop_back();
    }
    if (isAnyOf(word, {"s", "sec", "second"})) {
        return 1;
    }
    if (isAnyOf(word, {"ms", "msec", "msecond", "millisecond", "millisec", "milisecond", "milli"})) {
        return 1e3;
    }
    if (isAnyOf(word, {"us", "µs", "μs", "usec", "usecond", "microsecond", "microsec", "micro"})) {
        return 1e6;
    }
    if (isAnyOf(word, {"ns", "nsec", "nsecond", "nanosecond", "nano"})) {
        return 1e9;
    }
    return word == "minute" ? std::optional(1.0 / 60) : std::nullopt;
}

std::optional<Status> statusCalled(std::string_view word) {
    std::string letters = lowerCase(std::string(word.substr(0, 40)));
    std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    if (isAnyOf(letters, {"ok", "correct", "success", "passed", "pass", "valid", "complete", "completed", "done",
                          "finished", "succeeded"})) {
        return Status::Ok;
    }
    if (isAnyOf(letters, {"compile", "compileerror", "compilationfailed", "compilationfailedconfig", "constraints",
                          "invalidconfig", "invalid"})) {
        return Status::CompileError;
    }
    if (isAnyOf(letters, {"runtime", "runtimeerror", "runtimefailedconfig", "errorconfig", "computationfailed",
                          "devicelimitsexceeded", "failed", "fail", "error"})) {
        return Status::RuntimeError;
    }
    if (isAnyOf(letters, {"correctness", "wrongresult", "validationfailed"})) {
        return Status::WrongResult;
    }
    return letters == "timeout" ? std::optional(Status::Timeout) : std::nullopt;
}

} // namespace tutti
