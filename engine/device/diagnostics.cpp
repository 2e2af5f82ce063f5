#include "device/diagnostics.h"

#include "core/pattern.h"

#include <sstream>

namespace tutti {

std::vector<Error> errorsInLog(const std::string& log, const Path& folder) {
    constexpr std::size_t most = 20;
    static const Pattern forms[] = {Pattern(R"(^(.{1,4096}?):(\d{1,8}):(?:(\d{1,8}):)? (?:fatal )?error: (.*))"),
                                    Pattern(R"(^(.{1,4096}?)\((\d{1,8})\)(): (?:catastrophic )?error[^:]*: (.*))"),
                                    Pattern(R"(^error: (.{1,4096}?):(\d{1,8}):(\d{1,8})(?: <Spelling=[^>]*>)?: (.*))")};
    const auto numberIn = [](std::string_view digits) { return digits.empty() ? 0 : std::stoi(std::string(digits)); };
    std::vector<Error> errors;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line) && errors.size() < most;) {
        for (const Pattern& form : forms) {
            std::error_code absent;
            if (const auto parts = form.find(line); parts && is_regular_file(folder / parts->at(1), absent)) {
                errors.push_back(
                    Error::badInput(std::string(parts->at(4)), {(folder / parts->at(1)).lexically_normal(),
                                                                numberIn(parts->at(2)), numberIn(parts->at(3))}));
            }
        }
    }
    return errors;
}

std::string missingHeaderIn(const std::string& log) {
    // GCC's form, Clang's, and that of NVIDIA's compilers.
    static const Pattern forms[] = {Pattern(R"((?m)^(?!cc1).*fatal error: (.{1,4096}?): No such file or directory)"),
                                    Pattern(R"((?m)^.*error.*'(.{1,4096}?)' file not found)"),
                                    Pattern(R"re((?:cannot|could not) open source file "(.{1,4096}?)")re")};
    for (const Pattern& form : forms) {
        if (const auto parts = form.find(log)) {
            return std::string(parts->at(1));
        }
    }
    return {};
}

std::string adviceOnMissingHeader(const std::string& log) {
    const std::string header = missingHeaderIn(log);
    if (header.empty()) {
        return {};
    }
    return "The header " + header +
           " was not found. Add the folder that holds it to \"includes\" in the project, or "
           "give that folder to `tutti init` with -I.";
}

} // namespace tutti
