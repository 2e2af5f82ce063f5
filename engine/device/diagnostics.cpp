#include "device/diagnostics.h"

#include <regex>
#include <sstream>

namespace tutti {

std::vector<Error> errorsInLog(const std::string& log, const Path& folder) {
    constexpr std::size_t most = 20;
    constexpr std::size_t longestLine = 1000; // The library's matcher recurses for each character.
    static const std::regex forms[] = {std::regex(R"((.+?):(\d{1,8}):(?:(\d{1,8}):)? (?:fatal )?error: (.*))"),
                                       std::regex(R"((.+?)\((\d{1,8})\)(): (?:catastrophic )?error[^:]*: (.*))"),
                                       std::regex(R"(error: (.+?):(\d{1,8}):(\d{1,8})(?: <Spelling=[^>]*>)?: (.*))")};
    std::vector<Error> errors;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line) && errors.size() < most;) {
        line.resize(std::min(line.size(), longestLine));
        for (const std::regex& form : forms) {
            std::error_code absent;
            if (std::smatch parts;
                std::regex_match(line, parts, form) && is_regular_file(folder / parts.str(1), absent)) {
                errors.push_back(
                    Error::badInput(parts[4], {(folder / parts.str(1)).lexically_normal(), std::stoi(parts[2]),
                                               parts.length(3) > 0 ? std::stoi(parts[3]) : 0}));
            }
        }
    }
    return errors;
}

} // namespace tutti
